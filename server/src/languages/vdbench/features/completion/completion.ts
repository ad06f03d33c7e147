// Works out what kind of word the cursor is in. The files beside this one know what to offer.
import {
  all,
  withoutDoubling,
  unlessComplete,
  withTypedFirst,
} from '#server/languages/shared/completion';
import type { Choices, Completions, Word } from '#server/languages/shared/completion';
import { byPosition, spanInLine, touches, type Position } from '#common/span';
import { findKeyword } from '#server/languages/vdbench/keywords/table';
import {
  itemSpan,
  valueSpan,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { isComment } from '#server/languages/vdbench/syntax/lines';
import { maskLine } from '#server/languages/vdbench/syntax/quotes';
import { endLineOf, itemsOf, linesOf, spotAt, type Spot } from '../cursor';
import { keywordChoices } from './keywords';
import { codeChoices, includeChoices, storageChoices, variableChoices } from './surroundings';
import { valueChoices } from './values';

interface Cursor extends Position {
  /** The two parts of its line. */
  readonly before: string;
  readonly after: string;
}

/** The characters that each kind of word is made of. */
const LETTERS = {
  code: /[\w-]/,
  variable: /\w/,
  path: /[^\\/]/,
  keyword: /\w/,
  snippet: /[\w-]/,
  quoted: /[^"]/,
  storagePath: /[^\s,=()"\\/]/,
  quotedPath: /[^"\\/]/,
  value: /[^\s,=()"]/,
  listEntry: /[^\s,=()"-]/,
} as const;

const NO_WORD: Word = { typed: '', rest: '' };

export function getCompletions(profile: Profile, position: Position): Completions {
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
    const choices = variableChoices(profile, variable.typed.charAt(0), cursor);
    return replacing(cursor, variable, unlessComplete(choices, variable));
  }
  if (path === undefined) return inItem(profile, cursor);
  const { rest } = wordAt(cursor, LETTERS.path);
  const typed = wordAt({ ...cursor, before: path }, LETTERS.path).typed;
  const folder = path.slice(0, path.length - typed.length);
  const word = { typed, rest };
  return replacing(cursor, word, unlessComplete(includeChoices(profile, folder, typed), word));
}

function isInRemark(before: string): boolean {
  // The dot stands for what is about to be typed, so that a last blank is not trimmed away.
  return maskLine(`${before}.`).text.includes(' ');
}

function inComment(cursor: Cursor): Completions {
  if (!/benchlens-ignore(-file)?\s[\w\s,-]*$/.test(cursor.before)) return nothing(cursor);
  const word = wordAt(cursor, LETTERS.code);
  return replacing(cursor, word, unlessComplete(codeChoices(), word));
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
  return inValue(profile, spot.definition, item, cursor);
}

function inValue(
  profile: Profile,
  definition: Definition,
  item: Item,
  cursor: Cursor,
): Completions {
  const isQuoted = maskLine(cursor.before).unclosedQuote !== undefined;
  const isPath = item.key === 'lun' || item.key === 'anchor';
  const splitsAtHyphens = item.syntax.isList && !isQuoted;
  const [plain, quoted] = isPath
    ? [LETTERS.storagePath, LETTERS.quotedPath]
    : [splitsAtHyphens ? LETTERS.listEntry : LETTERS.value, LETTERS.quoted];
  const word = wordAt(cursor, isQuoted ? quoted : plain);
  const lead = cursor.before.slice(0, cursor.before.length - word.typed.length);
  // Beside a list or a quoted word, an offer would be joined to what is there.
  const isJoined = /[)"]$/.test(lead) || /^[("]/.test(cursor.after.slice(word.rest.length));
  if (isJoined && !isQuoted) return nothing(cursor);

  if (isPath) {
    const folder = lead.slice(lead.lastIndexOf('=') + 1).replaceAll('"', '');
    const choices = storageChoices(profile, definition, { folder, typed: word.typed, isQuoted });
    return replacing(cursor, word, withTypedFirst(choices, word));
  }
  const endsRange = splitsAtHyphens && lead.endsWith('-');
  const choices = valueChoices(profile, { definition, item, ...word, isQuoted, endsRange });
  const settle = item === definition.head ? withTypedFirst : unlessComplete;
  return replacing(cursor, word, settle(choices, word));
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
  const isAlone = /^\s*[\w-]*$/.test(cursor.before) && /^[\w-]*\s*$/.test(cursor.after);
  const { typed, rest } = wordAt(cursor, isAlone ? LETTERS.snippet : LETTERS.keyword);
  if (isAlone && /^eof$/i.test(typed + rest)) return nothing(cursor);
  const isKeyword = (text: string): boolean =>
    findKeyword(spot.definition.section, text.toLowerCase()) !== undefined;
  const hasEquals = cursor.after.startsWith('=', rest.length);
  // In `rd|sd=s` a new item is being put in front of another, which has to stay.
  const isInFront = hasEquals && isKeyword(rest) && (typed === '' || !isKeyword(typed + rest));
  const choices = keywordChoices(profile, {
    spot: isInFront ? { ...spot, item: undefined } : spot,
    position: cursor,
    startsLine: cursor.before.trimStart() === typed,
    isAlone,
    isInFront,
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
  const fitted = withoutDoubling(choices, cursor.after.charAt(rest.length));
  return { ...fitted, span: spanInLine(file, line, column - typed.length, column + rest.length) };
}

function nothing(cursor: Cursor): Completions {
  return replacing(cursor, NO_WORD, all([]));
}
