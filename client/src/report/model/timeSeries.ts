// The intervals of a run, as columns of figures to draw.
import type { IntervalMetrics } from '#common/record';
import type { TimeSeries } from './view';

const DRAWN = ['iops', 'mibPerSec', 'latencyMs'] as const;

type Column = (number | null)[];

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
  const columns = DRAWN.map((name) => intervals.map((interval) => finiteOrNull(interval?.[name])));
  const kept = intervals.length > most ? findExtremes(columns, most) : undefined;
  const keepExtremes = <T>(all: T[]): T[] =>
    kept ? all.filter((_, index) => kept.has(index)) : all;
  const [iops = [], mibPerSec = [], latencyMs = []] = columns.map((all) =>
    keepExtremes(all).map(roundForChart),
  );
  return {
    seconds: keepExtremes(seconds),
    iops,
    mibPerSec,
    latencyMs,
    warmupSec,
    isThinned: !!kept,
  };
}

function findExtremes(columns: readonly Column[], most: number): Set<number> {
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
