// Finds when a point ran, from the times at which the log reached its lines.
import type { Point } from '#common/record';
import type { LogPositions } from '../collector';
import type { LogGrowth } from './trace';

/** In seconds of the target's uptime. */
export interface TimeSpan {
  readonly from: number;
  readonly to: number;
}

export interface Timeline {
  /** The best estimate of each interval. */
  readonly intervals: readonly TimeSpan[];
  /** The time in which the point was surely running, and surely past its warm-up. */
  readonly running: TimeSpan;
  readonly measured: TimeSpan;
}

/** The promptest line of a point is taken to be written within this long of its interval's end. */
const DELAY_SECONDS = 0.1;
/** The end of the warm-up has the same load, so a sample that is this early still counts. */
const EARLY_SECONDS = 0.05;

/**
 * No interval can end after its line was seen, so the line that was seen soonest gives the latest
 * time at which the point can have begun. Where the figures come only at the end, the earliest is that
 * of its first line.
 */
export function findTimeline(
  point: Point,
  { start, intervals: positions, skippedSeconds }: LogPositions,
  growth: readonly LogGrowth[],
): Timeline | undefined {
  let age = skippedSeconds;
  const ages = point.intervals.map(({ elapsedSec = 0 }) => ({
    from: age,
    to: (age += elapsedSec),
  }));
  const starts = positions.flatMap((position, index) => {
    const [seen, { to = NaN } = {}] = [findGrowth(growth, position), ages[index]];
    return seen ? { from: seen.from - to, to: seen.to - to, seenAt: seen.to } : [];
  });
  if (starts.length === 0) return undefined;
  const soonest = starts.reduce((best, one) => (one.to < best.to ? one : best));
  const isLive = starts.some(({ seenAt }) => seenAt - (starts[0]?.seenAt ?? 0) > age / 4);
  const announced = findGrowth(growth, start)?.from ?? -Infinity;
  const latest = soonest.to;
  const earliest = Math.min(
    latest,
    isLive ? Math.max(announced, soonest.from - DELAY_SECONDS) : announced,
  );
  if (!Number.isFinite(earliest)) return undefined;

  // Over many intervals, some line is seen almost at once.
  const likely = latest - (latest - earliest) / (isLive ? starts.length + 1 : 2);
  const warmup = ages[point.intervals.findIndex((interval) => !interval.warmup)]?.from ?? age;
  return {
    intervals: ages.map(({ from, to }) => ({ from: likely + from, to: likely + to })),
    running: { from: latest, to: earliest + age },
    measured: { from: latest + Math.max(0, warmup - EARLY_SECONDS), to: earliest + age },
  };
}

/** For a program's job, which has no intervals: from its first line to that of the next job. */
export function findJobTimeline(
  { start }: LogPositions,
  next: LogPositions | undefined,
  growth: readonly LogGrowth[],
): Timeline | undefined {
  const [first, last] = [findGrowth(growth, start), findGrowth(growth, next?.start ?? Infinity)];
  if (!first || !last) return undefined;
  const span = { from: first.to, to: last.from };
  return { intervals: [], running: span, measured: span };
}

function findGrowth(growth: readonly LogGrowth[], position: number): LogGrowth | undefined {
  return growth[countLeading(growth, ({ bytes }) => bytes < position)];
}

/** By bisection, for a list in which all that pass come first. */
export function countLeading<T>(list: readonly T[], passes: (entry: T) => boolean): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const entry = list[middle];
    if (entry !== undefined && passes(entry)) low = middle + 1;
    else high = middle;
  }
  return low;
}
