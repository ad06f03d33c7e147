// What the main thread hands a worker. Each typed array lies in memory that all threads share.
import type { Timetable } from '../runtime/arrivals';
import type { Contents } from './control';
import type { Design, Fault, Format, Lane, Operation } from './work';

/** All that is known of a tree, in tables with one entry for each file or directory. */
export interface TreeState extends Contents {
  readonly fsd: string;
  /** The anchor's real path, with a slash at the end. */
  readonly root: string;
  readonly design: Design;
  /** How many threads use each file, or `ALONE`. */
  readonly holders: Int32Array;
  /** Where a sequential transfer left each file. */
  readonly leftAt: Float64Array;
}

/** The files or directories that a lane chooses from. Lanes that share it take turns. */
export interface Choices {
  readonly length: number;
  /** Absent for all of them, in the order of their numbers. */
  readonly list?: Uint32Array;
  readonly cursor: Uint32Array;
}

export interface Task {
  readonly lane: Lane;
  readonly tree: TreeState;
  readonly target: TreeState | undefined;
  readonly choices: Choices;
  /** Some lane lets several threads into one file of the tree. */
  readonly sharesFiles: boolean;
  /** The lanes that can give this one more to do. */
  readonly suppliers: readonly number[];
  readonly format: FormatTask | undefined;
  readonly pace: Pace;
  readonly compratio: number;
  readonly tallies: ReadonlyMap<Operation, SharedArrayBuffer>;
}

export interface FormatTask extends Format {
  /** The directories in the anchor that are to go. */
  readonly doomed: readonly string[];
  readonly nextDoomed: Uint32Array;
  readonly directories: Choices;
  /** How many threads have come to the end of a phase, added up over the phases. */
  readonly arrivals: Uint32Array;
}

export interface Pace {
  /** Holds `WAITING`, `RUNNING` or `STOPPED`. Workers sleep on it, so a stop wakes them at once. */
  readonly gate: Int32Array;
  /** This lane's position in the three tables below. */
  readonly own: number;
  readonly shares: readonly number[];
  /** The threads of each lane that have not ended. */
  readonly working: Int32Array;
  /** Each lane's operations so far, where they are counted to keep the shares. */
  readonly progress: BigInt64Array;
  /** Absent at full speed. */
  readonly schedule: Schedule | undefined;
}

export interface Schedule {
  readonly timetable: Timetable;
  /** The `Guarded` state of the lane's `Arrivals`. */
  readonly arrivals: SharedArrayBuffer;
  /** Gets the time of the start. */
  readonly origin: Float64Array;
}

/** A worker says `ready` when it waits at the gate, and then `ended`. */
export interface Reply {
  readonly type: 'ready' | 'ended';
  readonly fault?: Fault | undefined;
  readonly atMs: number;
}

export function shared<T>(
  Kind: { new (memory: SharedArrayBuffer): T; readonly BYTES_PER_ELEMENT: number },
  length: number,
): T {
  return new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT));
}
