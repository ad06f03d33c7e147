import type { Bucket } from './index';

/** Counts by bucket number. Each doubling of latency has 32 buckets, so each is about 2% wide. */
export type Histogram = Readonly<Record<number, number>>;

const PER_DOUBLING = 32;

/** Enough for latencies of 18 minutes. */
export const BUCKETS = 40 * PER_DOUBLING;

export function bucketOf(nanoseconds: number): number {
  if (!(nanoseconds > 1)) return 0;
  return Math.min(BUCKETS - 1, Math.floor(Math.log2(nanoseconds) * PER_DOUBLING));
}

export function addHistograms(histograms: readonly Histogram[]): Histogram {
  const sum: Record<number, number> = {};
  for (const histogram of histograms) {
    for (const [bucket, count] of Object.entries(histogram)) {
      sum[Number(bucket)] = (sum[Number(bucket)] ?? 0) + count;
    }
  }
  return sum;
}

/** The middle of the bucket that holds the percentile: within 1.1% of the true value. */
export function percentileMs(histogram: Histogram, percent: number): number | undefined {
  const entries = Object.entries(histogram);
  let left = (entries.reduce((sum, [, count]) => sum + count, 0) * percent) / 100;
  // Objects list whole-number keys in rising order.
  for (const [bucket, count] of entries) {
    left -= count;
    if (left <= 0 && count > 0) return edgeMs(Number(bucket) + 0.5);
  }
  return undefined;
}

export function bucketsOf(histogram: Histogram): Bucket[] {
  return Object.entries(histogram).map(([bucket, count]) => ({
    fromMs: edgeMs(Number(bucket)),
    toMs: edgeMs(Number(bucket) + 1),
    count,
  }));
}

function edgeMs(bucket: number): number {
  return Number((2 ** (bucket / PER_DOUBLING) / 1e6).toPrecision(5));
}
