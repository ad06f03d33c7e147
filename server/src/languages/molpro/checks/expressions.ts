import type { Fix } from '#common/finding';
import { LimitExceeded, replacement } from '#server/languages/shared/findings';
import { endOf } from '#common/span';
import { grouped } from '#common/words';
import type { MolproReporter } from '../findings';
import { LIMITS } from '../limits';
import type { Input } from '../model/input';
import { restOf, wordSpan, type Card } from '../syntax/card';
import { faultIn, type Fault } from '../syntax/expression';
import { partOf, spanOf, type Stretch } from '../syntax/page';

const PLAIN_NUMBER = /^\s*=\s*-?[\d.]+(?:[de][+-]?\d+)?(?:\s+[a-z]+)?$/i;

/** A string without quotes, a path, or the name of a Pople basis such as `6-31++g**`. */
const NO_ARITHMETIC = /(?:^|[\s,])\$\w+(?:\([^()]*\))?\s*=|=\s*[.~]*\/[a-z]|\d-\d+\+*g/i;

export function checkExpressions(input: Input, report: MolproReporter): void {
  for (const [card, expression] of expressionsIn(input)) {
    if (report.isFull('error')) return;
    const fault = faultIn(expression.text, LIMITS.depth);
    if (fault) reportFault(expression, fault, report);
    else if (card.kind === 'do' && /^[\s,]+\$?\w+\s*=\s*[\w.]*$/.test(expression.text)) {
      report.add('bad-loop', spanOf(card), 'A loop needs a first and a last value: do i=1,10.');
    }
  }
}

function expressionsIn({ cards, owners }: Input): Map<Card, Stretch> {
  const expressions = new Map<Card, Stretch>();
  let length = 0;
  for (const card of cards) {
    // An option of a command may take anything.
    const isOption = card.kind === 'assignment' && owners.has(card);
    const expression = isOption ? undefined : expressionOf(card);
    if (!expression) continue;
    expressions.set(card, expression);
    length += expression.text.length;
    if (length <= LIMITS.expressionLength) continue;
    const message = `All expressions hold at most ${grouped(LIMITS.expressionLength)} characters.`;
    throw new LimitExceeded(wordSpan(card), message);
  }
  return expressions;
}

function expressionOf(card: Card): Stretch | undefined {
  const { kind } = card;
  if (kind === 'do' || kind === 'guard') return restOf(card);
  if (kind === 'if' || kind === 'else' || kind === 'doubtfulIf') {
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

function reportFault(
  expression: Stretch,
  { cause, offset, sign }: Fault,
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

function closingFix(expression: Stretch, sign: string): Fix {
  const closing = sign === '(' ? ')' : ']';
  return replacement(`Add '${closing}'`, endOf(spanOf(expression)), closing);
}
