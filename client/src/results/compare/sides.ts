// Which records a name stands for.
import { listed } from '../../../../server/src/common/words';
import type { Store, Stored } from '../store';
import type { Side } from './comparison';

export class UnknownSide extends Error {}

/** By a record's id, or else by a label. Its records are whole. */
export function sideNamed(store: Store, name: string): Side {
  const { records } = store.list();
  const record = records.find(({ id }) => id === name);
  const own = record ? familyOf(record, records) : records.filter(({ label }) => label === name);
  if (own.length > 0) return { name, records: own.flatMap(({ id }) => store.get(id) ?? []) };
  const labels = [...new Set(records.flatMap(({ label }) => label ?? []))];
  const known = labels.length > 0 ? ` The labels are ${listed(labels)}.` : '';
  throw new UnknownSide(
    `No result in ${store.folderOf('')} has the id or the label ${name}.${known}`,
  );
}

/** A run with the others of its label, or else with those of its family. */
export function sideOf(record: Stored, records: readonly Stored[]): Side {
  const { id, label } = record;
  if (label === undefined) return { name: id, records: familyOf(record, records) };
  return { name: label, records: records.filter((other) => other.label === label) };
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
  const resumers = records.filter(({ resumes }) => resumes !== undefined);
  const family = new Set([record.id]);
  for (let size = 0; size < family.size;) {
    size = family.size;
    for (const { id, resumes = id } of resumers) {
      if (family.has(id) || family.has(resumes)) family.add(id).add(resumes);
    }
  }
  return records.filter(({ id }) => family.has(id));
}
