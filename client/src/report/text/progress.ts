import { sumBy } from '#common/lists';
import type { Run } from '#common/plan';
import { capitalize, durationText } from '#common/words';
import { adapterForPoint, describePoint } from '#languages';
import type { LivePoint } from '#run/collector';
import type { Setup } from '#run/engines/engine';
import type { JobRun } from '#run/job';
import type { ActiveRun } from '#run/lifecycle/active';
import type { RunUpdate } from '#run/lifecycle/follow';
import { wallClockSeconds } from './plan';
import { pointProgressText, progressText, secondsLeft } from './record';

/** How far a run has come, at the moment of one update. */
export interface Progress {
  /** What is being done, with its latest figures. */
  readonly text: string;
  /** From 0 to 1. Absent where nothing tells how much is done. */
  readonly share?: number | undefined;
  /** Absent where it is not known. */
  readonly left?: TimeLeft | undefined;
}

interface TimeLeft {
  readonly seconds: number;
  /** How long a clock may count it down, until the next update is due. */
  readonly secondsToUpdate: number;
  readonly isUpperBound: boolean;
  /** Further steps of unknown length may follow. */
  readonly isOfStep: boolean;
}

const WIDEST_BAR = 40;
const NARROWEST_BAR = 5;

/** The bar keeps its width while the text beside it changes. */
const ROOM_FOR_TIME = 30;

/** Where a run stands, after the step of its procedure: "Trial 4 at 12.5k IOPS: sla · 12.4k IOPS …". */
export function updateText(started: ActiveRun, update: RunUpdate): string | undefined {
  const { live, step, wait } = update;
  if (wait !== undefined || !live) return withStepTitle(update, wait);
  const upcoming = [...live.upcoming, ...(step?.laterRuns ?? [])];
  const text = progressText(setupForNumbering(started, update), { ...live, upcoming });
  const isOfStep = step && !step.laterRuns && text.endsWith(' left');
  return withStepTitle(update, isOfStep ? `${text} in this step` : text);
}

/** A point is numbered among those of the whole run, and in a comparison among those of its turn. */
function setupForNumbering(started: ActiveRun, { live, step, active = started }: RunUpdate): Setup {
  const { setup, record } = step?.active ?? active;
  if (!step || record.turns) return setup;
  const { job } = active.setup;
  const isListed = job.runs.some(
    ({ planned, repeat }) => planned === live?.run?.planned && repeat === live.run.repeat,
  );
  return isListed ? { ...setup, job } : setup;
}

/** Between two points an update says little, so what was known `before` it still holds. */
export function describeProgress(
  started: ActiveRun,
  update: RunUpdate,
  before?: Progress,
): Progress {
  const { live, step, active = started } = update;
  const { setup } = step?.active ?? active;
  const text = withStepTitle(
    update,
    live && pointProgressText(setupForNumbering(started, update), live),
  );
  if (text === undefined) return before ?? { text: 'waiting for figures', share: step?.share };
  if (!live) {
    const share = Math.max(step?.share ?? 0, before?.share ?? 0);
    return { text, share, left: before?.left?.isOfStep ? undefined : before?.left };
  }
  const left = estimateTimeLeft(live, step ? step.laterRuns : []);
  const done = live.run && shareDone(setup.job.runs, live);
  if (step) return { text, share: step.share + (step.ownShare ?? 0) * (done ?? 0), left };
  if (live.run) return { text, share: done, left };
  const toFill = sumBy(Object.values(setup.luns), ({ size, fillFrom = size }) => size - fillFrom);
  return { text, share: toFill > 0 ? Math.min(1, live.bytes / toFill) : undefined };
}

/** "██████░░░░ about 1 min 12 s left", `ageSeconds` after the update. The time has the first claim on `width`. */
export function progressBarText(
  { share, left }: Progress,
  ageSeconds: number,
  width: number,
): string {
  const time = timeLeftText(left, ageSeconds);
  const usual = Math.min(WIDEST_BAR, Math.max(2 * NARROWEST_BAR, width - ROOM_FOR_TIME));
  const cells = Math.min(usual, width - time.length - 1);
  if (share === undefined || cells < NARROWEST_BAR) return time;
  const done = Math.floor(cells * Math.min(1, Math.max(0, share)));
  return `${'█'.repeat(done)}${'░'.repeat(cells - done)} ${time}`;
}

function withStepTitle({ step }: RunUpdate, point: string | undefined): string | undefined {
  return [step?.title && capitalize(step.title), point].filter(Boolean).join(': ') || undefined;
}

function timeLeftText(left: TimeLeft | undefined, ageSeconds: number): string {
  if (!left) return 'time left unknown';
  const seconds = Math.ceil(left.seconds - Math.min(ageSeconds, left.secondsToUpdate));
  if (seconds <= 0) return left.isOfStep ? 'finishing this step' : 'finishing';
  const time = `${left.isUpperBound ? 'at most' : 'about'} ${durationText(seconds)} left`;
  return left.isOfStep ? `${time} in this step` : time;
}

/** `laterRuns` are those of a procedure's later steps, where they are known. */
function estimateTimeLeft(
  live: LivePoint,
  laterRuns: readonly JobRun[] | undefined,
): TimeLeft | undefined {
  const { run, upcoming, latest, step, seconds } = live;
  // An engine names a step, and gives it no age, while it lays out files.
  const isPreparing = step !== undefined && latest === undefined && seconds === 0;
  if (!run || isPreparing || ![run, ...upcoming].every(hasKnownLength)) return undefined;
  const later = laterRuns?.every(hasKnownLength) ? laterRuns : undefined;
  const following = [...upcoming, ...(later ?? [])];
  const ofPoint = Math.max(0, (run.elapsed ?? 0) + run.warmup - seconds);
  return {
    seconds: secondsLeft({ ...live, upcoming: following }),
    secondsToUpdate: ofPoint > run.interval ? run.interval : ofPoint + run.pause,
    isUpperBound: following.some(({ round }) => round) || [run, ...following].some(mayEndEarly),
    isOfStep: later === undefined,
  };
}

/** By time where every point has a known length, and otherwise by points. */
function shareDone(runs: readonly JobRun[], live: LivePoint): number | undefined {
  if (runs.every(hasKnownLength)) return 1 - secondsLeft(live) / (wallClockSeconds(runs) || 1);
  const { run, index = 0, seconds } = live;
  const length = run && hasKnownLength(run) ? (run.elapsed ?? 0) + run.warmup : 0;
  const ofPoint = length > 0 ? Math.min(1, seconds / length) : 0;
  return runs.length > 1 ? (index + ofPoint) / runs.length : undefined;
}

function hasKnownLength(run: Run): boolean {
  return run.kind === 'measure' && run.elapsed !== null && !adapterForPoint(run).customResults;
}

function mayEndEarly(run: Run): boolean {
  const point = describePoint(run);
  return point.mayEndEarly === true || point.stopAboveMs !== undefined;
}
