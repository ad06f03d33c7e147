// What the client asks of the file system engine's process, and what that answers in its log.
import type { TreeShape } from '#common/plan/tree';
import type { Interval } from '#common/record/counts';
import type { RelativeRate } from '#common/plan/rates';
import type { Distribution } from '../block/work';

export const OPERATIONS = [
  'read',
  'write',
  'create',
  'delete',
  'mkdir',
  'rmdir',
  'open',
  'close',
  'getattr',
  'setattr',
  'access',
  'copy',
  'move',
] as const;

export type Operation = (typeof OPERATIONS)[number];

export interface TreeWork {
  readonly runs: readonly TreeRun[];
  /** The pre-flight could see trees, and so has asked about any that is not BenchLens's own. */
  readonly hasAskedAboutTrees: boolean;
}

export interface TreeRun {
  readonly rd: string;
  readonly repeat: number;
  /** Present for a format. Its lanes, one for each tree, write the files. */
  readonly format?: Format;
  /** Absent for a format that goes on until it is done. */
  readonly intervals: number | undefined;
  readonly warmupIntervals: number;
  readonly intervalSeconds: number;
  readonly pauseSeconds: number;
  /** Operations per second over all lanes. Absent for as many as possible. */
  readonly rate: number | RelativeRate | undefined;
  readonly distribution: Distribution;
  readonly compratio: number;
  /** The bytes after which the run ends. */
  readonly limits: Readonly<Partial<Record<'all' | 'read' | 'write', number>>>;
  /** The rest of its repeat is left out if this run's latency is higher. */
  readonly stopAboveMs: number | undefined;
  readonly trees: readonly Tree[];
  readonly lanes: readonly Lane[];
}

export interface Format {
  readonly deletes: boolean;
  readonly builds: 'nothing' | 'directories' | 'files';
}

export interface Design extends TreeShape {
  /** A size, (size, percent) pairs, or (average, 0). */
  readonly sizes: readonly number[];
  /** printf formats. */
  readonly fileMask: string;
  readonly directoryMask: string;
}

/** An fsd, as one run uses it. */
export interface Tree {
  readonly fsd: string;
  /** As the profile spells it. The process runs where relative paths start. */
  readonly anchor: string;
  readonly design: Design;
  /** 0 for all files. */
  readonly totalsize: number;
  /** 0 for all files. Up to 100 it is a percentage, and below 0 it means the other files. */
  readonly wss: number;
  readonly isChanged: boolean;
}

/** One operation of one fwd on one fsd, with threads of its own. */
export interface Lane {
  readonly fwd: string;
  /** Positions in the run's `trees`. */
  readonly tree: number;
  readonly target?: number | undefined;
  readonly operation: Operation;
  /** Present where reads and writes are mixed in the open file. */
  readonly readShare?: number | undefined;
  readonly threads: number;
  /** Of the run's operations, from 0 to 1. */
  readonly share: number;
  readonly flags: readonly string[];
  readonly xfersizes: readonly { readonly size: number; readonly share: number }[];
  readonly fileio: FileIo;
  readonly fileselect: FileSelect;
}

export interface FileIo {
  readonly order: 'sequential' | 'seqnz' | 'random';
  readonly isShared: boolean;
  readonly deletesFirst: boolean;
  /** Transfers, or below 0 a percentage of the file. 0 sets no limit at all. */
  readonly stopafter?: number | undefined;
}

export interface FileSelect {
  readonly order: 'sequential' | 'seqnz' | 'random';
  readonly isOnce: boolean;
  /** Where some files are more popular: the mean choice lies at this fraction of the list. */
  readonly midpoint?: number | undefined;
  /** What a file must be when the run starts. */
  readonly only?: 'full' | 'empty' | 'notfull' | undefined;
}

export interface Fault {
  readonly code: string;
  readonly message: string;
  readonly section: 'fsd' | 'fwd' | 'rd';
  readonly name: string;
  readonly key: string;
}

export type LogLine =
  | { readonly type: 'start'; readonly run: number }
  | ({ readonly type: 'interval' } & Interval)
  | { readonly type: 'done' }
  | ({ readonly type: 'fault' } & Fault);

/** What a lane is asked for, as against the opens and closes that it does on the way. */
export function requestedOf({ operation, readShare }: Lane): Operation[] {
  return readShare === undefined ? [operation] : ['read', 'write'];
}
