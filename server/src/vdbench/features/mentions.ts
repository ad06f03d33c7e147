// The references of a profile, taken apart into their names, wildcards and ranges.
import { touches, type Position, type Span } from '../../common/span';
import type { Kind } from '../keywords/keyword';
import { findKeyword } from '../keywords/table';
import { wordsIn, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { expandNames } from '../syntax/ranges';
import { spanOf } from '../syntax/stream';
import type { Entry, Extent } from '../syntax/tree';
import { LATEST } from '../versions';

/** One name, wildcard or range in a reference. */
export interface Mention extends Extent {
  readonly item: Item;
  /** The name, the wildcard, or each name of the range. */
  readonly patterns: readonly string[];
}

export function referredKind({ keyword }: Item): Kind | undefined {
  // An sd's `replay` takes device numbers too, so its type does not count as a reference.
  if (keyword?.name === 'replay' && keyword === findKeyword('sd', 'replay')) return 'rg';
  return keyword?.type.refersTo;
}

export function mentionsOf({ definitions }: Profile, kind: Kind): Mention[] {
  return definitions.flatMap(({ items }) =>
    items.filter((item) => referredKind(item) === kind).flatMap(mentionsIn),
  );
}

/** What a position in a reference stands for: the mention that it touches, or else all. */
export function matchedAt(profile: Profile, item: Item, position: Position): Definition[] {
  const kind = referredKind(item);
  if (!kind) return [];
  const mentions = mentionsIn(item);
  const touched = mentions.find((mention) => touches(mentionSpan(mention), position));
  const patterns = new Set((touched ? [touched] : mentions).flatMap((mention) => mention.patterns));
  const members = [...patterns].flatMap((pattern) => profile.catalogs[kind].matching(pattern));
  return [...new Set(members)];
}

export function mentionSpan(mention: Mention): Span {
  return spanOf(mention.item.statement, mention);
}

export function isWildcard(pattern: string): boolean {
  return pattern.endsWith('*');
}

function mentionsIn(item: Item): Mention[] {
  if (wordsIn(item.value).length === 0) return [];
  const groups: Entry[][] = [];
  for (const entry of item.syntax.entries) {
    const last = groups.at(-1);
    if (last && (entry.isDash || last.at(-1)?.isDash)) last.push(entry);
    else groups.push([entry]);
  }
  return groups.map((entries) => {
    const slots = entries.map((entry) => ({ entry, number: undefined }));
    const patterns = expandNames(slots, LATEST, () => undefined) ?? [];
    return { item, patterns, start: entries[0]?.start ?? 0, end: entries.at(-1)?.end ?? 0 };
  });
}
