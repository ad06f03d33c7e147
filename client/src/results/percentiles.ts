// Percentiles of the histograms that records hold.
import type { Bounds, Bucket, Percentile, Point } from '#common/record';

export const PERCENTILES: readonly (readonly [Percentile, number])[] = [
  ['latencyP50Ms', 50],
  ['latencyP99Ms', 99],
  ['latencyP999Ms', 99.9],
];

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
