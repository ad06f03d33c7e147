// What the client asks of the engine's process, and what that process answers in its log.
import type { IoTest } from '#common/plan';
import type { Counts } from '#common/record/counts';

export interface Work {
  readonly files: readonly WorkFile[];
  readonly runs: readonly WorkRun[];
  readonly ioTests?: readonly WorkIoTest[];
}

/** Its `scratch` is a real path. */
export interface WorkIoTest extends IoTest {
  readonly card: string;
}

export interface WorkFile {
  /** By which the guard knows it. */
  readonly name: string;
  readonly path: string;
  /** An sd that uses it, to put a failure on. */
  readonly sd: string;
  readonly size: number;
  readonly isDirect: boolean;
  readonly fillFrom: number | undefined;
  /** The bytes in each write of the fill: whole pages. */
  readonly fillSize: number;
  readonly pattern: Pattern;
}

export interface WorkRun {
  /** From 1. */
  readonly repeat: number;
  /** The warm-up's are among them. */
  readonly intervals: number;
  readonly warmupIntervals: number;
  readonly intervalSeconds: number;
  readonly pauseSeconds: number;
  readonly rate: Rate;
  readonly distribution: Distribution;
  /** Even at full speed, the workloads keep to their shares. */
  readonly keepsShares: boolean;
  /** The points of a curve are percentages of what this run measures. */
  readonly isCurveTop: boolean;
  /** A mean latency above this ends the repeat. */
  readonly stopAboveMs: number | undefined;
  /** Bytes after the warm-up. */
  readonly maxData: Readonly<Partial<Record<'total' | 'read' | 'written', number>>>;
  /** The names that the guard must let it write. */
  readonly written: readonly string[];
  readonly pools: readonly Pool[];
}

/** Of all sds together. */
export type Rate =
  | { readonly type: 'max' }
  /** The I/Os of each second in turn, and then again from the first. */
  | { readonly type: 'fixed'; readonly bySecond: readonly number[] }
  | { readonly type: 'relative'; readonly percent: number; readonly of: 'curve' | 'previous' };

export type Distribution = 'exponential' | 'uniform' | 'deterministic' | 'spike';

/** Threads, any of which serves any of the streams: those of an sd, or of one piece of it. */
export interface Pool {
  readonly sd: string;
  readonly path: string;
  readonly flags: readonly string[];
  readonly threads: number;
  /** How many of them are workers. The others' I/Os are queued. */
  readonly blocking: number;
  readonly pattern: Pattern;
  readonly streams: readonly Stream[];
}

/** One workload on one sd. It has one cursor in each area, whichever threads serve it. */
export interface Stream {
  readonly wd: string;
  /** From 0 to 1, of what the streams with their own rates leave of the run's I/Os. */
  readonly share: number;
  readonly ownRate: number | undefined;
  /** 1 goes first. A run without priorities has 0 for all. */
  readonly priority: number;
  readonly readShare: number;
  readonly sizes: Sizes;
  readonly seeking: Seeking;
  readonly areas: Areas;
}

export type Sizes =
  | { readonly mix: readonly { readonly size: number; readonly share: number }[] }
  | { readonly min: number; readonly max: number; readonly step: number };

export interface Seeking {
  /** Of the I/Os, from 0 to 1. The others follow the one before. */
  readonly jumpShare: number;
  readonly isOnePass: boolean;
  readonly startsAnywhere: boolean;
  /** Absent where a jump is aligned to the I/O's own size. */
  readonly align: number | undefined;
  readonly stride: { readonly min: number; readonly max: number } | undefined;
  /** Jumps prefer the area's start: their mean is its width divided by this. */
  readonly poisson: number | undefined;
  readonly readHitShare: number;
  readonly writeHitShare: number;
}

export interface Areas {
  readonly hits: Area | undefined;
  readonly misses: Area;
  /** For a range that goes on past the sd's end: the address `at` is really `to`. */
  readonly wrap: { readonly at: number; readonly to: number } | undefined;
}

export interface Area {
  readonly start: number;
  readonly end: number;
}

/** What written data is like. */
export interface Pattern {
  readonly compratio: number;
  /** The bytes, from 512 to 4096, of which each stretch has the ratio and a mark of its own. */
  readonly grain: number;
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

export interface Fault {
  readonly code: string;
  readonly message: string;
  readonly section: 'sd' | 'wd' | 'iotest';
  readonly name: string;
  readonly key: string;
}

export type LogLine =
  | { readonly type: 'start'; readonly run?: number }
  | {
      readonly type: 'interval';
      readonly number: number;
      readonly seconds: number;
      readonly streams: readonly StreamCounts[];
      readonly cpuPct?: number | undefined;
    }
  | { readonly type: 'done'; readonly workloadSeconds?: Readonly<Record<string, number>> }
  | ({ readonly type: 'fault' } & Fault);

export interface StreamCounts extends Counts {
  readonly wd: string;
  readonly sd: string;
}

/** In the run's `out` folder: by position in `runs`, the milliseconds that queues added to the mean latency. */
export const QUEUEING_FILE = 'queueing.json';
