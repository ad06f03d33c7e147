// What the client sends the engine's process for a raw profile.
import type { Compression } from '../runtime/data';
import type { RunSettings } from '../runtime/protocol';

export interface BlockWork {
  readonly type: 'block';
  readonly files: readonly LunFile[];
  readonly runs: readonly BlockRun[];
}

export interface LunFile {
  /** The guard's name for it. */
  readonly name: string;
  readonly path: string;
  /** An sd that uses it, on which to show an error. */
  readonly sd: string;
  readonly size: number;
  readonly isDirect: boolean;
  readonly fillFrom: number | undefined;
  /** The bytes in each write of the fill: whole pages. */
  readonly fillSize: number;
  readonly pattern: DataPattern;
}

export interface BlockRun extends RunSettings {
  /** Even at full speed, the workloads keep to their shares. */
  readonly keepsShares: boolean;
  readonly groups: readonly ThreadGroup[];
}

/** The threads of an sd, or of one piece of it. Any of them serves any of the streams. */
export interface ThreadGroup {
  readonly sd: string;
  readonly path: string;
  readonly flags: readonly string[];
  readonly threads: number;
  /** How many of them are workers that block. The other I/Os go to Node.js's thread pool. */
  readonly blocking: number;
  readonly pattern: DataPattern;
  readonly streams: readonly WorkloadStream[];
}

/** One workload on one sd. It has one cursor in each range, whichever threads serve it. */
export interface WorkloadStream {
  readonly wd: string;
  /** From 0 to 1, of what the streams with their own rates leave of the run's I/Os. */
  readonly share: number;
  readonly ownRate: number | undefined;
  /** 1 goes first. A run without priorities has 0 for all. */
  readonly priority: number;
  readonly readShare: number;
  readonly sizes: TransferSizes;
  readonly seeking: SeekPattern;
  readonly ranges: StreamRanges;
}

export type TransferSizes =
  | { readonly mix: readonly { readonly size: number; readonly share: number }[] }
  | { readonly min: number; readonly max: number; readonly step: number };

export interface SeekPattern {
  /** Of the I/Os, from 0 to 1. The others follow the one before. */
  readonly jumpShare: number;
  readonly isOnePass: boolean;
  readonly startsAnywhere: boolean;
  /** Absent where a jump is aligned to the I/O's own size. */
  readonly align: number | undefined;
  readonly stride: { readonly min: number; readonly max: number } | undefined;
  /** Jumps prefer the range's start: their mean is its width divided by this. */
  readonly poisson: number | undefined;
  readonly readHitShare: number;
  readonly writeHitShare: number;
}

export interface StreamRanges {
  readonly hits: ByteRange | undefined;
  readonly misses: ByteRange;
  /** For a range that goes on past the sd's end: the address `at` is really `to`. */
  readonly wrap: { readonly at: number; readonly to: number } | undefined;
}

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export interface DataPattern extends Compression {
  readonly dedup?: Dedup | undefined;
}

export interface Dedup {
  readonly unit: number;
  /** Of the blocks, from 0 to 1. Each of the others has the content of one of the sets. */
  readonly uniqueShare: number;
  readonly sets: number;
  /** The sds of a family have their sets in common, and number their blocks on from one another. */
  readonly family: number;
  readonly firstBlock: number;
}

/** In the run's `out` folder: by position in `runs`, the milliseconds that queues added to the mean latency. */
export const QUEUEING_FILE = 'queueing.json';
