import { compact } from '#common/numberText';
import type { Point } from '#common/record';
import { counted } from '#common/words';
import { describePoint, termsFor } from '#languages';
import { ENDS_EARLY, hasPhases, isFlatOut, mayHaveEndedEarly, type QualityCheck } from './check';

const LEAST_SHARE = 0.5;

/** By Little's law, IOPS times latency is the mean number of I/Os in flight. */
export const idleThreads: QualityCheck = {
  code: 'idle-threads',
  title: 'threads idle',
  reason: 'the queue was not kept full',
  subject: 'queue depth',
  // The threads of a file system run also open and close, which its latency leaves out.
  appliesTo: (point) =>
    isFlatOut(point) &&
    !describePoint(point).isFileSystem &&
    !point.operations?.['sync'] &&
    !hasPhases(point),
  findObstacle,
  findWarning(point) {
    if (findObstacle(point)) return undefined;
    const { iops = 0, latencyMs = 0 } = point.metrics;
    const { outstandingIos: threads = 0, workloads } = describePoint(point);
    const inFlight = (iops * latencyMs) / 1000;
    if (!(inFlight < LEAST_SHARE * threads)) return undefined;
    const isHeldBack = workloads.some(({ sharePct }) => sharePct !== undefined);
    return {
      message: `The queue was not kept full: on average ${compact(inFlight)} I/Os were in flight (IOPS × latency), but ${counted(threads, 'thread')} ${threads === 1 ? 'was' : 'were'} requested.`,
      remedy: isHeldBack
        ? 'With skew=, the slowest workload slows the others down. Remove skew= to fill every queue.'
        : `The threads spent their time outside the storage. Look at the CPU load on the target${termsFor(point).idleHint}.`,
    };
  },
};

function findObstacle(point: Point): string | undefined {
  if (!point.metrics.iops || !point.metrics.latencyMs) return 'no latency was measured';
  if (!describePoint(point).outstandingIos) return 'the number of threads is unknown';
  return mayHaveEndedEarly(point) ? ENDS_EARLY : undefined;
}
