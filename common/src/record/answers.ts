// The answers to a profile's directives, as a record stores them.
import type { Loops } from '../plan';
import type { Bounds, Metrics } from './index';

export type Answer = RequireAnswer | SteadyAnswer | SearchAnswer;

/** One condition on one point. */
export interface RequireAnswer {
  readonly kind: 'require';
  readonly rd: string;
  /** The point's name, which tells the steps of a curve and the parts of an I/O test apart. */
  readonly name?: string;
  readonly loops: Loops;
  /** The condition as it is written. */
  readonly text: string;
  readonly status: 'pass' | 'fail' | 'not-judged';
  /** `actual` and `limit` are in this. */
  readonly unit: 'IOPS' | 'MiB/s' | 'ms';
  readonly actual?: number | undefined;
  /** Where a percentile lies. Without `actual`, the histogram is too coarse to give a figure. */
  readonly bounds?: Bounds | undefined;
  readonly limit: number;
  /** In percent of the limit. It is negative where the condition fails. */
  readonly marginPct?: number | undefined;
  /** Why it was not judged, as a sentence. */
  readonly reason?: string | undefined;
  /** Every repeat must pass, and the figures here are those of the worst. */
  readonly repeats?: number;
  /** The codes of the point's quality warnings. */
  readonly warnings: readonly string[];
}

export interface SteadyAnswer {
  readonly kind: 'steady';
  readonly rd: string;
  /** Each repeat of a run has rounds and an answer of its own. */
  readonly repeat?: number;
  readonly reached: boolean;
  /** The run ended before a steady state, and before the last round. */
  readonly isUnfinished?: true;
  /** How many were run to their end, up to the end of the first steady window. */
  readonly rounds: number;
  /** Over the last five rounds. */
  readonly points: readonly { readonly loops: Loops; readonly metrics: Metrics }[];
  readonly figure: 'iops' | 'throughput' | 'mean';
  readonly tracked: readonly TrackedPoint[];
}

export interface TrackedPoint {
  readonly loops: Loops;
  /** The tracked figure in each round. */
  readonly values: readonly number[];
  /** Absent with fewer than five rounds. */
  readonly window?: SteadyWindow | undefined;
}

/** The last five rounds. The percentages are of their mean. */
export interface SteadyWindow {
  readonly mean: number;
  /** From the lowest to the highest. At most 20 is steady. */
  readonly rangePct: number;
  /** The change of the least-squares line across the window. At most 10, up or down, is steady. */
  readonly slopePct: number;
}

/** For one combination of an rd's loops. */
export interface SearchAnswer {
  readonly kind: 'search';
  readonly rd: string;
  readonly loops: Loops;
  /** Each repeat of a run searches anew. */
  readonly repeat?: number;
  /** The conditions as they are written. */
  readonly text: string;
  /** The limit of each of them, in milliseconds. */
  readonly limits?: readonly number[] | undefined;
  /** `unfinished` where the run ended first, or the two ends could not be confirmed. */
  readonly status: 'found' | 'none-passes' | 'maximum-passes' | 'unfinished';
  /** Why a search that was not cut short is `unfinished`, as a sentence. */
  readonly reason?: string | undefined;
  /** The highest rate that passed at full length. */
  readonly iops?: number | undefined;
  /** The lowest rate that failed at full length. */
  readonly failsAt?: number | undefined;
  /** Of the trial at `iops`. */
  readonly metrics?: Metrics | undefined;
  readonly trials: readonly SearchTrial[];
}

export interface SearchTrial {
  /** Absent for a trial at full speed. */
  readonly askedIops?: number | undefined;
  readonly isFullLength: boolean;
  readonly passed: boolean;
  /** Why it did not pass, as a clause. */
  readonly reason?: string | undefined;
  readonly metrics: Metrics;
  /** The measured value of each condition, in their order. Null where it could not be judged. */
  readonly actuals: readonly (number | null)[];
}
