import type { Counts } from '#common/record/counts';
import { bucketOf } from '#common/record/histogram';

/** One job's reads or writes since its start, as fio adds them up. */
export interface Tally {
  readonly job: number;
  readonly isRead: boolean;
  readonly bytes: number;
  readonly runtimeMs: number;
  readonly ios: number;
  readonly totalNs: number;
  readonly maxNs: number;
  /** Counts by latency in nanoseconds. */
  readonly bins: ReadonlyMap<number, number>;
}

export interface Progress {
  readonly report: Tally;
  readonly inStep: Tally;
}

/** Reads the words of a `tally` line, which lists only the bins that have changed since `earlier`. */
export function tallyIn(words: readonly string[], earlier: Tally | undefined): Tally | undefined {
  const [job, direction, ...rest] = words;
  const figures = rest.slice(0, 5).map(Number);
  if (figures.length < 5 || !figures.every(Number.isFinite)) return undefined;
  const [bytes = 0, runtimeMs = 0, ios = 0, meanNs = 0, maxNs = 0] = figures;
  const bins = new Map(earlier?.bins);
  for (const bin of rest.slice(5)) {
    const [nanoseconds = 0, count = 0] = bin.split(':').map(Number);
    bins.set(nanoseconds, count);
  }
  const isRead = direction === 'read';
  return { job: Number(job), isRead, bytes, runtimeMs, ios, totalNs: meanNs * ios, maxNs, bins };
}

/**
 * A running fio notes its bytes and its time, then waits for each job to end its I/O or its sleep,
 * and only then reads its counts and latencies. On a slow device they are ahead by a good part of
 * an interval. This takes them back to the moment of the bytes, which lies after the report before.
 */
export function inStep(report: Tally, before: Progress | undefined, meanTransfer: number): Tally {
  const { ios: least = 0, totalNs: leastNs = 0 } = before?.report ?? {};
  const added = (report.bytes - (before?.report.bytes ?? 0)) / meanTransfer;
  const ios = Math.min(report.ios, Math.max(least, (before?.inStep.ios ?? 0) + added));
  const part = report.ios > least ? (ios - least) / (report.ios - least) : 1;
  return { ...report, ios, totalNs: leastNs + part * (report.totalNs - leastNs) };
}

/** What happened between two tallies of one job and direction. */
export function countsBetween(earlier: Tally | undefined, later: Tally): Counts {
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
  // fio's maximum is exact, but tells of this stretch only if it was reached in it.
  const isRecord = later.maxNs > (earlier?.maxNs ?? 0);
  const maxNs = isRecord ? later.maxNs : Math.min(slowestBin, later.maxNs);
  return {
    ios,
    bytes: later.bytes - (earlier?.bytes ?? 0),
    reads: later.isRead ? ios : 0,
    writes: later.isRead ? 0 : ios,
    totalMs,
    readMs: later.isRead ? totalMs : 0,
    writeMs: later.isRead ? 0 : totalMs,
    maxMs: maxNs > 0 ? maxNs / 1e6 : undefined,
    histogram,
  };
}
