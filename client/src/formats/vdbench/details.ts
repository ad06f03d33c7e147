// What only the other reports of a folder tell: each definition's share, and the histograms.
import { Histograms } from './histogram';
import { withoutTags } from './table';
import type { Bucket, Metrics } from '#common/record';
import type { Source } from '../importer';
import { plain } from './reports';
import { finderIn, type OutputRun } from './runs';
import { Tally, type Timing } from './tally';
import { timeIn } from './times';
import { Tracker, type Track } from './tracks';

/** One definition's tally of each run, by the run's position. */
export async function talliesIn(
  report: Source,
  runs: readonly OutputRun[],
  timings: readonly Timing[],
): Promise<Map<number, Tally>> {
  const tracker = new Tracker('table');
  const find = finderIn(runs.map(({ track }) => track));
  const tallies = new Map<number, Tally>();
  let open: { track: Track; tally?: Tally } | undefined;
  for await (const line of report.lines()) {
    const entry = tracker.take(plain(line));
    if (!entry) continue;
    if (entry.track !== open?.track) {
      const index = find(entry.track) ?? -1;
      const timing = timings[index];
      open = { track: entry.track, tally: timing && new Tally(timing) };
      if (open.tally) tallies.set(index, open.tally);
    }
    open.tally?.take(entry.row);
  }
  return tallies;
}

/** A definition's figures, unless they cover another stretch of time than the run's. */
export function shareOf(own: Tally | undefined, whole: Tally): Metrics | undefined {
  const { metrics, reported } = own?.figures ?? {};
  const isComparable = reported ? whole.figures.reported : own?.measured === whole.measured;
  return isComparable && metrics?.iops !== undefined ? metrics : undefined;
}

/** The histogram of each run, by the run's position. */
export async function bucketsIn(
  report: Source | undefined,
  runs: readonly OutputRun[],
): Promise<Map<number | undefined, Bucket[]>> {
  const histograms = new Histograms();
  for await (const line of report?.lines() ?? []) histograms.take(withoutTags(line));
  const find = finderIn(runs.map(({ track }) => track));
  const entries = histograms.all
    .filter(({ isWhole, buckets }) => isWhole && buckets.length > 0)
    .filter(({ buckets }) => buckets.every(({ count }) => Number.isSafeInteger(count)))
    .map(({ name, start, buckets }) => [find({ name, from: timeIn(start) }), buckets] as const);
  return new Map(entries);
}
