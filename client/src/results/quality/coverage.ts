// Which checks some runs passed, and which could not be made.
import type { Point, RunRecord } from '#common/record';
import { CHECKS, isCheckable } from './index';

export interface CheckCoverage {
  /** The subjects of the checks that every run passed, as far as they apply to it. */
  readonly passed: readonly string[];
  readonly unchecked: readonly SkippedCheck[];
}

export interface SkippedCheck {
  readonly subject: string;
  readonly reason: string;
  /** Some other run could be checked. */
  readonly isPartial: boolean;
}

/** Takes whole records, since a summary has no intervals. */
export function findCoverage(
  runs: readonly { readonly point: Point; readonly record: RunRecord }[],
): CheckCoverage {
  const checkable = runs.filter(({ point, record }) => isCheckable(point, record));
  const passed: string[] = [];
  const unchecked: SkippedCheck[] = [];
  for (const check of CHECKS) {
    const { code, subject } = check;
    const applicable = checkable.filter(({ point }) => check.appliesTo?.(point) ?? true);
    const unwarned = applicable.filter(({ point }) => point.verdicts.every((v) => v.code !== code));
    const reasons = unwarned.flatMap(({ point, record }) => {
      if (check.findWarning(point, record)) return 'the result was stored without this check';
      return check.findObstacle?.(point, record) ?? [];
    });
    const isPartial = reasons.length < applicable.length;
    for (const reason of new Set(reasons)) unchecked.push({ subject, reason, isPartial });
    const hasPassed = reasons.length === 0 && unwarned.length === applicable.length;
    if (hasPassed && applicable.length > 0) passed.push(subject);
  }
  return { passed, unchecked };
}
