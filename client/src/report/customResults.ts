// The inline text, the hover and the plain text of results that a language words itself.
import { groupBy } from '#common/lists';
import type { RunRecord } from '#common/record';
import { tableAsMarkdown, tableAsText } from '#common/table';
import { markdownText } from '#common/words';
import type { CustomResults } from '#languages/adapter';
import { groupPoints, type CustomResult } from '#results/match/custom';
import { measuredAge, measuredBy, sourceText, keptFileNotes } from './figures';
import { staleMarkdown } from './markdown/hover';
import type { Inline } from './text/inline';

export function customInline(custom: CustomResults, result: CustomResult): Inline {
  const { record, points, changes, origin } = result;
  const parts = [
    custom.inlineText(result),
    record.status !== 'completed' && record.status,
    record.request.smoke && 'smoke test',
    origin && `figures of ${origin}`,
    sourceText(record),
    changes.length > 0 && 'stale',
  ];
  const isSound =
    record.status === 'completed' &&
    points.every(({ complete, verdicts }) => complete && verdicts.length === 0);
  const state = changes.length > 0 ? 'stale' : isSound ? 'current' : 'warning';
  return { text: parts.filter(Boolean).join(' · '), state };
}

export function customHover(custom: CustomResults, result: CustomResult, now: number): string {
  const { record, changes } = result;
  const blocks = [
    ...custom.details(result),
    `Measured by ${measuredBy(record)}, ${measuredAge(record, now)}.`,
    ...custom.hoverNotes(result),
    ...record.warnings,
    ...record.approximations,
    ...keptFileNotes(record),
  ];
  return [
    '**Last measured**',
    ...(changes.length > 0 ? [staleMarkdown(changes)] : []),
    ...blocks.map((block) =>
      typeof block === 'string' ? markdownText(block) : tableAsMarkdown(block),
    ),
  ].join('\n\n');
}

/** A section for each timed job, and for each repeat of each definition. */
export function customText(
  custom: CustomResults,
  record: RunRecord,
  records: readonly RunRecord[],
): string {
  const groups = groupBy(record.points, (point) =>
    point.timing ? point : `${point.rd} ${point.repeat}`,
  );
  const sections = [...groups.values()].map((points) => {
    const { title, rd, repeat = 1 } = points[0] ?? {};
    const heading = [rd, (record.request.repeat ?? 1) > 1 && `#${repeat}`, title && `(${title})`];
    const details = custom.details(groupPoints(record, points, records));
    const blocks = [heading.filter(Boolean).join(' '), ...details];
    return blocks.map((block) => (typeof block === 'string' ? block : tableAsText(block)));
  });
  return sections.map((lines) => `${lines.join('\n')}\n`).join('\n');
}
