// The question before results are deleted.
import { counted, grouped } from '#common/words';
import { localTimeText } from '#report/runEntry';
import { findSide } from '#results/compare/sides';
import type { StoredRecord } from '#results/store';

/** A dialog does not scroll in every editor. */
const MOST_LISTED = 10;

export const DELETION_IS_FINAL =
  "The figures and the engine's output are deleted permanently. This cannot be undone.";

export interface ResultToDelete {
  readonly record: StoredRecord;
  /** The profile's path, as the user knows it. */
  readonly profile: string;
  /** All the records of its store. */
  readonly all: readonly StoredRecord[];
}

/** A line for each result, with baselines first so that a long list cannot hide one. */
export function describeDeletion(results: readonly ResultToDelete[]): {
  question: string;
  detail: string;
} {
  const stores = new Set(results.map(({ all }) => all));
  const inBaseline = new Set(
    [...stores].flatMap((all) =>
      all.flatMap((record) => (record.baselineSince ? findSide(record, all).records : [])),
    ),
  );
  const rank = ({ record }: ResultToDelete): number =>
    record.baselineSince ? 0 : inBaseline.has(record) ? 1 : 2;
  const lines = results
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, MOST_LISTED)
    .map((result) => {
      const { label, startedAt } = result.record;
      const note = [' (the baseline)', ' (part of the baseline)'][rank(result)] ?? '';
      const parts = [result.profile, localTimeText(startedAt), label && `label "${label}"`];
      return `• ${parts.filter(Boolean).join(', ')}${note}`;
    });
  const unlisted = results.length - lines.length;
  const detail = [
    ...lines,
    ...(unlisted > 0 ? [`• and ${grouped(unlisted)} more`] : []),
    '',
    ...(results.some(({ record }) => record.baselineSince)
      ? ['After the baseline is deleted, you must set a new one to compare runs with.']
      : []),
    DELETION_IS_FINAL,
  ];
  return { question: `Delete ${counted(results.length, 'result')}?`, detail: detail.join('\n') };
}
