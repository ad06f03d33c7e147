import { compact, percentText } from '#common/numberText';
import type { Point, RunRecord } from '#common/record';
import { describePoint, rateUnit, termsFor } from '#languages';
import {
  ENDS_EARLY,
  hasPhases,
  isFlatOut,
  mayHaveEndedEarly,
  CHANCE,
  countOperations,
} from './check';
import type { QualityCheck } from './check';

const TOLERANCE = 0.05;

export const rateMissed: QualityCheck = {
  code: 'rate-missed',
  title: 'rate missed',
  reason: 'the rate was not the requested one',
  subject: 'rate',
  appliesTo: (point) => describePoint(point).rate !== undefined && !isFlatOut(point),
  findObstacle(point, record) {
    if (mayHaveEndedEarly(point)) return ENDS_EARLY;
    if (hasPhases(point)) return 'the load changed during the point';
    return findRequestedRate(point, record)
      ? undefined
      : 'the requested rate is not known, or was not constant';
  },
  findWarning(point, record) {
    const miss = findRateMiss(point, record);
    if (!miss) return undefined;
    const { asked, off } = miss;
    return {
      message: `The requested rate was missed: ${compact(point.metrics.iops ?? 0)} ${rateUnit(point)} is ${percentText(100 * Math.abs(off))} ${off < 0 ? 'below' : 'above'} the requested ${compact(asked)}.`,
      remedy:
        off < 0
          ? `Raise ${termsFor(point).depth}. If that does not help, the storage cannot keep up, and the latency is that of overloaded storage.`
          : `If the engine was making up for a slow start, lengthen ${termsFor(point).warmup}. Validation adds reads too.`,
    };
  },
};

export function findRateMiss(
  point: Point,
  record: RunRecord,
): { asked: number; off: number } | undefined {
  const { iops } = point.metrics;
  const { rate, validates } = describePoint(point);
  const asked = findRequestedRate(point, record);
  if (!iops || !asked || mayHaveEndedEarly(point) || hasPhases(point)) return undefined;
  const off = iops / asked - 1;
  const byChance =
    CHANCE / Math.sqrt(countOperations({ ...point.metrics, ios: undefined, iops: asked }));
  // Vdbench rounds a percentage's rate up, so only a shortfall of it means anything.
  const isMiss =
    Math.abs(off) > Math.max(TOLERANCE, byChance) &&
    (off < 0 || (rate?.kind === 'fixed' && !validates));
  return isMiss ? { asked, off } : undefined;
}

function findRequestedRate(point: Point, { points }: RunRecord): number | undefined {
  const { rate } = describePoint(point);
  if (rate?.kind !== 'relative') return rate?.kind === 'fixed' ? rate.perSecond : undefined;
  const base = points.slice(0, points.indexOf(point)).findLast((other) => {
    if (rate.of === 'previous') return other.fingerprint === point.parameters.base;
    const { rate: otherRate } = describePoint(other);
    return otherRate?.kind === 'max' && otherRate.isCurveTop;
  });
  // Vdbench takes the percentage of its own average.
  const baseRate = base?.reported?.iops ?? base?.metrics.iops;
  return baseRate && (baseRate * rate.percent) / 100;
}
