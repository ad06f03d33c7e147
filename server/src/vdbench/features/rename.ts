import { endOf, spanKey, touches, type Edit, type Position, type Span } from '../../common/span';
import { grouped } from '../../common/words';
import type { Kind } from '../keywords/keyword';
import { VDBENCH_LIMITS } from '../limits';
import { matches, type Catalog } from '../model/catalog';
import {
  firstItem,
  itemSpan,
  setting,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import { isSpecial, type Profile } from '../model/profile';
import { isLiteral, spanOf } from '../syntax/stream';
import type { Extent } from '../syntax/tree';
import { spotAt } from './cursor';
import { isWildcard, mentionSpan, mentionsOf, referredKind, type Mention } from './mentions';
import { listEntries, objectionTo, quotedName } from './names';
import { nameExtent, nameSpan } from './navigation';

export interface Refused {
  readonly refusal: string;
}

export interface Renamed {
  readonly definition: Definition;
  readonly kind: Kind;
  /** The name at the cursor. */
  readonly span: Span;
}

interface Change {
  readonly kind: Kind;
  readonly catalog: Catalog;
  readonly from: string;
  readonly to: string;
}

/** The definition whose name is at the position, if it can be renamed. */
export function renamedAt(profile: Profile, position: Position): Renamed | Refused {
  const named = namedAt(profile, position);
  if (!named) {
    return { refusal: 'Put the cursor on the name of a definition, or on a reference to one.' };
  }
  const refusal = obstacleFor(named.definition, profile);
  return refusal === undefined ? named : { refusal };
}

/** Renames a definition so that every reference goes on selecting just what it did. */
export function rename(profile: Profile, position: Position, name: string): Edit[] | Refused {
  const renamed = renamedAt(profile, position);
  if ('refusal' in renamed) return renamed;
  const { definition, kind } = renamed;
  if (name === definition.name) return [];
  const refusal = objectionTo(name, definition, kind, profile);
  if (refusal !== undefined) return { refusal };

  const catalog = profile.catalogs[kind];
  // References go to the first of two namesakes, so they stay when the second is renamed.
  const mentions = catalog.find(definition.name) === definition ? mentionsOf(profile, kind) : [];
  const edits = mentionEdits(mentions, { kind, catalog, from: definition.name, to: name });
  return 'refusal' in edits ? edits : [...definitionEdits(definition, name), ...edits];
}

function namedAt(profile: Profile, position: Position): Renamed | undefined {
  const { definition: around, item } = spotAt(profile, position);
  if (!item || around.section === 'general') return undefined;
  if (item === around.head) {
    const hasOwnName = !around.isTemplate && !isSpecial(around) && around.name !== '';
    if (!hasOwnName) return undefined;
    return { definition: around, kind: around.section, span: nameSpan(around) };
  }
  const kind = referredKind(item);
  const entry = item.syntax.entries.find(
    (other) => !other.isDash && touches(spanOf(item.statement, other), position),
  );
  const definition = kind && entry && profile.catalogs[kind].find(entry.text);
  return definition && { definition, kind, span: spanOf(item.statement, entry) };
}

function obstacleFor(definition: Definition, { definitions, text }: Profile): string | undefined {
  if (definition.copy ?? setting(definition, 'count') ?? setting(definition, 'clients')) {
    return 'This name is numbered by count= or clients=, so its references cannot be rewritten safely.';
  }
  if (!definitions.includes(definition)) return 'No line defines this name.';
  const head = firstItem(definition);
  if (!isLiteral(head.statement, head.syntax)) {
    return 'This name is made from a variable or a host marker.';
  }
  if (definition.section === 'hd' && text.lines.some((line) => /[$!]host/.test(line.text))) {
    return 'Through $host this label is part of other names and paths, which would change with it.';
  }
  return undefined;
}

function definitionEdits(definition: Definition, name: string): Edit[] {
  const head = firstItem(definition);
  const edit = { span: spanWithQuotes(head, nameExtent(definition)), text: nameIn(head, name) };
  const labelIsSystem =
    definition.section === 'hd' &&
    wordsIn(head.value).length === 1 &&
    !setting(definition, 'system');
  if (!labelIsSystem) return [edit];
  const system = `,system=${quotedName(definition.name, 'alone')}`;
  return [edit, { span: endOf(itemSpan(head)), text: system }];
}

function mentionEdits(mentions: readonly Mention[], change: Change): Edit[] | Refused {
  const edits = new Map<string, Edit>();
  const lengths = new Map<Item, number>();
  const entriesFor = rewriter(change);
  for (const mention of mentions) {
    const entries = entriesFor(mention.patterns);
    if (!entries) continue;
    const { item } = mention;
    if (!isLiteral(item.statement, mention)) {
      return refusalAt(mention, 'comes from a variable or a host marker, and would have to change');
    }
    const length = (lengths.get(item) ?? item.syntax.entries.length) - 1 + wordCount(entries);
    lengths.set(item, length);
    if (length > VDBENCH_LIMITS.writtenWords) {
      const most = grouped(VDBENCH_LIMITS.writtenWords);
      return refusalAt(mention, `would need a list of more than ${most} words`);
    }
    // Host markers repeat a line, and its mentions with it.
    const span = spanWithQuotes(item, mention);
    edits.set(spanKey(span), { span, text: entriesText(item, entries, change.to) });
  }
  return [...edits.values()];
}

/** Gives the list entries that replace a mention, if the new name changes what it selects. */
function rewriter(change: Change): (patterns: readonly string[]) => string[] | undefined {
  const { kind, catalog, from, to } = change;
  const entriesOf = (names: readonly string[]): string[] => {
    const renamed = names.map((name) => (name === from ? to : name));
    return listEntries(renamed, kind);
  };
  const expansions = new Map<string, string[]>();

  return (patterns) => {
    const [first = ''] = patterns;
    if (!isWildcard(first)) return patterns.includes(from) ? entriesOf(patterns) : undefined;
    if (matches(first, from) === matches(first, to)) return undefined;
    const entries =
      expansions.get(first) ?? entriesOf(catalog.matching(first).map(({ name }) => name));
    expansions.set(first, entries);
    return entries.length > 0 ? entries : undefined;
  };
}

function entriesText(item: Item, entries: readonly string[], newName: string): string {
  const list = entries.join(',');
  if (list === quotedName(newName, 'in a list')) return nameIn(item, newName);
  const isOneName = entries.length === 1 && !isRange(list);
  return item.syntax.isList || isOneName ? list : `(${list})`;
}

function nameIn({ syntax }: Item, name: string): string {
  return quotedName(name, syntax.isList ? 'in a list' : 'alone');
}

/** A range is three words to Vdbench: both ends, and the sign. */
function wordCount(entries: readonly string[]): number {
  return entries.length + 2 * entries.filter(isRange).length;
}

function isRange(entry: string): boolean {
  return entry.includes('-') && !entry.startsWith('"');
}

/** An entry's extent leaves out its quotes, but they have to go when it is replaced. */
function spanWithQuotes({ statement }: Item, { start, end }: Extent): Span {
  const { text } = statement.syntax;
  return spanOf(statement, {
    start: text[start - 1] === '"' ? start - 1 : start,
    end: text[end] === '"' ? end + 1 : end,
  });
}

function refusalAt(mention: Mention, reason: string): Refused {
  return { refusal: `The reference on line ${mentionSpan(mention).line} ${reason}.` };
}
