import { createToken, Lexer, type TokenType } from 'chevrotain';
import { lazy } from '#server/languages/shared/lazy';

/** Stands where the text has something that Vdbench removes, so that no position shifts. */
export const GAP = '\uffff';

/** Any token that can be part of a keyword or a value. */
export const Piece = createToken({ name: 'Piece', pattern: Lexer.NA });

export const Comma = createToken({ name: 'Comma', pattern: ',' });
export const Equals = createToken({ name: 'Equals', pattern: '=' });
export const Dash = createToken({ name: 'Dash', pattern: '-', categories: Piece });
export const ListComma = createToken({ name: 'ListComma', pattern: ',', categories: Piece });
export const StrayClose = createToken({ name: 'StrayClose', pattern: ')', categories: Piece });

export const Open = createToken({
  name: 'Open',
  pattern: '(',
  categories: Piece,
  push_mode: 'list',
});

export const Close = createToken({
  name: 'Close',
  pattern: ')',
  categories: Piece,
  pop_mode: true,
});

const Text = createToken({
  name: 'Text',
  pattern: /[^ ,=()\n\uffff-]+/,
  categories: Piece,
  line_breaks: false,
});

/** A blank ends the line: the rest is never read. */
const Remark = createToken({
  name: 'Remark',
  pattern: / [^\n]*/,
  group: 'remarks',
  line_breaks: false,
});

const Gap = createToken({
  name: 'Gap',
  pattern: /[\n\uffff]+/,
  group: Lexer.SKIPPED,
  line_breaks: true,
});

// Modes track the nesting, so that the grammar is flat and no input can exhaust the stack.
const MODES = {
  items: [Text, Equals, Comma, Open, StrayClose, Dash, Remark, Gap],
  list: [Text, ListComma, Close, Dash, Open, Equals, Remark, Gap],
};

export const VOCABULARY: TokenType[] = [Piece, ...new Set([...MODES.items, ...MODES.list])];

export const lexer = lazy(
  () =>
    new Lexer(
      { modes: MODES, defaultMode: 'items' },
      { positionTracking: 'onlyOffset', skipValidations: true },
    ),
);
