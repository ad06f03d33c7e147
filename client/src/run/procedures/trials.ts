// One point's search: its trials as runs, how their points are judged, and its answer.
import { compact } from '#common/numberText';
import { fingerprint } from '#common/plan';
import { countIosNeeded, type Condition } from '#common/plan/directives';
import { shortTrialSeconds } from '#common/plan/duration';
import { findSecrets, hideInParameters } from '#common/plan/secrets';
import { loopsText } from '#common/plan/valueText';
import type { Point } from '#common/record';
import type { SearchAnswer, SearchTrial } from '#common/record/answers';
import { grouped, listed } from '#common/words';
import { adapterForPoint, describePoint, rateUnit } from '#languages';
import { judgeCondition } from '#results/answers';
import { CHANCE } from '#results/quality/check';
import { createJob, type Job, type JobRun } from '../job';
import { decideNextTrial, MOST_TRIALS, type SearchStep, type TrialRequest } from './search';

/** A planned point whose rate is to be found. */
export interface Search {
  readonly job: Job;
  readonly run: JobRun;
  readonly conditions: readonly Condition[];
}

interface JudgedTrial extends SearchTrial {
  readonly iops: number;
  readonly point: Point;
  /** Present where it did not pass only because a condition could not be judged. */
  readonly notJudged: string | undefined;
}

export interface SearchResult {
  readonly answer: SearchAnswer;
  /** The trial that confirmed the rate, as the result of the planned point. */
  readonly result?: Point | undefined;
}

/** An engine may fall short of a rate by this share, on storage that keeps up. */
const RATE_TOLERANCE = 0.02;

/** Arrivals are random, so a trial is planned with more I/Os than it needs. */
const SPARE_IOS = 1.15;

/** A smoke test only shows that the profile runs, so it does not search. */
export function findSearch(job: Job, run: JobRun): Search | undefined {
  const conditions = job.plan.rdDirectives?.find(({ rd }) => rd === run.definition)?.search;
  const isSearched = conditions && run.kind === 'measure' && !job.request.smoke;
  return isSearched ? { job, run, conditions } : undefined;
}

/** All that a job's request has, also those that an earlier attempt at it has finished. */
export function listSearches({ plan, request }: Job): Search[] {
  if (!plan.rdDirectives?.some(({ search }) => search)) return [];
  const whole = createJob(plan, request);
  return whole.runs.flatMap((run) => findSearch(whole, run) ?? []);
}

export function createTrial({ run, conditions }: Search, request: TrialRequest): JobRun {
  const { askedIops, isFullLength } = request;
  const { elapsed: whole, interval } = run;
  const needed = askedIops ? countIos(run, conditions) / askedIops + interval : 0;
  const seconds = isFullLength ? Infinity : Math.max(shortTrialSeconds(whole ?? 0), needed);
  return toTrial(run, askedIops, seconds);
}

/** Absent once the search is over. `points` may have any others among its trials, oldest first. */
export function findNextTrial(
  search: Search,
  points: readonly Point[],
): { readonly run: JobRun; readonly title: string } | undefined {
  const trials = judgeTrials(search, points);
  const step = decide(search, trials);
  if (step.status !== 'next') return undefined;
  const rate = step.askedIops ? `${compact(step.askedIops)} ${rateUnit(search.run)}` : 'full speed';
  return { run: createTrial(search, step), title: `trial ${trials.length + 1} at ${rate}` };
}

export function answerSearch(search: Search, points: readonly Point[]): SearchResult {
  const { run, conditions } = search;
  const judged = judgeTrials(search, points);
  const step = decide(search, judged);
  const unfinished: SearchAnswer = {
    kind: 'search',
    rd: run.definition,
    loops: run.loops,
    repeat: run.repeat,
    text: conditions.map(({ text }) => text).join(', '),
    limits: conditions.map(({ limit }) => limit),
    status: 'unfinished',
    trials: judged.map(({ iops: _iops, point: _point, notJudged: _reason, ...trial }) => trial),
  };
  if (step.status === 'next') return { answer: unfinished };
  if (step.status === 'unsettled' || step.status === 'too-few-ios') {
    const reason =
      step.status === 'unsettled'
        ? `${MOST_TRIALS} trials did not agree on a rate, so the storage does not behave steadily. Lengthen the trials, or prepare the storage first.`
        : `A trial needs about ${grouped(Math.ceil(countIos(run, conditions)))} I/Os to judge these conditions, but does fewer even at full speed. Make the run longer.`;
    return { answer: { ...unfinished, reason } };
  }

  const failsAt = step.status === 'maximum-passes' ? undefined : step.failsAt;
  const failing = judged.filter(
    ({ askedIops, passed }) => failsAt && askedIops === failsAt && !passed,
  );
  // A rate that could not be judged is not known to fail.
  const reason = failing.every(({ notJudged }) => notJudged) ? failing[0]?.notJudged : undefined;
  const ending = reason
    ? { reason: `The rate of ${grouped(failsAt ?? 0)} could not be judged. ${reason}` }
    : { failsAt };
  if (step.status === 'none-passes')
    return { answer: { ...unfinished, ...ending, status: reason ? 'unfinished' : step.status } };
  const { askedIops, iops, metrics, point } = step.passing;
  const answer = {
    ...unfinished,
    ...ending,
    status: step.status,
    iops: askedIops ?? iops,
    metrics,
  };
  const parameters = hideInParameters(run.parameters, findSecrets(search.job.plan));
  return {
    answer,
    result: { ...point, kind: 'measure', parameters, fingerprint: fingerprint(parameters) },
  };
}

function decide(
  { run, conditions }: Search,
  trials: readonly JudgedTrial[],
): SearchStep<JudgedTrial> {
  const { measuredSec = 1 } = describePoint(run);
  return decideNextTrial(trials, countIos(run, conditions) / measuredSec);
}

function toTrial(run: JobRun, rate: number | undefined, seconds: number): JobRun {
  const parameters = adapterForPoint(run).trial?.(run.parameters, rate, seconds) ?? run.parameters;
  const { elapsed = null } = parameters.rd;
  return { ...run, elapsed, parameters, fingerprint: fingerprint(parameters), isTrial: true };
}

/** The I/Os that a trial needs, so that each percentile can be judged. */
function countIos(run: JobRun, conditions: readonly Condition[]): number {
  const { workloads } = describePoint(run);
  const reads = workloads.reduce(
    (sum, { readPct = 50, sharePct = 100 / workloads.length }) => sum + (readPct * sharePct) / 1e4,
    0,
  );
  const counts = conditions.map(({ figure, direction }) => {
    const share = { read: reads, write: 1 - reads, all: 1 }[direction ?? 'all'];
    return typeof figure === 'number' && share > 0 ? countIosNeeded(figure) / share : 0;
  });
  return SPARE_IOS * Math.max(0, ...counts);
}

/** The trials of an earlier attempt count only if the profile still asks for the same. */
function judgeTrials(search: Search, points: readonly Point[]): JudgedTrial[] {
  const { job, run } = search;
  const secrets = findSecrets(job.plan);
  let maximum = 0;
  return points.flatMap((point) => {
    const { kind, complete, rd, repeat, loops, parameters, metrics } = point;
    if (kind !== 'trial' || !complete || rd !== run.definition || repeat !== run.repeat) return [];
    const { rate } = describePoint(point);
    const askedIops = rate?.kind === 'fixed' ? rate.perSecond : undefined;
    const planned = toTrial(run, askedIops, parameters.rd.elapsed ?? 0);
    const isSame = fingerprint(hideInParameters(planned.parameters, secrets)) === point.fingerprint;
    if (!isSame || loopsText(loops) !== loopsText(run.loops)) return [];
    if (askedIops === undefined) maximum = Math.max(maximum, metrics.iops ?? 0);
    const request = { askedIops, isFullLength: planned.elapsed === run.elapsed };
    return judgeTrial(search, point, request, maximum);
  });
}

function judgeTrial(
  { conditions }: Search,
  point: Point,
  request: TrialRequest,
  maximum: number,
): JudgedTrial {
  const { metrics } = point;
  const { iops = 0 } = metrics;
  const judgements = conditions.map((condition) => ({
    ...judgeCondition(point, condition),
    text: condition.text,
  }));
  const actuals = judgements.map(({ actual }) => actual ?? null);
  const unmet = judgements.filter(({ status }) => status !== 'pass');
  const failed = unmet.filter(
    ({ status, actual, limit }) => status === 'fail' || (actual ?? 0) > limit,
  );
  const isMissed = isRateMissed(point, request.askedIops ?? 0, maximum);
  const tooClose = unmet.filter(
    ({ bounds, limit }) => bounds && bounds.fromMs < limit && limit < (bounds.toMs ?? 0),
  );
  const reasons = [
    isMissed && `only ${compact(iops)} ${rateUnit(point)} were achieved`,
    failed.length > 0 && `it missed ${listed(failed.map(({ text }) => text))}`,
    tooClose.length > 0 &&
      `it was too close to ${listed(tooClose.map(({ text }) => text))} to judge`,
    unmet.length > 0 && `${listed(unmet.map(({ text }) => text))} could not be judged`,
  ];
  const reason = reasons.find((text) => text !== false);
  const notJudged = isMissed || failed.length > 0 ? undefined : unmet[0]?.reason;
  return {
    ...request,
    passed: reason === undefined,
    reason,
    metrics,
    actuals,
    iops,
    point,
    notJudged,
  };
}

/** Random arrivals can fall short by chance, but that is no excuse for a rate above the maximum. */
function isRateMissed(point: Point, asked: number, maximum: number): boolean {
  const { iops = 0, elapsedSec = describePoint(point).measuredSec ?? 1 } = point.metrics;
  const byChance = asked <= maximum ? CHANCE / Math.sqrt(asked * elapsedSec) : 0;
  return iops < asked * (1 - Math.min(0.5, Math.max(RATE_TOLERANCE, byChance)));
}
