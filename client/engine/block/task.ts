// What the main thread hands a worker. Descriptors and shared memory are the same in all threads.
import type { Fault, Pool, WorkFile, WorkIoTest } from './work';
import type { Timetable } from '../runtime/arrivals';

export const WAITING = 0;
export const RUNNING = 1;
const STOPPED = 2;

/** Places in a schedule's `times`. */
export const START_MS = 0;
export const WARMUP_SECONDS = 1;

export function stopGate(gate: Int32Array): void {
  Atomics.store(gate, 0, STOPPED);
  Atomics.notify(gate, 0);
}

interface Gated {
  /** One Int32 that holds the state above. Workers sleep on it, so a stop wakes them at once. */
  readonly gate: SharedArrayBuffer;
}

export interface IoTask extends Gated {
  readonly type: 'io';
  readonly post: Post;
  readonly descriptor: number;
}

export interface QueueTask extends Gated {
  readonly type: 'queue';
  /** Each with a descriptor for every I/O that it is to keep outstanding. */
  readonly posts: readonly { readonly post: Post; readonly descriptors: readonly number[] }[];
  /** One Float64: the time that its I/Os have spent on the way to Node.js's pool and back. */
  readonly queuedMs: SharedArrayBuffer;
}

/** One thread's work for one pool. */
export interface Post {
  readonly pool: Pool;
  readonly order: Order;
  /** One for each stream. */
  readonly memories: readonly StreamMemory[];
  /** One Int32: how many of the run's single passes are not over yet. */
  readonly passesLeft: SharedArrayBuffer;
}

/** The tally is the thread's own. The cursors are the same for the whole pool. */
export type StreamMemory = Readonly<Record<'tally' | 'hits' | 'misses', SharedArrayBuffer>>;

/** How a pool's streams take turns. Its lists have an entry for each stream, but for `progress`. */
export type Order =
  | { readonly type: 'free'; readonly weights: readonly number[] }
  | {
      readonly type: 'shares';
      readonly weights: readonly number[];
      /** For each pool, its I/Os divided by its share. None may get more than `lead` ahead. */
      readonly progress: readonly SharedArrayBuffer[];
      readonly own: SharedArrayBuffer;
      readonly lead: number;
    }
  | {
      readonly type: 'schedule';
      /** A stream without one goes at full speed. */
      readonly timetables: readonly (Timetable | undefined)[];
      readonly arrivals: SharedArrayBuffer;
      /** Float64s: the time of the run's start, and the length of its warm-up. */
      readonly times: SharedArrayBuffer;
    };

export interface FillTask extends Gated {
  readonly type: 'fill';
  readonly tally: SharedArrayBuffer;
  readonly files: readonly {
    readonly file: WorkFile;
    readonly descriptor: number;
    readonly directDescriptor: number;
  }[];
}

export interface IoTestTask extends Gated {
  readonly type: 'ioTest';
  readonly tally: SharedArrayBuffer;
  readonly test: WorkIoTest;
  readonly descriptor: number;
}

export type Task = IoTask | QueueTask | FillTask | IoTestTask;

/** A worker says `ready` when it waits at the gate, and then `ended`. */
export interface Reply {
  readonly type: 'ready' | 'ended';
  readonly fault?: Fault;
  /** How long it worked. */
  readonly ms?: number;
  /** When it ended, on the clock that all threads share. */
  readonly endedAt?: number;
}

export class Failure extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.message);
    this.fault = fault;
  }
}
