// The wording of a change between two sides.
import { percentText, signedPercent } from '#common/numberText';
import type { FigureChange, ComparedFigure, ComparedPoint } from './comparison';

interface NamedChange {
  readonly figure: ComparedFigure;
  readonly name: string;
  readonly change: FigureChange;
}

export const FIGURE_NAMES: readonly (readonly [ComparedFigure, string])[] = [
  ['iops', 'IOPS'],
  ['mibPerSec', 'throughput'],
  ['latencyMs', 'latency'],
  ['latencyP99Ms', 'p99'],
  ['elapsedSec', 'time'],
];

/** Of a point's two rates, only the one by which it is quoted. */
export function listChanges({ changes, mainFigure, rateUnit }: ComparedPoint): NamedChange[] {
  const repeated = changes[mainFigure] && (mainFigure === 'iops' ? 'mibPerSec' : 'iops');
  return FIGURE_NAMES.flatMap(([figure, name]) => {
    const change = figure === repeated ? undefined : changes[figure];
    return change ? { figure, change, name: figure === 'iops' ? rateUnit : name } : [];
  });
}

export const OUTCOME_WORDS: Readonly<Record<ComparedPoint['verdict'], string>> = {
  better: 'better',
  worse: 'worse',
  mixed: 'mixed',
  'within-noise': 'within noise',
  'cannot-tell': 'one run each: cannot tell',
};

/** "+4.1% ± 2%", or where the interval is too lopsided for that, "+40% (−8% to +113%)". */
export function changeText({ changePct, intervalPct, atLeast }: FigureChange): string {
  const change = signedPercent(changePct);
  if (atLeast) return `at least ${change}`;
  if (!intervalPct) return change;
  const [low, high] = intervalPct;
  const [below, above] = [changePct - low, high - changePct];
  if (above < 1.1 * below) return `${change} ± ${percentText(above)}`;
  return `${change} (${signedPercent(low)} to ${signedPercent(high)})`;
}
