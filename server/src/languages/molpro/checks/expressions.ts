import { LimitExceeded, replacement } from '#server/languages/shared/findings';
import { endOf } from '#common/span';
import { grouped } from '#common/words';
import type { MolproReporter } from '../findings';
import { LIMITS } from '../limits';
import type { InputModel } from '../model/input';
import { restOf, wordSpan, type InputCard } from '../syntax/card';
import { partOf, spanOf, type TextSlice } from '../syntax/slice';

/** A match of `TOKEN`. Its first group is a prefix operator, and its second an infix one. */
type Token = RegExpExecArray;

/** What is wrong in an expression, and at which sign. */
interface ExpressionError {
  readonly cause: 'unclosed' | 'unopened' | 'no-operand' | 'too-deep';
  readonly token: Token;
}

const OPENING = new Set('([');
const CLOSING = new Set(')]');
const DIVIDERS = new Set(',:=');
const PREFIX = /[-+]|\.not\./;
const INFIX = /\*\*|\/\/|[*/^]|\.(?:eq|ne|lt|le|gt|ge|and|or|xor)\./;

/** Anything else counts as an operand, so that a form which is not known here is no error. */
const OPERAND = /'[^']*'|"[^"]*"|\.(?:true|false|t|f)\.|[\w$#]+|\S/;

const TOKEN = new RegExp(`(${PREFIX.source})|(${INFIX.source})|${OPERAND.source}`, 'gi');

const PLAIN_NUMBER = /^\s*=\s*-?[\d.]+(?:[de][+-]?\d+)?(?:\s+[a-z]+)?$/i;

/** A string without quotes, a path, or the name of a Pople basis such as `6-31++g**`. */
const NO_ARITHMETIC = /(?:^|[\s,])\$\w+(?:\([^()]*\))?\s*=|=\s*[.~]*\/[a-z]|\d-\d+\+*g/i;

export function checkExpressions(input: InputModel, report: MolproReporter): void {
  for (const [card, expression] of collectExpressions(input)) {
    if (report.isFull('error')) return;
    const tokens = [...expression.text.matchAll(TOKEN)];
    // A bracket without a partner explains any other error.
    const error = findUnpairedBracket(tokens) ?? findMissingOperand(tokens);
    if (error) reportError(expression, error, report);
    else if (card.kind === 'do' && /^[\s,]+\$?\w+\s*=\s*[\w.]*$/.test(expression.text)) {
      report.add(
        'bad-loop',
        spanOf(card),
        'A loop needs a first and a last value, as in do i=1,10.',
      );
    }
  }
}

function collectExpressions({ cards, owners }: InputModel): Map<InputCard, TextSlice> {
  const expressions = new Map<InputCard, TextSlice>();
  let length = 0;
  for (const card of cards) {
    // An option of a command may take anything.
    const isOption = card.kind === 'assignment' && owners.has(card);
    const expression = isOption ? undefined : findExpression(card);
    if (!expression) continue;
    expressions.set(card, expression);
    length += expression.text.length;
    if (length <= LIMITS.expressionLength) continue;
    const message = `BenchLens reads at most ${grouped(LIMITS.expressionLength)} characters of expressions in an input.`;
    throw new LimitExceeded(wordSpan(card), message);
  }
  return expressions;
}

function findExpression(card: InputCard): TextSlice | undefined {
  const { kind } = card;
  if (kind === 'do' || kind === 'inlineIf') return restOf(card);
  if (kind === 'if' || kind === 'else' || kind === 'ambiguousIf') {
    const rest = restOf(card);
    // Without parentheses or `then`, nothing shows where the condition ends.
    const then = /[\s,)]then\b/i.exec(rest.text);
    if (then) return partOf(rest, 0, then.index + Number(then[0].startsWith(')')));
    return /^[\s,]*\(/.test(rest.text) ? rest : undefined;
  }
  if (kind !== 'assignment') return undefined;
  const rest = restOf(card);
  return PLAIN_NUMBER.test(rest.text) || NO_ARITHMETIC.test(card.text) ? undefined : rest;
}

function reportError(
  expression: TextSlice,
  { cause, token: { 0: sign, index } }: ExpressionError,
  report: MolproReporter,
): void {
  const span = spanOf(partOf(expression, index, index + sign.length));
  const removal = replacement(`Remove the '${sign}'`, span, '');
  switch (cause) {
    case 'too-deep':
      throw new LimitExceeded(span, `Brackets can be nested at most ${LIMITS.depth} levels deep.`);
    case 'unclosed': {
      const closing = sign === '(' ? ')' : ']';
      const fix = replacement(`Add '${closing}'`, endOf(spanOf(expression)), closing);
      report.add('bad-expression', span, `This '${sign}' is never closed.`, { fix });
      return;
    }
    case 'unopened':
      report.add('bad-expression', span, `This '${sign}' has no matching opening bracket.`, {
        fix: removal,
      });
      return;
    case 'no-operand': {
      const couldBeName = /^\s*=\s*[a-z][\w-]*[+*-]$/i.test(expression.text);
      const severity = couldBeName ? 'warning' : 'error';
      const message = `A value is missing before or after this '${sign}'.`;
      report.add('bad-expression', span, message, { severity, fix: removal });
    }
  }
}

function findUnpairedBracket(tokens: Token[]): ExpressionError | undefined {
  const opened: Token[] = [];
  for (const token of tokens) {
    const [sign] = token;
    if (OPENING.has(sign) && opened.push(token) > LIMITS.depth) return { cause: 'too-deep', token };
    if (!CLOSING.has(sign)) continue;
    const partner = opened.pop();
    if (!partner) return { cause: 'unopened', token };
    if ((partner[0] === '(') !== (sign === ')')) return { cause: 'unclosed', token: partner };
  }
  const token = opened.at(-1);
  return token && { cause: 'unclosed', token };
}

/** Operands may stand side by side, as in `1.2 ang`, `e(i)` and `3[0]`. */
function findMissingOperand(tokens: Token[]): ExpressionError | undefined {
  // The operator that still needs its right operand, which may have signs before it.
  let pending: Token | undefined;
  let followsOperand = false;
  for (const token of tokens) {
    const [sign, prefix, infix] = token;
    if (infix && !followsOperand) return { cause: 'no-operand', token: pending ?? token };
    if (pending && (DIVIDERS.has(sign) || CLOSING.has(sign))) break;
    pending = prefix || infix ? (pending ?? token) : undefined;
    followsOperand = !pending && !DIVIDERS.has(sign) && !OPENING.has(sign);
  }
  return pending && { cause: 'no-operand', token: pending };
}
