import type { Version } from '#common/configuration/vdbenchVersions';
import type { Plain } from '#common/plan/plan';
import { mayBeNumber } from '#common/plan/vdbenchNumbers';
import { FINDINGS } from '../findings';
import { keyOf, SKIPPED, type Keyword, type Section, type ValueType } from '../keywords/keyword';
import { findKeyword } from '../keywords/table';
import { warnOfOddCharacters } from '../keywords/types/textual';
import type { ItemSyntax, ItemProblem } from '../syntax/tree';
import { classify, type ReportProblem } from '../syntax/value';
import type { Item } from './definition';

/** The section whose keywords apply to an item, or `name` for an item that opens a definition. */
type ItemRole = Section | 'name';

/** What an item means in a section. It depends on nothing else, so it is computed once. */
export interface ItemMeaning extends Pick<Item, 'keyword' | 'key' | 'value' | 'problems'> {
  readonly role: ItemRole;
  readonly version: Version;
}

/** A list of rates is a parameter of its own, since a single rate does not replace it. */
export const RATE_LIST = 'rates';

const NO_PROBLEMS: readonly ItemProblem[] = [];

export function readItemCached(
  source: string,
  item: ItemSyntax,
  role: ItemRole,
  version: Version,
): ItemMeaning {
  if (role === 'name' && isPlainName(item)) {
    return {
      role,
      version,
      keyword: undefined,
      key: '',
      value: [item.text],
      problems: NO_PROBLEMS,
    };
  }
  const known = item.meaning;
  if (known?.role === role && known.version === version) return known;
  item.meaning = readItem(source, item, role, version);
  return item.meaning;
}

export function readItem(
  source: string,
  item: ItemSyntax,
  role: ItemRole,
  version: Version,
): ItemMeaning {
  const keyword = role === 'name' ? undefined : findKeyword(role, item.keyword);
  const key = keyword ? keyOf(keyword) : '';
  const type = role === 'name' ? NAME : keyword?.type;
  const refusal =
    keyword && item.text !== '' ? checkKeywordUsable(keyword, item, version) : undefined;
  if (!type || item.text === '' || refusal) {
    const problems = refusal ? [refusal] : NO_PROBLEMS;
    return { role, version, keyword, key, value: undefined, problems };
  }

  const said: ItemProblem[] = [];
  const report = createReporter(said, item);
  const classified = classify(item, source, version, report);
  const value = classified && type.read(classified, report);
  const isRateList = role === 'rd' && Array.isArray(value) && type.unit === 'rate';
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

/** Every definition has a name of its own, and most are too plain to need reading or remembering. */
function isPlainName({ text, valueStart, end }: ItemSyntax): boolean {
  return text.length === end - valueStart && /^\w+$/.test(text) && !mayBeNumber(text);
}

/** A copied array has no unused capacity, and a value is cached for as long as its line. */
function compact(value: Plain | undefined): Plain | undefined {
  return typeof value === 'object' && value.length > 1 ? value.slice() : value;
}

/** Reads as a list, since the old form `hd=(system,label)` has two words. */
const NAME: ValueType = {
  syntax: 'a name',
  read(value, report) {
    const { item, words } = value;
    const name = words[0];
    if (name === undefined) {
      const message = `Vdbench reads '${item.text}' as a number, so it cannot be a name. Choose a name that begins with a letter.`;
      return report('invalid-name', item.entries.length > 0 ? message : 'The name is missing.');
    }
    const takesTwo = item.keyword === 'hd' || item.keyword === 'host';
    if (words.length > (takesTwo ? 2 : 1)) {
      report(
        'list-ignored',
        `This defines only one ${item.keyword}, named '${name}'. Write a separate definition for each name.`,
      );
    } else {
      warnOfOddCharacters(name, value, report);
    }
    return takesTwo ? words.slice(0, 2) : [name];
  },
};

function checkKeywordUsable(
  keyword: Keyword,
  item: ItemSyntax,
  version: Version,
): ItemProblem | undefined {
  const at = { start: item.start, end: item.keywordEnd };
  if (keyword.refused !== undefined) {
    const message = `Vdbench refuses ${keyword.name}= here. ${keyword.refused}`;
    return { ...at, code: 'unsupported-keyword', message };
  }
  if (keyword.since !== undefined && version < keyword.since) {
    const message = `${keyword.name}= needs Vdbench ${keyword.since} or later, but the profile is checked against ${version}. If you use a later Vdbench, set "vdbenchVersion" in benchlens.json.`;
    return { ...at, code: 'too-new', message };
  }
  return undefined;
}

function createReporter(problems: ItemProblem[], item: ItemSyntax): ReportProblem {
  return (code, message, { at, write, onlyIfUsed } = {}) => {
    const { start, end } = at ?? { start: item.valueStart, end: item.end };
    const fix =
      write === undefined ? undefined : { start, end, title: `Change to ${write}`, text: write };
    const problem = { start, end, code, message, fix, onlyIfUsed };
    // A value gets one error, and no warnings beside it.
    if (problems.some(isError)) return;
    if (isError(problem) || onlyIfUsed) problems.length = 0;
    problems.push(problem);
  };
}

/** What the missing parenthesis does to the value is a consequence, and no finding of its own. */
function withUnclosedList(problems: readonly ItemProblem[], item: ItemSyntax): ItemProblem[] {
  const swallowed = item.entries.findIndex((entry) => entry.text.includes('='));
  const closeAt = item.entries[swallowed - 1]?.end ?? item.end;
  return [
    {
      start: item.valueStart,
      end: item.end,
      code: 'unclosed-list',
      severity: problems.some(isError) ? 'error' : 'warning',
      message: "This list has no closing ')', so it includes the rest of the line.",
      fix: { start: closeAt, end: closeAt, title: 'Close the list', text: ')' },
    },
  ];
}

function isError({ code, severity, onlyIfUsed }: ItemProblem): boolean {
  return !onlyIfUsed && (severity ?? FINDINGS[code].severity) === 'error';
}
