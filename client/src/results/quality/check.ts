import type { Point, QualityWarning, RunRecord } from '#common/record';
import { describePoint } from '#languages';

/** One kind of quality warning. It reads a point's settings through `describePoint`. */
export interface QualityCheck {
  readonly code: string;
  /** A few words, for the end of a line. */
  readonly title: string;
  /** Why the figures may mislead, as a clause that follows "because". */
  readonly reason: string;
  /** What is checked, for a list of the checks that passed. */
  readonly subject: string;
  /** The other methods get only these points. Without this, it applies to every point. */
  appliesTo?(point: Point, record: RunRecord): boolean;
  /** Why the check cannot be made, as a clause. */
  findObstacle?(point: Point, record: RunRecord): string | undefined;
  /** Absent where the point passes, or cannot be checked. */
  findWarning(point: Point, record: RunRecord): Omit<QualityWarning, 'code'> | undefined;
}

/** Chance alone moves a count of random I/Os by up to this many standard deviations. */
export const CHANCE = 4;

export function isFlatOut(point: Point): boolean {
  return describePoint(point).rate?.kind === 'max';
}

/** It may have stopped when its work was done, part of the way through an interval. */
export function mayHaveEndedEarly(point: Point): boolean {
  const { measuredSec = 0, mayEndEarly = false } = describePoint(point);
  const { elapsedSec = measuredSec } = point.metrics;
  return mayEndEarly || elapsedSec < measuredSec - point.parameters.rd.interval / 2;
}

/** Its workloads began or ended at different times, or a pass that verifies followed them. */
export function hasPhases({ verdicts, operations }: Point): boolean {
  return (
    verdicts.some(({ code }) => code === 'uneven-jobs') || operations?.['verify'] !== undefined
  );
}

/** How many operations a point's figures rest on. */
export function countOperations({ ios, iops = 0, elapsedSec = 1 }: Point['metrics']): number {
  return ios ?? iops * elapsedSec;
}

export const ENDS_EARLY = 'the run may have ended before its time was up';
