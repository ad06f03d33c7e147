// What the client sends the engine's process for a file system profile.
import type { TreeShape } from '#common/plan/tree';
import type { RunSettings } from '../runtime/protocol';

const OPERATIONS = [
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

export type FileOperation = (typeof OPERATIONS)[number];

export function isOperation(word: string): word is FileOperation {
  return OPERATIONS.some((operation) => operation === word);
}

export interface FileWork {
  readonly type: 'filesystem';
  readonly runs: readonly FileRun[];
}

export interface FileRun extends RunSettings {
  readonly rd: string;
  /** Present for a format, which has one workload for each tree to write the files. */
  readonly format?: FormatAction | undefined;
  readonly compratio: number;
  readonly trees: readonly FileTree[];
  readonly workloads: readonly FileWorkload[];
}

export interface FormatAction {
  readonly deletes: boolean;
  readonly builds: 'nothing' | 'directories' | 'files';
}

export interface TreeSpec extends TreeShape {
  /** A size, (size, percent) pairs, or (average, 0). */
  readonly sizes: readonly number[];
  /** printf formats. */
  readonly fileMask: string;
  readonly directoryMask: string;
}

/** An fsd, as one run uses it. */
export interface FileTree {
  readonly fsd: string;
  /** As the profile spells it. The process runs where relative paths start. */
  readonly anchor: string;
  readonly spec: TreeSpec;
  /** 0 for all files. */
  readonly totalsize: number;
  /** 0 for all files. Up to 100 it is a percentage, and below 0 it means the other files. */
  readonly wss: number;
  readonly isChanged: boolean;
}

/** One operation of one fwd on one fsd, with threads of its own. */
export interface FileWorkload {
  readonly fwd: string;
  /** Positions in the run's `trees`. */
  readonly tree: number;
  readonly target?: number | undefined;
  readonly operation: FileOperation;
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

/** The operations that the profile asks for, without the opens and closes that they imply. */
export function requestedOperations({ operation, readShare }: FileWorkload): FileOperation[] {
  return readShare === undefined ? [operation] : ['read', 'write'];
}
