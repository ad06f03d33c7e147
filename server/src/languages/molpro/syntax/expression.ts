import { createToken, EmbeddedActionsParser, Lexer, type IToken } from 'chevrotain';
import { lazy } from '#server/languages/shared/lazy';

/** What is wrong in an expression, and at which sign. */
export interface ExpressionError {
  readonly cause: 'unclosed' | 'unopened' | 'no-operand' | 'too-deep';
  readonly offset: number;
  readonly sign: string;
}

const Operator = createToken({ name: 'Operator', pattern: Lexer.NA });
const Blank = createToken({ name: 'Blank', pattern: /\s+/, group: Lexer.SKIPPED });
const Open = createToken({ name: 'Open', pattern: /[([]/ });
const Close = createToken({ name: 'Close', pattern: /[)\]]/ });
const Divider = createToken({ name: 'Divider', pattern: /[,:=]/ });
const Prefix = createToken({ name: 'Prefix', pattern: /[-+]|\.not\./i, categories: Operator });

const Infix = createToken({
  name: 'Infix',
  pattern: /\*\*|\/\/|[*/^]|\.(?:eq|ne|lt|le|gt|ge|and|or|xor)\./i,
  categories: Operator,
});

/** Anything else counts as an operand, so that a form which is not known here is no error. */
const Operand = createToken({
  name: 'Operand',
  pattern: /'[^']*'|"[^"]*"|\.(?:true|false|t|f)\.|[\w$#]+|[^]/i,
});

const TOKENS = [Blank, Open, Close, Divider, Prefix, Infix, Operand];

/** Operands may stand side by side, as in `1.2 ang`, `e(i)` and `3[0]`. It never stops early. */
class ExpressionParser extends EmbeddedActionsParser {
  /** The first operator that lacks an operand. */
  dangling: IToken | undefined;

  constructor() {
    super([Operator, ...TOKENS], { skipValidations: true, maxLookahead: 1 });
    this.performSelfAnalysis();
  }

  readonly list = this.RULE('list', (): void => {
    this.MANY(() => this.OR(this.listParts));
  });

  private readonly listParts = [
    { ALT: (): unknown => this.CONSUME(Divider) },
    { ALT: (): unknown => this.SUBRULE(this.chain) },
    { ALT: (): unknown => this.SUBRULE(this.operation) },
  ];

  private readonly chain = this.RULE('chain', (): void => {
    this.SUBRULE(this.operand);
    this.MANY(() => {
      const operator = this.CONSUME(Operator);
      this.SUBRULE(this.rightSide, { ARGS: [operator] });
    });
  });

  /** An operator with nothing to its left, which is right only for a sign or `.not.`. */
  private readonly operation = this.RULE('operation', (): void => {
    const operator = this.CONSUME(Operator);
    if (operator.tokenType === Infix) this.dangling ??= operator;
    this.SUBRULE(this.rightSide, { ARGS: [operator] });
    this.MANY(() => this.SUBRULE2(this.rightSide, { ARGS: [this.CONSUME2(Operator)] }));
  });

  private readonly rightSide = this.RULE('rightSide', (operator: IToken): void => {
    this.MANY(() => this.CONSUME(Prefix));
    const isThere = this.OPTION(() => this.SUBRULE(this.operand));
    if (!isThere) this.dangling ??= operator;
  });

  private readonly operand = this.RULE('operand', (): IToken => this.OR(this.operands));

  private readonly operands = [
    { ALT: (): IToken => this.CONSUME(Operand) },
    {
      ALT: (): IToken => {
        this.CONSUME(Open);
        this.SUBRULE(this.list);
        return this.CONSUME(Close);
      },
    },
  ];
}

const tools = lazy(() => ({
  lexer: new Lexer(TOKENS, { positionTracking: 'onlyOffset', skipValidations: true }),
  parser: new ExpressionParser(),
}));

/** The first error in a list of expressions. */
export function findExpressionError(text: string, maxDepth: number): ExpressionError | undefined {
  const { lexer, parser } = tools();
  const { tokens } = lexer.tokenize(text);
  // Brackets come first, so that the parser's recursion is bounded.
  const unpaired = findUnpairedBracket(tokens, maxDepth);
  if (unpaired) return unpaired;
  parser.input = tokens;
  parser.dangling = undefined;
  parser.list();
  return errorAt(parser.dangling, 'no-operand');
}

function findUnpairedBracket(
  tokens: readonly IToken[],
  maxDepth: number,
): ExpressionError | undefined {
  const opened: IToken[] = [];
  for (const token of tokens) {
    if (token.tokenType === Open && opened.push(token) > maxDepth) {
      return errorAt(token, 'too-deep');
    }
    if (token.tokenType !== Close) continue;
    const partner = opened.pop();
    if (!partner) return errorAt(token, 'unopened');
    if ((partner.image === '(') !== (token.image === ')')) return errorAt(partner, 'unclosed');
  }
  return errorAt(opened.at(-1), 'unclosed');
}

function errorAt(
  token: IToken | undefined,
  cause: ExpressionError['cause'],
): ExpressionError | undefined {
  return token && { cause, offset: token.startOffset, sign: token.image };
}
