// Which points did the same work, apart from where, on how much data, and for how long.
import { fingerprint, type Parameters } from '#common/plan';
import type { Metrics, Point } from '#common/record';
import { adapterForPoint, describePoint } from '#languages';

const SIZE_TOLERANCE = 0.1;
const READ_TOLERANCE_POINTS = 5;

/** Half of the last digit that Vdbench's console prints of a rate, and of a latency. */
export const PRINTED = { iops: 0.051, latencyMs: 0.0006 };

/** Equal for points that can be compared. */
export function workloadKey(parameters: Parameters): string {
  // Without their paths, two luns with a workload each look like one lun with both.
  const luns = describePoint({ parameters }).storage.length;
  return `${fingerprint(adapterForPoint({ parameters }).comparable(parameters))} ${luns}`;
}

/** A looser key, by which a point that was imported without its profile finds its match. */
export function patternKey(parameters: Parameters): string | undefined {
  const { rate, pattern } = describePoint({ parameters });
  return rate && pattern && JSON.stringify([rate, pattern]);
}

export function hasProfile(point: Point): boolean {
  return !describePoint(point).lacksProfile;
}

/** Takes points whose known parameters agree. Where some are unknown, the measured mix decides. */
export function didSameWork(a: Point, b: Point): boolean {
  if (a.timing && b.timing) return jobKey(a) === jobKey(b);
  if (hasProfile(a) && hasProfile(b)) return true;
  const [sizeA, sizeB] = [meanTransferMib(a.metrics), meanTransferMib(b.metrics)];
  const readGap = Math.abs((a.metrics.readPct ?? 0) - (b.metrics.readPct ?? 0));
  const sizeGap = Math.abs(sizeA - sizeB) / (Math.max(sizeA, sizeB) || 1);
  return sizeGap <= SIZE_TOLERANCE && readGap <= READ_TOLERANCE_POINTS;
}

/** One run's log and its reports can be imported apart, and are still one run. */
export function isSameRun({ name, repeat, reported }: Point, other: Point): boolean {
  const agrees = (figure: keyof typeof PRINTED): boolean =>
    Math.abs((reported?.[figure] ?? NaN) - (other.reported?.[figure] ?? NaN)) <= PRINTED[figure];
  return name === other.name && repeat === other.repeat && agrees('iops') && agrees('latencyMs');
}

/** Without its input, a program's job is known by its steps and, roughly, by its scratch data. */
function jobKey(point: Point): string {
  const { diskBytes } = point.metrics;
  const steps = point.timing?.steps.map(({ name }) => name);
  return JSON.stringify(describePoint(point).inputDigest ?? [steps, diskBytes?.toPrecision(1)]);
}

function meanTransferMib({ mibPerSec = 0, iops = 0 }: Metrics): number {
  return iops > 0 ? mibPerSec / iops : 0;
}
