import { chunk, linearRegression, mean } from 'simple-statistics';
import { sumBy } from '#common/lists';
import { compact, percentText } from '#common/numberText';
import type { IntervalMetrics, Point } from '#common/record';
import { durationText } from '#common/words';
import { describePoint, rateUnit, termsFor } from '#languages';
import { hasPhases, isFlatOut, mayHaveEndedEarly, type QualityCheck } from './check';

const WINDOWS = 5;
const WIDEST_RANGE = 0.2;
const STEEPEST_DRIFT = 0.1;

/** At a low fixed rate, random arrivals spread the windows by this many standard deviations. */
const CHANCE = 5;

export const notSteady: QualityCheck = {
  code: 'not-steady',
  title: 'not steady',
  reason: 'the rate was not steady',
  subject: 'steadiness',
  appliesTo: (point) =>
    describePoint(point).rate?.kind !== 'varying' &&
    !hasPhases(point) &&
    point.verdicts.every(({ code }) => code !== 'steady-not-reached'),
  findObstacle(point) {
    const windows = splitIntoWindows(point);
    if (windows.length === 0) return 'it needs five or more intervals that cover the measured time';
    return windows.some((window) => sumOperations(window) > 0)
      ? undefined
      : 'the intervals show no I/O';
  },
  findWarning(point) {
    const windows = splitIntoWindows(point);
    const rates = windows.map((window) => sumOperations(window) / sumSeconds(window));
    const level = rates.length > 0 ? mean(rates) : 0;
    if (!(level > 0)) return undefined;
    const [low, high] = [Math.min(...rates), Math.max(...rates)];
    const range = (high - low) / level;
    const drift = (linearRegression(rates.map((rate, at) => [at, rate])).m * (WINDOWS - 1)) / level;
    const byChance = isFlatOut(point) ? 0 : CHANCE / Math.sqrt(mean(windows.map(sumOperations)));
    const signs = [
      range > Math.max(WIDEST_RANGE, byChance) &&
        `ranged from ${compact(low)} to ${compact(high)}, which is ${percentText(100 * range)} of the mean (limit 20%)`,
      Math.abs(drift) > Math.max(STEEPEST_DRIFT, byChance) &&
        `${drift > 0 ? 'rose' : 'fell'} by ${percentText(100 * Math.abs(drift))} along the trend line (limit 10%)`,
    ].filter(Boolean);
    if (signs.length === 0) return undefined;
    const length = durationText(sumSeconds(windows[0] ?? []));
    return {
      message: `The rate was not steady: over the last five periods of ${length}, ${rateUnit(point)} ${signs.join(', and ')}.`,
      remedy: `Lengthen ${termsFor(point).warmup} and ${termsFor(point).duration}, and stop other load on the device. On an SSD, first fill the test file or area, and run the workload until its rate settles.`,
    };
  },
};

/** None where the intervals are too few or not all there. */
function splitIntoWindows(point: Point): IntervalMetrics[][] {
  const measured = point.intervals.filter(({ warmup }) => !warmup);
  const isWhole = sumSeconds(measured) >= 0.99 * (point.metrics.elapsedSec ?? 0);
  const usable = mayHaveEndedEarly(point) ? measured.slice(0, -1) : measured;
  const width = Math.floor(usable.length / WINDOWS);
  if (width === 0 || !isWhole) return [];
  return chunk(usable.slice(-width * WINDOWS), width);
}

function sumSeconds(intervals: readonly IntervalMetrics[]): number {
  return sumBy(intervals, ({ elapsedSec = 1 }) => elapsedSec);
}

function sumOperations(intervals: readonly IntervalMetrics[]): number {
  return sumBy(intervals, ({ iops = 0, elapsedSec = 1 }) => iops * elapsedSec);
}
