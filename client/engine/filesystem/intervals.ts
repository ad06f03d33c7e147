// Turns the counts of each operation into an interval's totals, as Vdbench reports them.
import { groupBy } from '#common/lists';
import { addCounts, type Counts, type Interval } from '#common/record/counts';
import type { IntervalSample } from '../runtime/phase';
import { requestedOperations, type FileOperation, type FileRun } from './work';

/** A format has no fwd. */
export interface OperationLabels {
  readonly fwd: string;
  readonly fsd: string;
  readonly operation: FileOperation;
}

export type FileSample = IntervalSample<OperationLabels>;

type OperationCounts = OperationLabels & Counts;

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
export function addSamples(first: FileSample | undefined, second: FileSample): FileSample {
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
      ...(counts.operation === 'write' ? {} : { writes: 0, writeMs: 0 }),
      sequential: undefined,
    })),
  );
}

function addByLabel(
  groups: readonly OperationCounts[],
  label: keyof OperationLabels,
  add: (own: readonly OperationCounts[]) => Counts,
): Record<string, Counts> {
  const named = groups.filter((group) => group[label] !== '');
  const byName = [...groupBy(named, (group) => group[label])];
  return Object.fromEntries(byName.map(([name, own]) => [name, add(own)]));
}
