// Runs a file system profile, and totals each interval's operations as Vdbench reports them.
import { groupBy } from '#common/lists';
import { addCounts, type Counts, type Interval } from '#common/record/counts';
import { addByLabel } from '../runtime/counters';
import { runPhase, type IntervalSample } from '../runtime/phase';
import { EngineError } from '../runtime/protocol';
import type { Runtime } from '../runtime/runtime';
import { runSeries, RunTotals } from '../runtime/series';
import { AnchorScanner } from './anchors';
import { createPhase, type OperationLabels } from './phase';
import { requestedOperations, type FileOperation, type FileRun, type FileWork } from './work';

/** Each call leaves garbage. A small heap makes a worker collect it before it takes much memory. */
export const WORKER_HEAP = { maxYoungGenerationSizeMb: 3, maxOldGenerationSizeMb: 96 };

const ENTRIES_BETWEEN_POLLS = 1000;

const NO_FILES = 'no file that it can use. Add format=restart to its rd to create the files';
const IDLE_REASONS: Readonly<Partial<Record<FileOperation, string>>> = {
  create: 'no file left to create. Add format=directories to its rd to start with an empty tree',
  mkdir: 'no directory left to create. Put an rd with format=clean before it to delete them',
  rmdir: 'no empty directory. Add format=directories to its rd to start with an empty tree',
};

type FileSample = IntervalSample<OperationLabels>;

type OperationCounts = OperationLabels & Counts;

export function runFileWork(runtime: Runtime, work: FileWork): Promise<void> {
  let entriesSeen = 0;
  // The scan of a large tree is synchronous, so no timer or signal handler runs during it.
  const anchors = new AnchorScanner(() => {
    if (++entriesSeen % ENTRIES_BETWEEN_POLLS === 0) runtime.pollCancel();
    runtime.cancelled.throwIfAborted();
  });
  return runSeries(runtime, work.runs, (run, index) => measure(runtime, anchors, run, index));
}

async function measure(
  runtime: Runtime,
  anchors: AnchorScanner,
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

/**
 * The count and the latency are those of the operations that each workload asks for. As in Vdbench,
 * all opens or closes count if any workload asks for them, and the bytes are of all reads and writes.
 */
export function toInterval(sample: FileSample, { workloads }: FileRun): Interval {
  const { number, seconds, groups, cpuPct } = sample;
  const requested = new Set(workloads.flatMap(requestedOperations));
  const byFwd = groupBy(workloads, ({ fwd }) => fwd);
  const isRequested = ({ fwd, operation }: OperationCounts): boolean =>
    operation === 'open' || operation === 'close'
      ? requested.has(operation)
      : (byFwd.get(fwd) ?? workloads).some((own) => requestedOperations(own).includes(operation));
  const addRequested = (own: readonly OperationCounts[]): Counts => {
    const { bytes, reads, writes, readMs, writeMs } = addOperations(own);
    return { ...addOperations(own.filter(isRequested)), bytes, reads, writes, readMs, writeMs };
  };
  const listed = groups.filter(({ operation, ios }) => ios > 0 || requested.has(operation));
  return {
    number,
    seconds,
    total: addRequested(groups),
    workloads: addByLabel(groups, 'fwd', addRequested),
    storage: addByLabel(groups, 'fsd', addRequested),
    operations: addByLabel(listed, 'operation', addOperations),
    cpuPct,
  };
}

/** Both samples are of one phase, and so have the same groups in the same order. */
function addSamples(first: FileSample | undefined, second: FileSample): FileSample {
  if (!first) return second;
  const seconds = first.seconds + second.seconds;
  const cpuPct =
    first.cpuPct === undefined || second.cpuPct === undefined
      ? (first.cpuPct ?? second.cpuPct)
      : (first.cpuPct * first.seconds + second.cpuPct * second.seconds) / seconds;
  return {
    ...second,
    seconds,
    cpuPct,
    bytesRead: first.bytesRead + second.bytesRead,
    bytesWritten: first.bytesWritten + second.bytesWritten,
    groups: second.groups.map((own, index) => ({
      ...own,
      ...addCounts([own, ...first.groups.slice(index, index + 1)]),
    })),
  };
}

/** `Counters` takes every call but a read for a write, and has a sequential share that is unused here. */
function addOperations(groups: readonly OperationCounts[]): Counts {
  return addCounts(
    groups.map((counts) => ({
      ...counts,
      ...(counts.operation !== 'write' && {
        writes: 0,
        writeMs: 0,
        histogram: counts.writeHistogram,
        writeHistogram: undefined,
      }),
      sequential: undefined,
    })),
  );
}
