// The references of a profile, taken apart into their names, wildcards and ranges.
import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { touches, type Position, type Span } from '#common/span';
import type { DefinitionKind, Section } from '../keywords/keyword';
import { findKeyword } from '../keywords/table';
import { matches } from '#common/plan/vdbenchText';
import type { Definition, Item } from '../model/definition';
import { systemOf } from '../model/hosts';
import type { Profile } from '../model/profile';
import { expandNames, stemOf } from '../syntax/ranges';
import { spanOf } from '../syntax/statements';
import type { ValueEntry, Extent } from '../syntax/tree';

/** How the words of a reference find definitions. */
export interface ReferenceLookup {
  readonly kind: DefinitionKind;
  /** `name` takes no wildcards. `system` takes them, and also finds a host by its machine. */
  readonly by: 'name' | 'wildcard' | 'system';
}

/** One name, wildcard or range in a reference. */
export interface Mention extends Extent {
  readonly item: Item;
  readonly lookup: ReferenceLookup;
  /** The name, the wildcard, or each name of the range. */
  readonly patterns: readonly string[];
}

/** Returns nothing for an item that is no reference. */
export function lookupRule({ keyword, key }: Item, section: Section): ReferenceLookup | undefined {
  // An sd's `replay` takes device numbers too, so its type does not count as a reference.
  if (key === 'replay' && keyword === findKeyword('sd', key)) return { kind: 'rg', by: 'name' };
  const kind = keyword?.type.refersTo;
  if (!kind) return undefined;
  if (key === 'target' || (kind === 'hd' && section === 'fwd')) return { kind, by: 'name' };
  return { kind, by: kind === 'hd' && section === 'sd' ? 'system' : 'wildcard' };
}

export function listMentions({ definitions }: Profile, kind: DefinitionKind): Mention[] {
  return definitions.flatMap(({ items, section }) =>
    items.flatMap((item) => {
      const lookup = lookupRule(item, section);
      return lookup?.kind === kind ? splitMentions(item, lookup) : [];
    }),
  );
}

/** What a position in a reference stands for: the mention that it touches, or else all. */
export function findMatches(
  profile: Profile,
  item: Item,
  section: Section,
  position: Position,
): Definition[] {
  const lookup = lookupRule(item, section);
  if (!lookup) return [];
  const mentions = splitMentions(item, lookup);
  const touched = mentions.find((mention) => touches(mentionSpan(mention), position));
  const patterns = new Set((touched ? [touched] : mentions).flatMap((mention) => mention.patterns));
  return [...new Set([...patterns].flatMap((pattern) => lookUp(profile, lookup, pattern)))];
}

/** The definitions that one word of a reference finds, in their order. */
export function lookUp(
  { catalogs }: Profile,
  lookup: ReferenceLookup,
  pattern: string,
): Definition[] {
  const catalog = catalogs[lookup.kind];
  if (lookup.by === 'system') {
    return catalog.members.filter((host) => finds(lookup, pattern, host, host.name));
  }
  return lookup.by === 'name' && isWildcard(pattern) ? [] : catalog.matching(pattern);
}

/** Whether a word would find a definition, if that had this name. */
export function finds(
  { by }: ReferenceLookup,
  pattern: string,
  member: Definition,
  name: string,
): boolean {
  if (by === 'name') return pattern === name;
  return matches(pattern, name) || (by === 'system' && matches(pattern, systemOf(member)));
}

/** Thousands of workloads may repeat one wildcard, so each word is worked out once. */
export function memoizePerWord<T>(
  answer: (lookup: ReferenceLookup, pattern: string) => T,
): (lookup: ReferenceLookup, pattern: string) => T {
  const known = new Map<string, { readonly value: T }>();
  return (lookup, pattern) => {
    const key = `${lookup.kind} ${lookup.by} ${pattern}`;
    const entry = known.get(key) ?? { value: answer(lookup, pattern) };
    known.set(key, entry);
    return entry.value;
  };
}

export function mentionSpan(mention: Mention): Span {
  return spanOf(mention.item.statement, mention);
}

export function isWildcard(pattern: string): boolean {
  return pattern.endsWith('*');
}

/** A hyphen needs quotes only in a list, where it is the range sign. */
export function quotedName(name: string, place: 'alone' | 'in a list'): string {
  const separators = place === 'alone' ? /[ ,=]/ : /[ ,=-]/;
  return separators.test(name) ? `"${name}"` : name;
}

/** List entries for names. Runs such as sd1, sd2, sd3 become ranges, which keeps a list short. */
export function listEntries(names: readonly string[], kind: DefinitionKind): string[] {
  const hasRanges = kind !== 'hd' && kind !== 'rg';
  const runs: string[][] = [];
  for (const name of names) {
    const run = runs.at(-1);
    if (run && hasRanges && name === successorOf(run.at(-1) ?? '')) run.push(name);
    else runs.push([name]);
  }
  return runs.flatMap((run) =>
    run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.map((name) => quotedName(name, 'in a list')),
  );
}

/** The next name in a range. A padded number has none, since a range drops the zeros. */
export function successorOf(name: string): string | undefined {
  const stem = stemOf(name);
  const number = name.slice(stem.length);
  const isPlain = /^[a-z_][\w.]*$/i.test(stem) && /^(0|[1-9]\d{0,8})$/.test(number);
  return isPlain ? `${stem}${Number(number) + 1}` : undefined;
}

function splitMentions(item: Item, lookup: ReferenceLookup): Mention[] {
  const groups: ValueEntry[][] = [];
  for (const entry of item.syntax.entries) {
    const last = groups.at(-1);
    if (last && (entry.isDash || last.at(-1)?.isDash)) last.push(entry);
    else groups.push([entry]);
  }
  // An invalid list still mentions its names. Its ranges are left out, as their size is unchecked.
  const readable = item.value === undefined ? groups.filter(({ length }) => length === 1) : groups;
  return readable.map((entries) => {
    const slots = entries.map((entry) => ({ entry, number: undefined }));
    const patterns = expandNames(slots, LATEST_VERSION, () => undefined) ?? [];
    return { item, lookup, patterns, start: entries[0]?.start ?? 0, end: entries.at(-1)?.end ?? 0 };
  });
}
