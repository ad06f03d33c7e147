import { addHistograms, percentileMs, type Histogram } from './histogram';
import type { Metrics } from './index';

/** The I/O of some period. Unlike rates and percentiles, counts can be added. */
export interface Counts {
  readonly ios: number;
  readonly bytes: number;
  readonly reads: number;
  /** In a file system run there are operations that are neither reads nor writes. */
  readonly writes: number;
  /** Sums of latencies. */
  readonly totalMs: number;
  readonly readMs: number;
  readonly writeMs: number;
  readonly maxMs?: number | undefined;
  readonly sequential?: number | undefined;
  readonly histogram?: Histogram | undefined;
}

export function addCounts(all: readonly Counts[]): Counts {
  const sum = (pick: (counts: Counts) => number): number =>
    all.reduce((total, counts) => total + pick(counts), 0);
  const maxima = all.flatMap(({ maxMs }) => maxMs ?? []);
  const histograms = all.map(({ histogram }) => histogram).filter((entry) => entry !== undefined);
  const knowsOrder = all.some(({ sequential }) => sequential !== undefined);
  return {
    ios: sum(({ ios }) => ios),
    bytes: sum(({ bytes }) => bytes),
    reads: sum(({ reads }) => reads),
    writes: sum(({ writes }) => writes),
    totalMs: sum(({ totalMs }) => totalMs),
    readMs: sum(({ readMs }) => readMs),
    writeMs: sum(({ writeMs }) => writeMs),
    maxMs: maxima.length > 0 ? maxima.reduce((a, b) => Math.max(a, b)) : undefined,
    sequential: knowsOrder ? sum(({ sequential }) => sequential ?? 0) : undefined,
    histogram: histograms.length > 0 ? addHistograms(histograms) : undefined,
  };
}

export function metricsOf(counts: Counts, seconds: number, cpuPct?: number): Metrics {
  if (!(seconds > 0)) return {};
  const { ios, bytes, reads, writes, histogram, maxMs, sequential } = counts;
  // A percentile is a bucket's middle, which can lie above the slowest I/O.
  const percentile = (percent: number): number | undefined => {
    const estimate = histogram && percentileMs(histogram, percent);
    return estimate === undefined ? undefined : Math.min(estimate, maxMs ?? Infinity);
  };
  const figures = {
    iops: ios / seconds,
    mibPerSec: bytes / 1024 ** 2 / seconds,
    readPct: (100 * reads) / (reads + writes),
    latencyMs: counts.totalMs / ios,
    readLatencyMs: counts.readMs / reads,
    writeLatencyMs: counts.writeMs / writes,
    latencyP50Ms: percentile(50),
    latencyP99Ms: percentile(99),
    latencyP999Ms: percentile(99.9),
    latencyMaxMs: ios > 0 ? maxMs : undefined,
    sequentialPct: sequential === undefined ? undefined : (100 * sequential) / ios,
    cpuPct,
    elapsedSec: seconds,
  };
  const measured = Object.entries(figures).flatMap(([name, figure]) =>
    figure !== undefined && Number.isFinite(figure) ? [[name, rounded(figure)] as const] : [],
  );
  return { ...Object.fromEntries(measured), ios: Math.round(ios), bytes: Math.round(bytes) };
}

/** Drops the noise of floating-point arithmetic. */
export function rounded(figure: number): number {
  return Number(figure.toPrecision(7));
}

/** Every interval is reported, the warm-up included. */
export interface Interval {
  /** From 1, within its point. */
  readonly number: number;
  readonly seconds: number;
  readonly total: Counts;
  readonly workloads?: Readonly<Record<string, Counts>> | undefined;
  readonly storage?: Readonly<Record<string, Counts>> | undefined;
  readonly operations?: Readonly<Record<string, Counts>> | undefined;
  readonly hosts?: Readonly<Record<string, Counts>> | undefined;
  readonly cpuPct?: number | undefined;
}
