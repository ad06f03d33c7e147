// The services of the engine's process: its log, its guard, its workers and cancellation.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ResourceLimits } from 'node:worker_threads';
import { describeError } from '#common/errors';
import { openGuard, type EngineGuard } from './guard';
import { EngineError, type LogLine } from './protocol';
import { WorkerPool } from './workerPool';

const CANCEL_POLL_MS = 100;
const STOPPED_BY_SIGNAL = 143;

export interface Runtime {
  /** The run's own folder. */
  readonly folder: string;
  readonly guard: EngineGuard;
  readonly pool: WorkerPool;
  /** Aborted by SIGTERM, or by a file named `cancel` in the folder. */
  readonly cancelled: AbortSignal;
  /** Looks for that file at once. It is for synchronous work, during which no timer fires. */
  readonly pollCancel: () => void;
  readonly log: (line: LogLine) => void;
}

/** Runs the program and exits. A program that is cancelled ends by throwing. */
export async function runEngine(
  folder: string,
  workerLimits: ResourceLimits,
  program: (runtime: Runtime) => Promise<void>,
): Promise<never> {
  const cancellation = new AbortController();
  const pollCancel = (): void => {
    if (existsSync(join(folder, 'cancel'))) cancellation.abort();
  };
  const log = (line: LogLine): void =>
    appendFileSync(join(folder, 'log'), `${JSON.stringify(line)}\n`);
  const guard = openGuard(folder);
  const pool = new WorkerPool(join(folder, 'worker.cjs'), workerLimits);
  process.on('SIGTERM', () => cancellation.abort());
  setInterval(pollCancel, CANCEL_POLL_MS);

  let exitCode = 1;
  try {
    await program({ folder, guard, pool, cancelled: cancellation.signal, pollCancel, log });
    exitCode = 0;
  } catch (error) {
    if (error instanceof EngineError) log({ type: 'fault', ...error.fault });
    else if (cancellation.signal.aborted) exitCode = STOPPED_BY_SIGNAL;
    else {
      const message = `The built-in engine failed: ${describeError(error)}.`;
      log({ type: 'fault', code: 'engine-failed', message, section: 'rd', name: '', key: '' });
    }
  } finally {
    // Also where a full disk has made the log fail.
    process.exit(exitCode);
  }
}
