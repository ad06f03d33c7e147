import { comparisonText } from '#report/text/comparison';
import { compareSides } from '#results/compare';
import { reportGate, type GateReport } from '#results/gate';
import { EXIT, print, printJson, log, type ResultsOptions } from './command';
import { requireSides, openStore } from './stored';

export interface CompareOptions extends ResultsOptions {
  readonly failOnRegression?: number;
  readonly poolHosts?: boolean;
}

export function compare(nameOfA: string, nameOfB: string, options: CompareOptions): number {
  const { format, failOnRegression, poolHosts: poolsHosts } = options;
  const reading = { keepsIntervals: false, poolsHosts };
  const [a, b] = requireSides(openStore(), [nameOfA, nameOfB], reading).sides;
  if (!a || !b) throw new Error('A comparison takes two sides.');
  const comparison = compareSides(a, b);
  const result =
    failOnRegression === undefined ? undefined : reportGate(comparison, { a, b }, failOnRegression);
  if (format === 'json') printJson({ ...comparison, ...gateFields(result) });
  else print(comparisonText(comparison));
  if (result?.gate === 'pass' && format !== 'json') print(`\n${result.summary}`);
  return gateStatus(result);
}

export function gateFields(result: GateReport | undefined): object {
  return { gate: result?.gate, regressions: result?.regressions, moreRepeats: result?.moreRepeats };
}

/** Also says why a gate did not pass. */
export function gateStatus(result: GateReport | undefined): number {
  if (!result || result.gate === 'pass') return EXIT.success;
  log([`benchlens: ${result.summary}`, ...result.regressions].join('\n  '));
  return EXIT.failure;
}
