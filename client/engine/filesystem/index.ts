// Runs a file system profile.
import { runPhase } from '../runtime/phase';
import { EngineError } from '../runtime/protocol';
import type { Runtime } from '../runtime/runtime';
import { runSeries, RunTotals } from '../runtime/series';
import { Anchors } from './anchors';
import { addSamples, toInterval, type FileSample } from './intervals';
import { createPhase } from './phase';
import type { FileOperation, FileRun, FileWork } from './work';

/** Each call leaves garbage. A small heap makes a worker collect it before it takes much memory. */
export const WORKER_HEAP = { maxYoungGenerationSizeMb: 3, maxOldGenerationSizeMb: 96 };

const ENTRIES_BETWEEN_POLLS = 1000;

const NO_FILES = 'no file that it can use. format=restart on its rd makes them';
const IDLE_REASONS: Readonly<Partial<Record<FileOperation, string>>> = {
  create: 'no file left to create. format=directories on its rd leaves an empty tree',
  mkdir: 'no directory left to make. An rd before it with format=clean deletes them',
  rmdir: 'no empty directory. format=directories on its rd leaves an empty tree',
};

export function runFileWork(runtime: Runtime, work: FileWork): Promise<void> {
  let entriesSeen = 0;
  // The scan of a large tree is synchronous, so no timer or signal handler runs during it.
  const anchors = new Anchors(work.hasAskedAboutTrees, () => {
    if (++entriesSeen % ENTRIES_BETWEEN_POLLS === 0) runtime.pollCancel();
    runtime.cancelled.throwIfAborted();
  });
  return runSeries(runtime, work.runs, (run, index) => measure(runtime, anchors, run, index));
}

async function measure(
  runtime: Runtime,
  anchors: Anchors,
  run: FileRun,
  index: number,
): Promise<RunTotals> {
  runtime.log({ type: 'start', run: index });
  const trees = anchors.open(run);
  const totals = new RunTotals(run);
  let hasDoneWork = false;
  const report = (sample: FileSample): boolean => {
    const interval = toInterval(sample, run);
    runtime.log({ type: 'interval', ...interval });
    hasDoneWork ||= interval.total.ios > 0;
    return totals.add(sample, [interval.total]);
  };

  // A run that is out of work within its warm-up, or just after it, would have no figures or those
  // of a moment. So the whole run is reported as its one measured interval.
  const firstMeasured = run.warmupIntervals + 1;
  let whole: FileSample | undefined;
  const { isOutOfWork } = await runPhase(runtime, createPhase(run, trees), (sample) => {
    const isShort = sample.seconds < run.intervalSeconds / 4;
    const isEarly = sample.number < firstMeasured || (sample.number === firstMeasured && isShort);
    whole = isEarly ? addSamples(whole, sample) : undefined;
    return isEarly && sample.isOutOfWork ? false : report(sample);
  });
  if (isOutOfWork && whole) report({ ...whole, number: firstMeasured });

  anchors.close(trees, run.format);
  if (isOutOfWork && !hasDoneWork && !run.format) throw idleError(run);
  return totals;
}

function idleError({ rd, workloads: [first], trees }: FileRun): EngineError {
  const reason = IDLE_REASONS[first?.operation ?? 'read'] ?? NO_FILES;
  const message = `fwd=${first?.fwd} did nothing in rd=${rd}, since ${trees[first?.tree ?? 0]?.anchor} has ${reason}.`;
  return new EngineError({ code: 'no-io', message, section: 'rd', name: rd, key: 'format' });
}
