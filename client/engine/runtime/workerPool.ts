import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { addCounts } from '#common/record/counts';
import type { LogLine, StreamCounts } from '../block/work';
import { now as sharedNow } from './clock';
import { cpuMeter } from './cpu';
import type { Tally } from './counters';
import { Failure, RUNNING, stopGate, WAITING, type Reply, type Task } from '../block/task';

/** The warm-up that a new worker needs, of one processor, until its loop is compiled. */
const SETTLING_MS = 100;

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
  /** A warm-up that may grow, for as long as new workers need. */
  readonly warmupSeconds?: number | undefined;
  /** Its threads need not begin together. */
  readonly startsEarly?: boolean;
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
    const first = shift.startsEarly && this.#workers.length === 0 ? 1 : shift.tasks.length;
    const newcomers = Math.max(0, shift.tasks.length - this.#workers.length);
    await brief(shift.tasks.slice(0, first));
    const cpuPct = cpuMeter();
    shift.onStart?.();
    let previous = performance.now();
    Atomics.compareExchange(gate, 0, WAITING, RUNNING);
    Atomics.notify(gate, 0);
    await brief(shift.tasks.slice(first));
    const lateSeconds = growthOf(shift, performance.now() - previous, newcomers);
    const began = previous + 1000 * lateSeconds;
    shift.onFullStrength?.(lateSeconds);
    const endings = Promise.all(replies)
      .then((all) => {
        // Work that ends by itself is timed by its threads, since their news takes a while.
        const lastEnd = Math.max(...all.map(({ endedAt = 0 }) => endedAt));
        stoppedAt ??= performance.now() - (sharedNow() - lastEnd);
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
      // The work had ended before the last report, which therefore has all of it.
      if (seconds === 0 && number > 1) break;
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

/** In whole seconds, so that the intervals keep in step with those of a fixed rate. */
function growthOf({ warmupSeconds = Infinity }: Shift, startMs: number, newcomers: number): number {
  const neededMs = startMs + (newcomers * SETTLING_MS) / availableParallelism();
  return Math.max(0, Math.ceil(neededMs / 1000 - warmupSeconds));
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
