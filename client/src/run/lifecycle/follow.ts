import { setTimeout as sleep } from 'node:timers/promises';
import { findSecrets } from '#common/plan/secrets';
import type { Point } from '#common/record';
import { hideInRecord } from '#results/store/secrets';
import { Store, type StoredRecord } from '#results/store';
import { reloadActiveRun, type ActiveRun } from './active';
import type { LivePoint } from '../collector';
import { LogCopy, removeClosedLogs } from './logCopy';
import { finishRun, isClosed } from './finish';
import { createTarget } from '../targets';
import { TargetError, type RunExit } from '../targets/target';

export interface RunUpdate {
  readonly finished: readonly Point[];
  readonly live: LivePoint | undefined;
  /** Why the connection to the target is down. The run itself continues. */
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
  const report = (outage?: string): void =>
    onUpdate({ finished: collector.finished, live: collector.live, outage });
  report();
  for (;;) {
    try {
      const target = createTarget(reloadActiveRun(active).address);
      for await (const event of target.follow(active.run, log.length, signal)) {
        if (event.type === 'over') return await finish(active, log, event);
        if (event.type === 'log') log.append(event.bytes);
        if (event.type === 'log' || failures > 0) report();
        failures = 0;
      }
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      report(error.message);
    }
    // Another client may have seen the end, or abandoned the run.
    if (isClosed(active)) {
      removeClosedLogs();
      return new Store(active.storeRoot).get(active.run.id);
    }
    await sleep(RETRY_MS[failures++] ?? RETRY_MS.at(-1), undefined, { signal });
  }
}

/** Finishes the record of a run that is over. For an active run, returns the points so far. */
export async function refreshRun(active: ActiveRun): Promise<StoredRecord | undefined> {
  const log = await LogCopy.replay(active);
  for await (const event of createTarget(active.address).follow(active.run, log.length)) {
    if (event.type === 'over') return finish(active, log, event);
    if (event.type === 'alive') break;
    log.append(event.bytes);
  }
  const record = new Store(active.storeRoot).get(active.run.id);
  const { points } = log.collector;
  return record && hideInRecord({ ...record, points }, findSecrets(active.setup.job.plan));
}

/** Closes the record of a run whose target is gone for good, from the log received so far. */
export async function abandonRun(active: ActiveRun): Promise<StoredRecord | undefined> {
  return finish(active, await LogCopy.replay(active));
}

function finish(active: ActiveRun, log: LogCopy, end?: RunExit): Promise<StoredRecord | undefined> {
  return finishRun(active, log, end).finally(removeClosedLogs);
}
