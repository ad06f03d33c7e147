// What the `# benchlens-…` comments above a definition ask. They are no part of a fingerprint.
import type { Span } from '../span';
import type { Loops } from './plan';

/** Such as `read.p99.9<=5ms`. */
export interface Condition {
  /** As it is written. */
  readonly text: string;
  /** Absent for all I/Os together. */
  readonly direction?: 'read' | 'write' | undefined;
  /** A number is a percentile of the latency, such as 99.9. */
  readonly figure: 'iops' | 'throughput' | 'mean' | 'max' | number;
  readonly comparison: '<' | '<=' | '>' | '>=';
  /** In operations per second, MiB/s or milliseconds. */
  readonly limit: number;
}

export interface SteadyDirective {
  /** The most that are run. */
  readonly rounds: number;
  /** Each entry selects the points that have these loop values. Without any, all are tracked. */
  readonly tracked: readonly Loops[];
  /** What must be steady in each of them. */
  readonly figure: 'iops' | 'throughput' | 'mean';
}

/** The directives of one rd. It has at most one of `isPreparation`, `steady` and `search`. */
export interface Directives {
  /** The `definition` of its runs. */
  readonly rd: string;
  /** Of the first of them. */
  readonly span: Span;
  readonly isPreparation: boolean;
  readonly require: readonly Condition[];
  readonly steady?: SteadyDirective | undefined;
  readonly search?: readonly Condition[] | undefined;
}

/** The number of rounds on which steadiness is judged. */
export const STEADY_WINDOW = 5;

export const DEFAULT_ROUNDS = 25;

/** A percentile is judged only where at least 10 I/Os lie beyond it. */
export function countIosNeeded(percentile: number): number {
  return Math.ceil(Number((1000 / (100 - percentile)).toPrecision(9)));
}
