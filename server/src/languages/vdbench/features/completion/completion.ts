// Finds what kind of word the cursor is in. The other files in this folder list the suggestions.
import { byPosition, spanInLine, touches, type Position } from '#common/span';
import {
  fullList,
  withoutDoubling,
  unlessComplete,
  withTypedFirst,
  type Suggestions,
  type Completions,
  type Word,
} from '#server/languages/shared/completion';
import { completeDirective } from '#server/languages/shared/directives/features';
import { findKeyword } from '#server/languages/vdbench/keywords/table';
import {
  itemSpan,
  valueSpan,
  itemsOf,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { isComment } from '#server/languages/vdbench/syntax/readText';
import { maskLine } from '#server/languages/vdbench/syntax/tokens';
import { endLineOf, linesOf, locateCursor, type CursorContext } from '../cursor';
import { findSubjectBelow } from '../directives';
import { suggestKeywords } from './keywords';
import {
  suggestValues,
  suggestCodes,
  suggestIncludes,
  suggestStoragePaths,
  suggestVariables,
} from './values';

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

export function getCompletions(profile: Profile, position: Position): Completions {
  const text = linesOf(profile, position.file)[position.line - 1] ?? '';
  const before = text.slice(0, position.column - 1);
  const cursor = {
    ...position,
    column: before.length + 1,
    before,
    after: text.slice(before.length),
  };
  if (cursor.line > (endLineOf(profile, cursor.file) ?? Infinity)) return noCompletions(cursor);

  const directive = completeDirective(text, cursor, () => findSubjectBelow(profile, cursor));
  if (directive && isComment(before)) return directive;
  const path = /^\s*include=(.*)$/.exec(before)?.[1];
  // A blank in the path of an include begins no remark.
  if (isComment(before) || (path === undefined && isInRemark(before)))
    return completeInComment(cursor);
  const variable = variableAt(cursor);
  if (variable) {
    const suggestions = suggestVariables(profile, variable.typed.charAt(0), cursor);
    return toCompletions(cursor, variable, unlessComplete(suggestions, variable));
  }
  if (path === undefined) return completeInItem(profile, cursor);
  const word = wordAt({ ...cursor, before: path }, LETTERS.path);
  const folder = path.slice(0, path.length - word.typed.length);
  const suggestions = suggestIncludes(profile, { folder, typed: word.typed });
  return toCompletions(cursor, word, unlessComplete(suggestions, word));
}

function isInRemark(before: string): boolean {
  // The dot stands for what is about to be typed, so that a last blank is not trimmed away.
  return maskLine(`${before}.`).text.includes(' ');
}

function completeInComment(cursor: Cursor): Completions {
  if (!/benchlens-ignore(-file)?\s[\w\s,-]*$/.test(cursor.before)) return noCompletions(cursor);
  const word = wordAt(cursor, LETTERS.code);
  return toCompletions(cursor, word, unlessComplete(suggestCodes(), word));
}

function variableAt(cursor: Cursor): Word | undefined {
  const { typed, rest } = wordAt(cursor, LETTERS.variable);
  const sign = cursor.before.at(-typed.length - 1);
  return sign === '$' || sign === '!' ? { typed: sign + typed, rest } : undefined;
}

function completeInItem(profile: Profile, cursor: Cursor): Completions {
  const context = locateCursor(profile, cursor);
  const item = context.item ?? listLeftOpen(context, cursor);
  const hasEquals = item !== undefined && item.syntax.keywordEnd < item.syntax.valueStart;
  const isInValue = hasEquals && (!context.item || touches(valueSpan(item), cursor));
  // A line that Vdbench drops because of host markers has values, but no items.
  const isAfterEquals = cursor.before.lastIndexOf('=') > cursor.before.lastIndexOf(',');
  if (!item && isAfterEquals) return noCompletions(cursor);
  if (!isInValue) return completeKeyword(profile, context, cursor);
  return completeValue(profile, context.definition, item, cursor);
}

function completeValue(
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
  if (isJoined && !isQuoted) return noCompletions(cursor);

  if (isPath) {
    const folder = lead.slice(lead.lastIndexOf('=') + 1).replaceAll('"', '');
    const suggestions = suggestStoragePaths(profile, definition, {
      folder,
      typed: word.typed,
      isQuoted,
    });
    return toCompletions(cursor, word, withTypedFirst(suggestions, word));
  }
  const endsRange = splitsAtHyphens && lead.endsWith('-');
  const suggestions = suggestValues(profile, { definition, item, ...word, isQuoted, endsRange });
  const settle = item === definition.head ? withTypedFirst : unlessComplete;
  return toCompletions(cursor, word, settle(suggestions, word));
}

/** A list that ends the file with a comma has no text yet on the line that goes on with it. */
function listLeftOpen({ definition }: CursorContext, cursor: Cursor): Item | undefined {
  const last = itemsOf(definition).at(-1);
  if (!last?.syntax.isUnclosed || !last.statement.syntax.endsWithComma) return undefined;
  const span = itemSpan(last);
  return span.file === cursor.file && byPosition(span, cursor) < 0 ? last : undefined;
}

function completeKeyword(profile: Profile, context: CursorContext, cursor: Cursor): Completions {
  const isAlone = /^\s*[\w-]*$/.test(cursor.before) && /^[\w-]*\s*$/.test(cursor.after);
  const { typed, rest } = wordAt(cursor, isAlone ? LETTERS.snippet : LETTERS.keyword);
  if (isAlone && /^eof$/i.test(typed + rest)) return noCompletions(cursor);
  const isKeyword = (text: string): boolean =>
    findKeyword(context.definition.section, text.toLowerCase()) !== undefined;
  const hasEquals = cursor.after.startsWith('=', rest.length);
  // In `rd|sd=s` a new item is being put in front of another, which has to stay.
  const isInFront = hasEquals && isKeyword(rest) && (typed === '' || !isKeyword(typed + rest));
  const suggestions = suggestKeywords(profile, {
    context: isInFront ? { ...context, item: undefined } : context,
    position: cursor,
    startsLine: cursor.before.trimStart() === typed,
    isAlone,
    isInFront,
  });
  return toCompletions(cursor, { typed, rest: isInFront ? '' : rest }, suggestions);
}

function wordAt({ before, after }: Cursor, letter: RegExp): Word {
  let start = before.length;
  while (start > 0 && letter.test(before.charAt(start - 1))) start--;
  let end = 0;
  while (end < after.length && letter.test(after.charAt(end))) end++;
  return { typed: before.slice(start), rest: after.slice(0, end) };
}

function toCompletions(
  cursor: Cursor,
  { typed, rest }: Word,
  suggestions: Suggestions,
): Completions {
  const { file, line, column } = cursor;
  const fitted = withoutDoubling(suggestions, cursor.after.charAt(rest.length));
  return { ...fitted, span: spanInLine(file, line, column - typed.length, column + rest.length) };
}

function noCompletions(cursor: Cursor): Completions {
  return toCompletions(cursor, { typed: '', rest: '' }, fullList([]));
}
