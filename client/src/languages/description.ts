// What a point asks of its storage, in no language's words. Unknown values are absent.
import type { Plain } from '#common/plan';

export interface PointDescription {
  readonly rate?: RequestedRate | undefined;
  /** The unit of `metrics.iops`. */
  readonly rateUnit: 'IOPS' | 'ops/s' | 'seeks/s';
  /** The figure by which the point is quoted. */
  readonly mainFigure: 'iops' | 'mibPerSec';
  /** What tells it from other points of its name, besides its loops: "on 10 GiB". */
  readonly qualifier?: string | undefined;
  /** It does operations on many files, and not only reads and writes of blocks. */
  readonly isFileSystem?: boolean;
  readonly workloads: readonly WorkloadDescription[];
  /** In place of `workloads`, for a test that only reads or only writes. */
  readonly onlyDirection?: 'read' | 'write' | undefined;
  readonly storage: readonly StorageDescription[];
  /** Every device, file or folder that it uses on any host, as the profile spells it. */
  readonly paths: readonly string[];
  /** A folder in which it makes files of its own, and how much they hold. */
  readonly scratch?: { readonly path: string; readonly bytes: number | undefined } | undefined;
  /** Over all of its storage. */
  readonly outstandingIos?: number | undefined;
  /** Present where one access pattern describes the whole point. */
  readonly pattern?: AccessPattern | undefined;
  /** No setting shapes the I/O beyond the pattern, the rate and the storage's `access`. */
  readonly isPatternComplete?: boolean;
  /** It discards blocks, which moves no bytes to the device. */
  readonly trims?: boolean;
  /** It only makes files or runs a program, so it is no fault if it has no figures. */
  readonly doesNoIo?: boolean;
  /** The time after the warm-up. */
  readonly measuredSec?: number | undefined;
  readonly warmupIntervals: number;
  /** It stops after an amount of data, which may come before its time is up. */
  readonly mayEndEarly?: boolean;
  /** A mean latency above this ends the whole run after this point. */
  readonly stopAboveMs?: number | undefined;
  /** Data validation reads each block before rewriting it, on top of the rate and the mix. */
  readonly validates?: boolean;
  /** It needs the rate that the point before it measured, or the file that that point wrote. */
  readonly needsPrevious?: boolean;
  /** It was imported without its profile, so only some of its settings are known. */
  readonly lacksProfile?: boolean;
  /** For a program's job: a digest of the input that it ran. */
  readonly inputDigest?: string | undefined;
}

export type RequestedRate =
  /** `isCurveTop`: later points run at percentages of what this one measures. */
  | { readonly kind: 'max'; readonly isCurveTop: boolean }
  | { readonly kind: 'fixed'; readonly perSecond: number }
  | { readonly kind: 'relative'; readonly percent: number; readonly of: 'curve' | 'previous' }
  | { readonly kind: 'varying'; readonly steps: readonly (number | string)[] }
  /** A limit that is not one rate for the whole point. */
  | { readonly kind: 'limited' };

export interface WorkloadDescription {
  /** Its key in `point.workloads`. */
  readonly name: string;
  readonly readPct?: number | undefined;
  /** Its share of the point's I/Os. */
  readonly sharePct?: number | undefined;
  readonly hasOwnRate?: boolean;
  /** Present where all of its I/Os have one size. */
  readonly transferBytes?: number | undefined;
  /** For a file system workload: its keys in `point.operations`. */
  readonly operations?: readonly string[] | undefined;
}

export interface StorageDescription {
  readonly path: string;
  /** The working set. Absent where it is the whole device or file. */
  readonly bytes: number | undefined;
  /** The most cached way in which any workload opens it. `sync` caches only reads. */
  readonly access: 'direct' | 'sync' | 'buffered';
  /** Some workload waits for each write to be stable. */
  readonly syncsWrites?: true;
}

export interface AccessPattern {
  /** A size, or a distribution of sizes. */
  readonly transferBytes: Plain;
  readonly readPct: number;
  readonly randomPct: number;
  /** For each device or file. */
  readonly queueDepth: number;
}
