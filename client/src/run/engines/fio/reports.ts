// Turns the running totals that condense.awk prints into counts.
import { groupBy } from '#common/lists';
import { addCounts, type Counts } from '#common/record/counts';
import { bucketOf } from '#common/record/histogram';
import { FILL_BLOCK } from './launch';
import { meanTransfer, type FioStream } from './streams';

/** One job's reads or writes since its start, as fio adds them up. */
export interface JobTotals {
  readonly job: number;
  /** `read`, `write`, `trim`, or `mixed` where fio does not tell them apart. */
  readonly direction: string;
  readonly bytes: number;
  readonly runtimeMs: number;
  readonly ios: number;
  readonly totalNs: number;
  readonly maxNs: number;
  /** Counts by latency in nanoseconds. */
  readonly bins: ReadonlyMap<number, number>;
}

interface JobProgress {
  readonly report: JobTotals;
  readonly aligned: JobTotals;
}

/** The mean size of the I/Os in a job's totals. */
export type TransferSize = (totals: JobTotals) => number;

/** A fill has no streams. */
export function transferSizeIn(streams: readonly FioStream[]): TransferSize {
  return ({ job }) => {
    const stream = streams[job];
    return stream ? meanTransfer(stream.wd) : FILL_BLOCK;
  };
}

/** What one fio has reported so far. */
export class FioReports {
  readonly messages: string[] = [];
  /** By job and direction. */
  readonly latest = new Map<string, JobTotals>();
  /** The first that a job had. */
  error: { readonly job: number; readonly errno: number } | undefined;
  readonly #transferBytes: TransferSize;
  readonly #progress = new Map<string, JobProgress>();
  readonly #runtimeMs: number;
  /** How long the jobs were kept waiting for a report after their last I/O. */
  overrunSeconds = 0;

  /** A fill has no limit on its time. */
  constructor(transferBytes: TransferSize, runtimeSeconds = Infinity) {
    this.#transferBytes = transferBytes;
    this.#runtimeMs = runtimeSeconds * 1000;
  }

  get seconds(): number {
    return longestRuntime(this.latest);
  }

  /** Takes a line of condense.awk's, and passes over any other. */
  take(type: string, words: readonly string[]): void {
    if (type === 'tally') this.#takeTotals(words);
    else if (type === 'said') this.messages.push(words.join(' '));
    else if (type === 'error') this.error ??= { job: Number(words[0]), errno: Number(words[1]) };
  }

  /** The final report is of one moment, so its counts need no correction. */
  finish(): void {
    for (const [key, { report }] of this.#progress) this.latest.set(key, report);
  }

  #takeTotals(words: readonly string[]): void {
    const key = words.slice(0, 2).join(' ');
    const before = this.#progress.get(key);
    const printed = parseTotals(words, before?.report);
    if (!printed) return;
    // A job that ends during a report waits for it, and fio counts that wait as time of I/O.
    const runtimeMs = Math.min(printed.runtimeMs, this.#runtimeMs + Math.ceil(printed.maxNs / 1e6));
    this.overrunSeconds = Math.max(this.overrunSeconds, (printed.runtimeMs - runtimeMs) / 1000);
    const report = { ...printed, runtimeMs };
    const size = this.#transferBytes(report);
    const progress = { report, aligned: alignToBytes(report, before, size) };
    this.#progress.set(key, progress);
    this.latest.set(key, progress.aligned);
  }
}

export function longestRuntime(totals: ReadonlyMap<string, JobTotals>): number {
  const ms = [...totals.values()].reduce((most, { runtimeMs }) => Math.max(most, runtimeMs), 0);
  return ms / 1000;
}

export function sumCountsBy<Part extends { readonly counts: Counts }>(
  parts: readonly Part[],
  nameOf: (part: Part) => string,
): Record<string, Counts> {
  const groups = [...groupBy(parts, nameOf)];
  return Object.fromEntries(
    groups.map(([name, own]) => [name, addCounts(own.map(({ counts }) => counts))]),
  );
}

/** Reads the words of a `tally` line, which lists only the bins that have changed since `earlier`. */
function parseTotals(
  words: readonly string[],
  earlier: JobTotals | undefined,
): JobTotals | undefined {
  const [job, direction = '', ...rest] = words;
  const figures = rest.slice(0, 5).map(Number);
  if (figures.length < 5 || !figures.every(Number.isFinite)) return undefined;
  const [bytes = 0, runtimeMs = 0, ios = 0, meanNs = 0, maxNs = 0] = figures;
  const bins = new Map(earlier?.bins);
  for (const bin of rest.slice(5)) {
    const [nanoseconds = 0, count = 0] = bin.split(':').map(Number);
    bins.set(nanoseconds, count);
  }
  return { job: Number(job), direction, bytes, runtimeMs, ios, totalNs: meanNs * ios, maxNs, bins };
}

/**
 * A running fio notes its bytes and its time, then waits for each job to end its I/O or its sleep,
 * and only then reads its counts and latencies. On a slow device they are ahead by a good part of
 * an interval. This takes them back to the moment of the bytes, which lies after the report before.
 */
function alignToBytes(
  report: JobTotals,
  before: JobProgress | undefined,
  transferBytes: number,
): JobTotals {
  const { ios: least = 0, totalNs: leastNs = 0 } = before?.report ?? {};
  const added = (report.bytes - (before?.report.bytes ?? 0)) / transferBytes;
  const ios = Math.min(report.ios, Math.max(least, (before?.aligned.ios ?? 0) + added));
  const part = report.ios > least ? (ios - least) / (report.ios - least) : 1;
  return { ...report, ios, totalNs: leastNs + part * (report.totalNs - leastNs) };
}

/** What happened between two totals of one job and direction. */
export function countsBetween(earlier: JobTotals | undefined, later: JobTotals): Counts {
  const ios = later.ios - (earlier?.ios ?? 0);
  const totalMs = Math.max(0, later.totalNs - (earlier?.totalNs ?? 0)) / 1e6;
  const histogram: Record<number, number> = {};
  let slowestBin = 0;
  for (const [nanoseconds, count] of later.bins) {
    const added = count - (earlier?.bins.get(nanoseconds) ?? 0);
    if (added <= 0) continue;
    histogram[bucketOf(nanoseconds)] = (histogram[bucketOf(nanoseconds)] ?? 0) + added;
    slowestBin = Math.max(slowestBin, nanoseconds);
  }
  // fio's maximum is exact, but tells of this span only if it was reached in it.
  const isRecord = later.maxNs > (earlier?.maxNs ?? 0);
  const maxNs = isRecord ? later.maxNs : Math.min(slowestBin, later.maxNs);
  const [isRead, isWrite] = [later.direction === 'read', later.direction === 'write'];
  return {
    ios,
    bytes: later.bytes - (earlier?.bytes ?? 0),
    reads: isRead ? ios : 0,
    writes: isWrite ? ios : 0,
    totalMs,
    readMs: isRead ? totalMs : 0,
    writeMs: isWrite ? totalMs : 0,
    maxMs: maxNs > 0 ? maxNs / 1e6 : undefined,
    [isRead || isWrite ? `${later.direction}Histogram` : 'histogram']: histogram,
  };
}
