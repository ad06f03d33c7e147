import type { Fix } from '#common/finding';
import { LimitExceeded, replacement } from '#server/languages/shared/findings';
import { endOf } from '#common/span';
import { grouped } from '#common/words';
import type { MolproReporter } from '../findings';
import { LIMITS } from '../limits';
import type { Input } from '../model/input';
import { restOf, wordSpan, type InputCard } from '../syntax/card';
import { findExpressionError, type ExpressionError } from '../syntax/expression';
import { partOf, spanOf, type Slice } from '../syntax/slice';

const PLAIN_NUMBER = /^\s*=\s*-?[\d.]+(?:[de][+-]?\d+)?(?:\s+[a-z]+)?$/i;

/** A string without quotes, a path, or the name of a Pople basis such as `6-31++g**`. */
const NO_ARITHMETIC = /(?:^|[\s,])\$\w+(?:\([^()]*\))?\s*=|=\s*[.~]*\/[a-z]|\d-\d+\+*g/i;

export function checkExpressions(input: Input, report: MolproReporter): void {
  for (const [card, expression] of collectExpressions(input)) {
    if (report.isFull('error')) return;
    const error = findExpressionError(expression.text, LIMITS.depth);
    if (error) reportError(expression, error, report);
    else if (card.kind === 'do' && /^[\s,]+\$?\w+\s*=\s*[\w.]*$/.test(expression.text)) {
      report.add('bad-loop', spanOf(card), 'A loop needs a first and a last value: do i=1,10.');
    }
  }
}

function collectExpressions({ cards, owners }: Input): Map<InputCard, Slice> {
  const expressions = new Map<InputCard, Slice>();
  let length = 0;
  for (const card of cards) {
    // An option of a command may take anything.
    const isOption = card.kind === 'assignment' && owners.has(card);
    const expression = isOption ? undefined : findExpression(card);
    if (!expression) continue;
    expressions.set(card, expression);
    length += expression.text.length;
    if (length <= LIMITS.expressionLength) continue;
    const message = `All expressions hold at most ${grouped(LIMITS.expressionLength)} characters.`;
    throw new LimitExceeded(wordSpan(card), message);
  }
  return expressions;
}

function findExpression(card: InputCard): Slice | undefined {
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
  expression: Slice,
  { cause, offset, sign }: ExpressionError,
  report: MolproReporter,
): void {
  const span = spanOf(partOf(expression, offset, offset + sign.length));
  const removal = replacement(`Remove the '${sign}'`, span, '');
  switch (cause) {
    case 'too-deep':
      throw new LimitExceeded(span, `Brackets nest at most ${LIMITS.depth} deep.`);
    case 'unclosed':
      report.add('bad-expression', span, `This '${sign}' is never closed.`, {
        fix: closingFix(expression, sign),
      });
      return;
    case 'unopened':
      report.add('bad-expression', span, `This '${sign}' closes nothing.`, { fix: removal });
      return;
    case 'no-operand': {
      const couldBeName = /^\s*=\s*[a-z][\w-]*[+*-]$/i.test(expression.text);
      report.add('bad-expression', span, `This '${sign}' lacks an operand.`, {
        severity: couldBeName ? 'warning' : 'error',
        fix: removal,
      });
    }
  }
}

function closingFix(expression: Slice, sign: string): Fix {
  const closing = sign === '(' ? ')' : ']';
  return replacement(`Add '${closing}'`, endOf(spanOf(expression)), closing);
}
