import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { addCounts } from '../../../../results/counts';
import type { LogLine, StreamCounts } from '../work';
import { cpuMeter } from './cpu';
import type { Tally } from './tally';
import { Failure, RUNNING, stopGate, WAITING, type Reply, type Task } from './task';

/** How much of its first second a warm-up can spare for threads that are still starting. */
const SPARE_MS = 250;

export interface Shift {
  readonly gate: SharedArrayBuffer;
  readonly tasks: readonly Task[];
  readonly streams: readonly {
    readonly wd: string;
    readonly sd: string;
    readonly tallies: readonly Tally[];
  }[];
  readonly intervalSeconds: number;
  /** Infinite for work that ends by itself. */
  readonly intervals: number;
  /** Its first interval counts for nothing, so its threads need not begin together. */
  readonly hasWarmup?: true;
  /** Called as the gate opens. */
  readonly onStart?: () => void;
  /** Called once every thread has its task, with the time that the first interval has grown by. */
  readonly onFullStrength?: (lateSeconds: number) => void;
  /** Called after each interval. Once it gives true, the next one is the last. */
  readonly onInterval?: (
    number: number,
    seconds: number,
    streams: readonly StreamCounts[],
  ) => boolean;
}

/** The worker threads. They are kept from run to run, since each takes some 20 ms to start. */
export class Crew {
  readonly #workers: Worker[] = [];
  readonly #script: string;
  readonly #log: (line: LogLine) => void;
  readonly #cancelled: AbortSignal;

  constructor(script: string, log: (line: LogLine) => void, cancelled: AbortSignal) {
    this.#script = script;
    this.#log = log;
    this.#cancelled = cancelled;
  }

  /** Runs the tasks side by side, and logs each interval. Gives each one's seconds, unless cancelled. */
  async work(shift: Shift): Promise<number[] | undefined> {
    const gate = new Int32Array(shift.gate);
    const stopping = new AbortController();
    let stoppedAt: number | undefined;
    const stop = (): void => {
      stoppedAt ??= performance.now();
      stopGate(gate);
      stopping.abort();
    };

    const replies: Promise<Reply>[] = [];
    const brief = (tasks: readonly Task[]): Promise<unknown> => {
      const readiness = tasks.map((task) => {
        const { ready, ended } = assign(this.#workerAt(replies.length), task);
        // One thread's failure stops them all.
        void ended.then(({ fault }) => fault && stop(), stop);
        replies.push(ended);
        return ready;
      });
      return Promise.all(readiness);
    };
    this.#cancelled.addEventListener('abort', stop);
    if (this.#cancelled.aborted) stop();

    // New workers take long to start, and a warm-up need not wait for the last of them.
    const isCold = shift.hasWarmup && this.#workers.length === 0;
    const first = isCold ? 1 : shift.tasks.length;
    await brief(shift.tasks.slice(0, first));
    const cpuPct = cpuMeter();
    shift.onStart?.();
    let previous = performance.now();
    Atomics.compareExchange(gate, 0, WAITING, RUNNING);
    Atomics.notify(gate, 0);
    await brief(shift.tasks.slice(first));
    // It grows by whole seconds, so that the intervals keep in step with those of a fixed rate.
    const lateMs = isCold ? Math.max(0, performance.now() - previous - SPARE_MS) : 0;
    const lateSeconds = Math.ceil(lateMs / 1000);
    const began = previous + 1000 * lateSeconds;
    shift.onFullStrength?.(lateSeconds);
    const endings = Promise.all(replies)
      .then((all) => {
        // Work that ends by itself is timed by its threads, since their news takes a while.
        stoppedAt ??= began + Math.max(...all.map(({ ms = 0 }) => ms));
        return all;
      })
      .finally(stop);

    let last = shift.intervals;
    for (let number = 1; ; number++) {
      const dueMs = began + number * shift.intervalSeconds * 1000;
      await sleepUntil(dueMs, stopping.signal);
      if (number === last) stop();
      // The I/Os that are under way at the stop belong to the last interval.
      if (stoppedAt !== undefined) await endings;
      const now = Math.max(previous, stoppedAt ?? performance.now());
      const seconds = (now - previous) / 1000;
      const streams = countsOf(shift);
      this.#log({ type: 'interval', number, seconds, streams, cpuPct: cpuPct() });
      if (shift.onInterval?.(number, seconds, streams)) last = Math.min(last, number + 1);
      previous = now;
      if (stoppedAt !== undefined) break;
    }
    this.#cancelled.removeEventListener('abort', stop);
    const ended = await endings;
    const fault = ended.find((reply) => reply.fault)?.fault;
    if (fault) throw new Failure(fault);
    return this.#cancelled.aborted ? undefined : ended.map(({ ms = 0 }) => ms / 1000);
  }

  /** Gives back the memory of the workers beyond so many. */
  async shrinkTo(count: number): Promise<void> {
    await Promise.all(this.#workers.splice(count).map((worker) => worker.terminate()));
  }

  #workerAt(index: number): Worker {
    return (this.#workers[index] ??= new Worker(this.#script));
  }
}

/** A timer can wait 24 days at most, and may fire a little early. */
export async function sleepUntil(dueMs: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && performance.now() < dueMs) {
    await sleep(Math.min(dueMs - performance.now(), 2 ** 30), undefined, { signal }).catch(
      () => undefined,
    );
  }
}

function assign(worker: Worker, task: Task): { ready: Promise<unknown>; ended: Promise<Reply> } {
  const messages = on(worker, 'message');
  const ready = messages.next();
  const ended = messages.next().then(async ({ value }): Promise<Reply> => {
    await messages.return?.();
    return value?.[0] ?? { type: 'ended' };
  });
  worker.postMessage(task);
  return { ready, ended };
}

function countsOf({ streams }: Shift): StreamCounts[] {
  // All snapshots are taken before any is worked on, so that they show one moment.
  const snapshots = streams.map(({ tallies }) => tallies.map((tally) => tally.snapshot()));
  return streams.map(({ wd, sd }, index) => ({
    wd,
    sd,
    ...addCounts((snapshots[index] ?? []).map((counts) => counts())),
  }));
}
