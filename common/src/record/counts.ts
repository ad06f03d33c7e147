import { sumBy } from '../lists';
import { addHistograms, percentileMs, bucketsOf, type Histogram } from './histogram';
import type { Histograms, Metrics, Point } from './index';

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
  /** Each latency is in one of these three. This one has those of neither reads nor writes. */
  readonly histogram?: Histogram | undefined;
  readonly readHistogram?: Histogram | undefined;
  readonly writeHistogram?: Histogram | undefined;
}

const PARTS = ['workloads', 'storage', 'operations', 'hosts'] as const;

type Part = (typeof PARTS)[number];

export function addCounts(all: readonly Counts[]): Counts {
  const maxima = all.flatMap(({ maxMs }) => maxMs ?? []);
  const knowsOrder = all.some(({ sequential }) => sequential !== undefined);
  return {
    ios: sumBy(all, ({ ios }) => ios),
    bytes: sumBy(all, ({ bytes }) => bytes),
    reads: sumBy(all, ({ reads }) => reads),
    writes: sumBy(all, ({ writes }) => writes),
    totalMs: sumBy(all, ({ totalMs }) => totalMs),
    readMs: sumBy(all, ({ readMs }) => readMs),
    writeMs: sumBy(all, ({ writeMs }) => writeMs),
    maxMs: maxima.length > 0 ? maxima.reduce((a, b) => Math.max(a, b)) : undefined,
    sequential: knowsOrder ? sumBy(all, ({ sequential }) => sequential ?? 0) : undefined,
    histogram: addKnown(all.map(({ histogram }) => histogram)),
    readHistogram: addKnown(all.map(({ readHistogram }) => readHistogram)),
    writeHistogram: addKnown(all.map(({ writeHistogram }) => writeHistogram)),
  };
}

/** The latencies of all operations. */
export function totalHistogram(counts: Counts): Histogram | undefined {
  return addKnown([counts.histogram, counts.readHistogram, counts.writeHistogram]);
}

export function histogramsOf(counts: Counts): Histograms {
  const total = totalHistogram(counts);
  const [reads, writes] = [counts.readHistogram, counts.writeHistogram].map((own = {}) =>
    bucketsOf(own),
  );
  return {
    histogram: total && bucketsOf(total),
    readHistogram: reads?.[0] && reads,
    writeHistogram: writes?.[0] && writes,
  };
}

function addKnown(histograms: readonly (Histogram | undefined)[]): Histogram | undefined {
  const known = histograms.filter((entry) => entry !== undefined);
  return known.length > 1 ? addHistograms(known) : known[0];
}

export function metricsOf(counts: Counts, seconds: number, cpuPct?: number): Metrics {
  if (!(seconds > 0)) return {};
  const { ios, bytes, reads, writes, maxMs, sequential } = counts;
  const histogram = totalHistogram(counts);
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

/** Adds up the intervals after a point's warm-up, in the same way for live runs and imports. */
export class IntervalTotals {
  /** How many intervals have been added. */
  count = 0;
  #seconds = 0;
  #total: Counts | undefined;
  #cpuSeconds = 0;
  /** The seconds that have a sample of the CPU. */
  #sampledSeconds = 0;
  readonly #parts = new Map(PARTS.map((part) => [part, new Map<string, Counts>()]));

  add(interval: Interval): void {
    const { seconds, total, cpuPct } = interval;
    this.count++;
    this.#seconds += seconds;
    this.#total = sum(this.#total, total);
    if (cpuPct !== undefined) {
      this.#cpuSeconds += cpuPct * seconds;
      this.#sampledSeconds += seconds;
    }
    for (const [part, sums] of this.#parts) {
      for (const [name, counts] of Object.entries(interval[part] ?? {})) {
        sums.set(name, sum(sums.get(name), counts));
      }
    }
  }

  /** `workloadSeconds` has how long each workload took, where they ended one by one. */
  toFigures(
    workloadSeconds: Readonly<Record<string, number>> = {},
  ): Pick<Point, 'metrics' | Part> & Histograms {
    const total = this.#total;
    const cpuPct = this.#sampledSeconds > 0 ? this.#cpuSeconds / this.#sampledSeconds : undefined;
    return {
      metrics: total ? metricsOf(total, this.#seconds, cpuPct) : {},
      workloads: this.#metricsByName('workloads', new Map(Object.entries(workloadSeconds))),
      storage: this.#metricsByName('storage'),
      operations: this.#metricsByName('operations'),
      hosts: this.#metricsByName('hosts'),
      ...(total && histogramsOf(total)),
    };
  }

  #metricsByName(part: Part, ownSeconds?: ReadonlyMap<string, number>): Point[Part] {
    const entries = [...(this.#parts.get(part) ?? [])].map(
      ([name, counts]) =>
        [name, metricsOf(counts, ownSeconds?.get(name) ?? this.#seconds)] as const,
    );
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
}

function sum(before: Counts | undefined, added: Counts): Counts {
  return before ? addCounts([before, added]) : added;
}
