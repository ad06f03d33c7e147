// All that a view is made from. This is the only part of it that reads a disk.
import { readdirSync, readFileSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import type { Side } from '../../results/compare/comparison';
import type { Store } from '../../results/store';

export interface Material {
  readonly sides: readonly Side[];
  readonly profiles: readonly KeptProfile[];
}

export interface KeptProfile {
  /** The id of the record that it was kept with. */
  readonly record: string;
  readonly name: string;
  readonly text: string;
}

const INCLUDED = /^include-(\d+)-/;

export function materialOf(store: Store, sides: readonly Side[]): Material {
  const ids = new Set(sides.flatMap(({ records }) => records.map(({ id }) => id).toReversed()));
  const profiles = [...ids].flatMap((id) =>
    keptProfilesOf(store, id).map(({ name, path }) => ({
      record: id,
      name,
      text: readFileSync(path, 'utf8'),
    })),
  );
  return { sides, profiles };
}

/** The profile as it was run, and then what it included. Links could lead anywhere. */
export function keptProfilesOf(store: Store, id: string): { name: string; path: string }[] {
  const entriesIn = (folder: string): Dirent[] => readdirSync(folder, { withFileTypes: true });
  const folder = join(store.folderOf(id), 'profile');
  const hasFolder = entriesIn(store.folderOf(id)).some(
    (e) => e.name === 'profile' && e.isDirectory(),
  );
  const placeOf = (name: string): number => Number(INCLUDED.exec(name)?.[1] ?? 0);
  return (hasFolder ? entriesIn(folder) : [])
    .filter((entry) => entry.isFile())
    .toSorted((a, b) => placeOf(a.name) - placeOf(b.name))
    .map(({ name }) => ({ name: name.replace(INCLUDED, ''), path: join(folder, name) }));
}
