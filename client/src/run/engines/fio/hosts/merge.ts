// Each host reports at moments of its own. This puts the reports of all on one line of time.
import { addCounts, type Counts } from '#common/record/counts';
import { busyPercent, type CpuTicks } from '#common/record/cpu';
import { countsBetween, type JobTotals } from '../reports';

/** One host's totals at one moment, by job and direction. */
export interface Snapshot {
  readonly seconds: number;
  readonly totals: ReadonlyMap<string, JobTotals>;
}

/** The processors' ticks since a host's start, by the seconds since the point's. */
export interface CpuSample extends CpuTicks {
  readonly seconds: number;
}

export interface TimeSpan {
  /** That of the first interval that it covers, so a span with any warm-up in it is warm-up. */
  readonly number: number;
  readonly from: number;
  readonly to: number;
}

/**
 * The intervals end at the reports of one host. In a whole point that is the one that ran longest.
 * In any other it is the one that fell silent first, since a total without it would be wrong.
 */
export function splitIntoIntervals(
  all: readonly (readonly Snapshot[])[],
  { interval, isWhole }: { interval: number; isWhole: boolean },
): TimeSpan[] {
  const byLength = all.toSorted((a, b) => endOf(a) - endOf(b));
  const times = (byLength.at(isWhole ? -1 : 0) ?? []).map(({ seconds }) => seconds);
  const last = times.at(-1) ?? 0;
  const numberAt = (seconds: number): number => Math.round(seconds / interval);
  const spans: TimeSpan[] = [];
  for (const to of times) {
    const from = spans.at(-1)?.to ?? 0;
    // The report that is due at the end comes just before the final one, and is left to it.
    const isDue = numberAt(to) > numberAt(from) && numberAt(to) < numberAt(last);
    if (to > from && (isDue || to === last)) spans.push({ number: numberAt(from) + 1, from, to });
  }
  return spans;
}

export function endOf(snapshots: readonly Snapshot[]): number {
  return snapshots.at(-1)?.seconds ?? 0;
}

/** What each job of a host did in a span. */
export function countsDuring(snapshots: readonly Snapshot[], span: TimeSpan): Map<number, Counts> {
  const before = interpolateTotals(snapshots, span.from);
  const byJob = new Map<number, Counts>();
  for (const [key, total] of interpolateTotals(snapshots, span.to)) {
    const counts = countsBetween(before.get(key), total);
    const sum = byJob.get(total.job);
    byJob.set(total.job, sum ? addCounts([sum, counts]) : counts);
  }
  return byJob;
}

/** The mean of the hosts, as Vdbench gives it. Absent unless each was seen for half the span. */
export function cpuDuring(
  hosts: readonly (readonly CpuSample[])[],
  { from, to }: TimeSpan,
): number | undefined {
  const shares = hosts.map((samples) => {
    const start = Math.max(from, samples[0]?.seconds ?? Infinity);
    const end = Math.min(to, samples.at(-1)?.seconds ?? 0);
    if (end - start < (to - from) / 2) return NaN;
    const ticksAt = (seconds: number): CpuTicks => {
      const { earlier, later, part } = around(samples, seconds);
      const interpolate = (kind: keyof CpuTicks): number =>
        between(earlier?.[kind] ?? later?.[kind] ?? NaN, later?.[kind] ?? NaN, part);
      return { busy: interpolate('busy'), all: interpolate('all') };
    };
    return busyPercent(ticksAt(start), ticksAt(end)) ?? NaN;
  });
  const mean = shares.reduce((sum, share) => sum + share, 0) / shares.length;
  return Number.isFinite(mean) ? mean : undefined;
}

/** Sums are interpolated between two reports. The latencies' bins are those of the nearer one. */
function interpolateTotals(
  snapshots: readonly Snapshot[],
  seconds: number,
): Map<string, JobTotals> {
  const { earlier, later, part } = around(snapshots, seconds);
  const entries = [...(later?.totals ?? [])].map(([key, total]) => {
    const before = earlier?.totals.get(key);
    const nearer = part < 0.5 ? before : total;
    const interpolated: JobTotals = {
      ...total,
      bytes: between(before?.bytes ?? 0, total.bytes, part),
      ios: between(before?.ios ?? 0, total.ios, part),
      totalNs: between(before?.totalNs ?? 0, total.totalNs, part),
      maxNs: nearer?.maxNs ?? 0,
      bins: nearer?.bins ?? new Map(),
    };
    return [key, interpolated] as const;
  });
  return new Map(entries);
}

/** The entries on either side of a moment, and how far it is from the one to the other. */
function around<T extends { readonly seconds: number }>(
  entries: readonly T[],
  seconds: number,
): { earlier: T | undefined; later: T | undefined; part: number } {
  const index = entries.findIndex((entry) => entry.seconds > seconds);
  const later = entries[index];
  if (!later) return { earlier: undefined, later: entries.at(-1), part: 1 };
  const earlier = entries[index - 1];
  const start = earlier?.seconds ?? 0;
  return { earlier, later, part: (seconds - start) / (later.seconds - start) };
}

function between(from: number, to: number, part: number): number {
  return from + part * (to - from);
}
