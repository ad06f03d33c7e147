// A run that was resumed has several records. They are one chain, and one result.
import { groupedBy } from '#common/lists';
import type { RunRecord } from '#common/record';

type Member = Pick<RunRecord, 'id' | 'resumes'>;

/** Gives the chain of any record among these, in their order. */
export function indexResumeChains<T extends Member>(
  records: readonly T[],
): (record: Pick<Member, 'id'>) => T[] {
  const resumed = new Map(
    records.flatMap(({ id, resumes }) => (resumes === undefined ? [] : [[id, resumes] as const])),
  );
  const firstIdOf = ({ id }: Pick<Member, 'id'>): string => {
    let first = id;
    // The limit ends a cycle in records that were edited by hand.
    for (let step = 0; step < resumed.size && resumed.has(first); step++) {
      first = resumed.get(first) ?? first;
    }
    return first;
  };
  const chains = groupedBy(records, firstIdOf);
  return (record) => chains.get(firstIdOf(record)) ?? [];
}
