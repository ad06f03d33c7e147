// What the client sends for a run of any kind, and what the engine's process writes to its log.
import type { RelativeRate } from '#common/plan/rates';
import type { Counts, Interval } from '#common/record/counts';

export interface RunSettings {
  /** From 1. */
  readonly repeat: number;
  readonly isFormat: boolean;
  /** It is left out if the run's folder has a file of this name. */
  readonly skipFile?: string | undefined;
  /** How many, including the warm-up. Absent for a format that goes on until it is done. */
  readonly intervals: number | undefined;
  readonly warmupIntervals: number;
  readonly intervalSeconds: number;
  readonly pauseSeconds: number;
  readonly rate: TotalRate;
  readonly distribution: Distribution;
  /** A mean latency above this ends the repeat. */
  readonly stopAboveMs: number | undefined;
  /** The bytes after the warm-up at which the run ends. */
  readonly maxData: Readonly<Partial<Record<'total' | 'read' | 'written', number>>>;
  /** The guard's names for the luns that the run writes. */
  readonly written: readonly string[];
}

/** Of all workloads together. */
export type TotalRate =
  | { readonly type: 'max' }
  /** The number of I/Os for each second. The list repeats when it ends. */
  | { readonly type: 'fixed'; readonly bySecond: readonly number[] }
  | ({ readonly type: 'relative' } & RelativeRate);

export type Distribution = 'exponential' | 'uniform' | 'deterministic' | 'spike';

export type LogLine =
  /** `run` is an index into the work's `runs`. It is absent while new or short files are filled. */
  | { readonly type: 'start'; readonly run?: number }
  /** File system runs add up their own totals, since only they know which operations count. */
  | ({ readonly type: 'interval' } & (Interval | StreamInterval))
  | { readonly type: 'done'; readonly workloadSeconds?: Readonly<Record<string, number>> }
  | ({ readonly type: 'fault' } & EngineFault);

export interface StreamInterval extends Pick<Interval, 'number' | 'seconds' | 'cpuPct'> {
  readonly streams: readonly (StreamLabels & Counts)[];
}

/** A label is empty where there is none: filling a file has no wd, and an I/O test has no sd. */
export interface StreamLabels {
  readonly wd: string;
  readonly sd: string;
}

/** Why the run failed, and the setting of the profile on which to show that. */
export interface EngineFault {
  readonly code: string;
  readonly message: string;
  readonly section: 'rd' | 'sd' | 'wd' | 'fsd' | 'fwd' | 'iotest';
  readonly name: string;
  readonly key: string;
}

export class EngineError extends Error {
  readonly fault: EngineFault;

  constructor(fault: EngineFault) {
    super(fault.message);
    this.fault = fault;
  }
}
