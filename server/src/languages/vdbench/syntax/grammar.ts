import { EmbeddedActionsParser, type IToken } from 'chevrotain';
import { lazy } from '#server/languages/shared/lazy';
import { Comma, Equals, Piece, VOCABULARY } from './tokens';

/** The tokens between two commas. Any part may be missing. */
export interface ItemTokens {
  readonly keyword: IToken[];
  readonly equals: IToken | undefined;
  readonly value: IToken[];
  /** The comma after the item. */
  comma: IToken | undefined;
}

/**
 * Recovers by accepting every part as optional: a fault never costs more than its own item, and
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

export function parseItems(tokens: IToken[]): ItemTokens[] {
  const parser = statementParser();
  parser.input = tokens;
  return parser.statement();
}
