// Whether two sets of runs differ by more than their noise. All works on logarithms, so on ratios.
import jStat from 'jstat';
import { mean, sampleVariance } from 'simple-statistics';

/** How often equal systems may be called different, over all the figures of a comparison. */
export const FALSE_ALARMS = 0.05;

export interface Test {
  /** How often equal systems would differ this much. */
  readonly p: number;
  /** The 95% interval of a ratio reaches from ratio ÷ margin to ratio × margin. */
  readonly margin: number;
}

/**
 * Absent for one run each. `resolution` is the least relative spread to believe, since figures
 * that are rounded can agree exactly.
 */
export function testOf(
  a: readonly number[],
  b: readonly number[],
  resolution: number,
): Test | undefined {
  const freedom = a.length + b.length - 2;
  if (freedom < 1) return undefined;
  const [ofA, ofB] = [momentsOf(a, resolution), momentsOf(b, resolution)];
  // Equal systems have equal noise, so Student's test is exact for them, however few the runs.
  const pooled = ((ofA.n - 1) * ofA.variance + (ofB.n - 1) * ofB.variance) / freedom;
  const error = Math.sqrt(pooled * (1 / ofA.n + 1 / ofB.n));
  const p = 2 * jStat.studentt.cdf(-Math.abs(ofB.mean - ofA.mean) / error, freedom);
  // Unequal systems need not have, so the interval is Welch's where that is wider.
  return { p, margin: Math.exp(Math.max(error * quantileOf(freedom), welchWidth(ofA, ofB))) };
}

/** Holm's method: the tests that stand when all of them together may err only once in twenty. */
export function standing(tests: readonly Test[]): Set<Test> {
  const sorted = tests.toSorted((a, b) => a.p - b.p);
  const first = sorted.findIndex(({ p }, rank) => !(p <= FALSE_ALARMS / (sorted.length - rank)));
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
    quantileOf(a + b + 2 * more - 2, tests) * Math.sqrt(1 / (a + more) + 1 / (b + more));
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

function momentsOf(figures: readonly number[], resolution: number): Moments {
  const logs = figures.map(Math.log);
  const variance = Math.max(logs.length > 1 ? sampleVariance(logs) : 0, resolution ** 2);
  return { n: logs.length, mean: mean(logs), variance };
}

function welchWidth(a: Moments, b: Moments): number {
  if (a.n < 2 || b.n < 2) return 0;
  const [ofA, ofB] = [a.variance / a.n, b.variance / b.n];
  const freedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.n - 1) + ofB ** 2 / (b.n - 1));
  return Math.sqrt(ofA + ofB) * quantileOf(freedom);
}

function quantileOf(freedom: number, tests = 1): number {
  return jStat.studentt.inv(1 - FALSE_ALARMS / tests / 2, freedom);
}
