// Adds up jobs that ran together. Counts and bins can be added; percentiles cannot.
import { addCounts, metricsOf, type Counts } from '#common/record/counts';
import { bucketOf, bucketsOf, type Histogram } from '#common/record/histogram';
import type { Metrics, Percentile, Point } from '#common/record';
import { rounded } from '#common/record/counts';
import type { Direction, FioJob } from './documents';

const PERCENTS: readonly (readonly [Percentile, number])[] = [
  ['latencyP50Ms', 50],
  ['latencyP99Ms', 99],
  ['latencyP999Ms', 99.9],
];

type Figures = Pick<Point, 'metrics' | 'histogram' | 'bounds'>;

/** One job's reads, writes or trims. */
interface Tally {
  readonly counts: Counts;
  readonly seconds: number;
  readonly percentilesMs: ReadonlyMap<number, number>;
}

export function figuresOf(jobs: readonly FioJob[], seconds = totalOf(jobs).seconds): Figures {
  return figuresOver(jobs.flatMap(talliesOf), seconds);
}

/** fio times the calls of fsync and its like apart from the writes. */
export function syncMetricsOf(jobs: readonly FioJob[], seconds: number): Metrics | undefined {
  const tallies = jobs.flatMap(({ sync }) => {
    const calls = sync?.lat_ns?.N || sync?.total_ios;
    if (!calls || !sync.lat_ns?.mean) return [];
    const counts = { io_bytes: 0, iops: 0, runtime: 0, total_ios: calls };
    return [tallyOf('sync', { ...counts, lat_ns: sync.lat_ns })];
  });
  if (tallies.length === 0) return undefined;
  const { bytes: _bytes, mibPerSec: _rate, ...metrics } = figuresOver(tallies, seconds).metrics;
  return metrics;
}

function figuresOver(tallies: readonly Tally[], seconds: number): Figures {
  const counts = addCounts(tallies.map((tally) => tally.counts));
  const histogram = tallies.every((tally) => tally.counts.histogram) ? counts.histogram : undefined;
  const metrics: { -readonly [Name in keyof Metrics]: number } = metricsOf(
    { ...counts, histogram },
    seconds,
  );
  const bounds: Partial<Record<Percentile, { fromMs: number; toMs: number }>> = {};
  for (const [name, percent] of PERCENTS) {
    const each = tallies.map(({ percentilesMs }) => percentilesMs.get(percent) ?? NaN);
    const [fromMs, toMs] = [Math.min(...each), Math.max(...each)].map(rounded);
    if (!fromMs || !toMs || tallies.length === 0) continue;
    // The percentile of a mixture lies between those of its parts, and no more is known of it.
    if (fromMs === toMs) metrics[name] = fromMs;
    else if (!histogram) bounds[name] = { fromMs, toMs };
  }
  return {
    metrics,
    histogram: histogram && bucketsOf(histogram),
    bounds: Object.keys(bounds).length > 0 ? bounds : undefined,
  };
}

/** As in fio's own group reporting, the time is that of the longest job. */
export function totalOf(jobs: readonly FioJob[]): Pick<Tally, 'counts' | 'seconds'> {
  const tallies = jobs.flatMap(talliesOf);
  return {
    counts: addCounts(tallies.map(({ counts }) => counts)),
    seconds: tallies.reduce((longest, { seconds }) => Math.max(longest, seconds), 0),
  };
}

function talliesOf({ read, write, trim, mixed }: FioJob): Tally[] {
  // With `unified_rw_reporting=both`, `mixed` repeats the others.
  const directions = read || write ? { read, write, trim } : { mixed };
  return Object.entries(directions).flatMap(([name, direction]) =>
    direction?.runtime && direction.io_bytes > 0 ? [tallyOf(name, direction)] : [],
  );
}

function tallyOf(name: string, direction: Direction): Tally {
  const {
    lat_ns: nanoseconds,
    clat_ns: completion,
    lat = nanoseconds,
    clat = completion,
  } = direction;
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
    histogram: bins && histogramOf(bins),
  };
  const inMs = percentiles.map(([percent, time]) => [Number(percent), time / perMs] as const);
  return { counts, seconds, percentilesMs: new Map(inMs) };
}

function histogramOf(bins: Readonly<Record<string, number>>): Histogram | undefined {
  const histogram: Record<number, number> = {};
  for (const [nanoseconds, count] of Object.entries(bins)) {
    const bucket = bucketOf(Number(nanoseconds));
    if (count > 0) histogram[bucket] = (histogram[bucket] ?? 0) + count;
  }
  return Object.keys(histogram).length > 0 ? histogram : undefined;
}
