import { counted } from '../../../../server/src/common/words';
import { compact } from '../../report/figures';
import { isFileRun, isFlatOut, mayEndEarly, type Check } from './check';

const LEAST_SHARE = 0.5;

/** By Little's law, IOPS times latency is the mean number of I/Os in flight. */
export const idleThreads: Check = {
  code: 'idle-threads',
  title: 'threads idle',
  judge(point) {
    const { iops, latencyMs } = point.metrics;
    // The threads of a file system run also open and close, which its latency leaves out.
    if (!iops || !latencyMs || !isFlatOut(point) || isFileRun(point) || mayEndEarly(point)) {
      return undefined;
    }
    const { rd, sds, wds } = point.parameters;
    const threads = sds.reduce((sum, sd) => sum + sd.threads, 0) || Number(rd['threads']);
    const inFlight = (iops * latencyMs) / 1000;
    if (!(inFlight < LEAST_SHARE * threads)) return undefined;
    const isHeldBack = wds.some(({ skew }) => skew !== undefined);
    return {
      message: `The queue was not kept full: IOPS × latency is ${compact(inFlight)} I/Os in flight, with ${counted(threads, 'thread')} asked for.`,
      remedy: isHeldBack
        ? 'With skew=, the slowest workload holds the others back. Leave it out to fill every queue.'
        : 'The time went outside the storage. Look at the load on the client, and at jvms= for Vdbench.',
    };
  },
};
