// Lays out the shared memory and the tasks for the fill pass and for an I/O test.
import type { WorkIoTest } from './work';
import type { Shift } from '../runtime/workerPool';
import { Tally } from '../runtime/counters';
import type { FillTask } from './task';

export function fillShift(files: FillTask['files']): Shift {
  const gate = new SharedArrayBuffer(4);
  const tally = new Tally();
  return {
    gate,
    tasks: [{ type: 'fill', files, gate, tally: tally.memory }],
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
      tally: tally.memory,
    })),
    streams: jobs.map(({ tally }, index) => ({ wd: jobName(index), sd: '', tallies: [tally] })),
    intervalSeconds: 1,
    intervals: Infinity,
  };
}

export function jobName(index: number): string {
  return `job ${index + 1}`;
}
