import type { Plain } from '../../plan/plan';
import { FINDINGS } from '../findings';
import { keyOf, SKIPPED, type Keyword, type Section, type ValueType } from '../keywords/keyword';
import { findKeyword } from '../keywords/table';
import { warnOfOddCharacters } from '../keywords/types/textual';
import type { ItemSyntax, Problem } from '../syntax/tree';
import { classify, type Say } from '../syntax/value';
import type { Version } from '../versions';

/** The section whose keywords apply to an item, or `name` for an item that opens a definition. */
export type Role = Section | 'name';

/** What an item means in a section. It depends on nothing else, so it is computed once. */
export interface Reading {
  readonly role: Role;
  readonly version: Version;
  readonly keyword: Keyword | undefined;
  /** The parameter that it sets. Empty where it sets none. */
  readonly key: string;
  /** Absent where the item is at fault. */
  readonly value: Plain | undefined;
  readonly problems: readonly Problem[];
}

/** A list of rates is a parameter of its own, since a single rate does not replace it. */
export const RATE_LIST = 'rates';

const NO_PROBLEMS: readonly Problem[] = [];
const remembered = new WeakMap<ItemSyntax, Reading>();

export function readingOf(source: string, item: ItemSyntax, role: Role, version: Version): Reading {
  const known = remembered.get(item);
  if (known?.role === role && known.version === version) return known;
  const reading = readItem(source, item, role, version);
  remembered.set(item, reading);
  return reading;
}

export function readItem(source: string, item: ItemSyntax, role: Role, version: Version): Reading {
  const keyword = role === 'name' ? undefined : findKeyword(role, item.keyword);
  const key = keyword ? keyOf(keyword) : '';
  const type = role === 'name' ? NAME : keyword?.type;
  const unread = { role, version, keyword, key, value: undefined, problems: NO_PROBLEMS };
  if (!type || item.text === '') return unread;
  const refusal = keyword && refusalOf(keyword, item, version);
  if (refusal) return { ...unread, problems: [refusal] };

  const said: Problem[] = [];
  const say = sayInto(said, item);
  const classified = classify({ item, source, version }, say);
  const value = classified && type.read(classified, say);
  const isRateList = role === 'rd' && keyword?.type.unit === 'rate' && Array.isArray(value);
  const ownKey = isRateList ? RATE_LIST : key;
  const problems = item.isUnclosed ? withUnclosedList(said, item) : said;
  return {
    role,
    version,
    keyword,
    key: value === SKIPPED ? '' : ownKey,
    value: problems.some(isError) ? undefined : compact(value),
    problems: problems.length > 0 ? problems : NO_PROBLEMS,
  };
}

/** A copy has no room to spare, and a reading is kept for as long as its line. */
function compact(value: Plain | undefined): Plain | undefined {
  return typeof value === 'object' ? value.slice() : value;
}

/** Reads as a list, since the old form `hd=(system,label)` has two words. */
const NAME: ValueType = {
  syntax: 'a name',
  read(value, say) {
    const { item, words } = value;
    const [name] = words;
    if (name === undefined) {
      const message = `Vdbench reads '${item.text}' as a number, and a name must be a word.`;
      return say('invalid-name', item.entries.length > 0 ? message : 'The name is missing.');
    }
    const takesTwo = item.keyword === 'hd' || item.keyword === 'host';
    if (words.length > (takesTwo ? 2 : 1)) {
      say('list-ignored', `This defines one ${item.keyword}, named '${name}'.`);
    } else {
      warnOfOddCharacters(name, value, say);
    }
    return takesTwo ? words.slice(0, 2) : [name];
  },
};

function refusalOf(keyword: Keyword, item: ItemSyntax, version: Version): Problem | undefined {
  const at = { start: item.start, end: item.keywordEnd };
  if (keyword.refused !== undefined) {
    const message = `Vdbench refuses ${keyword.name}= here. ${keyword.refused}`;
    return { ...at, code: 'unsupported-keyword', message };
  }
  if (keyword.since !== undefined && version < keyword.since) {
    const message = `${keyword.name}= needs Vdbench ${keyword.since}, and ${version} is selected.`;
    return { ...at, code: 'too-new', message };
  }
  return undefined;
}

function sayInto(problems: Problem[], item: ItemSyntax): Say {
  return (code, message, { at, write, isLatent } = {}) => {
    const { start, end } = at ?? { start: item.valueStart, end: item.end };
    const fix =
      write === undefined ? undefined : { start, end, title: `Write ${write}`, text: write };
    const problem = { start, end, code, message, fix, isLatent };
    // A value gets one error, and no warnings beside it.
    if (problems.some(isError)) return;
    if (isError(problem) || isLatent) problems.length = 0;
    problems.push(problem);
  };
}

/** What the missing parenthesis does to the value is a consequence, and no finding of its own. */
function withUnclosedList(problems: readonly Problem[], item: ItemSyntax): Problem[] {
  const swallowed = item.entries.findIndex((entry) => entry.text.includes('='));
  const closeAt = item.entries[swallowed - 1]?.end ?? item.end;
  return [
    {
      start: item.valueStart,
      end: item.end,
      code: 'unclosed-list',
      severity: problems.some(isError) ? 'error' : 'warning',
      message: "This list has no ')', so it takes the rest of the line.",
      fix: { start: closeAt, end: closeAt, title: 'Close the list', text: ')' },
    },
  ];
}

function isError({ code, severity, isLatent }: Problem): boolean {
  return !isLatent && (severity ?? FINDINGS[code].severity) === 'error';
}
