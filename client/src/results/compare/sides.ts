// Which records a name or a selection stands for. Runs are averaged only within one side.
import { listed } from '#common/words';
import { indexFamilies } from '../families';
import type { Store, Stored } from '../store';
import type { Side } from './comparison';

export class UnknownSide extends Error {}

/** By a record's id, or else by a label. `records` is the store's listing, and the side's are whole. */
export function sideNamed(
  store: Pick<Store, 'get' | 'folderOf'>,
  name: string,
  records: readonly Stored[],
): Side {
  const record = records.find(({ id }) => id === name);
  const own = record ? familyOf(record, records) : labelledRecords(name, records);
  if (own.length > 0) return { name, records: own.flatMap(({ id }) => store.get(id) ?? []) };
  const labels = [...new Set(records.flatMap(({ label }) => label ?? []))];
  const known = labels.length > 0 ? ` The labels are ${listed(labels)}.` : '';
  throw new UnknownSide(
    `No result in ${store.folderOf('')} has the id or the label ${name}.${known}`,
  );
}

/** A run with the others of its label, or else with those of its family. */
export function sideOf(record: Stored, records: readonly Stored[]): Side {
  return sideMaker(records)(record);
}

/**
 * The sides of a selection, in its order. One result stands for itself. Among several, each labelled
 * one stands for all the runs of its label.
 */
export function selectSides(chosen: readonly Stored[], records: readonly Stored[]): Side[] {
  const [first] = chosen;
  const family = first ? familyOf(first, records) : [];
  if (first && chosen.every(({ id }) => family.some((member) => member.id === id))) {
    return [{ name: first.id, records: family }];
  }
  const makeSide = sideMaker(records);
  const taken = new Set<string>();
  return chosen.flatMap((record) => {
    if (taken.has(record.id)) return [];
    const side = makeSide(record);
    for (const { id } of side.records) taken.add(id);
    return side;
  });
}

/**
 * The run that was last made the baseline of a profile, with the others of its label. An import
 * belongs to no profile, so it can be the baseline of any.
 */
export function baselineOf(records: readonly Stored[], profile: string): Side | undefined {
  const [marked] = records
    .filter((record) => record.baselineSince && (record.profile === profile || record.imported))
    .toSorted((a, b) => String(b.baselineSince).localeCompare(String(a.baselineSince)));
  return marked && sideOf(marked, records);
}

/** A record, those that it resumes, and those that have resumed it since. */
export function familyOf(record: Pick<Stored, 'id'>, records: readonly Stored[]): Stored[] {
  return indexFamilies(records)(record);
}

function sideMaker(records: readonly Stored[]): (record: Stored) => Side {
  const families = indexFamilies(records);
  return (record) => {
    const label = findLabel(record, families(record));
    if (label === undefined) return { name: record.id, records: families(record) };
    return { name: label, records: labelledRecords(label, records) };
  };
}

function labelledRecords(label: string, records: readonly Stored[]): Stored[] {
  const families = indexFamilies(records);
  return records.filter((record) => findLabel(record, families(record)) === label);
}

/** A label on one part of a resumed run covers the parts that have none. */
function findLabel({ label }: Stored, family: readonly Stored[]): string | undefined {
  return label ?? family.find((member) => member.label !== undefined)?.label;
}
