// What the main thread hands a worker. Each typed array lies in memory that all threads share.
import type { Contents } from '../control';
import type { Design, Fault, Format, Lane, Operation, TreeRun } from '../work';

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
  readonly list: Uint32Array;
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
  /** At a fixed rate, the time of each lane's next operation. Otherwise, its operations so far. */
  readonly progress: BigInt64Array;
  readonly rate: number | undefined;
  readonly gaps: TreeRun['gaps'];
}

/** A worker says `ready` when it waits at the gate, and then `ended`. */
export interface Reply {
  readonly type: 'ready' | 'ended';
  readonly fault?: Fault | undefined;
  readonly atMs: number;
}

export const WAITING = 0;
export const RUNNING = 1;
export const STOPPED = 2;

export class Failure extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.message);
    this.fault = fault;
  }
}

export function anchorFailure({ fsd }: { fsd: string }, code: string, message: string): Failure {
  return new Failure({ code, message, section: 'fsd', name: fsd, key: 'anchor' });
}

/** The same in all threads. */
export function clockMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

export function shared<T>(
  Kind: { new (memory: SharedArrayBuffer): T; readonly BYTES_PER_ELEMENT: number },
  length: number,
): T {
  return new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT));
}
