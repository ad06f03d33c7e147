// The words for one change and for one outcome, which sentences and tables share.
import { percentText, signedPercent } from '#common/numberText';
import type { ComparedFigure, ComparedPoint, FigureChange } from './comparison';

export type PointOutcome = ComparedPoint['verdict'];

export interface NamedChange {
  readonly figure: ComparedFigure;
  readonly name: string;
  readonly change: FigureChange;
}

export const FIGURE_NAMES: readonly (readonly [ComparedFigure, string])[] = [
  ['iops', 'IOPS'],
  ['mibPerSec', 'throughput'],
  ['latencyMs', 'latency'],
  ['latencyP99Ms', 'p99 latency'],
  ['elapsedSec', 'elapsed time'],
];

export const OUTCOME_WORDS: Readonly<Record<PointOutcome, string>> = {
  better: 'better',
  worse: 'worse',
  mixed: 'both better and worse',
  'within-noise': 'no significant difference',
  'cannot-tell': 'inconclusive',
};

/** For a count of points: "3 better", "2 with no significant difference". */
export const COUNTED_OUTCOME_WORDS: Readonly<Record<PointOutcome, string>> = {
  ...OUTCOME_WORDS,
  'within-noise': 'with no significant difference',
};

/** An interval from half of the measured ratio to twice as much. */
const WIDEST_INTERVAL_RATIO = 4;

/** Its interval includes no change, and is too wide to say anything about the size of one. */
export function isTooNoisy({ intervalPct }: FigureChange): boolean {
  if (!intervalPct) return false;
  const [low, high] = intervalPct;
  return low < 0 && high > 0 && 100 + high > WIDEST_INTERVAL_RATIO * (100 + low);
}

/** A test that could not have shown even a large difference is shown as inconclusive. */
export function shownOutcome(verdict: PointOutcome, change?: FigureChange): PointOutcome {
  return verdict === 'within-noise' && change && isTooNoisy(change) ? 'cannot-tell' : verdict;
}

export function shownPointOutcome(point: ComparedPoint): PointOutcome {
  return shownOutcome(point.verdict, findMainChange(point)?.change);
}

/** An outcome, with the reason for an inconclusive one. */
export function outcomeText(verdict: PointOutcome, change?: FigureChange): string {
  const shown = shownOutcome(verdict, change);
  if (shown !== 'cannot-tell') return OUTCOME_WORDS[shown];
  return `inconclusive (${verdict === 'cannot-tell' ? 'not repeated' : 'too noisy'})`;
}

export function pointOutcomeText(point: ComparedPoint): string {
  return outcomeText(point.verdict, findMainChange(point)?.change);
}

/** Its interval, which holds for one figure alone, excludes zero, and yet it is not significant. */
export function excludesZeroByChance({ verdict, intervalPct }: FigureChange): boolean {
  return (
    verdict === 'within-noise' && intervalPct !== undefined && intervalPct[0] * intervalPct[1] > 0
  );
}

export const CHANCE_NOTE =
  'When several figures are tested, one range can exclude zero by chance, so such a change is not always significant.';

/** Those that may decide an outcome. Of a point's two rates, only the one by which it is quoted. */
export function listChanges({ changes, mainFigure, rateUnit }: ComparedPoint): NamedChange[] {
  const other = changes[mainFigure] && (mainFigure === 'iops' ? 'mibPerSec' : 'iops');
  return FIGURE_NAMES.flatMap(([figure, name]) => {
    const change = figure === other ? undefined : changes[figure];
    return change && !change.hasTooFewIos
      ? { figure, change, name: figure === 'iops' ? rateUnit : name }
      : [];
  });
}

/** At a fixed rate, storage differs only in its latency. */
export function findMainChange(point: ComparedPoint): NamedChange | undefined {
  const wanted = point.hasFixedRate ? ['latencyMs'] : [point.mainFigure, 'elapsedSec'];
  return listChanges(point).find(({ figure }) => wanted.includes(figure));
}

/** The largest significant change in one direction. A rate comes before any other figure. */
export function findLargestChange(
  points: readonly ComparedPoint[],
  outcome: 'better' | 'worse',
): (NamedChange & { readonly title: string }) | undefined {
  const significant = points.flatMap((point) =>
    listChanges(point)
      .filter(({ change }) => change.verdict === outcome)
      .map((named) => ({ ...named, title: point.title })),
  );
  const ofRates = significant.filter(({ figure }) => figure === 'iops' || figure === 'mibPerSec');
  const size = ({ change }: NamedChange): number => Math.abs(change.changePct);
  return (ofRates.length > 0 ? ofRates : significant).toSorted((a, b) => size(b) - size(a))[0];
}

export function rateWord(points: readonly ComparedPoint[]): string {
  const [unit = 'IOPS', ...others] = new Set(
    points.map(({ mainFigure, rateUnit }) => (mainFigure === 'iops' ? rateUnit : 'throughput')),
  );
  return others.length === 0 ? unit : 'rate';
}

/** "+4.1% ± 2%", or where the interval is too lopsided for that, "+40% (−8% to +113%)". */
export function changeText(change: FigureChange): string {
  const { changePct, intervalPct, atLeast } = change;
  const measured = signedPercent(changePct);
  if (atLeast) return directionText(change);
  if (!intervalPct) return measured;
  if (isTooNoisy(change)) return `${measured} (too noisy to tell)`;
  const [low, high] = intervalPct;
  const [below, above] = [changePct - low, high - changePct];
  if (above < 1.1 * below) return `${measured} ± ${percentText(above)}`;
  return `${measured} (${intervalText(change)})`;
}

/** "−8% to +113%". */
export function intervalText(change: FigureChange): string | undefined {
  if (isTooNoisy(change)) return 'too noisy to tell';
  return change.intervalPct?.map(signedPercent).join(' to ');
}

/** "12% higher", "at least 74% lower". */
export function directionText({ changePct, atLeast }: FigureChange): string {
  const size = percentText(Math.abs(changePct));
  if (size === '0%') return 'about the same';
  return `${atLeast ? 'at least ' : ''}${size} ${changePct < 0 ? 'lower' : 'higher'}`;
}
