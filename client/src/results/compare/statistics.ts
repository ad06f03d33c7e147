// Whether two sets of runs differ by more than noise. Tests use logarithms, so ratios.
import { mean, sampleVariance } from 'simple-statistics';
import jStat from 'jstat';

/** The significance level, over all the figures of a comparison together. */
export const ALPHA = 0.05;

export interface TTest {
  /** The two-sided p-value. */
  readonly p: number;
  /** The 95% interval of a ratio reaches from ratio ÷ margin to ratio × margin. */
  readonly margin: number;
}

/**
 * Absent for one run each. `resolution` is the least relative spread that is assumed, since
 * rounded figures can agree exactly.
 */
export function tTest(
  a: readonly number[],
  b: readonly number[],
  resolution: number,
): TTest | undefined {
  const degreesOfFreedom = a.length + b.length - 2;
  if (degreesOfFreedom < 1) return undefined;
  const [ofA, ofB] = [computeLogMoments(a, resolution), computeLogMoments(b, resolution)];
  // Equal systems have equal noise, so Student's test is exact for them, however few the runs.
  const pooled = ((ofA.n - 1) * ofA.variance + (ofB.n - 1) * ofB.variance) / degreesOfFreedom;
  const error = Math.sqrt(pooled * (1 / ofA.n + 1 / ofB.n));
  const p = 2 * jStat.studentt.cdf(-Math.abs(ofB.mean - ofA.mean) / error, degreesOfFreedom);
  // Unequal systems may have unequal noise, so the interval is Welch's where that is wider.
  const width = Math.max(error * tQuantile(degreesOfFreedom), welchWidth(ofA, ofB));
  return { p, margin: Math.exp(width) };
}

/** Takes each round's two figures. Drift that both share cancels in their ratio. Absent for one round. */
export function pairedTTest(
  a: readonly number[],
  b: readonly number[],
  resolution: number,
): TTest | undefined {
  if (a.length < 2) return undefined;
  const ratios = b.map((figure, round) => figure / (a[round] ?? NaN));
  const { n, mean: change, variance } = computeLogMoments(ratios, Math.SQRT2 * resolution);
  const error = Math.sqrt(variance / n);
  const p = 2 * jStat.studentt.cdf(-Math.abs(change) / error, n - 1);
  return { p, margin: Math.exp(error * tQuantile(n - 1)) };
}

/** Holm's method: the tests that are significant at a family-wise error rate of `alpha`. */
export function holmSignificant(tests: readonly TTest[], alpha = ALPHA): Set<TTest> {
  const sorted = tests.toSorted((a, b) => a.p - b.p);
  const first = sorted.findIndex(({ p }, rank) => !(p <= alpha / (sorted.length - rank)));
  return new Set(first < 0 ? sorted : sorted.slice(0, first));
}

export const MOST_MORE_RUNS = 100;

/**
 * The runs to add to each side until an interval's half-width, in logarithms, is under the goal's.
 * It assumes that the noise stays as measured, and is Infinity beyond `MOST_MORE_RUNS`.
 */
export function countMoreRuns(
  { a, b }: { readonly a: number; readonly b: number },
  width: number,
  goal: { readonly width: number; readonly tests: number },
): number {
  const scaleAfter = (more: number, tests: number): number =>
    tQuantile(a + b + 2 * more - 2, tests) * Math.sqrt(1 / (a + more) + 1 / (b + more));
  return countUntilNarrower(scaleAfter, width, goal);
}

/** The standard deviation of one run that an interval's half-width implies, both in logarithms. */
export function findDeviation(
  { a, b }: { readonly a: number; readonly b: number },
  width: number,
): number {
  return width / (tQuantile(a + b - 2) * Math.sqrt(1 / a + 1 / b));
}

/** As `countMoreRuns`, for the rounds of a paired test. */
export function countMoreRounds(
  rounds: number,
  width: number,
  goal: { readonly width: number; readonly tests: number },
): number {
  const scaleAfter = (more: number, tests: number): number =>
    tQuantile(rounds + more - 1, tests) / Math.sqrt(rounds + more);
  return countUntilNarrower(scaleAfter, width, goal);
}

function countUntilNarrower(
  scaleAfter: (more: number, tests: number) => number,
  width: number,
  goal: { readonly width: number; readonly tests: number },
): number {
  const deviation = width / scaleAfter(0, 1);
  for (let more = 1; more <= MOST_MORE_RUNS; more++) {
    if (deviation * scaleAfter(more, goal.tests) < goal.width) return more;
  }
  return Infinity;
}

interface Moments {
  readonly n: number;
  readonly mean: number;
  readonly variance: number;
}

function computeLogMoments(figures: readonly number[], resolution: number): Moments {
  const logs = figures.map(Math.log);
  const variance = Math.max(logs.length > 1 ? sampleVariance(logs) : 0, resolution ** 2);
  return { n: logs.length, mean: mean(logs), variance };
}

function welchWidth(a: Moments, b: Moments): number {
  if (a.n < 2 || b.n < 2) return 0;
  const [ofA, ofB] = [a.variance / a.n, b.variance / b.n];
  const degreesOfFreedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.n - 1) + ofB ** 2 / (b.n - 1));
  return Math.sqrt(ofA + ofB) * tQuantile(degreesOfFreedom);
}

function tQuantile(degreesOfFreedom: number, tests = 1): number {
  return jStat.studentt.inv(1 - ALPHA / tests / 2, degreesOfFreedom);
}
