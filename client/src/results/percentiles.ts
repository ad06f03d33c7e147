// Percentiles of the histograms that records hold.
import { sumBy } from '#common/lists';
import { countIosNeeded } from '#common/plan/directives';
import type { Bounds, Bucket, Direction, Histograms, Percentile, Point } from '#common/record';
import { rounded } from '#common/record/counts';

export const PERCENTILES: readonly (readonly [Percentile, number])[] = [
  ['latencyP50Ms', 50],
  ['latencyP99Ms', 99],
  ['latencyP999Ms', 99.9],
];

/** A bucket whose end is at most this many times its start is narrow enough to give a figure. */
const FINE_BUCKET = 1.03;

export interface MeasuredPercentile {
  /** Absent where the histogram is too coarse to give a figure, as Vdbench's is. */
  readonly ms?: number | undefined;
  /** The true value lies within these. */
  readonly bounds: Bounds;
  /** How many I/Os it rests on. */
  readonly ios: number;
  /** At least 10 of them lie beyond it. The maximum, at 100, needs none. */
  readonly hasEnoughIos: boolean;
}

/**
 * Any percentile of a point's I/Os, or of its reads or writes. Absent where it was not recorded.
 * A summary has no histograms, and so gives only the `PERCENTILES` of all I/Os.
 */
export function findPercentile(
  point: Pick<Point, 'metrics' | 'bounds'> & Histograms,
  percent: number,
  direction?: Direction,
): MeasuredPercentile | undefined {
  const { iops = 0, elapsedSec = 0, latencyMaxMs = Infinity } = point.metrics;
  const buckets = point[direction ? (`${direction}Histogram` as const) : 'histogram'];
  const name = direction ? undefined : PERCENTILES.find(([, own]) => own === percent)?.[0];
  const bucket = buckets && findPercentileBucket(buckets, percent);
  const found = bucket ?? (name && percentileRange(point, name));
  if (!found) return undefined;

  const { fromMs, toMs = Infinity } = found;
  const isCapped = fromMs <= latencyMaxMs && latencyMaxMs < toMs;
  const ios = buckets
    ? sumBy(buckets, ({ count }) => count)
    : (point.metrics.ios ?? Math.round(iops * elapsedSec));
  return {
    ms: toMs <= fromMs * FINE_BUCKET ? bucketMiddle(fromMs, toMs, latencyMaxMs) : undefined,
    bounds: isCapped ? { fromMs, toMs: latencyMaxMs } : found,
    ios,
    hasEnoughIos: percent === 100 || ios >= countIosNeeded(percent),
  };
}

/** Counts as `findPercentile` does. False where the number of I/Os is not known. */
export function hasTooFewIos(
  { metrics, histogram }: Pick<Point, 'metrics' | 'histogram'>,
  name: Percentile,
): boolean {
  const percent = new Map(PERCENTILES).get(name) ?? 0;
  const { iops = NaN, elapsedSec = NaN, ios = Math.round(iops * elapsedSec) } = metrics;
  const count = histogram?.length ? sumBy(histogram, (bucket) => bucket.count) : ios;
  return count < countIosNeeded(percent);
}

/** The figure for a percentile in a narrow bucket. It is never above the slowest I/O. */
export function bucketMiddle(fromMs: number, toMs: number, slowestMs = Infinity): number {
  return rounded(Math.min(Math.sqrt(fromMs * toMs), slowestMs));
}

/** Absent where the buckets of one overlap those of another, as those of two engines do. */
export function mergeBuckets(histograms: readonly (readonly Bucket[])[]): Bucket[] | undefined {
  const byStart = new Map<number, Bounds & { count: number }>();
  for (const histogram of histograms) {
    for (const bucket of histogram) {
      const known = byStart.get(bucket.fromMs);
      if (known && known.toMs !== bucket.toMs) return undefined;
      if (known) known.count += bucket.count;
      else byStart.set(bucket.fromMs, { ...bucket });
    }
  }
  const buckets = [...byStart.values()].toSorted((a, b) => a.fromMs - b.fromMs);
  const overlaps = buckets.some(
    ({ toMs = Infinity }, index) => toMs > (buckets[index + 1]?.fromMs ?? Infinity),
  );
  return overlaps ? undefined : buckets;
}

/** The bucket that holds a percentile. */
export function findPercentileBucket(
  buckets: readonly Bucket[],
  percent: number,
): Bounds | undefined {
  let left = (buckets.reduce((sum, { count }) => sum + count, 0) * percent) / 100;
  for (const { count, ...bounds } of buckets) {
    left -= count;
    if (left <= 0 && count > 0) return bounds;
  }
  return undefined;
}

/** Adds the bounds of each percentile that a point has a histogram for, but no figure. */
export function withBounds(point: Point): Point {
  const { histogram, metrics } = point;
  const entries = PERCENTILES.flatMap(([name, percent]) => {
    const bounds =
      histogram && metrics[name] === undefined && findPercentileBucket(histogram, percent);
    return bounds ? [[name, bounds] as const] : [];
  });
  return entries.length > 0 ? { ...point, bounds: Object.fromEntries(entries) } : point;
}

/** Where a percentile lies, as far as the point knows: a figure is its own bounds. */
export function percentileRange(
  { metrics, bounds }: Pick<Point, 'metrics' | 'bounds'>,
  name: Percentile,
): Bounds | undefined {
  const figure = metrics[name];
  return figure === undefined ? bounds?.[name] : { fromMs: figure, toMs: figure };
}
