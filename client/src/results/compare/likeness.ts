// An imported point may lack parameters. Then what it did has to tell whether it is like another.
import type { Metrics, Point } from '#common/record';
import { hasProfile } from './workload';

const SIZE_TOLERANCE = 0.1;
const READ_TOLERANCE_POINTS = 5;

/** Half of the last digit that Vdbench's console prints of a rate, and of a latency. */
export const PRINTED = { iops: 0.051, latencyMs: 0.0006 };

/** Takes points whose parameters agree, as far as they are known. */
export function didTheSame(a: Point, b: Point): boolean {
  if (a.timing && b.timing) return jobOf(a) === jobOf(b);
  if (hasProfile(a.parameters) && hasProfile(b.parameters)) return true;
  const [sizeA, sizeB] = [sizeOf(a.metrics), sizeOf(b.metrics)];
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

/** Without its input, a Molpro job is known by its steps and, roughly, by its scratch data. */
function jobOf({ parameters, timing, metrics: { diskBytes } }: Point): string {
  const steps = timing?.steps.map(({ name }) => name);
  return JSON.stringify(parameters.rd.input ?? [steps, diskBytes?.toPrecision(1)]);
}

function sizeOf({ mibPerSec = 0, iops = 0 }: Metrics): number {
  return iops > 0 ? mibPerSec / iops : 0;
}
