// Works out what kind of word the cursor is in. The files beside this one know what to offer.
import { all, type Choices, type Completions } from '../../../common/completion';
import { byPosition, spanInLine, touches, type Position } from '../../../common/span';
import { findKeyword } from '../../keywords/table';
import { itemSpan, valueSpan, type Item } from '../../model/definition';
import type { Profile } from '../../model/profile';
import { isComment } from '../../syntax/lines';
import { maskLine } from '../../syntax/quotes';
import { endLineOf, itemsOf, linesOf, spotAt, type Spot } from '../cursor';
import { keywordChoices } from './keywords';
import { codeChoices, pathChoices, variableChoices } from './surroundings';
import { valueChoices } from './values';

interface Cursor extends Position {
  /** The two parts of its line. */
  readonly before: string;
  readonly after: string;
}

/** The two parts of the word at the cursor. */
interface Word {
  readonly typed: string;
  readonly rest: string;
}

/** The characters that each kind of word is made of. */
const LETTERS = {
  code: /[\w-]/,
  variable: /\w/,
  path: /[^\\/]/,
  keyword: /\w/,
  value: /[^\s,=()"]/,
  listEntry: /[^\s,=()"-]/,
} as const;

const NO_WORD: Word = { typed: '', rest: '' };

export function completionsAt(profile: Profile, position: Position): Completions {
  const text = linesOf(profile, position.file)[position.line - 1] ?? '';
  const before = text.slice(0, position.column - 1);
  const cursor = {
    ...position,
    column: before.length + 1,
    before,
    after: text.slice(before.length),
  };
  if (cursor.line > (endLineOf(profile, cursor.file) ?? Infinity)) return nothing(cursor);

  const path = /^\s*include=(.*)$/.exec(before)?.[1];
  // A blank in the path of an include begins no remark.
  if (isComment(before) || (path === undefined && isInRemark(before))) return inComment(cursor);
  const variable = variableAt(cursor);
  if (variable) {
    return replacing(cursor, variable, variableChoices(profile, variable.typed.charAt(0), cursor));
  }
  if (path === undefined) return inItem(profile, cursor);
  const { rest } = wordAt(cursor, LETTERS.path);
  const typed = wordAt({ ...cursor, before: path }, LETTERS.path).typed;
  const folder = path.slice(0, path.length - typed.length);
  return replacing(cursor, { typed, rest }, pathChoices(profile, folder, typed));
}

function isInRemark(before: string): boolean {
  // The dot stands for what is about to be typed, so that a last blank is not trimmed away.
  return maskLine(`${before}.`).text.includes(' ');
}

function inComment(cursor: Cursor): Completions {
  if (!/benchlens-ignore(-file)?\s[\w\s,-]*$/.test(cursor.before)) return nothing(cursor);
  return replacing(cursor, wordAt(cursor, LETTERS.code), codeChoices());
}

function variableAt(cursor: Cursor): Word | undefined {
  const { typed, rest } = wordAt(cursor, LETTERS.variable);
  const sign = cursor.before.at(-typed.length - 1);
  return sign === '$' || sign === '!' ? { typed: sign + typed, rest } : undefined;
}

function inItem(profile: Profile, cursor: Cursor): Completions {
  const spot = spotAt(profile, cursor);
  const item = spot.item ?? listLeftOpen(spot, cursor);
  const hasEquals = item !== undefined && item.syntax.keywordEnd < item.syntax.valueStart;
  const isInValue = hasEquals && (!spot.item || touches(valueSpan(item), cursor));
  // A line that host markers make Vdbench lose has values, but no items.
  if (!item && isAfterEquals(cursor)) return nothing(cursor);
  if (!isInValue) return inKeyword(profile, spot, cursor);
  if (cursor.before.endsWith(')')) return nothing(cursor);

  const isQuoted = maskLine(cursor.before).unclosedQuote !== undefined;
  const splitsAtHyphens = item.syntax.isList && !isQuoted;
  const word = wordAt(cursor, splitsAtHyphens ? LETTERS.listEntry : LETTERS.value);
  const endsRange = splitsAtHyphens && cursor.before.endsWith(`-${word.typed}`);
  const place = { definition: spot.definition, item, ...word, isQuoted, endsRange };
  return replacing(cursor, word, valueChoices(profile, place));
}

function isAfterEquals({ before }: Cursor): boolean {
  return before.lastIndexOf('=') > before.lastIndexOf(',');
}

/** A list that ends the file with a comma has no text yet on the line that goes on with it. */
function listLeftOpen({ definition }: Spot, cursor: Cursor): Item | undefined {
  const last = itemsOf(definition).at(-1);
  if (!last?.syntax.isUnclosed || !last.statement.syntax.endsWithComma) return undefined;
  const span = itemSpan(last);
  return span.file === cursor.file && byPosition(span, cursor) < 0 ? last : undefined;
}

function inKeyword(profile: Profile, spot: Spot, cursor: Cursor): Completions {
  const { typed, rest } = wordAt(cursor, LETTERS.keyword);
  const isKeyword = (text: string): boolean =>
    findKeyword(spot.definition.section, text.toLowerCase()) !== undefined;
  const hasEquals = cursor.after.startsWith('=', rest.length);
  // In `rd|sd=s` a new item is being put in front of another, which has to stay.
  const isInFront = hasEquals && isKeyword(rest) && (typed === '' || !isKeyword(typed + rest));
  const choices = keywordChoices(profile, {
    spot: isInFront ? { ...spot, item: undefined } : spot,
    position: cursor,
    startsLine: cursor.before.trimStart() === typed,
    needsEquals: isInFront || !hasEquals,
  });
  return replacing(cursor, { typed, rest: isInFront ? '' : rest }, choices);
}

function wordAt({ before, after }: Cursor, letter: RegExp): Word {
  let start = before.length;
  while (start > 0 && letter.test(before.charAt(start - 1))) start--;
  let end = 0;
  while (end < after.length && letter.test(after.charAt(end))) end++;
  return { typed: before.slice(start), rest: after.slice(0, end) };
}

function replacing(cursor: Cursor, { typed, rest }: Word, choices: Choices): Completions {
  const { file, line, column } = cursor;
  return { ...choices, span: spanInLine(file, line, column - typed.length, column + rest.length) };
}

function nothing(cursor: Cursor): Completions {
  return replacing(cursor, NO_WORD, all([]));
}
