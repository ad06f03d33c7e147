// How many jobs serve a stream, and how fast. fio's rate limit is a whole number of I/Os per
// second, for each job and each direction, and 0 means no limit at all. So a stream's rate is
// dealt out among its jobs. One job with `io_submit_mode=offload` would need none of this, but
// that mode can deadlock.
import { sumBy } from '#common/lists';
import type { Run } from '#common/plan';
import { jobCount, threadLayout, type JobQueues } from './queues';
import { isDeterministic, isMixed, readPercent, type FioStream } from './streams';

/** fio times the gaps in whole microseconds, which from this rate up costs more than 0.5%. */
const INEXACT_RATE_PER_JOB = 5000;
const MAX_FLOW_WEIGHT = 1000;

/** Jobs that are all alike. */
export interface JobGroup extends JobQueues {
  readonly direction: 'read' | 'write' | 'rw';
  /** One job's part of the stream's I/Os, from 0 to 1. */
  readonly portion: number;
  readonly options: readonly string[];
}

interface Pacing {
  readonly groups: readonly JobGroup[];
  readonly approximations: readonly string[];
}

/** The parts of the run's rate that are a stream's reads, and its writes. */
export function rateParts({ wd, share }: FioStream): [number, number] {
  return [(share * readPercent(wd)) / 100, (share * (100 - readPercent(wd))) / 100];
}

export function paceAtFullSpeed(
  stream: FioStream,
  all: readonly FioStream[],
  layout: readonly JobQueues[],
): Pacing {
  const { wd } = stream;
  const direction = isMixed(wd) ? 'rw' : wd.rdpct > 0 ? 'read' : 'write';
  const inFlight = sumBy(layout, ({ jobs, depth }) => jobs * depth);
  const groupsWith = (options: readonly string[]): JobGroup[] =>
    layout.map((queues) => ({ ...queues, direction, portion: queues.depth / inFlight, options }));
  if (wd.skew === undefined) return { groups: groupsWith([]), approximations: [] };

  const weightOf = (one: FioStream): number => one.share / jobCount(one);
  const weight = (MAX_FLOW_WEIGHT * weightOf(stream)) / Math.max(...all.map(weightOf));
  // Without a sleep, a job that is ahead spins, and takes the processor from the one behind.
  const options = [`flow=${Math.max(1, Math.round(weight))}`, 'flow_sleep=20'];
  return {
    groups: groupsWith(options),
    approximations: [
      'At full speed, fio keeps to skew= by pausing the workloads that are ahead, which can lower the total.',
    ],
  };
}

/** `print_rate_jobs` in steps.sh does the same for a rate that is known only on the target. */
export function paceAtRate(stream: FioStream, rate: number, run: Run): Pacing {
  const wanted = rateParts(stream).map((part) => part * rate);
  const whole = wanted.map((each) => (each > 0 ? Math.max(1, Math.round(each)) : 0));
  const [allReads = 0, allWrites = 0] = whole;
  const { jobs, depth } = threadLayout(stream);
  const groups = new Map<string, JobGroup>();
  for (let job = 0; job < jobs; job++) {
    const reads = Math.floor((allReads + jobs - 1 - job) / jobs);
    const writes = Math.floor((allWrites + job) / jobs);
    if (reads + writes === 0) continue;
    const limit = `rate_iops=${reads},${writes}`;
    groups.set(limit, {
      jobs: (groups.get(limit)?.jobs ?? 0) + 1,
      depth,
      direction: writes === 0 ? 'read' : reads === 0 ? 'write' : 'rw',
      portion: (reads + writes) / (allReads + allWrites),
      options: [limit],
    });
  }

  const name = `${stream.wd.name} on ${stream.sd.name}`;
  const approximations = wanted.flatMap((each, index) => {
    const done = whole[index] ?? 0;
    if (Math.abs(done - each) <= each / 100) return [];
    const what = index === 0 ? 'reads' : 'writes';
    return `fio takes whole rates, so ${name} does ${done} ${what} per second instead of ${Number(each.toPrecision(3))}.`;
  });
  if (Math.max(...whole) / jobs > INEXACT_RATE_PER_JOB && !isDeterministic(run)) {
    approximations.push(
      `fio times I/Os in whole microseconds, so ${name} can exceed its high rate by some percent.`,
    );
  }
  return { groups: [...groups.values()], approximations };
}
