// Adds up jobs that ran together. Counts and bins can be added; percentiles cannot.
import type { Histograms, Metrics, Percentile, Point } from '#common/record';
import {
  addCounts,
  histogramsOf,
  metricsOf,
  rounded,
  totalHistogram,
  type Counts,
} from '#common/record/counts';
import { bucketOf, type Histogram } from '#common/record/histogram';
import type { DirectionStats, FioJob } from './documents';

const PERCENTS: readonly (readonly [Percentile, number])[] = [
  ['latencyP50Ms', 50],
  ['latencyP99Ms', 99],
  ['latencyP999Ms', 99.9],
];

type PointFigures = Pick<Point, 'metrics' | 'bounds'> & Histograms;

const NO_HISTOGRAMS = { histogram: undefined, readHistogram: undefined, writeHistogram: undefined };

/** One job's reads, writes or trims. */
interface DirectionTotals {
  readonly counts: Counts;
  readonly seconds: number;
  readonly percentilesMs: ReadonlyMap<number, number>;
}

export function computeFigures(
  jobs: readonly FioJob[],
  seconds = sumJobs(jobs).seconds,
): PointFigures {
  return combineDirections(jobs.flatMap(listDirections), seconds);
}

/** fio times the calls of fsync and its like apart from the writes. */
export function computeSyncMetrics(jobs: readonly FioJob[], seconds: number): Metrics | undefined {
  const totals = jobs.flatMap(({ sync }) => {
    const calls = sync?.lat_ns?.N || sync?.total_ios;
    if (!calls || !sync.lat_ns?.mean) return [];
    const counts = { io_bytes: 0, iops: 0, runtime: 0, total_ios: calls };
    return [toTotals('sync', { ...counts, lat_ns: sync.lat_ns })];
  });
  if (totals.length === 0) return undefined;
  const { metrics } = combineDirections(totals, seconds);
  const { bytes: _bytes, mibPerSec: _rate, ...withoutData } = metrics;
  return withoutData;
}

function combineDirections(totals: readonly DirectionTotals[], seconds: number): PointFigures {
  const hasBins = totals.every((total) => totalHistogram(total.counts));
  const counts = {
    ...addCounts(totals.map((total) => total.counts)),
    ...(!hasBins && NO_HISTOGRAMS),
  };
  const metrics: { -readonly [Name in keyof Metrics]: number } = metricsOf(counts, seconds);
  const bounds: Partial<Record<Percentile, { fromMs: number; toMs: number }>> = {};
  for (const [name, percent] of PERCENTS) {
    const each = totals.map(({ percentilesMs }) => percentilesMs.get(percent) ?? NaN);
    const [fromMs, toMs] = [Math.min(...each), Math.max(...each)].map(rounded);
    if (!fromMs || !toMs || totals.length === 0) continue;
    // The percentile of a mixture lies between those of its parts, and no more is known of it.
    if (fromMs === toMs) metrics[name] = fromMs;
    else if (!hasBins) bounds[name] = { fromMs, toMs };
  }
  return {
    metrics,
    ...histogramsOf(counts),
    bounds: Object.keys(bounds).length > 0 ? bounds : undefined,
  };
}

/** As in fio's own group reporting, the time is that of the longest job. */
export function sumJobs(jobs: readonly FioJob[]): Pick<DirectionTotals, 'counts' | 'seconds'> {
  const totals = jobs.flatMap(listDirections);
  return {
    counts: addCounts(totals.map(({ counts }) => counts)),
    seconds: totals.reduce((longest, { seconds }) => Math.max(longest, seconds), 0),
  };
}

function listDirections({ read, write, trim, mixed }: FioJob): DirectionTotals[] {
  // With `unified_rw_reporting=both`, `mixed` repeats the others.
  const directions = read || write ? { read, write, trim } : { mixed };
  return Object.entries(directions).flatMap(([name, direction]) =>
    direction?.runtime && direction.io_bytes > 0 ? [toTotals(name, direction)] : [],
  );
}

function toTotals(name: string, direction: DirectionStats): DirectionTotals {
  const { lat_ns: nanoseconds, clat_ns: completion } = direction;
  const { lat = nanoseconds, clat = completion } = direction;
  const perMs = nanoseconds ? 1e6 : 1e3;
  const seconds = direction.runtime / 1000;
  const ios = direction.total_ios || direction.iops * seconds;
  // A mean of zero is that of a job which kept no times.
  const totalMs = lat?.mean ? (lat.mean * ios) / perMs : NaN;
  const percentiles = Object.entries(lat?.percentile ?? clat?.percentile ?? {});
  const bins = nanoseconds?.bins ?? completion?.bins;
  const counts = {
    ios,
    // Until it had `io_kbytes`, fio gave KiB under this name.
    bytes: direction.io_bytes * (direction.io_kbytes === undefined && !nanoseconds ? 1024 : 1),
    reads: name === 'read' ? ios : 0,
    writes: name === 'write' ? ios : 0,
    totalMs,
    readMs: name === 'read' ? totalMs : 0,
    writeMs: name === 'write' ? totalMs : 0,
    maxMs: lat?.max ? lat.max / perMs : undefined,
    [name === 'read' || name === 'write' ? `${name}Histogram` : 'histogram']:
      bins && toHistogram(bins),
  };
  const inMs = percentiles.map(([percent, time]) => [Number(percent), time / perMs] as const);
  return { counts, seconds, percentilesMs: new Map(inMs) };
}

function toHistogram(bins: Readonly<Record<string, number>>): Histogram | undefined {
  const histogram: Record<number, number> = {};
  for (const [nanoseconds, count] of Object.entries(bins)) {
    const bucket = bucketOf(Number(nanoseconds));
    if (count > 0) histogram[bucket] = (histogram[bucket] ?? 0) + count;
  }
  return Object.keys(histogram).length > 0 ? histogram : undefined;
}
