// Each point in detail.
import { groupedBy } from '#common/lists';
import type { Bucket } from '#common/record';
import { warningTitle } from '#results/quality';
import { measuredBy } from '../figures';
import { rateUnit } from '#languages';
import { BLANK, FIGURES } from './tables';
import { listMarks, type PointEntry, type MeasuredPoint } from './entries';
import { buildTimeSeries } from './timeSeries';
import type { MeasuredView, PointView } from './view';

/** A view holds about this many intervals, which is a day of seconds whole. */
const INTERVALS = { inAll: 100_000, leastOfRun: 300 };

const MOST_DRAWN_RUNS = 50;

/** Each is four of a record's own buckets, which are about 2% wide. */
const BUCKETS_PER_DOUBLING = 8;
const FINE = 1.05;

export function buildPointViews(entries: readonly PointEntry[]): PointView[] {
  const runs = entries.flatMap(({ measured }) => measured.flatMap(listDrawnRuns));
  const total = runs.reduce((sum, { point }) => sum + point.intervals.length, 0);
  const share = Math.min(1, INTERVALS.inAll / total);
  return entries.map(({ key, title, measured }) => ({
    key,
    title,
    measured: measured.map((entry) => buildMeasuredView(entry, share)),
  }));
}

function listDrawnRuns({ runs }: MeasuredPoint): MeasuredPoint['runs'] {
  return runs.slice(-MOST_DRAWN_RUNS);
}

function buildMeasuredView(measured: MeasuredPoint, share: number): MeasuredView {
  const { side, record, point, runs, warnings } = measured;
  const series = listDrawnRuns(measured).map(({ point: { intervals, parameters } }) =>
    buildTimeSeries(intervals, {
      intervalSec: parameters.rd.interval,
      most: Math.max(INTERVALS.leastOfRun, intervals.length * share),
    }),
  );
  return {
    side,
    source: measuredBy(record),
    runs: runs.length,
    marks: listMarks(measured),
    figures: Object.values(FIGURES)
      .map(({ title, cell }) => ({
        title: title.replace('IOPS', rateUnit(point)),
        text: cell(point).text,
      }))
      .filter(({ text }) => text !== BLANK.text),
    warnings: warnings.map((warning) => ({
      title: warningTitle(warning),
      evidence: warning.message,
      remedy: warning.remedy,
    })),
    firstDrawnRun: Math.max(0, runs.length - MOST_DRAWN_RUNS) + 1,
    series: series.filter(({ seconds }) => seconds.length > 1),
    histogram: coarsenHistogram(point.histogram ?? []),
  };
}

/** Buckets that are finer than a chart can show are added up. */
function coarsenHistogram(histogram: readonly Bucket[]): Bucket[] {
  const used = histogram.filter(({ count }) => count > 0);
  const isFine = used.every(({ fromMs, toMs = Infinity }) => toMs < FINE * fromMs);
  if (!isFine) return used;
  const edgeMs = (step: number): number =>
    Number((2 ** (step / BUCKETS_PER_DOUBLING) / 1e6).toPrecision(4));
  const steps = groupedBy(used, ({ fromMs, toMs = fromMs }) =>
    Math.floor(Math.log2(((fromMs + toMs) / 2) * 1e6) * BUCKETS_PER_DOUBLING),
  );
  return [...steps].map(([step, own]) => ({
    fromMs: edgeMs(step),
    toMs: edgeMs(step + 1),
    count: own.reduce((sum, { count }) => sum + count, 0),
  }));
}
