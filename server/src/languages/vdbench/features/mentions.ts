// The references of a profile, taken apart into their names, wildcards and ranges.
import { touches, type Position, type Span } from '#common/span';
import type { Kind, Section } from '../keywords/keyword';
import { findKeyword } from '../keywords/table';
import { matches } from '../model/catalog';
import type { Definition, Item } from '../model/definition';
import { systemOf } from '../model/hosts';
import type { Profile } from '../model/profile';
import { expandNames } from '../syntax/ranges';
import { spanOf } from '../syntax/stream';
import type { Entry, Extent } from '../syntax/tree';
import { LATEST } from '#common/configuration/vdbenchVersions';

/** How the words of a reference find definitions. */
export interface Lookup {
  readonly kind: Kind;
  /** `name` takes no wildcards. `system` takes them, and also finds a host by its machine. */
  readonly by: 'name' | 'wildcard' | 'system';
}

/** One name, wildcard or range in a reference. */
export interface Mention extends Extent {
  readonly item: Item;
  readonly lookup: Lookup;
  /** The name, the wildcard, or each name of the range. */
  readonly patterns: readonly string[];
}

/** Gives nothing for an item that is no reference. */
export function lookupOf({ keyword, key }: Item, section: Section): Lookup | undefined {
  // An sd's `replay` takes device numbers too, so its type does not count as a reference.
  if (key === 'replay' && keyword === findKeyword('sd', key)) return { kind: 'rg', by: 'name' };
  const kind = keyword?.type.refersTo;
  if (!kind) return undefined;
  if (key === 'target' || (kind === 'hd' && section === 'fwd')) return { kind, by: 'name' };
  return { kind, by: kind === 'hd' && section === 'sd' ? 'system' : 'wildcard' };
}

export function mentionsOf({ definitions }: Profile, kind: Kind): Mention[] {
  return definitions.flatMap(({ items, section }) =>
    items.flatMap((item) => {
      const lookup = lookupOf(item, section);
      return lookup?.kind === kind ? mentionsIn(item, lookup) : [];
    }),
  );
}

/** What a position in a reference stands for: the mention that it touches, or else all. */
export function matchedAt(
  profile: Profile,
  { item, section }: { readonly item: Item; readonly section: Section },
  position: Position,
): Definition[] {
  const lookup = lookupOf(item, section);
  if (!lookup) return [];
  const mentions = mentionsIn(item, lookup);
  const touched = mentions.find((mention) => touches(mentionSpan(mention), position));
  const patterns = new Set((touched ? [touched] : mentions).flatMap((mention) => mention.patterns));
  return [...new Set([...patterns].flatMap((pattern) => lookUp(profile, lookup, pattern)))];
}

/** The definitions that one word of a reference finds, in their order. */
export function lookUp({ catalogs }: Profile, lookup: Lookup, pattern: string): Definition[] {
  const catalog = catalogs[lookup.kind];
  if (lookup.by === 'system') {
    return catalog.members.filter((host) => finds(lookup, pattern, host, host.name));
  }
  return lookup.by === 'name' && isWildcard(pattern) ? [] : catalog.matching(pattern);
}

/** Whether a word would find a definition, if that had this name. */
export function finds({ by }: Lookup, pattern: string, member: Definition, name: string): boolean {
  if (by === 'name') return pattern === name;
  return matches(pattern, name) || (by === 'system' && matches(pattern, systemOf(member)));
}

/** Thousands of workloads may repeat one wildcard, so each word is worked out once. */
export function oncePerWord<T>(
  answer: (lookup: Lookup, pattern: string) => T,
): (lookup: Lookup, pattern: string) => T {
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

function mentionsIn(item: Item, lookup: Lookup): Mention[] {
  const groups: Entry[][] = [];
  for (const entry of item.syntax.entries) {
    const last = groups.at(-1);
    if (last && (entry.isDash || last.at(-1)?.isDash)) last.push(entry);
    else groups.push([entry]);
  }
  // A faulty list still mentions its names. Its ranges stay folded, since no limit has seen them.
  const readable = item.value === undefined ? groups.filter(({ length }) => length === 1) : groups;
  return readable.map((entries) => {
    const slots = entries.map((entry) => ({ entry, number: undefined }));
    const patterns = expandNames(slots, LATEST, () => undefined) ?? [];
    return { item, lookup, patterns, start: entries[0]?.start ?? 0, end: entries.at(-1)?.end ?? 0 };
  });
}
