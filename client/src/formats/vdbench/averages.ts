// Sets Vdbench's own average beside the figure of each point, where the two differ.
import { groupedBy } from '#common/lists';
import { grouped, listed } from '#common/words';
import type { Point } from '#common/record';

/** A smaller difference is taken for rounding. */
const TOLERANCE = 0.005;

const REASONS = {
  warmup:
    'Vdbench counted the last interval of the warm-up, though its label leaves that out. BenchLens does not count it.',
  partial:
    'The work ended within the last interval. Vdbench counted that as a whole one, and BenchLens counts the time that it took.',
  other: 'BenchLens takes the mean of the intervals after the warm-up.',
};

export function explainAverages(points: readonly Point[]): string[] {
  const differing = points.filter(
    ({ kind, metrics, reported }) =>
      kind === 'measure' &&
      Math.abs((reported?.iops ?? NaN) / (metrics.iops ?? NaN) - 1) > TOLERANCE,
  );
  return [...groupedBy(differing, reasonFor)].map(
    ([reason, same]) =>
      `Vdbench's own average rate, as in totals.html, is ${listed(same.map(bothRates))}. ${reason}`,
  );
}

function reasonFor({ intervals, reported }: Point): string {
  const first = intervals.findIndex(({ warmup }) => !warmup);
  const whole = intervals[0]?.elapsedSec ?? 1;
  const isMeanFrom = (start: number): boolean => {
    const counted = intervals.slice(start);
    const ios = counted.reduce((sum, { iops = 0, elapsedSec = 1 }) => sum + iops * elapsedSec, 0);
    return Math.abs(ios / (counted.length * whole) / (reported?.iops ?? NaN) - 1) <= TOLERANCE;
  };
  const isPartial = (intervals.at(-1)?.elapsedSec ?? whole) < whole;
  if (isPartial && isMeanFrom(first)) return REASONS.partial;
  if (first < 1 || !isMeanFrom(first - 1)) return REASONS.other;
  return isPartial ? `${REASONS.warmup} ${REASONS.partial}` : REASONS.warmup;
}

function bothRates({ name, loops, metrics, reported }: Point): string {
  const title = [name, ...Object.entries(loops).map((loop) => loop.join('='))].join(' ');
  return `${rateText(reported?.iops)} for ${title} (${rateText(metrics.iops)} here)`;
}

function rateText(rate = 0): string {
  return rate < 1000 ? String(Number(rate.toPrecision(4))) : grouped(Math.round(rate));
}
