// The rounds of steady rds. All of them are in the job, and the target skips those that a client
// has found to be needless. A point that is under way always runs to its end.
import { groupBy, memoize } from '#common/lists';
import { percentText, signedPercent } from '#common/numberText';
import { STEADY_WINDOW, type SteadyDirective } from '#common/plan/directives';
import { loopsText } from '#common/plan/valueText';
import type { Point, QualityWarning } from '#common/record';
import type { SteadyAnswer } from '#common/record/answers';
import { counted } from '#common/words';
import { termsFor } from '#languages';
import type { MessageTerms } from '#languages/adapter';
import { isSteady, judgeRounds, mergeWindow, type Steadiness } from '#results/answers';
import type { Job, JobRun } from './job';

/** The rounds of one rd in one repeat. */
export interface Series extends Steadiness {
  readonly rd: string;
  readonly repeat: number;
  readonly directive: SteadyDirective;
  /** The file in the run's folder that makes the target skip the rest of it. */
  readonly skipFile: string;
  /** For each point of a round, its positions among the run's points in the last five `rounds`. */
  readonly windows: readonly (readonly number[])[];
}

const FIGURE_NAMES = { iops: 'IOPS', throughput: 'throughput', mean: 'mean latency' };

const listFirstRounds = memoize((runs: readonly JobRun[]) => [
  ...groupBy(
    runs.filter(({ round }) => round === 1),
    ({ skipFile }) => skipFile,
  ).values(),
]);

/**
 * Takes the points as the log gives them. An engine's reports may have more digits, but a window
 * that the client acted on must also be the one in the record.
 */
export function listSeries({ plan, runs }: Job, logged: readonly Point[]): Series[] {
  return listFirstRounds(runs).flatMap((firstRound) => {
    const { definition: rd = '', repeat = 1, skipFile } = firstRound[0] ?? {};
    const directive = plan.rdDirectives?.find((one) => one.rd === rd)?.steady;
    if (!directive || skipFile === undefined) return [];
    const own = logged.flatMap((point, position) =>
      point.rd === rd && point.repeat === repeat && point.round && point.complete
        ? [{ ...point, position }]
        : [],
    );
    const byRound = groupBy(own, ({ round }) => round);
    const rounds: (typeof own)[] = [];
    for (let next = byRound.get(1); next?.length === firstRound.length;) {
      rounds.push(next);
      next = byRound.get(rounds.length + 1);
    }
    const steadiness = judgeRounds(rounds, directive);
    const last = rounds.slice(0, steadiness.rounds).slice(-STEADY_WINDOW);
    const windows = firstRound.map((_, at) => last.flatMap((round) => round[at]?.position ?? []));
    return { ...steadiness, rd, repeat, directive, skipFile, windows };
  });
}

/** Whether a run or point is part of a round after its rd was steady. */
export function isSurplus(
  { rd, repeat, round = 0 }: Pick<Point, 'rd' | 'repeat' | 'round'>,
  all: readonly Series[],
): boolean {
  return all.some(
    (one) => one.reached && one.rd === rd && one.repeat === repeat && round > one.rounds,
  );
}

/** The runs of a job without the rounds that are known to be needless. */
export function listNeededRuns(runs: readonly JobRun[], all: readonly Series[]): JobRun[] {
  return runs.filter(({ definition: rd, repeat, round }) => !isSurplus({ rd, repeat, round }, all));
}

/** Adds the results of each series after its window. `points` are in the order of the logged ones. */
export function withWindows(points: readonly Point[], all: readonly Series[]): Point[] {
  const results = new Map(all.map((one) => [one.windows.at(-1)?.at(-1), mergeSeries(one, points)]));
  return points.flatMap((point, position) => {
    // A test can have over a thousand rounds, and the results have the histograms that count.
    const { histogram: _all, readHistogram: _reads, writeHistogram: _writes, ...lean } = point;
    return [point.kind === 'round' ? lean : point, ...(results.get(position) ?? [])];
  });
}

/** `points` are those of `withWindows`. */
export function answerSteady(series: Series, points: readonly Point[]): SteadyAnswer {
  const { rd, repeat, reached, rounds, directive, tracked } = series;
  const results = points.filter((one) => one.window && one.rd === rd && one.repeat === repeat);
  return {
    kind: 'steady',
    rd,
    repeat,
    reached,
    rounds,
    ...(!isFinished(series) && { isUnfinished: true }),
    points: results.map(({ loops, metrics }) => ({ loops, metrics })),
    figure: directive.figure,
    tracked,
  };
}

function isFinished({ reached, rounds, directive }: Series): boolean {
  return reached || rounds >= directive.rounds;
}

function mergeSeries(series: Series, points: readonly Point[]): Point[] {
  const warnings = series.reached ? [] : [describeUnsteady(series, termsFor(points.at(-1)))];
  return series.windows.flatMap((positions) => {
    const [first, ...rest] = positions.flatMap((position) => points[position] ?? []);
    if (!first) return [];
    const result = mergeWindow([first, ...rest]);
    return { ...result, complete: isFinished(series), verdicts: [...warnings, ...result.verdicts] };
  });
}

function describeUnsteady(series: Series, { duration }: MessageTerms): QualityWarning {
  const { rounds, directive, tracked } = series;
  const code = 'steady-not-reached';
  if (!isFinished(series)) {
    const message = `The run ended after ${counted(rounds, 'round')}, before steady state was reached.`;
    return { code, message, remedy: 'Resume the run. It starts again from the first round.' };
  }
  const { loops = {}, window } = tracked.find((one) => !isSteady(one.window)) ?? {};
  const subject = [FIGURE_NAMES[directive.figure], loopsText(loops)].filter(Boolean).join(' of ');
  const evidence = window
    ? ` Over the last five rounds, the ${subject} had a range of ${percentText(window.rangePct)} (limit 20%) and a trend of ${signedPercent(window.slopePct)} (limit ±10%).`
    : '';
  return {
    code,
    message: `Steady state was not reached in ${counted(rounds, 'round')}.${evidence}`,
    remedy: `Allow more rounds, or lengthen ${duration}. On an SSD, first fill the test file or area, and run the workload until its rate settles.`,
  };
}
