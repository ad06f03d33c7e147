// Each point in detail.
import { groupedBy } from '../../../../server/src/common/lists';
import type { Bucket } from '../../results/record';
import { verdictTitle } from '../../results/verdicts';
import { measuredBy, rateUnit } from '../figures';
import { BLANK, FIGURES } from './cells';
import { marksOf, type Entry, type Measured } from './entries';
import { traceOf } from './trace';
import type { MeasuredView, PointView } from './view';

/** A view holds about this many intervals, which is a day of seconds whole. */
const INTERVALS = { inAll: 100_000, leastOfRun: 300 };
const BUCKETS_PER_DOUBLING = 8;

export function pointsOf(entries: readonly Entry[]): PointView[] {
  const runs = entries.flatMap(({ measured }) => measured.flatMap((entry) => entry.runs));
  const total = runs.reduce((sum, { point }) => sum + point.intervals.length, 0);
  const share = Math.min(1, INTERVALS.inAll / total);
  return entries.map(({ key, title, measured }) => ({
    key,
    title,
    measured: measured.map((entry) => measuredViewOf(entry, share)),
  }));
}

function measuredViewOf(measured: Measured, share: number): MeasuredView {
  const { side, record, point, runs, verdicts } = measured;
  const traces = runs.map(({ point: { intervals, parameters } }) =>
    traceOf(intervals, {
      intervalSec: parameters.rd.interval,
      most: Math.max(INTERVALS.leastOfRun, intervals.length * share),
    }),
  );
  return {
    side,
    source: measuredBy(record),
    runs: runs.length,
    marks: marksOf(measured),
    figures: Object.values(FIGURES)
      .map(({ title, cell }) => ({
        title: title.replace('IOPS', rateUnit(point)),
        text: cell(point).text,
      }))
      .filter(({ text }) => text !== BLANK.text),
    verdicts: verdicts.map((verdict) => ({
      title: verdictTitle(verdict),
      evidence: verdict.message,
      remedy: verdict.remedy,
    })),
    traces: traces.filter(({ seconds }) => seconds.length > 0),
    histogram: coarser(point.histogram ?? []),
  };
}

/** Neighbours are added up where they are finer than a chart can show. */
function coarser(histogram: readonly Bucket[]): Bucket[] {
  const groups = groupedBy(
    histogram.filter(({ count }) => count > 0),
    // The offset keeps an edge that was rounded down out of the group below it.
    ({ fromMs }) => Math.floor(Math.log2(fromMs * 1e6) * BUCKETS_PER_DOUBLING + 0.01),
  );
  return [...groups.values()].map((group) =>
    group.reduce((sum, { toMs, count }) => ({
      fromMs: sum.fromMs,
      toMs,
      count: sum.count + count,
    })),
  );
}
