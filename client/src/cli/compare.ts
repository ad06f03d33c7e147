import { counted } from '#common/words';
import { comparisonText } from '#report/text/comparison';
import { compareSides } from '#results/compare';
import { judgeGate, type GateResult } from '#results/compare/gate';
import { EXIT, print, printJson, log, type ResultsOptions } from './command';
import { requireSides, openStore } from './stored';

export async function compare(
  nameOfA: string,
  nameOfB: string,
  { format, failOnRegression }: ResultsOptions & { readonly failOnRegression?: number },
): Promise<number> {
  const [a, b] = requireSides(openStore(), [nameOfA, nameOfB], { keepsIntervals: false }).sides;
  if (!a || !b) throw new Error('A comparison takes two sides.');
  const comparison = compareSides(a, b);
  const result =
    failOnRegression === undefined ? undefined : judgeGate(comparison, { a, b }, failOnRegression);
  if (format === 'json') printJson({ ...comparison, ...result });
  else print(comparisonText(comparison));
  if (!result) return EXIT.success;
  const summary = summarizeGate(result, `loss of more than ${failOnRegression}%`);
  if (result.gate !== 'pass') log([`benchlens: ${summary}`, ...result.regressions].join('\n  '));
  else if (format !== 'json') print(`\n${summary}`);
  return result.gate === 'pass' ? EXIT.success : EXIT.failure;
}

function summarizeGate({ gate, moreRepeats }: GateResult, loss: string): string {
  if (gate === 'pass') return `The regression check passed: a ${loss} is ruled out.`;
  if (gate === 'fail') return `The regression check failed: B has errors or a ${loss}.`;
  const advice = moreRepeats
    ? ` Add about ${counted(moreRepeats, 'more repeat')} to each side.`
    : '';
  return `The regression check is inconclusive: a ${loss} is not ruled out.${advice}`;
}
