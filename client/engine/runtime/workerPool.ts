// The main thread's side of the worker threads. worker.ts is the other side.
import { on } from 'node:events';
import { Worker, type ResourceLimits } from 'node:worker_threads';
import type { EngineFault } from './protocol';

/** The values of a task's `phaseState`. */
export const WAITING = 0;
export const RUNNING = 1;
const STOPPED = 2;

/** File descriptors and shared memory in a task are the same in all threads. */
export interface WorkerTask {
  /** One value for all tasks of a phase. Workers sleep on it, so a start or stop wakes them at once. */
  readonly phaseState: Int32Array;
}

export interface TaskResult {
  readonly beganMs: number;
  readonly endedMs: number;
  readonly fault?: EngineFault | undefined;
}

/** Workers are kept from run to run, since each takes some 20 ms to start. */
export class WorkerPool {
  readonly #workers: Worker[] = [];
  readonly #script: string;
  readonly #resourceLimits: ResourceLimits;

  constructor(script: string, resourceLimits: ResourceLimits) {
    this.#script = script;
    this.#resourceLimits = resourceLimits;
  }

  get size(): number {
    return this.#workers.length;
  }

  /** `ready` resolves when the worker waits for the start. If it crashes, what is pending rejects. */
  assign(index: number, task: WorkerTask): { ready: Promise<unknown>; ended: Promise<TaskResult> } {
    const options = { resourceLimits: this.#resourceLimits };
    const worker = (this.#workers[index] ??= new Worker(this.#script, options));
    const messages = on(worker, 'message');
    const ready = messages.next();
    const ended = ready.then(async (): Promise<TaskResult> => {
      const { value } = await messages.next();
      await messages.return?.();
      return value[0];
    });
    worker.postMessage(task);
    return { ready, ended };
  }

  /** Frees the memory of the workers beyond this many. */
  async shrinkTo(count: number): Promise<void> {
    await Promise.all(this.#workers.splice(count).map((worker) => worker.terminate()));
  }
}

/** A phase that has been stopped already stays stopped. */
export function startWorkers(phaseState: Int32Array): void {
  Atomics.compareExchange(phaseState, 0, WAITING, RUNNING);
  Atomics.notify(phaseState, 0);
}

export function stopWorkers(phaseState: Int32Array): void {
  Atomics.store(phaseState, 0, STOPPED);
  Atomics.notify(phaseState, 0);
}
