// Tells what kind of card a stretch of text is.
import type { Span } from '#common/span';
import type { Phrase } from './grammar';
import { partOf, spanBetween, type Stretch } from './page';

export type Kind =
  | Exclude<Phrase['form'], 'fields'>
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
  | 'guard'
  /** An `if` of neither form, which may or may not want an `endif`. */
  | 'doubtfulIf'
  | 'else'
  | 'endif';

/** Braces and comments count as cards here, so that one list has all of an input in order. */
export interface Card extends Stretch {
  readonly kind: Kind;
  /** The start of its text that says what it is, in lower case: a command, or a variable. */
  readonly word: string;
  /** For an `include` among the rows of a geometry or a basis. */
  readonly includesRows?: true;
}

/** Whether a `{` is the next thing after a card, and whether it is on the same card. */
export type Brace = 'none' | 'at-once' | 'later';

const KEYWORDS: readonly (readonly [Kind, RegExp])[] = [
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

export function wordSpan({ page, start, word }: Card): Span {
  return spanBetween(page, start, start + word.length);
}

/** All that follows a card's word. */
export function restOf(card: Card): Stretch {
  return partOf(card, card.word.length);
}

/** The fields after a card's word. Commas or blanks part them, and empty ones are left out. */
export function fieldsOf(card: Card): Stretch[] {
  const rest = restOf(card);
  return [...rest.text.matchAll(/'[^']*'|"[^"]*"|=|[^\s,=]+/g)].map(({ index, 0: field }) =>
    partOf(rest, index, index + field.length),
  );
}

/** One card, except that a one-line `if` gives its condition and then its statement. */
export function* cardsOf(whole: Stretch, form: Phrase['form'], brace: Brace): Generator<Card> {
  if (form !== 'fields') {
    yield fixedCard(whole, form);
    return;
  }
  let stretch = partOf(whole, whole.text.length - whole.text.trimStart().length);
  while (IF.test(stretch.text)) {
    const end = conditionEnd(stretch.text);
    const statement = stretch.text.slice(end).replace(/^[\s,]+/, '');
    const kind = ifKind(stretch.text, statement, brace);
    if (kind !== 'guard' || statement === '') {
      yield cardAs(stretch, kind, 'if');
      return;
    }
    yield cardAs(partOf(stretch, 0, end), kind, 'if');
    stretch = partOf(stretch, stretch.text.length - statement.length);
  }
  if (stretch.text !== '') yield plainCard(stretch, brace);
}

/** A card of a file that is included among rows of data. */
export function asRow(card: Card): Card {
  if (card.kind === 'include') return { ...card, includesRows: true };
  const staysItself = card.kind === 'comment' || card.kind === 'open' || card.kind === 'close';
  return staysItself ? card : { ...card, kind: 'row' };
}

function fixedCard(stretch: Stretch, form: Exclude<Phrase['form'], 'fields'>): Card {
  if (form === 'title' || form === 'end') return cardAs(stretch, form, stretch.text.slice(0, 3));
  const word = FIRST_FIELD.exec(stretch.text)?.[0] ?? '';
  if (form !== 'row' || !/^include$/i.test(word)) return cardAs(stretch, form, word);
  return { ...cardAs(stretch, 'include', word), includesRows: true };
}

function plainCard(stretch: Stretch, brace: Brace): Card {
  const { text } = stretch;
  const opensBody = brace !== 'none' && text.endsWith('=');
  for (const [kind, pattern] of KEYWORDS) {
    const word = pattern.exec(text)?.[0];
    if (word === undefined) continue;
    const isBraced = kind === 'proc' && (opensBody || brace === 'at-once');
    return cardAs(stretch, isBraced ? 'bracedProc' : kind, word);
  }
  const name = ASSIGNED.exec(text)?.[0].toLowerCase();
  if (name === undefined || name === 'basis' || GEOMETRY_WORDS.has(name)) {
    return cardAs(stretch, 'command', name ?? FIRST_FIELD.exec(text)?.[0] ?? '');
  }
  return cardAs(stretch, opensBody ? 'bracedProc' : 'assignment', name);
}

function ifKind(text: string, statement: string, brace: Brace): Kind {
  if (/[\s,)]then,?$/i.test(text.slice(-6))) return 'if';
  if (statement === '') return brace === 'none' ? 'doubtfulIf' : 'guard';
  return /^(then\b|\.)/i.test(statement) ? 'doubtfulIf' : 'guard';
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

function cardAs({ page, start, text }: Stretch, kind: Kind, word: string): Card {
  // The word's length gives its range, and one letter beyond ASCII grows in lower case.
  const lower = word.toLowerCase();
  return { page, start, text, kind, word: lower.length === word.length ? lower : word };
}
