import { spanInLine, spanKey, touches, type Position, type Span } from '../../common/span';
import { firstItem, itemSpan, written, type Definition } from '../model/definition';
import type { Profile } from '../model/profile';
import { spanOf } from '../syntax/stream';
import type { Extent } from '../syntax/tree';
import { spotAt } from './cursor';
import { lookUp, matchedAt, mentionSpan, mentionsOf, oncePerWord } from './mentions';

export interface References {
  /** The names of the definitions. */
  readonly definitions: readonly Span[];
  /** Each name, wildcard and range that selects one of them. */
  readonly mentions: readonly Span[];
}

/** Where "go to definition" leads: to an included file, or to the names of definitions. */
export function targetsAt(profile: Profile, position: Position): Span[] {
  const included = profile.text.includes.find(({ span }) => touches(span, position))?.file;
  if (included) return [spanInLine(included.path, 1, 1, 1)];
  return nameSpans(membersAt(profile, position));
}

/** `others` are further profiles, which may include the file that holds the definition. */
export function referencesAt(
  profile: Profile,
  position: Position,
  others: readonly Profile[] = [],
): References {
  const members = membersAt(profile, position);
  const definitions = nameSpans(members);
  const [only] = definitions.length === 1 ? definitions : [];
  const elsewhere = only
    ? includersOf(only.file, profile, others).flatMap((other) =>
        mentionSpans(other, membersAt(other, only)),
      )
    : [];
  return { definitions, mentions: distinct([...mentionSpans(profile, members), ...elsewhere]) };
}

/** Those of some profiles that include a file, apart from one that is dealt with already. */
export function includersOf(file: string, own: Profile, others: readonly Profile[]): Profile[] {
  return others.filter(
    ({ root, text }) =>
      root.path !== own.root.path && text.includes.some((include) => include.file?.path === file),
  );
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
  const { section, head, isTemplate } = definition;
  if (!item || section === 'general') return [];
  if (item !== head) return matchedAt(profile, { item, section }, position);
  if (isTemplate) return [];
  // One line makes several members through count=, clients= or a host marker.
  return profile.catalogs[section].members.filter(
    (member) => member.head && touches(itemSpan(member.head), position),
  );
}

function mentionSpans(profile: Profile, members: readonly Definition[]): Span[] {
  const kind = members[0]?.section;
  if (!kind || kind === 'general') return [];
  const wanted = new Set(members);
  const selects = oncePerWord((lookup, pattern) =>
    lookUp(profile, lookup, pattern).some((member) => wanted.has(member)),
  );
  return mentionsOf(profile, kind)
    .filter(({ lookup, patterns }) => patterns.some((pattern) => selects(lookup, pattern)))
    .map(mentionSpan);
}

function nameSpans(members: readonly Definition[]): Span[] {
  const definitions = new Set(members.filter(({ head }) => head).map(written));
  return distinct([...definitions].map(nameSpan));
}

function distinct(spans: readonly Span[]): Span[] {
  return [...new Map(spans.map((span) => [spanKey(span), span])).values()];
}
