// Lays out the shared memory and the tasks for the fill pass and for each run.
import type { WorkIoTest, WorkRun, WorkSd } from '../work';
import type { Shift } from './crew';
import { Tally } from './tally';
import type { FillTask, IoTask, Pace } from './task';

export function fillShift(files: FillTask['files']): Shift {
  const gate = new SharedArrayBuffer(4);
  const tally = new Tally();
  return {
    gate,
    tasks: [{ type: 'fill', files, gate, tallies: [tally.memory] }],
    streams: [{ wd: '', sd: '', tallies: [tally] }],
    intervalSeconds: 1,
    intervals: Infinity,
  };
}

/** Each job has a file and a thread of its own. */
export function ioTestShift(test: WorkIoTest, descriptors: readonly number[]): Shift {
  const gate = new SharedArrayBuffer(4);
  const jobs = descriptors.map((descriptor) => ({ descriptor, tally: new Tally() }));
  return {
    gate,
    tasks: jobs.map(({ descriptor, tally }) => ({
      type: 'ioTest',
      test,
      descriptor,
      gate,
      tallies: [tally.memory],
    })),
    streams: jobs.map(({ tally }, index) => ({ wd: jobName(index), sd: '', tallies: [tally] })),
    intervalSeconds: 1,
    intervals: Infinity,
  };
}

export function jobName(index: number): string {
  return `job ${index + 1}`;
}

/** Each sd has a pool of threads, and any of them serves any workload on that sd. */
export function runShift(
  run: WorkRun,
  opened: readonly { sd: WorkSd; descriptor: number }[],
): Shift {
  const gate = new SharedArrayBuffer(4);
  const paces = pacesOf(run);
  const tasks: IoTask[] = [];
  const streams = opened.flatMap(({ sd: planned, descriptor }, index) => {
    const isEven = run.rate === undefined && !run.keepsShares;
    const sd = isEven
      ? { ...planned, streams: planned.streams.map((stream) => ({ ...stream, share: 1 })) }
      : planned;
    const cursors = new SharedArrayBuffer(8 * sd.streams.length);
    const byThread = Array.from({ length: sd.threads }, () => sd.streams.map(() => new Tally()));
    for (const tallies of byThread) {
      const pace = paces[index] ?? { type: 'free' };
      tasks.push({
        type: 'io',
        sd,
        descriptor,
        gate,
        cursors,
        pace,
        tallies: tallies.map(({ memory }) => memory),
      });
    }
    return sd.streams.map(({ wd }, stream) => ({
      wd,
      sd: sd.name,
      tallies: byThread.flatMap((tallies) => tallies[stream] ?? []),
    }));
  });
  const onStart = (): void => {
    for (const pace of paces) {
      if (pace.type === 'rate')
        Atomics.store(new BigInt64Array(pace.due), 0, process.hrtime.bigint());
    }
  };
  return {
    gate,
    tasks,
    streams,
    intervalSeconds: run.intervalSeconds,
    intervals: run.intervals,
    hasWarmup: true,
    onStart,
  };
}

function pacesOf({ rate, keepsShares, sds }: WorkRun): Pace[] {
  const shares = sds.map(({ streams }) => streams.reduce((sum, { share }) => sum + share, 0));
  if (rate !== undefined) {
    return shares.map((share) => ({
      type: 'rate',
      perSecond: rate * share,
      due: new SharedArrayBuffer(8),
    }));
  }
  if (!keepsShares || sds.length === 1) return sds.map(() => ({ type: 'free' }));
  // The lead lets every sd keep all its threads busy while the slowest catches up.
  const lead = Math.max(
    ...sds.map(({ threads }, index) => (4 * threads + 32) / (shares[index] ?? 1)),
  );
  const issued = new SharedArrayBuffer(8 * sds.length);
  return sds.map((_, own) => ({ type: 'shares', shares, own, lead, issued }));
}
