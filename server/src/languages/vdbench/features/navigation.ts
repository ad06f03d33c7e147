import { uniqueBy } from '#common/lists';
import { spanInLine, spanKey, touches, type Position, type Span } from '#common/span';
import type { References } from '#server/languages/shared/adapter';
import type { DefinitionKind } from '../keywords/keyword';
import { firstItem, itemSpan, original, type Definition } from '../model/definition';
import type { Profile } from '../model/profile';
import { spanOf } from '../syntax/statements';
import type { Extent } from '../syntax/tree';
import { locateCursor } from './cursor';
import { lookUp, findMatches, mentionSpan, listMentions, memoizePerWord } from './mentions';

/** Where "go to definition" leads: to an included file, or to the names of definitions. */
export function findDefinitions(profile: Profile, position: Position): Span[] {
  const included = profile.text.includes.find(({ span }) => touches(span, position))?.file;
  if (included) return [spanInLine(included.path, 1, 1, 1)];
  return nameSpans(findMembers(profile, position));
}

export function findReferences(
  profile: Profile,
  position: Position,
  others: readonly Profile[] = [],
): References {
  const members = findMembers(profile, position);
  const definitions = nameSpans(members);
  const kind = members[0]?.section;
  if (!kind || kind === 'general') return { definitions, mentions: [] };
  const places = new Set(definitions.map(spanKey));
  const isShared = (member: Definition): boolean =>
    member.head !== undefined && places.has(spanKey(nameSpan(original(member))));
  const elsewhere = others
    .filter(({ root }) => root.path !== profile.root.path)
    .flatMap((other) => mentionSpans(other, kind, other.catalogs[kind].members.filter(isShared)));
  const mentions = [...mentionSpans(profile, kind, members), ...elsewhere];
  return { definitions, mentions: uniqueBy(mentions, spanKey) };
}

/** Whether a profile is one of these files, or includes one. */
export function readsAny({ text }: Profile, files: readonly string[]): boolean {
  return text.sources.some(({ path }) => files.includes(path));
}

/** Where a definition's name stands in the statement of its first item. */
export function nameExtent(definition: Definition): Extent {
  const { entries, valueStart, end } = firstItem(definition).syntax;
  return entries.findLast(({ text }) => text === definition.name) ?? { start: valueStart, end };
}

export function nameSpan(definition: Definition): Span {
  return spanOf(firstItem(definition).statement, nameExtent(definition));
}

/** What the position refers to, or all that the definition named there stands for. */
function findMembers(profile: Profile, position: Position): Definition[] {
  const { definition, item } = locateCursor(profile, position);
  const { section, head, isTemplate } = definition;
  if (!item || section === 'general') return [];
  if (item !== head) return findMatches(profile, item, section, position);
  if (isTemplate) return [];
  // One line makes several members through count=, clients= or a host marker.
  return profile.catalogs[section].members.filter(
    (member) => member.head && touches(itemSpan(member.head), position),
  );
}

function mentionSpans(profile: Profile, kind: DefinitionKind, members: Definition[]): Span[] {
  if (members.length === 0) return [];
  const wanted = new Set(members);
  const selects = memoizePerWord((lookup, pattern) =>
    lookUp(profile, lookup, pattern).some((member) => wanted.has(member)),
  );
  return listMentions(profile, kind)
    .filter(({ lookup, patterns }) => patterns.some((pattern) => selects(lookup, pattern)))
    .map(mentionSpan);
}

function nameSpans(members: readonly Definition[]): Span[] {
  const definitions = new Set(members.filter(({ head }) => head).map(original));
  return uniqueBy([...definitions].map(nameSpan), spanKey);
}
