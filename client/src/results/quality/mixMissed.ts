import type { Named } from '#common/plan';
import type { Metrics, Point } from '#common/record';
import { ENDS_EARLY, mayEndEarly, operationsIn, validates, type QualityCheck } from './check';

const TOLERANCE_POINTS = 3;
/** Each I/O is drawn at random, which moves a share by up to so many deviations. */
const CHANCE = 4;

export const mixMissed: QualityCheck = {
  code: 'mix-missed',
  title: 'mix missed',
  subject: 'mix',
  appliesTo: (point) =>
    listWorkloads(point).some(({ rdpct, skew }) => typeof (rdpct ?? skew) === 'number'),
  findObstacle(point) {
    if (validates(point)) return 'validation adds reads';
    const workloads = listWorkloads(point);
    const isKnown = ({ name, rdpct }: Named): boolean =>
      rdpct === undefined ||
      (workloads.length === 1 ? point.metrics : shareOf(point, name))?.readPct !== undefined;
    if (!workloads.every(isKnown)) return 'the share of reads was not measured';
    const hasSkew = workloads.some(({ skew }) => skew !== undefined);
    return hasSkew && mayEndEarly(point) ? ENDS_EARLY : undefined;
  },
  findWarning(point) {
    if (validates(point)) return undefined;
    const signs = [...readShares(point), ...skews(point)];
    if (signs.length === 0) return undefined;
    return {
      message: `The mix was missed: ${signs.slice(0, 3).join(', and ')}.`,
      remedy: 'Give the workload that falls short more threads, or set a rate that all can reach.',
    };
  },
};

function listWorkloads(point: Point): readonly Named[] {
  const { rd, wds, fwds = [] } = point.parameters;
  const all = [...wds, ...fwds];
  // An imported run without its profile has the share that Vdbench lists for it.
  return all.length > 0 ? all : [{ name: '', rdpct: rd.rdpct }];
}

function readShares(point: Point): string[] {
  const askers = listWorkloads(point);
  return askers.flatMap(({ name, rdpct }) => {
    const metrics = askers.length === 1 ? point.metrics : shareOf(point, name);
    const got = metrics?.readPct;
    if (!metrics || got === undefined || !isOff(got, rdpct, metrics)) return [];
    const subject = askers.length === 1 ? 'the I/Os' : `the I/Os of ${name}`;
    return `${Math.round(got)}% of ${subject} were reads, not ${String(rdpct)}%`;
  });
}

function skews(point: Point): string[] {
  const { wds, fwds = [] } = point.parameters;
  const all: readonly Named[] = [...wds, ...fwds];
  // A workload with a rate of its own takes no part in the sharing out.
  if (mayEndEarly(point) || all.some(({ iorate }) => iorate !== undefined)) return [];
  return all.flatMap(({ name, skew }) => {
    const got = (100 * (shareOf(point, name)?.iops ?? NaN)) / (point.metrics.iops ?? NaN);
    if (!isOff(got, skew, point.metrics)) return [];
    return `${name} did ${Math.round(got)}% of the I/Os, not ${Math.round(Number(skew))}%`;
  });
}

function shareOf({ workloads }: Point, name: string): Metrics | undefined {
  return workloads && Object.hasOwn(workloads, name) ? workloads[name] : undefined;
}

function isOff(gotPct: number, askedPct: unknown, metrics: Metrics): boolean {
  if (typeof askedPct !== 'number' || askedPct < 0) return false;
  const deviation = Math.sqrt((askedPct * (100 - askedPct)) / operationsIn(metrics));
  return Math.abs(gotPct - askedPct) > Math.max(TOLERANCE_POINTS, CHANCE * deviation);
}
