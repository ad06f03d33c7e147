// Tells what kind of card a slice of text is.
import type { Span } from '#common/span';
import type { TokenGroup } from './parse';
import { partOf, spanBetween, type TextSlice } from './slice';

export type CardKind =
  | Exclude<TokenGroup['form'], 'fields'>
  | 'comment'
  /** Also a directive or the call of a procedure: only what surrounds the card can tell. */
  | 'command'
  | 'assignment'
  | 'include'
  /** `proc name`, which `endproc` closes. */
  | 'proc'
  /** `name=`, `proc name` or `proc name=`, before a brace. */
  | 'bracedProc'
  | 'endproc'
  | 'do'
  | 'enddo'
  /** `if … then`. */
  | 'if'
  /** An `if` that governs one statement, which is the next card. */
  | 'inlineIf'
  /** An `if` of neither form, which may or may not want an `endif`. */
  | 'ambiguousIf'
  | 'else'
  | 'endif';

/** Braces and comments count as cards here, so that one list has all of an input in order. */
export interface InputCard extends TextSlice {
  readonly kind: CardKind;
  /** The start of its text that says what it is, in lower case: a command, or a variable. */
  readonly word: string;
  /** For an `include` among the rows of a geometry or a basis. */
  readonly includesRows?: true;
}

/** Whether a `{` is the next thing after a card, and whether it is on the same card. */
export type OpeningBracePosition = 'none' | 'at-once' | 'later';

const KEYWORDS: readonly (readonly [CardKind, RegExp])[] = [
  ['enddo', /^end ?do(?![^\s,])/i],
  ['endif', /^end ?if(?![^\s,])/i],
  ['endproc', /^end ?proc(?:edure)?(?![^\s,])/i],
  ['else', /^else(?: *if)?(?![^\s,(])/i],
  // Without a variable, `do` is a directive of MULTI.
  ['do', /^do(?=[\s,]+\$?\w+\s*=)/i],
  ['proc', /^proc(?:edure)?(?=[\s,]+[a-z_])/i],
  ['include', /^include(?![^\s,])(?!\s*=)/i],
];

const IF = /^if(?=[\s,(])(?!\s*=)/i;
const ASSIGNED = /^\$?[a-z_][\w$]*(?=(?:\([^=,]{0,200}\))?\s*=)/i;
const FIRST_FIELD = /^[^\s,=']*/;

/** These take `=` and yet are no variables. */
export const GEOMETRY_WORDS = new Set(['geometry', 'geom', 'zmat']);

/** `key=value` in an `!io_test` comment. */
export interface SettingItem extends TextSlice {
  readonly key: TextSlice;
  /** Absent where there is no `=`. */
  readonly value: TextSlice | undefined;
}

/** Spelled loosely, the marker needs a setting after it, so that prose about IO_TEST stays prose. */
const MARKERS = [/^!io_test(?![^\s,])/, /^!\s*io_test(?=[\s,]+\w+\s*=)/i];

/** A second `!` begins a remark. After `=` and a blank, another `key=` is not the value. */
const ITEM = /!.*|([^\s,=!]+|(?==))(?:(\s*=(?:\s+(?![\s,]|\w+\s*=))?)((?:"[^"]*"?|[^\s,!"])*))?/g;

export function wordSpan({ source, start, word }: InputCard): Span {
  return spanBetween(source, start, start + word.length);
}

/** All that follows a card's word. */
export function restOf(card: InputCard): TextSlice {
  return partOf(card, card.word.length);
}

/** The fields after a card's word. Commas or blanks separate them, and empty ones are left out. */
export function splitFields(card: InputCard): TextSlice[] {
  const rest = restOf(card);
  return [...rest.text.matchAll(/'[^']*'|"[^"]*"|=|[^\s,=]+/g)].map(({ index, 0: field }) =>
    partOf(rest, index, index + field.length),
  );
}

/** One card, except that a one-line `if` gives its condition and then its statement. */
export function* classifyCards(
  whole: TextSlice,
  form: TokenGroup['form'],
  brace: OpeningBracePosition,
): Generator<InputCard> {
  if (form !== 'fields') {
    yield fixedCard(whole, form);
    return;
  }
  let slice = partOf(whole, whole.text.length - whole.text.trimStart().length);
  while (IF.test(slice.text)) {
    const end = conditionEnd(slice.text);
    const statement = slice.text.slice(end).replace(/^[\s,]+/, '');
    const kind = ifKind(slice.text, statement, brace);
    if (kind !== 'inlineIf' || statement === '') {
      yield cardAs(slice, kind, 'if');
      return;
    }
    yield cardAs(partOf(slice, 0, end), kind, 'if');
    slice = partOf(slice, slice.text.length - statement.length);
  }
  if (slice.text !== '') yield plainCard(slice, brace);
}

/** A card of a file that is included among rows of data. */
export function asRow(card: InputCard): InputCard {
  if (card.kind === 'include') return { ...card, includesRows: true };
  const staysItself = card.kind === 'comment' || card.kind === 'open' || card.kind === 'close';
  return staysItself ? card : { ...card, kind: 'row' };
}

/** The `!io_test` that a comment begins with, if it holds settings. */
export function findMarker(card: InputCard): TextSlice | undefined {
  if (card.kind !== 'comment') return undefined;
  const marker = MARKERS.map((pattern) => pattern.exec(card.text)?.[0]).find(Boolean);
  return marker === undefined ? undefined : partOf(card, 0, marker.length);
}

export function parseSettings(comment: InputCard): SettingItem[] {
  const marker = findMarker(comment);
  if (!marker) return [];
  const rest = partOf(comment, marker.text.length);
  return [...rest.text.matchAll(ITEM)].flatMap(({ index, 0: text, 1: key, 2: sign }) => {
    if (key === undefined) return [];
    const item = partOf(rest, index, index + text.length);
    const value = sign === undefined ? undefined : partOf(item, key.length + sign.length);
    return [{ ...item, key: partOf(item, 0, key.length), value }];
  });
}

function fixedCard(slice: TextSlice, form: Exclude<TokenGroup['form'], 'fields'>): InputCard {
  if (form === 'title' || form === 'end') return cardAs(slice, form, slice.text.slice(0, 3));
  const word = FIRST_FIELD.exec(slice.text)?.[0] ?? '';
  if (form !== 'row' || !/^include$/i.test(word)) return cardAs(slice, form, word);
  return { ...cardAs(slice, 'include', word), includesRows: true };
}

function plainCard(slice: TextSlice, brace: OpeningBracePosition): InputCard {
  const { text } = slice;
  const opensBody = brace !== 'none' && text.endsWith('=');
  for (const [kind, pattern] of KEYWORDS) {
    const word = pattern.exec(text)?.[0];
    if (word === undefined) continue;
    const isBraced = kind === 'proc' && (opensBody || brace === 'at-once');
    return cardAs(slice, isBraced ? 'bracedProc' : kind, word);
  }
  const name = ASSIGNED.exec(text)?.[0].toLowerCase();
  if (name === undefined || name === 'basis' || GEOMETRY_WORDS.has(name)) {
    return cardAs(slice, 'command', name ?? FIRST_FIELD.exec(text)?.[0] ?? '');
  }
  return cardAs(slice, opensBody ? 'bracedProc' : 'assignment', name);
}

function ifKind(text: string, statement: string, brace: OpeningBracePosition): CardKind {
  if (/[\s,)]then,?$/i.test(text.slice(-6))) return 'if';
  if (statement === '') return brace === 'none' ? 'ambiguousIf' : 'inlineIf';
  return /^(then\b|\.)/i.test(statement) ? 'ambiguousIf' : 'inlineIf';
}

/** Where the parenthesis after `if` closes. Without one, the condition may be all of the text. */
function conditionEnd(text: string): number {
  const first = /^if[\s,]*\(/i.exec(text)?.[0].length ?? text.length;
  let depth = 1;
  for (let index = first; index < text.length; index++) {
    if (text[index] === '(') depth++;
    if (text[index] === ')' && --depth === 0) return index + 1;
  }
  return text.length;
}

function cardAs({ source, start, text }: TextSlice, kind: CardKind, word: string): InputCard {
  // The word's length gives its range, and one letter beyond ASCII grows in lower case.
  const lower = word.toLowerCase();
  return { source, start, text, kind, word: lower.length === word.length ? lower : word };
}
