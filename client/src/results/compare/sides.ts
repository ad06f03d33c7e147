// Which records a name or a selection stands for. Runs are averaged only within one side.
import { groupBy } from '#common/lists';
import type { RunRecord } from '#common/record';
import { listed } from '#common/words';
import { indexResumeChains } from '../repeats';
import type { Store, StoredRecord } from '../store';
import type { Side } from './comparison';

export class UnknownSideError extends Error {}

/** By a record's id, or else by a label. `records` is the store's listing, and the side's are whole. */
export function resolveSide(
  store: Pick<Store, 'get' | 'folderOf'>,
  name: string,
  records: readonly StoredRecord[],
): Side {
  const record = records.find(({ id }) => id === name);
  const own = record ? findResumeChain(record, records) : labelledRecords(name, records);
  if (own.length > 0) return { name, records: own.flatMap(({ id }) => store.get(id) ?? []) };
  const labels = [...new Set(records.flatMap(({ label }) => label ?? []))];
  const known = labels.length > 0 ? ` The known labels are: ${listed(labels)}.` : '';
  throw new UnknownSideError(
    `No result in ${store.folderOf('')} has the id or the label ${name}.${known}`,
  );
}

/**
 * For sides whose results come from several nights or hosts. The repeats within one result would
 * understate that noise, so they are averaged, unless they are all that the sides have.
 */
export function sampleByResult(sides: readonly Side[]): Side[] {
  const countResults = ({ records }: Side): number =>
    new Set(records.map(indexResumeChains(records))).size;
  const averagesRepeats = sides.some((side) => countResults(side) > 1);
  return sides.map((side) => ({ ...side, averagesRepeats }));
}

/** A run with the others of its label, or else with the other records of its resumed run. */
export function findSide(
  record: StoredRecord,
  records: readonly StoredRecord[],
  chain = findResumeChain(record, records),
): Side {
  const label = findLabel(record, chain);
  if (label === undefined) return { name: record.id, records: chain };
  return { name: label, records: labelledRecords(label, records) };
}

/**
 * The sides of a selection, in its order. One result stands for itself. Among several, each labelled
 * one stands for all the runs of its label.
 */
export function selectSides(
  chosen: readonly StoredRecord[],
  records: readonly StoredRecord[],
): Side[] {
  const [first] = chosen;
  const chains = indexResumeChains(records);
  const chain = first ? chains(first) : [];
  if (first && chosen.every(({ id }) => chain.some((member) => member.id === id))) {
    return [{ name: first.id, records: chain }];
  }
  const taken = new Set<string>();
  return chosen.flatMap((record) => {
    if (taken.has(record.id)) return [];
    const side = findSide(record, records, chains(record));
    for (const { id } of side.records) taken.add(id);
    return side;
  });
}

/**
 * The run that was last made the baseline of a profile, with the others of its label. An import
 * belongs to no profile, so it can be the baseline of any.
 */
export function findBaseline(
  records: readonly StoredRecord[],
  profile: string,
  profileOf = (record: StoredRecord): string => record.profile,
): Side | undefined {
  const [marked] = records
    .filter((record) => record.baselineSince && (record.imported || profileOf(record) === profile))
    .toSorted((a, b) => String(b.baselineSince).localeCompare(String(a.baselineSince)));
  return marked && findSide(marked, records);
}

/** A record, those that it resumes, and those that have resumed it since. */
export function findResumeChain(
  record: Pick<StoredRecord, 'id'>,
  records: readonly StoredRecord[],
): StoredRecord[] {
  return indexResumeChains(records)(record);
}

function labelledRecords(label: string, records: readonly StoredRecord[]): StoredRecord[] {
  const chains = indexResumeChains(records);
  return records.filter((record) => findLabel(record, chains(record)) === label);
}

/** A label on one part of a resumed run covers the parts that have none. */
function findLabel({ label }: StoredRecord, chain: readonly StoredRecord[]): string | undefined {
  return label ?? chain.find((member) => member.label !== undefined)?.label;
}

type RunStart = Pick<RunRecord, 'startedAt' | 'imported'>;

/** In A, B, A, B, the run of A is the earlier in three of the four pairs. More rounds give less. */
const MOST_IN_ONE_ORDER = 0.75;

/** Takes the record of each run. Runs with one start time are in no known order. */
export function tookTurns(a: readonly RunStart[], b: readonly RunStart[]): boolean {
  if ([...a, ...b].some(({ imported }) => imported?.datePrecision)) return false;
  const group = (runs: readonly RunStart[]): Map<number, RunStart[]> =>
    groupBy(runs, ({ startedAt }) => Date.parse(startedAt));
  const [ofA, ofB] = [group(a), group(b)];
  const earlier = { a: 0, b: 0 };
  const pairsLedBy = { a: 0, b: 0 };
  for (const time of [...new Set([...ofA.keys(), ...ofB.keys()])].toSorted((x, y) => x - y)) {
    const now = { a: ofA.get(time)?.length ?? 0, b: ofB.get(time)?.length ?? 0 };
    pairsLedBy.a += earlier.a * now.b;
    pairsLedBy.b += earlier.b * now.a;
    earlier.a += now.a;
    earlier.b += now.b;
  }
  return Math.min(pairsLedBy.a, pairsLedBy.b) / (a.length * b.length) >= 1 - MOST_IN_ONE_ORDER;
}
