// What the main thread sends a worker for a file system run. Each typed array is in shared memory.
import type { Timetable } from '../runtime/arrivals';
import type { WorkerTask } from '../runtime/workerPool';
import type { TreeContents } from './controlFile';
import type { FileOperation, FileWorkload, FormatAction, TreeSpec } from './work';

/** All that is known of a tree, in tables with one entry for each file or directory. */
export interface TreeState extends TreeContents {
  readonly fsd: string;
  /** The anchor's real path, with a slash at the end. */
  readonly root: string;
  readonly spec: TreeSpec;
  /** How many threads use each file, or `EXCLUSIVE`. */
  readonly users: Int32Array;
  /** Where a sequential transfer left each file. */
  readonly resumeOffsets: Float64Array;
}

/** The files or directories that a workload selects from. Several workloads may share the cursor. */
export interface CandidateFiles {
  readonly length: number;
  /** Absent for all of them, in the order of their numbers. */
  readonly list?: Uint32Array;
  readonly cursor: Uint32Array;
}

export interface FileTask extends WorkerTask {
  readonly type: 'file';
  readonly workload: FileWorkload;
  readonly tree: TreeState;
  readonly target: TreeState | undefined;
  readonly candidates: CandidateFiles;
  /** Some workload lets several threads use one file of the tree at once. */
  readonly sharesFiles: boolean;
  readonly format: FormatTask | undefined;
  readonly pacing: PacerSetup;
  readonly compratio: number;
  readonly counters: ReadonlyMap<FileOperation, SharedArrayBuffer>;
}

export interface FormatTask extends FormatAction {
  /** The directories in the anchor that are to be deleted. */
  readonly toDelete: readonly string[];
  readonly nextToDelete: Uint32Array;
  readonly directories: CandidateFiles;
  /** A barrier: how many threads have finished a stage, added up over the stages. */
  readonly barrier: Uint32Array;
}

export interface PacerSetup {
  /** This workload's position in `shares`, `activeThreads` and `progress`. */
  readonly index: number;
  readonly shares: readonly number[];
  /** The threads of each workload that have not ended. */
  readonly activeThreads: Int32Array;
  /** Each workload's operations so far, where they are counted to keep the shares. */
  readonly progress: BigInt64Array;
  /** The workloads that can create the files or directories that this one waits for. */
  readonly producers: readonly number[];
  /** Absent at full speed. */
  readonly schedule: RateSchedule | undefined;
}

export interface RateSchedule {
  readonly timetable: Timetable;
  /** The `SharedLock` state of the workload's `Arrivals`. */
  readonly arrivals: SharedArrayBuffer;
  /** One value, which is set to the time of the start. */
  readonly startMs: Float64Array;
}
