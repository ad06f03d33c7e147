// Rewrites the references to a renamed definition, so that each goes on selecting what it did.
import { spanKey, type Edit, type Span } from '#common/span';
import { grouped } from '#common/words';
import type { RenameRefusal } from '#server/languages/shared/adapter';
import type { DefinitionKind } from '#server/languages/vdbench/keywords/keyword';
import { VDBENCH_LIMITS } from '#server/languages/vdbench/limits';
import { insertNumber } from '#server/languages/vdbench/model/copies';
import {
  setting,
  original,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { isLiteral, spanOf } from '#server/languages/vdbench/syntax/statements';
import type { Extent } from '#server/languages/vdbench/syntax/tree';
import {
  finds,
  isWildcard,
  lookUp,
  mentionSpan,
  listMentions,
  memoizePerWord,
  listEntries,
  quotedName,
  type ReferenceLookup,
  type Mention,
} from '../mentions';

/** The keywords that make numbered copies of a definition. */
export const COPY_KEYS: readonly string[] = ['count', 'clients'];

/** A definition's new name, and the names that follow from it. */
export interface NameChange {
  readonly definition: Definition;
  readonly kind: DefinitionKind;
  readonly name: string;
  /** The new name of the definition, or of each copy that `count=` or `clients=` makes of it. */
  readonly names: ReadonlyMap<Definition, string>;
}

export function planNameChange(
  { catalogs }: Profile,
  { definition, kind }: Pick<NameChange, 'definition' | 'kind'>,
  name: string,
): NameChange {
  const members = catalogs[kind].members.filter((member) => original(member) === definition);
  const names = new Map(members.map((member) => [member, renameCopy(member, name)]));
  return { definition, kind, name, names };
}

export function mentionEdits(profile: Profile, change: NameChange): Edit[] | RenameRefusal {
  const edits = new Map<string, Edit>();
  const lengths = new Map<Item, number>();
  const wordsFor = createRewriter(profile, change);
  for (const mention of listMentions(profile, change.kind)) {
    const words = wordsFor(mention);
    if (!words) continue;
    if ('refusal' in words) return refusalAt(mention, words.refusal);
    const { item } = mention;
    if (!isLiteral(item.statement, mention)) {
      return refusalAt(
        mention,
        'comes from a variable or a host marker, and would have to change. Write the names out here, then rename again.',
      );
    }
    const entries = listEntries(words, change.kind);
    const length = (lengths.get(item) ?? item.syntax.entries.length) - 1 + wordCount(entries);
    lengths.set(item, length);
    if (length > VDBENCH_LIMITS.wordsPerList) {
      const max = grouped(VDBENCH_LIMITS.wordsPerList);
      return refusalAt(
        mention,
        `would need a list of more than ${max} words. Choose a name that still matches its wildcard.`,
      );
    }
    // Host markers repeat a line, and its mentions with it.
    const span = spanWithQuotes(item, mention);
    const list = item.syntax.isList ? entries.join(',') : `(${entries.join(',')})`;
    const text = words.length === 1 ? quoteWord(item, words[0] ?? '') : list;
    edits.set(spanKey(span), { span, text });
  }
  return [...edits.values()];
}

/** Replaces one word of an item. */
export function wordEdit(item: Item, extent: Extent, word: string): Edit {
  return { span: spanWithQuotes(item, extent), text: quoteWord(item, word) };
}

/** Returns the words that replace a mention, if the new name changes what it selects. */
function createRewriter(
  profile: Profile,
  change: NameChange,
): (mention: Mention) => string[] | RenameRefusal | undefined {
  const catalog = profile.catalogs[change.kind];
  const newName = (name: string): string | undefined => {
    const member = catalog.find(name);
    return member && change.names.get(member);
  };
  const forWildcard = memoizePerWord((lookup, wildcard) =>
    wildcardWords(profile, change, lookup, wildcard),
  );
  return ({ lookup, patterns }) => {
    const [first = ''] = patterns;
    if (isWildcard(first)) return forWildcard(lookup, first);
    const isAffected = patterns.some((name) => newName(name) !== undefined);
    return isAffected ? patterns.map((name) => newName(name) ?? name) : undefined;
  };
}

/** A wildcard stays if it can, else follows a renamed stem, and else turns into its names. */
function wildcardWords(
  profile: Profile,
  change: NameChange,
  lookup: ReferenceLookup,
  wildcard: string,
): string[] | RenameRefusal | undefined {
  const selected = new Set(lookUp(profile, lookup, wildcard));
  const nameOf = (member: Definition): string => change.names.get(member) ?? member.name;
  const keeps = (pattern: string, members: readonly Definition[]): boolean =>
    members.every(
      (member) => finds(lookup, pattern, member, nameOf(member)) === selected.has(member),
    );
  if (selected.size === 0 || keeps(wildcard, [...change.names.keys()])) return undefined;

  const oldStem = beforeNumber(change.definition.name);
  const moved = beforeNumber(change.name) + wildcard.slice(oldStem.length);
  const canMove = wildcard.startsWith(oldStem) && isWildcard(moved);
  if (canMove && keeps(moved, profile.catalogs[change.kind].members)) return [moved];
  if ([...selected].every(hasFixedName)) return [...selected].map(nameOf);
  return {
    refusal:
      'would become a list of names, which could no longer follow a variable or a host marker. Choose a name that still matches its wildcard.',
  };
}

/** Whether it has this name, and as many copies, whatever the variables and the hosts are. */
function hasFixedName(member: Definition): boolean {
  const definition = original(member);
  const items = [definition.head, ...COPY_KEYS.map((key) => setting(definition, key))];
  return items.every((item) => !item || isLiteral(item.statement, item.syntax));
}

function beforeNumber(mask: string): string {
  return mask.split(/[%*]/, 1).join('');
}

function quoteWord({ syntax }: Item, word: string): string {
  return quotedName(word, syntax.isList ? 'in a list' : 'alone');
}

/** A range is three words to Vdbench: both ends, and the sign. */
function wordCount(entries: readonly string[]): number {
  const ranges = entries.filter((entry) => entry.includes('-') && !entry.startsWith('"'));
  return entries.length + 2 * ranges.length;
}

/** An entry's extent leaves out its quotes, but they have to go when it is replaced. */
function spanWithQuotes({ statement }: Item, { start, end }: Extent): Span {
  const { text } = statement.syntax;
  return spanOf(statement, {
    start: text[start - 1] === '"' ? start - 1 : start,
    end: text[end] === '"' ? end + 1 : end,
  });
}

function refusalAt(mention: Mention, reason: string): RenameRefusal {
  return { refusal: `This reference ${reason}`, at: mentionSpan(mention) };
}

function renameCopy({ section, copy }: Definition, name: string): string {
  if (!copy) return name;
  if (section === 'hd') return `${name}_cl${copy.number}`;
  return insertNumber(name, copy.number, section) ?? name;
}
