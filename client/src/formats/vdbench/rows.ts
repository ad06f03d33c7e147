// A row of figures, whichever report, version and kind of run it comes from.
import type { Metrics } from '#common/record';
import { metricsOf, type Counts, type Interval } from '#common/record/counts';

export const MIB = 1024 ** 2;

/** What a file system run reports on, each with a rate and a latency. */
const OPERATIONS =
  'read write create delete mkdir rmdir open close getattr setattr access copy move'.split(' ');

/** No real figure comes near this, and sums of smaller ones cannot overflow. */
const LARGEST = 1e15;

/** A figure that is missing, or that Vdbench could not compute, is NaN. */
export interface RowFigures {
  readonly rate: number;
  readonly mibPerSec: number;
  readonly bytesPerIo: number;
  /** Raw runs give the share of reads, and file system runs the two rates. */
  readonly readPct: number;
  readonly readRate: number;
  readonly writeRate: number;
  readonly latencyMs: number;
  readonly readMs: number;
  readonly writeMs: number;
  readonly maxMs: number;
  readonly cpuPct: number;
  /** Of a file system run: those that it did. */
  readonly operations: readonly OperationFigures[];
}

type OperationFigures = Pick<RowFigures, 'rate' | 'latencyMs' | 'mibPerSec'> & { name: string };

export type ReportRow = IntervalRow | AverageRow;

interface IntervalRow {
  readonly type: 'interval';
  readonly number: number;
  readonly figures: RowFigures;
}

export interface AverageRow {
  readonly type: 'average';
  /** By its label. In a run that ends within its warm-up, `last` is below `first`. */
  readonly first: number;
  readonly last: number;
  readonly figures: RowFigures;
}

/** `label` is an interval's number, or `avg_2-30`. */
export function toRow(label: string, figures: RowFigures): ReportRow | undefined {
  const [, first, last] = /^avg_(\d+)-(\d+)$/.exec(label) ?? [];
  if (last !== undefined)
    return { type: 'average', first: Number(first), last: Number(last), figures };
  const isInterval = /^\d+$/.test(label) && Number.isFinite(figures.rate + figures.mibPerSec);
  return isInterval ? { type: 'interval', number: Number(label), figures } : undefined;
}

/** Rows have a decimal comma in some locales, and never a separator of thousands. */
export function parseCell(cell: string | undefined): number {
  if (cell === undefined || !/^\d+(?:[.,]\d*)?(?:E-?\d+)?$/.test(cell)) return NaN;
  const number = Number(cell.replace(',', '.'));
  return number < LARGEST ? number : NaN;
}

/** `cell` gives an operation's figure of one kind, or NaN where there is no such column. */
export function readOperations(
  cell: (operation: string, kind: 'rate' | 'resp' | 'mb') => number,
): OperationFigures[] {
  return OPERATIONS.filter((name) => cell(name, 'rate') > 0).map((name) => ({
    name,
    rate: cell(name, 'rate'),
    latencyMs: cell(name, 'resp'),
    mibPerSec: cell(name, 'mb') || 0,
  }));
}

/** Vdbench divides by the `nominal` length of an interval, also where it took fewer `seconds`. */
export function toInterval(
  { number, figures }: IntervalRow,
  nominal: number,
  seconds: number,
): Interval {
  const operations = toOperationCounts(figures, nominal);
  return { number, seconds, total: toCounts(figures, nominal), operations, cpuPct: cpuOf(figures) };
}

/** The counts of each operation. Nothing for a raw run. */
export function toOperationCounts(
  figures: RowFigures,
  seconds: number,
): Record<string, Counts> | undefined {
  if (figures.operations.length === 0) return undefined;
  const entries = figures.operations.map(({ name, rate, latencyMs, mibPerSec }) => {
    const readRate = name === 'read' ? rate : 0;
    const writeRate = name === 'write' ? rate : 0;
    const latencies = { latencyMs, readMs: latencyMs, writeMs: latencyMs, maxMs: NaN };
    const own = { ...figures, ...latencies, rate, mibPerSec, readRate, writeRate };
    return [name, toCounts(own, seconds)] as const;
  });
  return Object.fromEntries(entries);
}

function toCounts(figures: RowFigures, seconds: number): Counts {
  const { rate, readPct, readRate, writeRate, bytesPerIo, mibPerSec, maxMs } = figures;
  const ios = rate * seconds;
  const isRaw = Number.isNaN(readRate);
  const reads = isRaw ? (ios * readPct) / 100 : readRate * seconds;
  const writes = isRaw ? (ios * (100 - readPct)) / 100 : writeRate * seconds;
  // MiB/s has two decimals, which at a low rate say little. The transfers refine it.
  const byTransfers = (isRaw ? ios : reads + writes) * bytesPerIo;
  const printed = mibPerSec * MIB * seconds;
  const agrees = Math.abs(byTransfers - printed) <= 0.005 * MIB * seconds;
  return {
    ios,
    bytes: agrees ? byTransfers : printed,
    reads,
    writes,
    totalMs: figures.latencyMs * ios,
    readMs: figures.readMs * reads,
    writeMs: figures.writeMs * writes,
    maxMs: maxMs > 0 ? maxMs : undefined,
  };
}

function cpuOf({ cpuPct }: RowFigures): number | undefined {
  return Number.isFinite(cpuPct) ? cpuPct : undefined;
}

/** Vdbench's own average. One over no interval at all is NaN or 0, by version, and no figure. */
export function toAverageMetrics(
  { first, last, figures }: AverageRow,
  interval: number | undefined,
): Metrics | undefined {
  const intervals = last - first + 1;
  if (!Number.isFinite(figures.rate) || (intervals < 1 && figures.rate === 0)) return undefined;
  const rates = toRates(toCounts(figures, 1), cpuOf(figures));
  if (intervals < 1 || interval === undefined) return rates;
  return { ...rates, elapsedSec: intervals * interval };
}

/** An average's counts are left out, since older versions take one interval more than they say. */
export function toRates(ofOneSecond: Counts, cpuPct?: number): Metrics {
  const metrics = metricsOf(ofOneSecond, 1, cpuPct);
  const { ios: _ios, bytes: _bytes, elapsedSec: _one, ...rates } = metrics;
  return rates;
}
