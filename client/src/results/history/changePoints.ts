// Finds the runs at which a series moved to another level. It is binary segmentation (Scott and Knott,
// 1974) with the largest two-sample t statistic (Hawkins, 1977). Where one cut explains nothing, it
// tries two, as circular binary segmentation does (Olshen and others, 2004), which finds a passing dip.
import jStat from 'jstat';
import { mean, median } from 'simple-statistics';

export interface SeriesLevel {
  /** The index of its first value. It lasts until the next level's. */
  readonly from: number;
  /** The geometric mean. */
  readonly mean: number;
}

interface SearchOptions {
  /** The chance that a series without a change gets one. */
  readonly alpha: number;
  /** The least relative spread that is assumed, since rounded figures can agree exactly. */
  readonly resolution: number;
}

/** Two runs give the level and the noise that a third is judged by. */
export const LEAST_RUNS = 3;

/** A run this many deviations beyond both of its neighbours was disturbed, and starts no level. */
const OUTLIER_DEVIATIONS = 4;
/** The median distance between two normal values, in deviations. */
const MEDIAN_STEP = 0.954;
/** A smaller change can be significant, and still matters to nobody. */
const LEAST_CHANGE = 0.02;
/** The share of `alpha` that is spent on a single cut. */
const ONE_CUT_SHARE = 0.7;

/** `values` are positive, and oldest first. Without a change there is one level. */
export function findLevels(values: readonly number[], options: SearchOptions): SeriesLevel[] {
  const kept = dropOutliers(values.map(Math.log), options.resolution);
  const logs = kept.map(({ log }) => log);
  const starts = logs.length > 0 ? [0, ...findCuts(logs, 1, options)] : [];
  return starts.map((start, index) => ({
    from: index === 0 ? 0 : (kept[start]?.index ?? 0),
    mean: Math.exp(mean(logs.slice(start, starts[index + 1]))),
  }));
}

/** The last run always stays, since it may be the first of a new level. */
function dropOutliers(
  logs: readonly number[],
  resolution: number,
): { log: number; index: number }[] {
  const all = logs.map((log, index) => ({ log, index }));
  if (logs.length < 2 * LEAST_RUNS) return all;
  const steps = logs.slice(1).map((log, index) => Math.abs(log - (logs[index] ?? log)));
  const limit = OUTLIER_DEVIATIONS * Math.max(resolution, median(steps) / MEDIAN_STEP);
  return all.filter(({ log, index }) => {
    const neighbours = [logs[index === 0 ? 2 : index - 1], logs[index + 1]];
    const gaps = neighbours.map((other = log) => log - other);
    return !gaps.every((gap) => gap > limit) && !gaps.every((gap) => gap < -limit);
  });
}

/** `leastAtEnd` is the fewest runs of the last level. Only the latest run can be a level alone. */
function findCuts(logs: readonly number[], leastAtEnd: number, options: SearchOptions): number[] {
  const cuts = findBestCuts(logs, leastAtEnd, options);
  if (cuts.length === 0) return [];
  return [0, ...cuts].flatMap((start, index) => {
    const least = index === cuts.length ? leastAtEnd : 2;
    const inner = findCuts(logs.slice(start, cuts[index]), least, options).map(
      (cut) => start + cut,
    );
    return index === 0 ? inner : [start, ...inner];
  });
}

/** One cut, two or none. Each test is corrected for all the places that were tried (Bonferroni). */
function findBestCuts(
  logs: readonly number[],
  leastAtEnd: number,
  { alpha, resolution }: SearchOptions,
): number[] {
  const { length } = logs;
  if (length < LEAST_RUNS) return [];
  const centre = mean([...logs]);
  const sums = [0];
  let squares = 0;
  for (const log of logs) {
    sums.push((sums.at(-1) ?? 0) + log - centre);
    squares += (log - centre) ** 2;
  }

  /** The range that differs most from the rest, of those that end between the two given places. */
  const findRange = (firstEnd: number, lastEnd: number, least: number, share: number): number[] => {
    let best = { explained: 0, gap: 0, range: [0, 0] };
    let tried = 0;
    for (let to = firstEnd; to <= lastEnd; to++) {
      for (let from = 2; from <= to - least; from++, tried++) {
        const weight = ((to - from) * (length - to + from)) / length;
        const gap = ((sums[to] ?? 0) - (sums[from] ?? 0)) / weight;
        const explained = gap ** 2 * weight;
        if (explained > best.explained) best = { explained, gap, range: [from, to] };
      }
    }
    const variance = Math.max((squares - best.explained) / (length - 2), resolution ** 2);
    const p = 2 * jStat.studentt.cdf(-Math.sqrt(best.explained / variance), length - 2);
    return p * tried <= alpha * share && Math.abs(best.gap) >= LEAST_CHANGE ? best.range : [];
  };
  const [cut] = findRange(length, length, leastAtEnd, ONE_CUT_SHARE);
  return cut === undefined ? findRange(4, length - 2, 2, 1 - ONE_CUT_SHARE) : [cut];
}
