import { setTimeout as sleep } from 'node:timers/promises';
import { findSecrets } from '#common/plan/secrets';
import type { Point } from '#common/record';
import { hideInRecord } from '#results/store/secrets';
import { Store, type StoredRecord } from '#results/store';
import { reloadActiveRun, type ActiveRun } from './active';
import type { LivePoint } from '../collector';
import { LogCopy, removeClosedLogs } from './logCopy';
import { finishRun, isClosed, type RunExit } from './finish';
import { createTarget } from '../targets';
import { TargetError } from '../targets/target';

export interface RunUpdate {
  readonly finished: readonly Point[];
  readonly live: LivePoint | undefined;
  /** Why the target cannot be heard at the moment. The run itself goes on. */
  readonly outage?: string;
}

const RETRY_MS = [200, 1000, 2000, 5000];

/** Follows a run to its end, through any number of lost connections. `signal` only stops watching. */
export async function followRun(
  active: ActiveRun,
  signal: AbortSignal,
  onUpdate: (update: RunUpdate) => void,
): Promise<StoredRecord | undefined> {
  const log = await LogCopy.replay(active);
  const { collector } = log;
  let failures = 0;
  onUpdate({ finished: collector.finished, live: collector.live });
  for (;;) {
    try {
      const target = createTarget(reloadActiveRun(active).address);
      for await (const progress of target.follow(active.run, log.length, signal)) {
        if (progress.type === 'over') return await finish(active, log, progress);
        if (progress.type === 'log') log.append(progress.bytes);
        if (progress.type === 'log' || failures > 0)
          onUpdate({ finished: collector.finished, live: collector.live });
        failures = 0;
      }
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      onUpdate({ finished: collector.finished, live: collector.live, outage: error.message });
    }
    // Another client may have seen the end, or given the run up.
    if (isClosed(active)) {
      removeClosedLogs();
      return new Store(active.storeRoot).get(active.run.id);
    }
    await sleep(RETRY_MS[failures++] ?? RETRY_MS.at(-1), undefined, { signal });
  }
}

/** Finishes the record of a run that is over. Of one that goes on, gives the points so far. */
export async function refreshRun(active: ActiveRun): Promise<StoredRecord | undefined> {
  const log = await LogCopy.replay(active);
  const never = new AbortController().signal;
  for await (const progress of createTarget(active.address).follow(active.run, log.length, never)) {
    if (progress.type === 'over') return finish(active, log, progress);
    if (progress.type === 'alive') break;
    log.append(progress.bytes);
  }
  const record = new Store(active.storeRoot).get(active.run.id);
  const { points } = log.collector;
  return record && hideInRecord({ ...record, points }, findSecrets(active.setup.job.plan));
}

/** Closes the record of a run whose target is gone for good, with what had been heard of it. */
export async function abandonRun(active: ActiveRun): Promise<StoredRecord | undefined> {
  return finish(active, await LogCopy.replay(active), undefined);
}

function finish(
  active: ActiveRun,
  log: LogCopy,
  end: RunExit | undefined,
): Promise<StoredRecord | undefined> {
  return finishRun(active, log, end).finally(removeClosedLogs);
}
