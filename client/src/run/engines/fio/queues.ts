// Where fio keeps a stream's I/Os in flight with a queue of the kernel's, and not with a thread for
// each. Which interface serves the queue is found out on the target, by queues.sh.
import type { Run } from '#common/plan';
import { hasOneCursor, isDirect, isPaced, isSynchronous, meanTransfer } from './streams';
import type { FioStream } from './streams';

/** A job gets this many small I/Os before another processor gets a job. */
const DEPTH_PER_JOB = 8;

/** In a shallower queue, the device runs short of I/Os while a batch is made ready. */
const BATCH_DEPTH = 64;

/** The processor time of a larger transfer grows with its size. */
const SMALL_TRANSFER = 32 * 1024;

/** Jobs that each keep `depth` I/Os in flight. */
export interface JobQueues {
  readonly jobs: number;
  readonly depth: number;
}

/** Copies of a job that follows a cursor would all read the same blocks. */
export function jobCount({ wd, threads }: FioStream): number {
  return hasOneCursor(wd) ? (wd.streams ?? 1) : threads;
}

/** Without queues of choice, only a stream that must stay in order has one. */
export function threadLayout(stream: FioStream): JobQueues {
  const jobs = jobCount(stream);
  return { jobs, depth: isDirect(stream.sd) ? stream.threads / jobs : 1 };
}

/** The stream's threads as the queues of a few jobs, for so many processors. */
export function queueLayout(stream: FioStream, run: Run, cpus: number): JobQueues[] {
  const { wd, threads } = stream;
  if (!canUseQueues(stream, run)) return [threadLayout(stream)];
  const load = threads * Math.max(1, meanTransfer(wd) / SMALL_TRANSFER);
  const most = Math.max(1, Math.min(cpus, threads, Math.ceil(load / DEPTH_PER_JOB)));
  // A power of two, so that the usual numbers of threads give depths that io_uring keeps to.
  const jobs = 2 ** Math.floor(Math.log2(most));
  const depth = Math.floor(threads / jobs);
  const deeper = threads % jobs;
  const layout = [
    { jobs: deeper, depth: depth + 1 },
    { jobs: jobs - deeper, depth },
  ];
  return layout.filter((queues) => queues.jobs > 0);
}

/** libaio is in every version of fio. The script puts the interface that it has chosen in its place. */
export function queueOptions({ wd }: FioStream, depth: number): string[] {
  if (depth <= 1) return [];
  // A batch saves system calls, but the kernel would merge the neighbours in it.
  const isBatched = depth >= BATCH_DEPTH && isRandom(wd) && meanTransfer(wd) <= SMALL_TRANSFER;
  const batch = [`iodepth_batch_submit=${depth}`, `iodepth_batch_complete_max=${depth}`];
  return ['ioengine=libaio', `iodepth=${depth}`, ...(isBatched ? batch : [])];
}

/**
 * A queue would change the workload of the others. Buffered and synchronous I/O block in the call.
 * A job that waits for its rate or its skew drains its queue first, or notices completions late.
 */
function canUseQueues({ wd, sd }: FioStream, run: Run): boolean {
  const waits = isPaced(run) || wd.skew !== undefined;
  return isDirect(sd) && !isSynchronous(sd) && !hasOneCursor(wd) && !waits;
}

function isRandom(wd: FioStream['wd']): boolean {
  return wd.seekpct >= 100 && !hasOneCursor(wd);
}
