// SNIA's criteria for a steady state, and the one result that five rounds make.
import { linearRegression, max, mean, min } from 'simple-statistics';
import { groupBy, sumBy } from '#common/lists';
import { STEADY_WINDOW, type SteadyDirective } from '#common/plan/directives';
import type { MachineLoad, Metrics, Point } from '#common/record';
import type { SteadyWindow, TrackedPoint } from '#common/record/answers';
import { rounded } from '#common/record/counts';
import { mergeRuns } from '../repeats';

const WIDEST_RANGE_PCT = 20;
const STEEPEST_SLOPE_PCT = 10;

const FIGURES = { iops: 'iops', throughput: 'mibPerSec', mean: 'latencyMs' } as const;

const LOAD_MEANS = [
  'ownCpuPct',
  'otherCpuPct',
  'otherUserCpuPct',
  'askedIops',
  'askedMibPerSec',
  'ownReadMibPerSec',
  'ownWriteMibPerSec',
] as const;

export interface Steadiness {
  readonly reached: boolean;
  /** The last round of the first steady window, or else the last that was run. */
  readonly rounds: number;
  readonly tracked: readonly TrackedPoint[];
}

/** Each of `rounds` has the same points in the same order. Later rounds cannot undo a steady window. */
export function judgeRounds(
  rounds: readonly (readonly Pick<Point, 'loops' | 'metrics'>[])[],
  { tracked: selectors, figure }: SteadyDirective,
): Steadiness {
  const series = (rounds[0] ?? []).flatMap(({ loops }, index) => {
    const isTracked =
      selectors.length === 0 ||
      selectors.some((one) => Object.entries(one).every(([name, value]) => loops[name] === value));
    // Only a round without any I/O lacks a figure, and its zero is steady in no window.
    const values = rounds.map((round) => round[index]?.metrics[FIGURES[figure]] ?? 0);
    return isTracked ? [{ loops, values }] : [];
  });
  const isSteadyAfter = (count: number): boolean =>
    series.length > 0 && series.every(({ values }) => isSteady(measureWindow(values, count)));
  const steadyAfter = rounds.map((_, index) => index + 1).find(isSteadyAfter);
  const count = steadyAfter ?? rounds.length;
  return {
    reached: steadyAfter !== undefined,
    rounds: count,
    tracked: series.map(({ loops, values }) => ({
      loops,
      values: values.slice(0, count),
      window: measureWindow(values, count),
    })),
  };
}

export function isSteady(window: SteadyWindow | undefined): boolean {
  if (!window) return false;
  return window.rangePct <= WIDEST_RANGE_PCT && Math.abs(window.slopePct) <= STEEPEST_SLOPE_PCT;
}

/** Of the five values that end with number `count`. Absent where there are fewer, or all are zero. */
function measureWindow(all: readonly number[], count: number): SteadyWindow | undefined {
  if (count < STEADY_WINDOW) return undefined;
  const values = all.slice(count - STEADY_WINDOW, count);
  const level = mean(values);
  if (!(level > 0)) return undefined;
  const slope = linearRegression(values.map((value, at) => [at, value])).m;
  return {
    mean: rounded(level),
    rangePct: rounded((100 * (max(values) - min(values))) / level),
    slopePct: rounded((100 * slope * (STEADY_WINDOW - 1)) / level),
  };
}

/** One point's rounds as one run, with their measured intervals in a row. */
export function mergeWindow(rounds: readonly [Point, ...Point[]]): Point {
  const { round: to = rounds.length, ...merged } = mergeRuns(rounds);
  const total = (amountOf: (round: Point) => number | undefined): number | undefined => {
    const sum = sumBy(rounds, (round) => amountOf(round) ?? NaN);
    return Number.isNaN(sum) ? undefined : Number(sum.toPrecision(15));
  };
  const sums = (['elapsedSec', 'ios', 'bytes'] as const).flatMap((name: keyof Metrics) => {
    const sum = total(({ metrics }) => metrics[name]);
    return sum === undefined ? [] : [[name, sum] as const];
  });
  return {
    ...merged,
    kind: 'measure',
    window: { from: to - rounds.length + 1, to },
    metrics: { ...merged.metrics, ...Object.fromEntries(sums) },
    machines: mergeLoads(rounds),
    validation: merged.validation && {
      ...merged.validation,
      validatedBlocks: total(({ validation }) => validation?.validatedBlocks),
    },
    intervals: rounds.flatMap(({ intervals }) => intervals.filter(({ warmup }) => !warmup)),
  };
}

/** Absent unless every round has the load of every machine. */
function mergeLoads(rounds: readonly Point[]): MachineLoad[] | undefined {
  const all = rounds.flatMap(({ machines = [] }) => machines);
  const byHost = [...groupBy(all, ({ host }) => host)];
  if (all.length === 0 || byHost.some(([, own]) => own.length !== rounds.length)) return undefined;
  return byHost.map(([host, own]) => {
    const seconds = sumBy(own, (load) => load.seconds);
    const means = LOAD_MEANS.flatMap((name) => {
      const sum = sumBy(own, (load) => (load[name] ?? NaN) * load.seconds);
      return Number.isNaN(sum) ? [] : [[name, rounded(sum / seconds)] as const];
    });
    return {
      host,
      seconds: rounded(seconds),
      ownCpuPct: 0,
      otherCpuPct: 0,
      otherUserCpuPct: 0,
      ...Object.fromEntries(means),
      pendingMib: sumBy(own, ({ pendingMib = 0 }) => pendingMib),
    };
  });
}
