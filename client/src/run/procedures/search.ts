// The search for the highest rate that passes: from the trials so far to the next one, or the answer.
// It keeps no state, so any client can go on with it. No end of the answer rests on one trial.
import { groupBy, sumBy } from '#common/lists';

export interface TrialRequest {
  /** Absent for full speed. */
  readonly askedIops?: number | undefined;
  readonly isFullLength: boolean;
}

export interface Trial extends TrialRequest {
  readonly passed: boolean;
  /** The rate that was achieved. */
  readonly iops: number;
}

export type SearchStep<T extends Trial> =
  | ({ readonly status: 'next' } & TrialRequest)
  | { readonly status: 'found'; readonly passing: T; readonly failsAt: number }
  | { readonly status: 'maximum-passes'; readonly passing: T }
  | { readonly status: 'none-passes'; readonly failsAt: number }
  /** Even at full speed, a trial has too few I/Os to be judged. */
  | { readonly status: 'too-few-ios' }
  /** The trials contradict each other too often. */
  | { readonly status: 'unsettled' };

/** The failing end of the answer is at most this multiple of the passing end. */
export const BRACKET = 1.03;

export const MOST_TRIALS = 30;

/** The shares of the maximum to try until one passes. Latency can be worse at a low rate than at a high one. */
const FIRST_SHARES = [0.5, 0.25, 0.1, 0.75, 0.03, 0.01];

/** Two measurements of the maximum that differ by more get a third. */
const MAXIMUM_SPREAD = 1.05;

/** The first steps away from a rate whose trials disagree, since the answer is probably close to it. */
const OUTWARD_FACTORS = [1.028, 1.055];

/** After so many passes in a row below it, a rate that failed a short trial is repeated. */
const PASSES_BEFORE_REPEAT = 3;

/** What all trials at one rate say. */
interface Evidence<T extends Trial> {
  readonly rate: number;
  readonly trials: readonly T[];
  readonly passes: boolean;
  /** Two trials agree with `passes`, and one of them had the full length. */
  readonly isConfirmed: boolean;
}

/** `leastRate` is the lowest rate at which a trial of full length can be judged. */
export function decideNextTrial<T extends Trial>(
  trials: readonly T[],
  leastRate = 1,
): SearchStep<T> {
  const step = findStep(trials, Math.max(1, leastRate));
  return step.status === 'next' && trials.length >= MOST_TRIALS ? { status: 'unsettled' } : step;
}

function findStep<T extends Trial>(trials: readonly T[], leastRate: number): SearchStep<T> {
  const all = [...groupBy(trials, ({ askedIops = Infinity }) => askedIops)]
    .map(([rate, own]) => weigh(rate, own))
    .toSorted((a, b) => a.rate - b.rate);
  const top = all.find(({ rate }) => rate === Infinity);
  if (!top) return next(undefined, false);
  if (top.passes) return confirmMaximum(top);
  const maximum = Math.max(...top.trials.map(({ iops }) => iops));
  if (maximum < leastRate)
    return top.isConfirmed ? { status: 'too-few-ios' } : next(undefined, true);

  // One short trial may have been disturbed. A second wrong one shows that they are too short.
  const distrustsShort = all.filter(isOverturned).length > 1;
  const rates = all.filter((one) => one !== top && (!distrustsShort || hasFullLength(one)));
  const low = rates.findLast(({ passes }) => passes);
  const high = rates.find(({ rate }) => rate > (low?.rate ?? 0));
  const tryRate = (rate: number): SearchStep<T> => next(roundRate(rate), distrustsShort);
  const outward = distrustsShort ? OUTWARD_FACTORS[countSinceDisagreement(trials)] : undefined;
  const tryBetween = (middle: number): SearchStep<T> => {
    if (!outward || !low) return tryRate(middle);
    return tryRate(
      high && !trials.at(-1)?.passed
        ? Math.max(middle, Math.min(high.rate - 1, high.rate / outward))
        : Math.min(middle, Math.max(low.rate + 1, low.rate * outward)),
    );
  };

  if (!low) {
    const shares = FIRST_SHARES.map((share) => share * maximum);
    const nearby = high && outward ? [high.rate / outward] : [];
    const untried = [...nearby, ...shares]
      .map((rate) => roundRate(Math.max(leastRate, rate)))
      .find((rate) => !rates.some((one) => one.rate === rate));
    if (untried !== undefined || !high) return tryRate(untried ?? leastRate);
    return high.isConfirmed ? { status: 'none-passes', failsAt: high.rate } : next(high.rate, true);
  }
  if (!high) {
    // Nothing has failed but the maximum, which may itself have been disturbed.
    if (low.rate > 0.9 * maximum && !top.isConfirmed) return next(undefined, true);
    if (low.rate * BRACKET ** 2 >= maximum)
      return tryRate(Math.max(low.rate + 1, low.rate * 1.02, low.rate ** 2 / maximum));
    return tryBetween((low.rate + maximum) / 2);
  }
  if (isDoubtful(high, trials)) return next(high.rate, true);
  if (high.rate > low.rate * BRACKET && high.rate > low.rate + 1)
    return tryBetween(Math.sqrt(low.rate * high.rate));

  const unconfirmed = [low, high].find(({ isConfirmed }) => !isConfirmed);
  const passing = low.trials.findLast(({ passed, isFullLength }) => passed && isFullLength);
  if (unconfirmed || !passing) return next((unconfirmed ?? low).rate, true);
  return { status: 'found', passing, failsAt: high.rate };
}

/** Whether the failure may have been a disturbance, which would waste each further trial below it. */
function isDoubtful(failing: Evidence<Trial>, trials: readonly Trial[]): boolean {
  const later = trials.slice(trials.findLastIndex((trial) => failing.trials.includes(trial)) + 1);
  return (
    !hasFullLength(failing) &&
    later.length >= PASSES_BEFORE_REPEAT &&
    later.every(({ passed }) => passed)
  );
}

/** The trials after the latest one that contradicted an earlier trial at its rate. */
function countSinceDisagreement(trials: readonly Trial[]): number {
  const latest = trials.findLastIndex(({ askedIops, passed }, index) =>
    trials.slice(0, index).some((one) => one.askedIops === askedIops && one.passed !== passed),
  );
  return trials.length - 1 - latest;
}

/** A trial of full length counts twice. A tie fails, and is not confirmed. */
function weigh<T extends Trial>(rate: number, trials: readonly T[]): Evidence<T> {
  const score = sumBy(
    trials,
    ({ passed, isFullLength }) => (passed ? 1 : -1) * (isFullLength ? 2 : 1),
  );
  const agreeing = trials.filter(({ passed }) => passed === score > 0);
  const isConfirmed = score !== 0 && agreeing.length > 1 && hasFullLength({ trials: agreeing });
  return { rate, trials, passes: score > 0, isConfirmed };
}

function hasFullLength({ trials }: Pick<Evidence<Trial>, 'trials'>): boolean {
  return trials.some(({ isFullLength }) => isFullLength);
}

function isOverturned({ trials, passes }: Evidence<Trial>): boolean {
  return trials.some(({ passed, isFullLength }) => !isFullLength && passed !== passes);
}

/** The answer is the measured rate here, so that too needs a second opinion. */
function confirmMaximum<T extends Trial>({ trials, isConfirmed }: Evidence<T>): SearchStep<T> {
  const passed = trials.filter((trial) => trial.passed);
  const gapToOthers = (trial: T): number =>
    Math.min(
      ...passed.flatMap((one) => (one === trial ? [] : Math.abs(Math.log(one.iops / trial.iops)))),
    );
  const [passing] = passed
    .filter(({ isFullLength }) => isFullLength)
    .toSorted((a, b) => gapToOthers(a) - gapToOthers(b));
  const isSettled =
    passing &&
    isConfirmed &&
    (passed.length > 2 || gapToOthers(passing) <= Math.log(MAXIMUM_SPREAD));
  return isSettled ? { status: 'maximum-passes', passing } : next(undefined, true);
}

function next(askedIops: number | undefined, isFullLength: boolean): SearchStep<never> {
  return { status: 'next', askedIops, isFullLength };
}

/** A whole number with three significant digits. */
function roundRate(rate: number): number {
  return Math.max(1, Math.round(Number(rate.toPrecision(3))));
}
