// The change in each figure of each pair, and which of those changes are more than noise.
import { mean } from 'simple-statistics';
import type { Bounds, Turns } from '#common/record';
import { groupBy } from '#common/lists';
import { rounded } from '#common/record/counts';
import { describePoint } from '#languages';
import { hasTooFewIos, percentileRange } from '../percentiles';
import { withoutCached } from '../quality/pageCache';
import type { ComparedFigure, FigureChange, ComparedPoint, Outcome } from './comparison';
import type { PointRun, Sample, Pair } from './pairs';
import { pairRounds } from './rounds';
import { ALPHA, holmSignificant, pairedTTest, tTest, type TTest } from './statistics';

export const IS_HIGHER_BETTER: Readonly<Record<ComparedFigure, boolean>> = {
  iops: true,
  mibPerSec: true,
  latencyMs: false,
  latencyP99Ms: false,
  elapsedSec: false,
};

/** A smaller loss between two single runs is ordinary noise, and is not reported. */
export const SUSPECT_PCT = 5;

/** The least relative spread assumed: of any figure, and of a percentile from 2% buckets. */
export const RESOLUTION = { figure: 0.001, percentile: 0.011 };
/** Half of the last digit that Vdbench prints of a latency, and Molpro of a time. */
const ROUNDING = { latencyMs: 0.0005, elapsedSec: 0.005 };

type ChangesByFigure = Partial<Record<ComparedFigure, FigureChange>>;

interface TestedChanges {
  readonly changes: ReadonlyMap<Pair, ChangesByFigure>;
  /** Of IOPS, over the pairs that had no fixed rate and were repeated. */
  readonly overall: (FigureChange & { readonly points: number }) | undefined;
  readonly tests: number;
}

interface TestedDifference {
  readonly figure: ComparedFigure;
  readonly a: number;
  readonly b: number;
  readonly test: TTest | undefined;
  readonly atLeast?: true | undefined;
  readonly hasTooFewIos?: true | undefined;
}

/** With `turns`, the runs are paired by their rounds. */
export function testChanges(pairs: readonly Pair[], turns?: Turns, alpha = ALPHA): TestedChanges {
  const differences = new Map(pairs.map((pair) => [pair, measureDifferences(pair, turns)]));
  const uncached = withoutCached(pairs, ({ a, b }) => [...a.point.verdicts, ...b.point.verdicts]);
  const repeated = uncached.filter(countsOverall);
  const overall =
    repeated.length < 2
      ? undefined
      : turns
        ? measurePaired('iops', repeated, turns)
        : measureOverall(repeated);
  const all = [...[...differences.values()].flat(), ...(overall ? [overall] : [])];
  const tests = [...new Set(all.flatMap(({ test }) => test ?? []))];
  const significant = holmSignificant(tests, alpha);
  const changes = [...differences].map(([pair, own]): [Pair, ChangesByFigure] => [
    pair,
    Object.fromEntries(
      own.map((difference) => [difference.figure, toChange(difference, significant)]),
    ),
  ]);
  return {
    changes: new Map(changes),
    overall: overall && { ...toChange(overall, significant), points: repeated.length },
    tests: tests.length,
  };
}

export function combineOutcomes(changes: ChangesByFigure): Outcome | 'mixed' {
  const has = (outcome: Outcome): boolean =>
    Object.values(changes).some(({ verdict }) => verdict === outcome);
  if (has('better')) return has('worse') ? 'mixed' : 'better';
  if (has('worse')) return 'worse';
  return has('within-noise') ? 'within-noise' : 'cannot-tell';
}

/**
 * Whether a point has an unconfirmed loss whose whole interval, if it has one, lies beyond
 * `SUSPECT_PCT`. A p99 is too noisy to count.
 */
export function needsRepeating({ changes, verdict }: ComparedPoint): boolean {
  if (verdict !== 'within-noise' && verdict !== 'cannot-tell') return false;
  return (['iops', 'latencyMs', 'elapsedSec'] as const).some((figure) => {
    const { changePct = 0, intervalPct = [changePct] } = changes[figure] ?? {};
    return intervalPct.every((end) => (IS_HIGHER_BETTER[figure] ? -end : end) > SUSPECT_PCT);
  });
}

export function hasFixedRate({ point }: Sample): boolean {
  return describePoint(point).rate?.kind === 'fixed';
}

/** Each run is a sample. One short run among longer ones must not hide a change of the tail. */
export function hasTooFewIosForTail({ a, b }: Pair): boolean {
  return [a, b].some(({ runs }) => runs.every(({ point }) => hasTooFewIos(point, 'latencyP99Ms')));
}

function measureDifferences(pair: Pair, turns: Turns | undefined): TestedDifference[] {
  const measure = (figure: ComparedFigure): TestedDifference | undefined =>
    turns ? measurePaired(figure, [pair], turns) : measureDifference(figure, pair);
  const iops = measure('iops');
  const throughput = measure('mibPerSec');
  const tail = measure('latencyP99Ms') ?? measureBoundedTail(pair);
  // The sides of a comparison in turns may differ in their workloads too.
  const sharesSize = !turns || pair.a.workload === pair.b.workload;
  const all = [
    iops,
    // Throughput is IOPS times a size that both sides share, so the two are one test.
    throughput && { ...throughput, test: (iops && sharesSize ? iops : throughput).test },
    measure('latencyMs'),
    tail && hasTooFewIosForTail(pair)
      ? { ...tail, test: undefined, hasTooFewIos: true as const }
      : tail,
    iops || throughput ? undefined : measure('elapsedSec'),
  ];
  return all.filter((difference) => difference !== undefined);
}

function measureDifference(figure: ComparedFigure, { a, b }: Pair): TestedDifference | undefined {
  const [ofA, ofB] = [listRunFigures(a, figure), listRunFigures(b, figure)];
  const [meanA, meanB] = [a.point.metrics[figure], b.point.metrics[figure]];
  if (!meanA || !meanB || ![...ofA, ...ofB].every((value) => value > 0)) return undefined;
  const resolution = findResolution(figure, Math.min(meanA, meanB));
  return { figure, a: meanA, b: meanB, test: tTest(ofA, ofB, resolution) };
}

/** Each round that has all the pairs on both sides is one sample: the geometric mean of its runs. */
function measurePaired(
  figure: ComparedFigure,
  pairs: readonly Pair[],
  turns: Turns,
): TestedDifference | undefined {
  const rounds = [
    ...groupBy(
      pairs.flatMap((pair) => pairRounds(pair, turns)),
      ({ round }) => round,
    ).values(),
  ].filter(({ length }) => length === pairs.length);
  const figureOf = (runs: readonly PointRun[]): number =>
    geometricMean(runs.map(({ point }) => point.metrics[figure] ?? 0));
  const ofA = rounds.map((round) => figureOf(round.flatMap(({ a }) => a)));
  const ofB = rounds.map((round) => figureOf(round.flatMap(({ b }) => b)));
  if (rounds.length === 0 || ![...ofA, ...ofB].every((value) => value > 0)) return undefined;
  const [a, b] = [geometricMean(ofA), geometricMean(ofB)];
  const test = pairedTTest(ofA, ofB, findResolution(figure, Math.min(a, b)));
  return { figure, a: rounded(a), b: rounded(b), test };
}

/** Of tails that are known only by their bounds, the least change, where the bounds lie apart. */
function measureBoundedTail({ a, b }: Pair): TestedDifference | undefined {
  const figure = 'latencyP99Ms';
  const edgeOf = ({ point }: Pick<Sample, 'point'>, edge: keyof Bounds): number =>
    percentileRange(point, figure)?.[edge] ?? NaN;
  const hasRisen = edgeOf(b, 'fromMs') > edgeOf(a, 'toMs');
  if (!hasRisen && !(edgeOf(a, 'fromMs') > edgeOf(b, 'toMs'))) return undefined;
  const [edgeA, edgeB] = hasRisen ? (['toMs', 'fromMs'] as const) : (['fromMs', 'toMs'] as const);
  const ofA = a.runs.map((run) => edgeOf(run, edgeA));
  const ofB = b.runs.map((run) => edgeOf(run, edgeB));
  if (![...ofA, ...ofB].every((value) => value > 0)) return undefined;
  const test = tTest(ofA, ofB, RESOLUTION.percentile);
  return { figure, a: edgeOf(a, edgeA), b: edgeOf(b, edgeB), test, atLeast: true };
}

function countsOverall({ a, b }: Pair): boolean {
  return [a, b].every(
    (sample) =>
      sample.runs.length > 1 &&
      !hasFixedRate(sample) &&
      listRunFigures(sample, 'iops').every((iops) => iops > 0),
  );
}

/** Points of one pass share its drift, so each pass is one sample: their geometric mean. */
function measureOverall(pairs: readonly Pair[]): TestedDifference {
  const passesOf = (samples: readonly Sample[]): number[] => {
    const all = samples.map((sample) => listRunFigures(sample, 'iops').toReversed());
    const passes = all.reduce((least, { length }) => Math.min(least, length), Infinity);
    return Array.from({ length: passes }, (_, pass) =>
      Math.exp(all.reduce((sum, runs) => sum + Math.log(runs[pass] ?? 1), 0) / all.length),
    );
  };
  const [a, b] = [passesOf(pairs.map((pair) => pair.a)), passesOf(pairs.map((pair) => pair.b))];
  const test = tTest(a, b, RESOLUTION.figure);
  return { figure: 'iops', a: geometricMean(a), b: geometricMean(b), test };
}

/** Over logarithms, since the product of some dozens of rates is beyond the largest number. */
function geometricMean(rates: readonly number[]): number {
  return Math.exp(mean(rates.map(Math.log)));
}

function toChange(
  { figure, a, b, test, ...limits }: TestedDifference,
  significant: ReadonlySet<TTest>,
): FigureChange {
  const ratio = b / a;
  const measured = { a, b, changePct: ratioToPercent(ratio), ...limits };
  if (!test) return { ...measured, verdict: 'cannot-tell' };
  const [low, high] = [ratio / test.margin, ratio * test.margin];
  const isSignificant = significant.has(test) && (low > 1 || high < 1);
  const direction = ratio > 1 === IS_HIGHER_BETTER[figure] ? 'better' : 'worse';
  const intervalPct = [ratioToPercent(low), ratioToPercent(high)] as const;
  return { ...measured, intervalPct, verdict: isSignificant ? direction : 'within-noise' };
}

function listRunFigures({ runs }: Sample, figure: ComparedFigure): number[] {
  return runs.map(({ point }) => point.metrics[figure] ?? 0);
}

export function findResolution(figure: ComparedFigure, level: number): number {
  if (figure === 'latencyP99Ms') return RESOLUTION.percentile;
  const rounding = figure === 'latencyMs' || figure === 'elapsedSec' ? ROUNDING[figure] : 0;
  return Math.max(RESOLUTION.figure, Math.min(rounding / level, 0.5));
}

export function ratioToPercent(ratio: number): number {
  return Number(((ratio - 1) * 100).toFixed(3));
}

/** `best`, and those with its workload that are not worse by more than noise. */
export function findTies<T extends Sample>(
  best: T,
  all: readonly T[],
  figure: ComparedFigure,
): T[] {
  const peers = all.filter(({ workload }) => workload === best.workload);
  // The best was picked after measuring, so the test is corrected for every pair.
  const alpha = ALPHA / ((peers.length * (peers.length - 1)) / 2);
  return peers.filter(
    (peer) =>
      peer === best || !((measureDifference(figure, { a: peer, b: best })?.test?.p ?? 1) <= alpha),
  );
}
