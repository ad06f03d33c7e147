// What the main thread sends a worker for a raw run.
import type { Timetable } from '../runtime/arrivals';
import type { WorkerTask } from '../runtime/workerPool';
import type { ThreadGroup } from './work';

/** Positions in a timed schedule's `times`. */
export const START_MS = 0;
export const WARMUP_SECONDS = 1;

export interface BlockingTask extends WorkerTask {
  readonly type: 'blocking';
  readonly assignment: WorkerAssignment;
  readonly descriptor: number;
}

export interface QueueTask extends WorkerTask {
  readonly type: 'queue';
  /** Each with a descriptor for every I/O that it is to keep outstanding. */
  readonly queues: readonly {
    readonly assignment: WorkerAssignment;
    readonly descriptors: readonly number[];
  }[];
  /** One value: the time that its I/Os have spent on the way to Node.js's thread pool and back. */
  readonly queuedMs: Float64Array;
}

/** One worker's part in one thread group. */
export interface WorkerAssignment {
  readonly group: ThreadGroup;
  readonly schedule: GroupSchedule;
  /** One for each stream. */
  readonly memories: readonly StreamMemory[];
  /** One value: how many of the run's single passes are not over yet. */
  readonly passesLeft: Int32Array;
}

/** The counters are the worker's own. The two cursors are shared by its whole group. */
export type StreamMemory = Readonly<Record<'counters' | 'hits' | 'misses', SharedArrayBuffer>>;

/** How a group chooses the stream of each I/O. `weights` and `timetables` have an entry for each. */
export type GroupSchedule =
  { readonly type: 'weighted'; readonly weights: readonly number[] } | SkewSchedule | TimedSchedule;

export interface SkewSchedule {
  readonly type: 'skew';
  readonly weights: readonly number[];
  /** For each group, its I/Os divided by its share. None may get more than `lead` ahead. */
  readonly progress: readonly SharedArrayBuffer[];
  readonly ownProgress: SharedArrayBuffer;
  readonly lead: number;
}

export interface TimedSchedule {
  readonly type: 'timed';
  /** A stream without one goes at full speed. */
  readonly timetables: readonly (Timetable | undefined)[];
  readonly arrivals: SharedArrayBuffer;
  /** The time of the run's start, and the length of its warm-up. */
  readonly times: Float64Array;
}
