// Turns what Molpro printed into points, and detects whether a read came from the page cache.
import { WHOLE_JOB, type Settings } from '#common/plan';
import type { Metrics, Point, Problem } from '#common/record';
import { rounded } from '#common/record/counts';
import { bareParameters, barePoint } from '#common/record/point';
import type { MolproError, IoTable, IoTestRow } from './output';
import { elapsedAndWaited, type JobTiming } from './timing';

/** Molpro's `Mb`. */
const MIB = 1024 ** 2;

/** One process waits 20 µs for each of these, which is less than flash takes to answer. */
const SEEKS_OF_MEMORY = 50_000;
const READS_OVER_WRITES_OF_MEMORY = 3;

/** `rd` is the card that a table belongs to, and `given` what is known beyond the output. */
export function tablePoints(table: IoTable, rd: string, given: Settings = {}): Point[] {
  const { lengthMiB, transferMiB, segments, seeks, title } = table;
  // The size is printed with two decimals only, but the length is a whole number of transfers.
  const exactMiB = lengthMiB && segments ? lengthMiB / segments : transferMiB;
  const transfer = exactMiB && Math.round(exactMiB * 1024) * 1024;
  const length = lengthMiB && Math.round(lengthMiB * MIB);
  return table.rows.map((row) => ({
    ...barePoint(row.code, bareParameters({ test: row.code, length, transfer, seeks, ...given })),
    rd,
    title,
    metrics: rowMetrics(row, table, transfer),
  }));
}

export function jobPoint(job: JobTiming, given: Settings = {}): Point {
  const { title, steps, programs, routines, diskBytes } = job;
  const total = [...routines, ...programs].findLast(({ name }) => name === 'TOTAL');
  const { cpuSec, elapsedSec } =
    job.realSec === undefined ? (total ?? {}) : { ...job, elapsedSec: job.realSec };
  return {
    ...barePoint(WHOLE_JOB, bareParameters(given)),
    title,
    metrics: definedMetrics({
      cpuSec,
      diskBytes,
      ...(elapsedSec && elapsedAndWaited(elapsedSec, cpuSec)),
    }),
    timing: { steps, programs, routines },
  };
}

export function toProblem({ message }: MolproError): Problem {
  return { code: 'molpro-error', message: `Molpro says: ${message}` };
}

/** Takes the points of one I/O test that went through the page cache. */
export function withCacheWarnings(points: readonly Point[], fitsInMemory = false): Point[] {
  const metricsOf = (code: string): Metrics =>
    points.find(({ name }) => name === code)?.metrics ?? {};
  const jobs = points[0]?.parameters.rd.jobs ?? 1;
  const { mibPerSec: written = Infinity } = metricsOf('SW');
  const { mibPerSec: read = 0 } = metricsOf('SR');
  const { iops: seeks = 0 } = metricsOf('SL');
  const signs = [
    fitsInMemory && 'the file fits in memory',
    seeks / jobs >= SEEKS_OF_MEMORY && 'the seeks were faster than on any disk',
    read > READS_OVER_WRITES_OF_MEMORY * written &&
      `reading was ${Math.round(read / written)} times as fast as writing`,
  ].filter(Boolean);
  if (signs.length === 0) return [...points];
  const message = `SR (sequential read) and SL (seeks) probably measured the page cache, not the disk: ${signs.join(', and ')}.`;
  return points.map((point) =>
    ['SR', 'SL'].includes(point.name)
      ? { ...point, verdicts: [...point.verdicts, { code: 'page-cache', message }] }
      : point,
  );
}

function rowMetrics(
  { isSeek, seconds, rate }: IoTestRow,
  table: IoTable,
  transfer?: number,
): Metrics {
  // The clock ticks in hundredths, so a time of zero gives no rate, whatever is printed.
  const known = seconds === 0 ? undefined : rate;
  const elapsedSec = seconds || undefined;
  if (isSeek) return definedMetrics({ iops: known, elapsedSec, ios: table.seeks });
  const iops = known && transfer ? rounded((known * MIB) / transfer) : undefined;
  const bytes = table.lengthMiB && Math.round(table.lengthMiB * MIB);
  return definedMetrics({ iops, mibPerSec: known, elapsedSec, ios: table.segments, bytes });
}

function definedMetrics(figures: Metrics): Metrics {
  return Object.fromEntries(Object.entries(figures).filter(([, figure]) => figure !== undefined));
}
