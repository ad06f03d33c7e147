import type { Point, RunRecord } from '#common/record';

/** One reason to doubt a point. */
export interface QualityCheck {
  readonly code: string;
  /** A few words, for the end of a line. */
  readonly title: string;
  /** What is checked, for a list of the checks that passed. */
  readonly subject: string;
  /** Without this, it applies to every point. */
  appliesTo?(point: Point): boolean;
  /** Why the check cannot be made, as a clause. */
  findObstacle?(point: Point, record: RunRecord): string | undefined;
  /** Absent where there is no such reason, or no way to tell. */
  findWarning(point: Point, record: RunRecord): { message: string; remedy: string } | undefined;
}

/** A number, `max`, `curve`, a percentage, or a list of rates and times. */
export function rateOf({ parameters: { rd } }: Point): unknown {
  return rd.iorate ?? rd.fwdrate;
}

export function isFlatOut(point: Point): boolean {
  return rateOf(point) === 'max' || rateOf(point) === 'curve';
}

export function isFileRun({ parameters }: Point): boolean {
  return parameters.rd.fwdrate !== undefined;
}

/** It may stop when its work is done, part of the way through an interval. */
export function mayEndEarly({ parameters: { rd, wds }, metrics }: Point): boolean {
  const planned = (rd.elapsed ?? 0) - (rd.warmup > 0 ? 0 : rd.interval);
  const wasShort = (metrics.elapsedSec ?? planned) < planned - rd.interval / 2;
  return wasShort || rd.maxdata !== undefined || wds.some(({ seekpct }) => seekpct < 0);
}

/** Validation reads each block before it is written again, beyond the rate and the mix. */
export function validates({ parameters: { general = {} } }: Point): boolean {
  return general.validate !== undefined || general.journal !== undefined;
}

/** How many operations a point's figures rest on. */
export function operationsIn({ ios, iops = 0, elapsedSec = 1 }: Point['metrics']): number {
  return ios ?? iops * elapsedSec;
}

export const ENDS_EARLY = 'the run may have ended before its time was up';
