import { createToken, EmbeddedActionsParser, Lexer, type IToken, type TokenType } from 'chevrotain';
import { indentOf, trimmedLength, escapeWord } from '#common/plan/vdbenchText';
import { lazy } from '#server/languages/shared/lazy';

/** Stands where the text has something that Vdbench removes, so that no position shifts. */
export const GAP = '\uffff';

/** Any token that can be part of a keyword or a value. */
const Piece = createToken({ name: 'Piece', pattern: Lexer.NA });

export const Comma = createToken({ name: 'Comma', pattern: ',' });
const Equals = createToken({ name: 'Equals', pattern: '=' });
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

const VOCABULARY: TokenType[] = [Piece, ...new Set([...MODES.items, ...MODES.list])];

export const lexer = lazy(
  () =>
    new Lexer(
      { modes: MODES, defaultMode: 'items' },
      { positionTracking: 'onlyOffset', skipValidations: true },
    ),
);

/** The tokens between two commas. Any part may be missing. */
export interface ItemTokens {
  readonly keyword: IToken[];
  readonly equals: IToken | undefined;
  readonly value: IToken[];
  /** The comma after the item. */
  comma: IToken | undefined;
}

interface MaskedLine {
  /** As long as the line, with quotes and outer white space turned into gaps. */
  readonly text: string;
  /** Where a quote opens that the line never closes. */
  readonly unclosedQuote: number | undefined;
}

export function parseItems(tokens: IToken[]): ItemTokens[] {
  const parser = statementParser();
  parser.input = tokens;
  return parser.statement();
}

/** Takes the meaning from the separators between quotes, for the lexer. */
export function maskLine(line: string): MaskedLine {
  const start = indentOf(line);
  const end = Math.max(start, trimmedLength(line));
  let unclosedQuote: number | undefined;
  // The first character after a quote is not protected, and cannot close the quote either.
  const body = line
    .slice(start, end)
    .replace(/"(.?)([^"]*)("?)/gs, (_, first: string, rest: string, close: string, at: number) => {
      if (close === '') unclosedQuote = start + at;
      return GAP + first + escapeWord(rest) + GAP.repeat(close.length);
    });
  return { text: GAP.repeat(start) + body + GAP.repeat(line.length - end), unclosedQuote };
}

/** As long as the text. What was quoted is spelled with its stand-ins, which Vdbench reads back. */
export function withoutRemarks(text: string): string {
  const lines = text
    .split('\n')
    .map((line) => maskLine(line).text.replace(/ .*/s, (remark) => GAP.repeat(remark.length)));
  return lines.join(GAP);
}

/**
 * Recovers by accepting every part as optional: an error affects only its own item, and
 * the caller can name the missing part and its exact place, which a generic recovery could not.
 */
class StatementParser extends EmbeddedActionsParser {
  constructor() {
    super(VOCABULARY, { skipValidations: true, maxLookahead: 1 });
    this.performSelfAnalysis();
  }

  readonly statement = this.RULE('statement', (): ItemTokens[] => {
    let item = this.SUBRULE(this.item);
    const items = [item];
    this.MANY(() => {
      const comma = this.CONSUME(Comma);
      this.ACTION(() => (item.comma = comma));
      item = this.SUBRULE2(this.item);
      items.push(item);
    });
    return items;
  });

  private readonly item = this.RULE('item', (): ItemTokens => {
    const keyword: IToken[] = [];
    const value: IToken[] = [];
    this.MANY(() => keyword.push(this.CONSUME(Piece)));
    const equals = this.OPTION(() => {
      const sign = this.CONSUME(Equals);
      this.MANY2(() => value.push(this.SUBRULE(this.valuePiece)));
      return sign;
    });
    return { keyword, equals, value, comma: undefined };
  });

  private readonly valuePieces = [
    { ALT: (): IToken => this.CONSUME(Piece) },
    { ALT: (): IToken => this.CONSUME(Equals) },
  ];

  private readonly valuePiece = this.RULE('valuePiece', (): IToken => this.OR(this.valuePieces));
}

const statementParser = lazy(() => new StatementParser());
