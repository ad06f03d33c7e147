// Follows a run's log to its end.
import { setTimeout as sleep } from 'node:timers/promises';
import { findSecrets } from '#common/plan/secrets';
import type { Point } from '#common/record';
import { hideInRecord } from '#results/store/secrets';
import { Store, type StoredRecord } from '#results/store';
import { placeRun } from '../batch/report';
import { reloadActiveRun, activeRuns, type ActiveRun } from './active';
import type { LivePoint } from '../collector';
import { LogCopy, removeClosedLogs } from './storing';
import { createTarget } from '../targets';
import type { FollowEvent } from '../targets/target';
import { TargetError, type Target } from '../targets/target';
import type { JobRun } from '../job';
import type { Series } from '../rounds';
import { finish, isClosed, readIfClosed } from './finish';

export { SaveError } from './finish';

export interface RunUpdate {
  readonly finished: readonly Point[];
  readonly live: LivePoint | undefined;
  /** Why the connection to the target is down. The run itself continues. */
  readonly outage?: TargetError | undefined;
  /** Why a batch job is not measuring, as in "queued as Slurm job 12: waiting for a free node". */
  readonly wait?: string | undefined;
  /** Present for a batch job, whose engine and set-up are known only once it has reached its node. */
  readonly active?: ActiveRun | undefined;
  /** Present in a procedure. */
  readonly step?: StepProgress;
}

export interface StepProgress {
  /** The record that the step belongs to, with the step's own set-up. */
  readonly active: ActiveRun;
  /** "trial 4 at 12.5k IOPS", or "round 2 of 6, side new". */
  readonly title: string | undefined;
  /** How much of the procedure is done, from 0 to 1, as far as that can be known. */
  readonly share: number;
  /** What this step adds to `share`, where that is known. */
  readonly ownShare?: number | undefined;
  /** The runs of the steps after this one. Absent where a search or a set-up command is among them. */
  readonly laterRuns?: readonly JobRun[] | undefined;
}

const RETRY_MS = [200, 1000, 2000, 5000];
const SKIP_RETRY_MS = 5000;

/** Follows a run to its end, through any number of lost connections. `signal` only stops watching. */
export async function followRun(
  started: ActiveRun,
  signal: AbortSignal,
  onUpdate: (update: RunUpdate) => void,
): Promise<StoredRecord | undefined> {
  let active = started.batch ? reloadActiveRun(started) : started;
  let log = await LogCopy.replay(active);
  let failures = 0;
  let wait: string | undefined;
  const report = (outage?: TargetError): void => {
    const { finished, live } = log.collector;
    onUpdate({ finished, live, outage, ...(active.batch && { wait, active }) });
  };
  const skipSteadyRounds = createSkipper(active);
  report();
  for (;;) {
    try {
      const target = createTarget(reloadActiveRun(active).address);
      for await (const event of target.follow(active.run, log.length, signal)) {
        if (event.type === 'over') return await finish(active, log, event);
        // The run was given up while its target still answers.
        if (!activeRuns.has(active.run.id) && isClosed(active)) break;
        if (event.type === 'log') log.append(event.bytes);
        if (event.type === 'placed') [active, log] = await place(active, log, event);
        const waited = wait;
        wait = event.type === 'alive' ? event.wait : undefined;
        if (event.type !== 'alive' || wait !== waited || failures > 0) report();
        failures = 0;
        await skipSteadyRounds(target, log.collector.series);
      }
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      if (!isClosed(active)) report(error);
    }
    // Another client may have seen the end, or abandoned the run.
    if (isClosed(active)) {
      removeClosedLogs();
      return new Store(active.storeRoot).get(active.run.id);
    }
    await sleep(RETRY_MS[failures++] ?? RETRY_MS.at(-1), undefined, { signal });
  }
}

/** Completes a batch job's run with what it has found on its node, and gives the log its reader. */
async function place(
  active: ActiveRun,
  log: LogCopy,
  { report }: Extract<FollowEvent, { type: 'placed' }>,
): Promise<[ActiveRun, LogCopy]> {
  if (!active.batch || active.batch.isPlaced) return [active, log];
  const current = reloadActiveRun(active);
  const placed = current.batch?.isPlaced ? current : placeRun(current, active.batch, report);
  try {
    if (placed !== current && activeRuns.has(active.run.id)) activeRuns.set(active.run.id, placed);
  } catch {
    // Each client that attaches gets the report again.
  }
  // What another client has copied meanwhile is sent to this one too.
  return [placed, new LogCopy(placed)];
}

/** Tells the target once of each steady rd. Until that succeeds, the run only takes longer. */
function createSkipper({
  run,
}: ActiveRun): (target: Target, all: readonly Series[]) => Promise<void> {
  const nextTryAt = new Map<string, number>();
  return async (target, all) => {
    for (const { reached, skipFile } of all) {
      if (!reached || Date.now() < (nextTryAt.get(skipFile) ?? 0)) continue;
      const retryMs = await target.createMarker(run, skipFile).then(
        () => Infinity,
        () => SKIP_RETRY_MS,
      );
      nextTryAt.set(skipFile, Date.now() + retryMs);
    }
  };
}

/** Finishes the record of a run that is over. For an active run, returns the points so far. */
export function refreshRun(started: ActiveRun): Promise<StoredRecord | undefined> {
  return readOrFinish(started).catch((error: unknown) => readIfClosed(started, error));
}

async function readOrFinish(started: ActiveRun): Promise<StoredRecord | undefined> {
  let active = started;
  // Only a client that follows a procedure adds to its record.
  if (active.procedure?.role === 'record') return new Store(active.storeRoot).get(active.run.id);
  let log = await LogCopy.replay(active);
  for await (const event of createTarget(active.address).follow(active.run, log.length)) {
    if (event.type === 'over') return finish(active, log, event);
    if (event.type === 'alive') break;
    if (event.type === 'placed') [active, log] = await place(active, log, event);
    else log.append(event.bytes);
  }
  const stored = new Store(active.storeRoot).get(active.run.id);
  const record =
    stored?.status === 'running' && active.batch ? { ...stored, ...active.record } : stored;
  const { points } = log.collector;
  return record && hideInRecord({ ...record, points }, findSecrets(active.setup.job.plan));
}

/**
 * Closes the record of a run that cannot be cancelled, from the log received so far. The run is ended
 * when its target is next reached.
 */
export async function abandonRun(started: ActiveRun): Promise<StoredRecord | undefined> {
  const active = reloadActiveRun(started);
  return finish(active, await LogCopy.replay(active));
}
