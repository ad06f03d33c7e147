// The wording of a comparison: its conclusion, and each change.
import { percentText, signedPercent } from '#common/numberText';
import { counted, grouped, listed } from '#common/words';
import { withoutCached } from '../quality/pageCache';
import type { FigureChange, ComparedFigure, ComparedPoint, Comparison } from './comparison';
import type { PairedRounds } from './comparison';
import { needsRepeating, SUSPECT_PCT } from './figures';
import { MOST_MORE_RUNS } from './statistics';

type Findings = Omit<Comparison, 'conclusion' | 'differences' | 'notes'>;

export const DRIFT = 'the sides did not take turns, so drift may explain the difference';

export const POOLING_ADVICE =
  'If the hosts are alike, as the throwaway runners of a CI system are, add --pool-hosts on the command line.';

export function writeConclusion(all: Findings): string {
  const { unmatched, broken, a, b } = all;
  if (all.paired && !all.paired.isFinished) return describeUnfinishedRounds(all.paired);
  const points = withoutCached(all.points, ({ doubts }) => doubts);
  const findings = { ...all, points };
  const cached = all.points.length - points.length;
  const suspects = points
    .filter((point) => point.verdict === 'within-noise' && needsRepeating(point))
    .map(({ title }) => title);
  const warned = points.filter(({ doubts }) => doubts.length > 0).length;
  const missing = unmatched.a.length;
  const sentences = [
    broken.length > 0 && `${b.name} had I/O errors, or did no I/O, at ${listed(broken, 'and', 3)}.`,
    describeOutcome(findings),
    describeOverall(findings),
    suspects.length > 0 &&
      !all.paired &&
      `A loss is likely but not confirmed at ${listed(suspects, 'and', 3)}: repeat more.`,
    describeUnrepeated(points),
    warned > 0 && `There is reason to doubt the figures of ${shareOfPointsText(warned, points)}.`,
    cached > 0 && `This leaves out ${counted(cached, 'point')} that probably measured a cache.`,
    missing > 0 && `${b.name} lacks ${counted(missing, 'point')} of ${a.name}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function describeOutcome({ a, b, points, overall, isInterleaved, paired }: Findings): string {
  const count = (outcome: ComparedPoint['verdict']): number =>
    points.filter((point) => point.verdict === outcome).length;
  const repeated = points.length - count('cannot-tell');
  if (repeated === 0)
    return `One run each: cannot tell whether ${b.name} is better than ${a.name}.`;
  const has = (outcome: 'better' | 'worse'): boolean =>
    count(outcome) + count('mixed') > 0 || overall?.verdict === outcome;
  const counts = [
    count('better') > 0 && `${count('better')} better`,
    count('worse') > 0 && `${count('worse')} worse`,
    count('mixed') > 0 && `${count('mixed')} both better and worse`,
    count('within-noise') > 0 && `${count('within-noise')} within noise`,
  ].filter((part) => part !== false);
  const detail =
    points.length === 1
      ? changesText(points[0])
      : `of ${counted(repeated, 'repeated point')}, ${listed(counts)}`;
  const subject = repeated < points.length ? `Where runs were repeated, ${b.name}` : b.name;
  const drift = isInterleaved ? '' : `; but ${DRIFT}`;
  if (has('better') && has('worse')) {
    return `${subject} is better than ${a.name} in some ways and worse in others: ${detail}${drift}.`;
  }
  if (!has('better') && !has('worse') && paired)
    return describeNoDifference([a.name, b.name], paired, detail);
  if (!has('better') && !has('worse')) return `${subject} is within noise of ${a.name}: ${detail}.`;
  return `${subject} is ${has('better') ? 'better' : 'worse'} than ${a.name}: ${detail}${drift}.`;
}

export function describeUnfinishedRounds({ rounds, plannedRounds }: PairedRounds): string {
  return `There is no answer yet, since the comparison has only ${rounds} of its ${counted(plannedRounds, 'round')}.`;
}

/** Rounds are never added to a finished comparison: testing until a difference shows would find false ones. */
export function describeNoDifference(
  names: readonly string[],
  { plannedRounds, boundPct = Infinity, moreRounds }: PairedRounds,
  detail?: string,
): string {
  const sides = listed(names, 'and', Infinity);
  const measured = detail ? `: ${detail}` : '';
  const bound = `${grouped(boundPct < 10 ? Math.ceil(boundPct * 10) / 10 : Math.ceil(boundPct))}%`;
  if (boundPct <= SUSPECT_PCT) return `${sides} are equal within ±${bound}${measured}.`;
  const advice =
    moreRounds === undefined
      ? `Even ${MOST_MORE_RUNS} more rounds would not decide, so lengthen the points or reduce the noise.`
      : `About ${counted(moreRounds, 'more round')} would decide: compare again with ${plannedRounds + moreRounds} rounds.`;
  const open = Number.isFinite(boundPct) ? `, but one of up to ${bound} is not ruled out` : '';
  return `No difference was found between ${sides}${open}${measured}. ${advice}`;
}

function describeOverall({ overall, points }: Findings): string | undefined {
  if (!overall) return undefined;
  const unconfirmed = overall.verdict === 'within-noise' ? ', which is not confirmed' : '';
  return `Over ${counted(overall.points, 'repeated point')} together, ${rateWord(points)} change by ${changeText(overall)}${unconfirmed}.`;
}

function describeUnrepeated(points: readonly ComparedPoint[]): string | undefined {
  const single = points.filter(({ verdict }) => verdict === 'cannot-tell');
  if (single.length === 0) return undefined;
  if (points.length === 1) return `Measured: ${changesText(points[0])}. Repeat both.`;
  const percents = single.flatMap(
    ({ changes, mainFigure }) => changes[mainFigure]?.changePct ?? [],
  );
  const ends = [Math.min(...percents), Math.max(...percents)].map(signedPercent);
  const span =
    percents.length > 0
      ? ` Their ${rateWord(single)} changed by ${[...new Set(ends)].join(' to ')}.`
      : '';
  if (single.length === points.length) return `Repeat the points that matter.${span}`;
  return `For ${counted(single.length, 'more point')} with one run each, nobody can tell.${span}`;
}

function changesText(point: ComparedPoint | undefined): string {
  const changes = point ? listChanges(point) : [];
  return changes.map(({ name, change }) => `${name} ${changeText(change)}`).join(', ');
}

export function rateWord(points: readonly ComparedPoint[]): string {
  return points.every(({ mainFigure }) => mainFigure === 'iops') ? 'IOPS' : 'rates';
}

function shareOfPointsText(some: number, { length }: readonly ComparedPoint[]): string {
  if (length === 1) return 'this point';
  return some === length ? `all ${some} points` : `${some} of the ${length} points`;
}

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
  const other = changes[mainFigure] && (mainFigure === 'iops' ? 'mibPerSec' : 'iops');
  return FIGURE_NAMES.flatMap(([figure, name]) => {
    const change = figure === other ? undefined : changes[figure];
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
