// What only the other reports of a folder tell: each definition's share, and the histograms.
import { HistogramParser } from './histogram';
import { withoutTags } from './table';
import type { Bucket, Metrics } from '#common/record';
import type { TextSource } from '../importer';
import { stripMarkup } from './reports';
import { createSectionMatcher, type OutputRun } from './runs';
import { Tally, type Timing } from './tally';
import { parseTimeOfDay } from './times';
import { SectionParser, type RunSection } from './tracks';

/** One definition's tally of each run, by the run's position. */
export async function talliesIn(
  report: TextSource,
  runs: readonly OutputRun[],
  timings: readonly Timing[],
): Promise<Map<number, Tally>> {
  const parser = new SectionParser('table');
  const find = createSectionMatcher(runs.map(({ section }) => section));
  const tallies = new Map<number, Tally>();
  let open: { section: RunSection; tally?: Tally } | undefined;
  for await (const line of report.lines()) {
    const entry = parser.take(stripMarkup(line));
    if (!entry) continue;
    if (entry.section !== open?.section) {
      const index = find(entry.section) ?? -1;
      const timing = timings[index];
      open = { section: entry.section, tally: timing && new Tally(timing) };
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
  report: TextSource | undefined,
  runs: readonly OutputRun[],
): Promise<Map<number | undefined, Bucket[]>> {
  const histograms = new HistogramParser();
  for await (const line of report?.lines() ?? []) histograms.take(withoutTags(line));
  const find = createSectionMatcher(runs.map(({ section }) => section));
  const entries = histograms.all
    .filter(({ isWhole, buckets }) => isWhole && buckets.length > 0)
    .filter(({ buckets }) => buckets.every(({ count }) => Number.isSafeInteger(count)))
    .map(
      ({ name, start, buckets }) => [find({ name, from: parseTimeOfDay(start) }), buckets] as const,
    );
  return new Map(entries);
}
