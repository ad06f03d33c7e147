// Follows one run from interval to interval, and decides when it ends.
import type { Interval } from '#common/record/counts';
import { now } from '../runtime/clock';
import { sleepUntil } from '../runtime/workerPool';
import type { LogLine, TreeRun } from './work';
import type { Crew } from './workerPool';
import { figuresOf, joined, meterOf, type Stretch } from './meter';
import type { Shift } from './phase';

export interface Surroundings {
  readonly crew: Crew;
  readonly log: (line: LogLine) => void;
  readonly cancelled: AbortSignal;
}

export interface Outcome {
  /** After the warm-up. */
  readonly measured: Omit<Interval, 'number'>;
  /** It was out of work before it had done any. */
  readonly isIdle: boolean;
}

/** Gives nothing once it is cancelled. */
export async function measure(
  run: TreeRun,
  shift: Shift,
  { crew, log, cancelled }: Surroundings,
): Promise<Outcome | undefined> {
  const working = await crew.begin(shift);
  const read = meterOf(shift.gauges);
  cancelled.addEventListener('abort', () => working.stop(), { signal: working.over });
  if (cancelled.aborted) working.stop();

  let previousMs = working.beganMs;
  let last = run.intervals;
  let whole: Stretch | undefined;
  let measured: Stretch | undefined;
  for (let number = 1; ; number++) {
    const waitMs = working.beganMs + number * run.intervalSeconds * 1000 - now();
    await sleepUntil(performance.now() + waitMs, working.over);
    const isOutOfWork = working.over.aborted && !cancelled.aborted;
    if (number === last) working.stop();
    // The calls that are under way at the stop belong to the last interval.
    const isLast = working.over.aborted;
    const nowMs = Math.max(previousMs, isLast ? await working.ended() : now());
    let stretch = read((nowMs - previousMs) / 1000);
    previousMs = nowMs;
    whole = joined(whole, stretch);

    // A run that is out of work within its warm-up, or just after, would have no figures or those
    // of a moment. So all of it counts.
    const isSliver =
      number === run.warmupIntervals + 1 && stretch.seconds < run.intervalSeconds / 4;
    if (isOutOfWork && (number <= run.warmupIntervals || isSliver)) {
      [number, stretch] = [run.warmupIntervals + 1, whole];
    }
    log({ type: 'interval', number, ...figuresOf(stretch, run) });
    if (number > run.warmupIntervals) measured = joined(measured, stretch);
    // As in Vdbench, one more interval follows the one that passes a limit.
    if (measured && isPastLimit(measured, run)) last = Math.min(last ?? Infinity, number + 1);
    if (!isLast) continue;

    if (cancelled.aborted) return undefined;
    const isIdle = isOutOfWork && figuresOf(whole, run).total.ios === 0;
    return { measured: figuresOf(measured ?? whole, run), isIdle };
  }
}

function isPastLimit({ readings }: Stretch, { limits }: TreeRun): boolean {
  return Object.entries(limits).some(([what, limit]) => {
    const own = readings.filter(({ operation }) => what === 'all' || what === operation);
    return own.reduce((sum, { counts }) => sum + counts.bytes, 0) > limit;
  });
}
