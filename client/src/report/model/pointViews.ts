// Each point in detail: its figures, its intervals and its histogram, as the page draws them.
import { groupBy, sumBy } from '#common/lists';
import { boundsText, latencyText } from '#common/numberText';
import type { Bucket, Direction, IntervalMetrics, Point } from '#common/record';
import type { Table } from '#common/table';
import { findPercentile } from '#results/percentiles';
import { shownWarnings, warningTitle } from '#results/quality';
import { deviceSentence } from '../devices';
import { pointMeasuredBy } from '../figures';
import { rateUnit } from '#languages';
import { BLANK, FIGURES, TOO_FEW_IOS } from './tables';
import { listMarks, type PointEntry, type MeasuredPoint } from './entries';
import type { MeasuredView, PointView, TimeSeries } from './view';

/** A view holds about this many intervals, so a day at one-second intervals is drawn in full. */
const INTERVALS = { inAll: 100_000, leastOfRun: 300 };

const MOST_DRAWN_RUNS = 50;

/** Each is four of a record's own buckets, which are about 2% wide. */
const BUCKETS_PER_DOUBLING = 8;
const FINE = 1.05;

const DRAWN = ['iops', 'mibPerSec', 'latencyMs'] as const;
const OF_DEVICE = ['deviceIops', 'deviceMibPerSec', 'deviceQueueDepth'] as const;

export const TAIL_PERCENTILES = [50, 90, 99, 99.9, 99.99, 99.999] as const;

type IntervalValues = (number | null)[];

export function buildPointViews(entries: readonly PointEntry[]): PointView[] {
  const runs = entries.flatMap(({ measured }) => measured.flatMap(listDrawnRuns));
  const total = sumBy(runs, ({ point }) => point.intervals.length);
  const share = Math.min(1, INTERVALS.inAll / total);
  return entries.map(({ key, title, measured }) => ({
    key,
    title,
    measured: measured.map((entry) => buildMeasuredView(entry, share)),
  }));
}

/** Of more than `most` intervals, the extremes of each window are kept, so no stall is lost. */
export function buildTimeSeries(
  intervals: readonly (IntervalMetrics | null)[],
  { intervalSec, most }: { intervalSec: number; most: number },
): TimeSeries {
  let [now, warmupSec] = [0, 0];
  const seconds = intervals.map((interval) => {
    now += finiteOrNull(interval?.elapsedSec) || intervalSec || 1;
    const second = Math.round(now * 1000) / 1000;
    if (interval?.warmup) warmupSec = second;
    return second;
  });
  const hasDevice = intervals.some((interval) => interval?.deviceIops !== undefined);
  const columns = [...DRAWN, ...(hasDevice ? OF_DEVICE : [])].map((name) =>
    intervals.map((interval) => finiteOrNull(interval?.[name])),
  );
  const kept = intervals.length > most ? findExtremes(columns, most) : undefined;
  const thin = <T>(all: T[]): T[] => (kept ? all.filter((_, index) => kept.has(index)) : all);
  const [iops = [], mibPerSec = [], latencyMs = [], ...ofDevice] = columns.map((all) =>
    thin(all).map(roundForChart),
  );
  const [deviceIops = [], deviceMibPerSec = [], deviceQueueDepth = []] = ofDevice;
  const figures = { iops, mibPerSec, latencyMs, deviceIops, deviceMibPerSec, deviceQueueDepth };
  return { seconds: thin(seconds), ...figures, warmupSec, isThinned: !!kept };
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
    source: pointMeasuredBy(record, point),
    runs: runs.length,
    marks: listMarks(measured),
    figures: Object.values(FIGURES)
      .map(({ title, cell }) => ({
        title: title.replace('IOPS', rateUnit(point)),
        text: cell(point).text,
      }))
      .filter(({ text }) => text !== BLANK.text),
    percentiles: buildPercentileTable(point),
    window:
      point.window && runs.length === 1
        ? `rounds ${point.window.from} to ${point.window.to}`
        : undefined,
    device: deviceSentence(measured),
    warnings: shownWarnings({ verdicts: warnings }).map((warning) => ({
      title: warningTitle(warning),
      evidence: warning.message,
      remedy: warning.remedy,
    })),
    firstDrawnRun: Math.max(0, runs.length - MOST_DRAWN_RUNS) + 1,
    series: series.filter(({ seconds }) => seconds.length > 1),
    histogram: coarsenHistogram(point.histogram ?? []),
  };
}

function buildPercentileTable(point: Point): Table {
  const { histogram, readHistogram, writeHistogram } = point;
  const toRow = (title: string, direction?: Direction): string[] => [
    title,
    ...TAIL_PERCENTILES.map((percent) => {
      const found = findPercentile(point, percent, direction);
      if (!found) return BLANK.text;
      if (!found.hasEnoughIos) return TOO_FEW_IOS.text;
      return found.ms === undefined ? boundsText(found.bounds) : latencyText(found.ms);
    }),
  ];
  const isMixed = readHistogram?.length && writeHistogram?.length;
  const rows = [
    ...(histogram?.length ? [toRow('All I/Os')] : []),
    ...(isMixed ? [toRow('Reads', 'read'), toRow('Writes', 'write')] : []),
  ];
  return { header: ['Latency', ...TAIL_PERCENTILES.map((p) => `p${p}`)], rows, firstFigure: 1 };
}

/** Buckets that are finer than a chart can show are added up. */
function coarsenHistogram(histogram: readonly Bucket[]): Bucket[] {
  const used = histogram.filter(({ count }) => count > 0);
  const isFine = used.every(({ fromMs, toMs = Infinity }) => toMs < FINE * fromMs);
  if (!isFine) return used;
  const edgeMs = (step: number): number =>
    Number((2 ** (step / BUCKETS_PER_DOUBLING) / 1e6).toPrecision(4));
  const steps = groupBy(used, ({ fromMs, toMs = fromMs }) =>
    Math.floor(Math.log2(((fromMs + toMs) / 2) * 1e6) * BUCKETS_PER_DOUBLING),
  );
  return [...steps].map(([step, own]) => ({
    fromMs: edgeMs(step),
    toMs: edgeMs(step + 1),
    count: sumBy(own, ({ count }) => count),
  }));
}

function findExtremes(columns: readonly IntervalValues[], most: number): Set<number> {
  const length = columns[0]?.length ?? 0;
  const windowLength = Math.ceil((2 * columns.length * length) / most);
  const kept = new Set([0, length - 1]);
  for (const column of columns) {
    for (let from = 0; from < length; from += windowLength) {
      let [low, high] = [from, from];
      for (let index = from + 1; index < Math.min(from + windowLength, length); index++) {
        const value = column[index] ?? NaN;
        if (value < (column[low] ?? Infinity)) low = index;
        if (value > (column[high] ?? -Infinity)) high = index;
      }
      kept.add(low).add(high);
    }
  }
  return kept;
}

/** Nothing checks a stored record's intervals, so they may hold anything. */
function finiteOrNull(value: unknown): number | null {
  return typeof value === 'number' && Number.isFinite(value) ? value : null;
}

/** Five digits are more than a chart shows, and keep a report small. */
function roundForChart(value: number | null): number | null {
  if (!value) return value;
  const scale = 10 ** Math.max(0, 4 - Math.floor(Math.log10(Math.abs(value))));
  return Math.round(value * scale) / scale;
}
