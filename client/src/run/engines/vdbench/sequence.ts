import type { Job } from '#run/job';
import { relativeRate } from '#common/plan/rates';
import { FILL } from '#formats/vdbench/heading';
import { batchesOf, printedNames } from './batches';

/** A run that Vdbench has started, and that the job has. */
export interface Started {
  /** Its position in the job. Absent for the fill. */
  readonly run: number | undefined;
  readonly interval: number;
}

/**
 * Gives the function that is told the name of each run that Vdbench starts, in turn. It answers
 * only for the run that is due, so nothing else is ever taken for a planned point.
 */
export function sequenceOf(job: Job): (name: string) => Started | undefined {
  const batches = batchesOf(job);
  const names = printedNames(batches);
  // A format reports at the interval of its rd, which a smoke test shortens.
  const intervals = batches.flatMap(({ format, point, curve, main }) =>
    [format, point, ...curve].flatMap((run) => (run ? main.interval : [])),
  );
  let next = 0;
  let hasFilled = false;

  const isCalled = (index: number, name: string): boolean => {
    const run = job.runs[index];
    if (!run) return false;
    const rate = relativeRate(run);
    const ending = rate?.of === 'previous' ? `_(${rate.percent}%)` : '';
    return [names[index], run.rd].some((known) => name === known || name === `${known}${ending}`);
  };
  return (name) => {
    if (name === FILL && next === 0 && !hasFilled) {
      hasFilled = true;
      return { run: undefined, interval: 1 };
    }
    // Only `stopcurve` skips runs: the rest of a curve.
    let due = next;
    while (!isCalled(due, name) && mayBeSkipped(job, due)) due++;
    if (!isCalled(due, name)) return undefined;
    next = due + 1;
    return { run: due, interval: intervals[due] ?? 1 };
  };
}

function mayBeSkipped({ runs }: Job, index: number): boolean {
  const run = runs[index];
  return run !== undefined && 'stopcurve' in run.parameters.rd && relativeRate(run)?.of === 'curve';
}
