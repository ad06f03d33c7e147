// Which results are old enough to delete. A resumed run is one result, and goes whole or not at all.
import { groupBy } from '#common/lists';
import { findSide } from '../compare/sides';
import { indexResumeChains } from '../repeats';
import type { Store, StoredRecord } from './index';

/** A result must meet each limit that is given. */
export interface PruningRule {
  /** In milliseconds since 1970. */
  readonly endedBefore?: number | undefined;
  /** How many of each profile's latest results stay. */
  readonly keep?: number | undefined;
  /** Only the results of this profile, as a record names it. */
  readonly profile?: string | undefined;
  /** Whether a client may still write to the record. */
  readonly isActive: (id: string) => boolean;
}

export interface PruningPlan {
  /** Newest first. */
  readonly due: readonly StoredRecord[];
  /** Those that meet the limits, and stay all the same. */
  readonly spared: readonly { record: StoredRecord; reason: string }[];
}

const DAYS: Readonly<Record<string, number>> = { h: 1 / 24, d: 1, w: 7 };
export const AGE_FORM = 'Give a number of hours, days or weeks, such as 36h, 90d or 8w.';

/** In milliseconds. A number alone counts days. */
export function parseAge(text: string): number | undefined {
  const [, amount, unit = 'd'] = /^(\d+) ?([hdw])?$/.exec(text.trim()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (DAYS[unit] ?? 1) * 86_400_000;
}

export function planPruning(store: Store, rule: PruningRule): PruningPlan {
  const { endedBefore = Infinity, keep = 0, profile, isActive } = rule;
  const { records } = store.list();
  const baselines = new Set(
    records.flatMap((record) => (record.baselineSince ? findSide(record, records).records : [])),
  );
  const findReason = (chain: readonly StoredRecord[]): string | undefined => {
    if (chain.some((record) => baselines.has(record))) return 'it belongs to a baseline';
    if (chain.some(({ id, status }) => status === 'running' || isActive(id)))
      return 'it is running';
    const first = chain.at(-1)?.resumes;
    const isDamaged = first !== undefined && typeof store.read(first) === 'string';
    return isDamaged ? `it resumes ${first}, which cannot be read` : undefined;
  };

  const chains = [...new Set(records.map(indexResumeChains(records)))].filter((chain) =>
    chain.every((record) => profile === undefined || record.profile === profile),
  );
  // Smoke tests are counted apart, so that they never push out a full result.
  const old = [...groupBy(chains, ([last]) => `${!last?.request.smoke} ${last?.profile}`).values()]
    .flatMap((own) => own.slice(keep))
    .filter((chain) =>
      chain.every(({ startedAt, finishedAt }) => Date.parse(finishedAt ?? startedAt) < endedBefore),
    );
  const reasons = new Map(
    old.flatMap((chain) => {
      const reason = findReason(chain);
      return chain.map((record) => [record, reason] as const);
    }),
  );
  return {
    due: records.filter((record) => reasons.has(record) && reasons.get(record) === undefined),
    spared: records.flatMap((record) => {
      const reason = reasons.get(record);
      return reason === undefined ? [] : [{ record, reason }];
    }),
  };
}

/** Deletes what the user was shown, as far as it is still due. Gives what was deleted. */
export function prune(store: Store, rule: PruningRule, shown: PruningPlan): StoredRecord[] {
  const agreed = new Set(shown.due.map(({ id }) => id));
  const { due } = planPruning(store, rule);
  const chains = indexResumeChains(due);
  const deleted = due.filter((record) => chains(record).every(({ id }) => agreed.has(id)));
  for (const { id } of deleted) store.delete(id);
  return deleted;
}
