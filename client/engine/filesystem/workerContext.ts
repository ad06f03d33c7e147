import { MISSING } from './controlFile';
import { TimedCalls, fileAt } from './calls';
import { FileTable } from './fileTable';
import { Pacer } from './pacer';
import { Selector } from './selector';
import type { FileTask } from './task';

/** One worker's objects for one task. */
export interface WorkerContext {
  readonly task: FileTask;
  readonly table: FileTable;
  readonly selector: Selector;
  readonly pacer: Pacer;
  readonly calls: TimedCalls;
}

/** Does one requested operation. Returns false when there is none left to do. */
export interface OperationStep {
  (): boolean;
  /** Closes what is still open when the run stops. */
  readonly end?: () => void;
}

export function createContext(task: FileTask): WorkerContext {
  const { workload, candidates, producers } = task;
  const pacer = new Pacer(task);
  const selector = new Selector(candidates, workload.fileselect, pacer, producers);
  return { task, table: new FileTable(task.tree), selector, pacer, calls: new TimedCalls(task) };
}

/** The file must be claimed. */
export function deleteFile({ calls }: WorkerContext, table: FileTable, file: number): void {
  calls.delete(fileAt(table, file));
  table.state.sizes[file] = MISSING;
}

export function drawXfersize({ task: { workload } }: WorkerContext): number {
  let left = workload.xfersizes.length === 1 ? 0 : Math.random();
  for (const { size, share } of workload.xfersizes) {
    left -= share;
    if (left < 0) return size;
  }
  return workload.xfersizes[0]?.size ?? 0;
}
