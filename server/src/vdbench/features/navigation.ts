import { spanInLine, spanKey, touches, type Position, type Span } from '../../common/span';
import type { Kind } from '../keywords/keyword';
import { matches } from '../model/catalog';
import {
  firstItem,
  valueSpan,
  wordsIn,
  written,
  type Definition,
  type Item,
} from '../model/definition';
import type { Profile } from '../model/profile';
import { expandNames } from '../syntax/ranges';
import { spanOf } from '../syntax/stream';
import type { Entry, Extent } from '../syntax/tree';
import { LATEST } from '../versions';
import { itemsIn, referredKind, spotAt } from './cursor';

/** One name, wildcard or range in a reference. */
export interface Mention extends Extent {
  readonly item: Item;
  readonly patterns: readonly string[];
}

/** The definitions that the position names or refers to. */
export function definitionsAt(profile: Profile, position: Position): Definition[] {
  const { definition, item } = spotAt(profile, position);
  if (!item) return [];
  if (item === definition.head) return definition.isTemplate ? [] : [definition];
  const kind = referredKind(item);
  if (!kind) return [];
  const mentions = mentionsIn(item);
  const touched = mentions.filter((mention) => touches(mentionSpan(mention), position));
  const patterns = (touched.length > 0 ? touched : mentions).flatMap((mention) => mention.patterns);
  const members = patterns.flatMap((pattern) => profile.catalogs[kind].matching(pattern));
  return [...new Set(members.filter(({ head }) => head).map(written))];
}

export function targetsAt(profile: Profile, position: Position): Span[] {
  const included = profile.text.includes.find(({ span }) => touches(span, position))?.file;
  if (included) return [spanInLine(included.path, 1, 1, 1)];
  return distinct(definitionsAt(profile, position).map(nameSpan));
}

/** Every mention of the definitions at a position, also through a wildcard or a range. */
export function referencesAt(
  profile: Profile,
  position: Position,
  includesDefinition: boolean,
): Span[] {
  const definitions = definitionsAt(profile, position);
  const kind = definitions[0]?.section;
  if (!kind || kind === 'general') return [];
  const wanted = new Set(definitions);
  const names = profile.catalogs[kind].members
    .filter((member) => wanted.has(written(member)))
    .map(({ name }) => name);
  const known = new Set(names);
  const isWanted = (pattern: string): boolean =>
    pattern.endsWith('*') ? names.some((name) => matches(pattern, name)) : known.has(pattern);
  const mentions = mentionsOf(profile, kind).filter(({ patterns }) => patterns.some(isWanted));
  return distinct([
    ...(includesDefinition ? definitions.map(nameSpan) : []),
    ...mentions.map(mentionSpan),
  ]);
}

export function mentionsOf(profile: Profile, kind: Kind): Mention[] {
  const references = [...itemsIn(profile)].filter(({ item }) => referredKind(item) === kind);
  return references.flatMap(({ item }) => mentionsIn(item));
}

export function mentionsIn(item: Item): Mention[] {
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

export function mentionSpan(mention: Mention): Span {
  return spanOf(mention.item.statement, mention);
}

export function nameSpan(definition: Definition): Span {
  const head = firstItem(definition);
  const entry = head.syntax.entries.find(({ text }) => text === definition.name);
  return entry ? spanOf(head.statement, entry) : valueSpan(head);
}

function distinct(spans: readonly Span[]): Span[] {
  return [...new Map(spans.map((span) => [spanKey(span), span])).values()];
}
