// The lexer cuts a text into the pieces of cards. It leaves fields whole, since names such as
// `ccsd(t)-f12` and `6-31++g**` are full of operators.
import {
  createToken,
  Lexer,
  tokenMatcher,
  type CustomPatternMatcherFunc,
  type IToken,
  type ITokenConfig,
  type TokenType,
} from 'chevrotain';
import { lazy } from '#server/languages/shared/lazy';

function category(name: string): TokenType {
  return createToken({ name, pattern: Lexer.NA });
}

function member(categories: TokenType, name: string, pattern: RegExp | string): TokenType {
  return createToken({ name, pattern, categories });
}

/** A token after which the lexer reads cards again. */
function endOfData(categories: TokenType, name: string, pattern: RegExp | string): TokenType {
  return createToken({ name, pattern, categories, pop_mode: true });
}

/** What the grammar sees. Each stands for tokens that differ only in the mode that they lead to. */
export const Piece = category('Piece');
export const Separator = category('Separator');
export const Open = category('Open');
export const Close = category('Close');
export const Row = category('Row');

type TokenCondition = (before: readonly IToken[]) => boolean;

/** A token that counts only after certain others. The pattern must be sticky. */
function after(holds: TokenCondition, pattern: RegExp, firsts: string): Omit<ITokenConfig, 'name'> {
  const exec: CustomPatternMatcherFunc = (text, offset, before) => {
    pattern.lastIndex = offset;
    return holds(before) ? pattern.exec(text) : null;
  };
  return { pattern: exec, start_chars_hint: firsts.split(''), line_breaks: true };
}

function startsCard(before: readonly IToken[]): boolean {
  const last = before.at(-1);
  return !last || !tokenMatcher(last, Piece);
}

/** Whether the card before, on this line or the last, ends in the name of a block. */
function follows(name: RegExp): TokenCondition {
  return (before) => {
    const last = before.at(-1);
    const piece = last && tokenMatcher(last, Separator) ? before.at(-2) : last;
    return piece?.tokenType === Text && name.test(piece.image.trimEnd().slice(-80));
  };
}

function followsBareName(before: readonly IToken[]): boolean {
  const last = before.at(-1);
  return last?.tokenType === Text && /^(basis|geometry)\s*$/i.test(last.image);
}

const TEXT = /[^\r\n;{}[\]!'"\\]+/;
const BREAKS = /[\r\n;][\s;]*/;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

const Blank = createToken({ name: 'Blank', pattern: /[ \t\f]+/, group: Lexer.SKIPPED });
const Comment = createToken({ name: 'Comment', pattern: /![^\r\n]*/, group: 'comments' });
const Break = member(Separator, 'Break', BREAKS);
const Text = member(Piece, 'Text', TEXT);
const Quoted = member(Piece, 'Quoted', /'[^'\r\n]*'|"[^"\r\n]*"/);
const Sign = member(Piece, 'Sign', /['"\\]/);
const OpenBrace = member(Open, 'OpenBrace', '{');
const CloseBrace = member(Close, 'CloseBrace', '}');
export const OpenList = member(Piece, 'OpenList', '[');
export const CloseList = member(Piece, 'CloseList', ']');

const Continuation = createToken({
  name: 'Continuation',
  pattern: /\\[ \t]*(?:\r\n?|\n|(?=!))/,
  group: 'continuations',
});

export const Label = createToken({ name: 'Label', ...after(startsCard, /[a-z]\w*:/iy, LETTERS) });

/** It matches the rest of the file too. */
export const End = createToken({ name: 'End', ...after(startsCard, /---[^]*/y, '-') });

export const Title = createToken({ name: 'Title', ...after(startsCard, /\*{3}[^\r\n!]*/y, '*') });

export const TextWord = createToken({
  name: 'TextWord',
  ...after(startsCard, /(?:text|title)(?=[ \t]*,|[ \t]+[^\s=!;}])/iy, 'tT'),
  push_mode: 'freeText',
});

/** A `}` with no `{` before it closes the command, as in `{table,r,e; title,Results}`. */
export const FreeText = createToken({
  name: 'FreeText',
  pattern: /(?:\{[^\r\n!{}]*\}|[^\r\n!}])+/,
  pop_mode: true,
});

const OpenGeometry = createToken({
  name: 'OpenGeometry',
  ...after(follows(/\b(geom(etry)?|zmat)\s*[=,]?$/i), /\{/y, '{'),
  categories: Open,
  push_mode: 'geometry',
});

const OpenBasis = createToken({
  name: 'OpenBasis',
  ...after(follows(/(^|\)\s*)basis\s*[=,]?$/i), /\{/y, '{'),
  categories: Open,
  push_mode: 'basis',
});

const OpenBare = createToken({
  name: 'OpenBare',
  ...after(followsBareName, /[\r\n;](?!\s*\{)/y, '\r\n;'),
  categories: Separator,
  push_mode: 'bareBlock',
});

const DataRow = member(Row, 'DataRow', /[^\r\n;{}!]+/);

/** The count of an XYZ geometry, and the free text on the line after it. */
const XYZ_HEAD = /\d+[ \t;]*(?:![^\r\n]*)?(?:\r\n?|\n)(?:\{[^\r\n{}]*\}|[^\r\n}])*/;
const XyzHead = member(Row, 'XyzHead', XYZ_HEAD);

// Any brace ends a block of data, so that one left open does not take in the rest of the input.
const OpenInData = endOfData(Open, 'OpenInData', '{');
const CloseData = endOfData(Close, 'CloseData', '}');

const LAST_ROW = /end(?:g|geom|geometry|basis)?(?=[ \t]*(?:[\r\n;!}]|(?![^])))/i;
const LastRow = endOfData(Row, 'LastRow', LAST_ROW);

/** Likewise, a card that cannot be data ends a block that has no braces. */
const CARD_IN_DATA = /(?:do|if|else|elseif|proc|iotest|end ?(?:do|if|proc))\b[^\r\n;{}[\]!'"\\]*/i;
const CardInData = endOfData(Piece, 'CardInData', CARD_IN_DATA);

const DATA = [Blank, Comment, Break, OpenInData, CloseData];
const CARD_STARTS = [End, Title, TextWord, Label];
const BRACES = [OpenGeometry, OpenBasis, OpenBrace, CloseBrace];
const PIECES = [OpenList, CloseList, Quoted, Sign, Text];

const MODES = {
  cards: [Blank, Comment, Continuation, OpenBare, Break, ...CARD_STARTS, ...BRACES, ...PIECES],
  freeText: [FreeText],
  geometry: [...DATA, XyzHead, DataRow],
  basis: [...DATA, DataRow],
  bareBlock: [...DATA, End, CardInData, LastRow, DataRow],
};

export const VOCABULARY: TokenType[] = [
  ...new Set([Piece, Separator, Open, Close, Row, ...Object.values(MODES).flat()]),
];

export const lexer = lazy(
  () =>
    new Lexer(
      { modes: MODES, defaultMode: 'cards' },
      { positionTracking: 'onlyOffset', skipValidations: true },
    ),
);
