import { spanInLine, spanKey, touches, type Position, type Span } from '../../common/span';
import { matches } from '../model/catalog';
import { firstItem, itemSpan, written, type Definition } from '../model/definition';
import type { Profile } from '../model/profile';
import { spanOf } from '../syntax/stream';
import type { Extent } from '../syntax/tree';
import { spotAt } from './cursor';
import { isWildcard, matchedAt, mentionSpan, mentionsOf } from './mentions';

/** Where "go to definition" leads: to an included file, or to the names of definitions. */
export function targetsAt(profile: Profile, position: Position): Span[] {
  const included = profile.text.includes.find(({ span }) => touches(span, position))?.file;
  if (included) return [spanInLine(included.path, 1, 1, 1)];
  return nameSpans(membersAt(profile, position));
}

/** Every mention of the definitions at a position, also through a wildcard or a range. */
export function referencesAt(
  profile: Profile,
  position: Position,
  includesDefinition: boolean,
): Span[] {
  const members = membersAt(profile, position);
  const kind = members[0]?.section;
  if (!kind || kind === 'general') return [];
  const selects = selectsAnyOf(members.map(({ name }) => name));
  const mentions = mentionsOf(profile, kind).filter(({ patterns }) => patterns.some(selects));
  const definitions = includesDefinition ? nameSpans(members) : [];
  return [...definitions, ...distinct(mentions.map(mentionSpan))];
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
function membersAt(profile: Profile, position: Position): Definition[] {
  const { definition, item } = spotAt(profile, position);
  if (!item || definition.section === 'general') return [];
  if (item !== definition.head) return matchedAt(profile, item, position);
  if (definition.isTemplate) return [];
  // One line makes several members through count=, clients= or a host marker.
  return profile.catalogs[definition.section].members.filter(
    ({ head }) => head && touches(itemSpan(head), position),
  );
}

function nameSpans(members: readonly Definition[]): Span[] {
  const definitions = new Set(members.filter(({ head }) => head).map(written));
  return distinct([...definitions].map(nameSpan));
}

/** Thousands of workloads may repeat one wildcard, so each is tried once. */
function selectsAnyOf(names: readonly string[]): (pattern: string) => boolean {
  const answers = new Map(names.map((name) => [name, true]));
  return (pattern) => {
    if (isWildcard(pattern) && !answers.has(pattern)) {
      const isSelecting = names.some((name) => matches(pattern, name));
      answers.set(pattern, isSelecting);
    }
    return answers.get(pattern) ?? false;
  };
}

function distinct(spans: readonly Span[]): Span[] {
  return [...new Map(spans.map((span) => [spanKey(span), span])).values()];
}
