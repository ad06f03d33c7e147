import type { Metrics, Point } from '#common/record';
import { describePoint } from '#languages';
import { ENDS_EARLY, mayHaveEndedEarly, CHANCE, countOperations, type QualityCheck } from './check';

const TOLERANCE_POINTS = 3;

export const mixMissed: QualityCheck = {
  code: 'mix-missed',
  title: 'mix missed',
  reason: 'the mix of I/Os was not the requested one',
  subject: 'I/O mix',
  appliesTo: (point) =>
    describePoint(point).workloads.some((own) => (own.readPct ?? own.sharePct) !== undefined),
  findObstacle(point) {
    const { workloads, validates } = describePoint(point);
    if (validates) return 'validation adds reads';
    const isKnown = workloads.every(
      ({ name, readPct }) =>
        readPct === undefined || workloadMetrics(point, name)?.readPct !== undefined,
    );
    if (!isKnown) return 'the share of reads was not measured';
    const hasShares = workloads.some(({ sharePct }) => sharePct !== undefined);
    return hasShares && mayHaveEndedEarly(point) ? ENDS_EARLY : undefined;
  },
  findWarning(point) {
    if (describePoint(point).validates) return undefined;
    const signs = [...describeReadMisses(point), ...describeShareMisses(point)];
    if (signs.length === 0) return undefined;
    return {
      message: `The mix of I/Os was not the requested one: ${signs.slice(0, 3).join(', and ')}.`,
      remedy: 'Give the workload that falls short more threads, or set a rate that all can reach.',
    };
  },
};

function describeReadMisses(point: Point): string[] {
  const { workloads } = describePoint(point);
  return workloads.flatMap(({ name, readPct }) => {
    const metrics = workloadMetrics(point, name);
    const got = metrics?.readPct;
    if (!metrics || got === undefined || !isOff(got, readPct, metrics)) return [];
    const subject = workloads.length === 1 ? 'the I/Os' : `the I/Os of ${name}`;
    return `${Math.round(got)}% of ${subject} were reads, not ${readPct}%`;
  });
}

function describeShareMisses(point: Point): string[] {
  const { workloads } = describePoint(point);
  // The shares do not add up where a workload has a rate of its own.
  if (mayHaveEndedEarly(point) || workloads.some(({ hasOwnRate }) => hasOwnRate)) return [];
  return workloads.flatMap(({ name, sharePct }) => {
    const got = (100 * (workloadMetrics(point, name)?.iops ?? NaN)) / (point.metrics.iops ?? NaN);
    if (!isOff(got, sharePct, point.metrics)) return [];
    return `${name} did ${Math.round(got)}% of the I/Os, not ${Math.round(Number(sharePct))}%`;
  });
}

function workloadMetrics(point: Point, name: string): Metrics | undefined {
  const { metrics, workloads = {} } = point;
  if (describePoint(point).workloads.length === 1) return metrics;
  return Object.hasOwn(workloads, name) ? workloads[name] : undefined;
}

function isOff(gotPct: number, askedPct: number | undefined, metrics: Metrics): boolean {
  if (askedPct === undefined || askedPct < 0) return false;
  const deviation = Math.sqrt((askedPct * (100 - askedPct)) / countOperations(metrics));
  return Math.abs(gotPct - askedPct) > Math.max(TOLERANCE_POINTS, CHANCE * deviation);
}
