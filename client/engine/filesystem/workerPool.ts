import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { now } from '../runtime/clock';
import { RUNNING, stopGate, WAITING } from '../block/task';
import { Failure } from './failures';
import type { Shift } from './phase';
import type { Reply, Task } from './task';

/** Each call leaves garbage, and a worker with a small heap collects it before it is much. */
const HEAP = { maxYoungGenerationSizeMb: 3, maxOldGenerationSizeMb: 96 };

/** A shift that is under way. */
export interface Working {
  readonly beganMs: number;
  /** Aborted once the threads are told to stop, or have all ended. */
  readonly over: AbortSignal;
  stop(): void;
  /** When the last thread ended. It throws the first failure of any. */
  ended(): Promise<number>;
}

/** The worker threads. They are kept from run to run, since each takes some 20 ms to start. */
export class Crew {
  readonly #workers: Worker[] = [];
  readonly #script: string;

  constructor(script: string) {
    this.#script = script;
  }

  /** All threads begin together, since a run may be out of work within its first second. */
  async begin({ gate, tasks, start }: Shift): Promise<Working> {
    const stopping = new AbortController();
    const stop = (): void => {
      stopGate(gate);
      stopping.abort();
    };
    const briefed = tasks.map((task, index) => assign(this.#workerAt(index), task));
    // One thread's failure stops them all.
    for (const { ended } of briefed) void ended.then(({ fault }) => fault && stop(), stop);
    const endings = Promise.all(briefed.map(({ ended }) => ended));
    endings.then(stop, stop);
    await Promise.all(briefed.map(({ ready }) => ready));

    start();
    const beganMs = now();
    Atomics.compareExchange(gate, 0, WAITING, RUNNING);
    Atomics.notify(gate, 0);
    const ended = async (): Promise<number> => {
      const replies = (await endings).toSorted((a, b) => a.atMs - b.atMs);
      const fault = replies.find((reply) => reply.fault)?.fault;
      if (fault) throw new Failure(fault);
      return replies.at(-1)?.atMs ?? beganMs;
    };
    return { beganMs, over: stopping.signal, stop, ended };
  }

  #workerAt(index: number): Worker {
    return (this.#workers[index] ??= new Worker(this.#script, { resourceLimits: HEAP }));
  }
}

function assign(worker: Worker, task: Task): { ready: Promise<unknown>; ended: Promise<Reply> } {
  const messages = on(worker, 'message');
  const ready = messages.next();
  const ended = messages.next().then(async ({ value }): Promise<Reply> => {
    await messages.return?.();
    return value?.[0] ?? { type: 'ended', atMs: now() };
  });
  worker.postMessage(task);
  return { ready, ended };
}
