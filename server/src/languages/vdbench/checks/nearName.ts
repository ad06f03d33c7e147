import { nearest } from '#common/nearest';
import type { Kind } from '../keywords/keyword';
import type { Catalog } from '../model/catalog';
import { wordsIn, type Item } from '../model/definition';
import type { Profile } from '../model/profile';

const unusedNames = new WeakMap<Catalog, readonly string[]>();

/** The definition that an unknown name most likely means. One that nothing refers to is likelier. */
export function findNearName(
  { name, reference, kind }: { name: string; reference: Item; kind: Kind },
  profile: Profile,
): string | undefined {
  const catalog = profile.catalogs[kind];
  const unused = unusedNames.get(catalog) ?? listUnusedNames(kind, profile);
  unusedNames.set(catalog, unused);
  // The same list cannot name a definition twice.
  const listed = new Set(wordsIn(reference.value));
  const all = catalog.members.map((member) => member.name);
  const candidates = [...unused, ...all].filter((candidate) => !listed.has(candidate));
  const meant = nearest(name, candidates);
  if (meant === undefined || meant.toLowerCase() === name.toLowerCase()) return meant;
  if (unused.includes(meant) || stemOf(meant) !== stemOf(name)) return meant;
  // Only the number is wrong, and then any other number is as near.
  return unused.find((candidate) => stemOf(candidate) === stemOf(name)) ?? meant;
}

function listUnusedNames(kind: Kind, { definitions, catalogs }: Profile): string[] {
  const patterns = new Set<string>();
  for (const { items } of definitions) {
    for (const { keyword, value } of items) {
      if (keyword?.type.refersTo !== kind) continue;
      for (const pattern of wordsIn(value)) patterns.add(pattern);
    }
  }
  const catalog = catalogs[kind];
  const used = new Set([...patterns].flatMap((pattern) => catalog.matching(pattern)));
  return catalog.members.filter((member) => !used.has(member)).map(({ name }) => name);
}

function stemOf(name: string): string {
  return name.replace(/\d{1,9}$/, '');
}
