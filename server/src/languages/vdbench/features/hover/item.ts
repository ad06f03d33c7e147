// The hover on a `keyword=value`.
import type { Position } from '#common/span';
import { counted, listed, sizeText } from '#common/words';
import { fullSpelling } from '#server/languages/vdbench/keywords/table';
import {
  label,
  listIn,
  wordsIn,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import { hasVariableRate } from '#server/languages/vdbench/model/jobs';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { RATE_LIST } from '#server/languages/vdbench/model/reading';
import { itemsSummary, keywordDoc } from '../describe';
import { matchedAt } from '../mentions';
import { inert } from './markdown';
import { precedenceNotes } from './precedence';
import { valueText } from './value';

const MOST_MATCHES = 12;

/** What is particular to this item comes first, and the keyword's own page last. */
export function itemParts(
  profile: Profile,
  definition: Definition,
  item: Item,
  position: Position,
): string[] {
  const { keyword, syntax } = item;
  if (!keyword) return [];
  const name = `**${fullSpelling(keyword, syntax.keyword)}**`;
  const meaning = meaningOf(profile, definition, item);
  return [
    meaning === undefined ? name : `${name}: ${inert(meaning)}`,
    ...wordParts(item),
    ...matchParts(profile, matchedAt(profile, { item, section: definition.section }, position)),
    ...precedenceNotes(profile, definition, item),
    '---',
    keywordDoc(keyword),
  ];
}

/** Gives nothing where the value means just what it says. */
function meaningOf(profile: Profile, definition: Definition, item: Item): string | undefined {
  const { keyword, key, value, syntax } = item;
  if (!keyword || value === undefined) return undefined;
  const amounts = listIn(value);
  const isWords = amounts.length > 0 && amounts.every((amount) => typeof amount === 'string');
  if (isWords && keyword.type.unit === undefined) return undefined;

  const text = valueText(profile, definition, item);
  const isLoop = keyword.loop !== undefined || (key === RATE_LIST && !hasVariableRate(definition));
  if (isLoop && amounts.length > 1)
    return `a loop over ${counted(amounts.length, 'value')}: ${text}`;
  const bytes = Number(amounts[0]);
  if (bytes >= 1024 && text === sizeText(bytes)) return `${text} (${counted(bytes, 'byte')})`;
  return text === '' || text === syntax.text ? undefined : text;
}

/** The meaning of each word of the value, such as `restart` or `o_dsync`. */
function wordParts({ keyword, value }: Item): string[] {
  // The words of `seekpct` are told as its value.
  if (keyword?.type.unit === 'percent') return [];
  const offers = keyword?.type.offers ?? [];
  const words = wordsIn(value);
  const whole = offers.find(({ word }) => word === `(${words.join(',')})`);
  const used = whole ? [whole] : offers.filter(({ word }) => words.includes(word));
  const lines = used.flatMap(({ word, doc }) => (doc === undefined ? [] : [`\`${word}\`: ${doc}`]));
  return lines.length > 0 ? [lines.join('  \n')] : [];
}

function matchParts(profile: Profile, members: readonly Definition[]): string[] {
  const [first] = members;
  if (!first) return [];
  if (members.length === 1) {
    // A copy's own items still hold the place of its number.
    const summary = first.copy ? '' : itemsSummary(profile, first.items);
    return [`Matches ${inert(label(first))}${summary === '' ? '.' : `: ${inert(summary)}`}`];
  }
  const names = members.map(({ name }) => inert(name));
  return [
    `Matches ${counted(names.length, first.section)}: ${listed(names, 'and', MOST_MATCHES)}.`,
  ];
}
