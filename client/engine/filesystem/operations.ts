// The operations on whole files and directories.
import { MISSING } from './controlFile';
import { fileAt } from './calls';
import type { FsdPath } from './errors';
import { deleteFile, drawXfersize, type WorkerContext, type OperationStep } from './workerContext';
import { FileTable } from './fileTable';
import type { Claim, Selector } from './selector';
import { transferStep } from './transfers';

export function createStep(context: WorkerContext): OperationStep {
  const { task, table, calls, selector } = context;
  const { operation, readShare } = task.workload;
  const exists = (file: number): boolean => table.sizeOf(file) !== MISSING;
  const onAny = (action: (file: number) => void): OperationStep =>
    fileStep(context, (file) => table.claimFile(file, exists, task.sharesFiles), action);
  const onOwn = (fits: typeof exists, action: (file: number) => void): OperationStep =>
    fileStep(context, (file) => table.claimFile(file, fits, false), action);

  switch (readShare === undefined ? operation : 'read') {
    case 'read':
    case 'write':
      return transferStep(context);
    case 'getattr':
      return onAny((file) => calls.getattr(fileAt(table, file)));
    case 'setattr':
      return onAny((file) => calls.setattr(fileAt(table, file)));
    case 'access':
      return onAny((file) => calls.access(fileAt(table, file)));
    case 'open':
    case 'close':
      return onAny((file) => calls.close(calls.open(table, file, false)));
    case 'create':
      return onOwn(
        (file) => !exists(file),
        (file) => create(context, file),
      );
    case 'delete':
      return onOwn(exists, (file) => deleteFile(context, table, file));
    case 'mkdir':
      return mkdirStep(context, selector);
    case 'rmdir':
      return rmdirStep(context);
    case 'copy':
    case 'move':
      return copyStep(context, exists);
  }
}

export function fileStep(
  { table, selector }: WorkerContext,
  claim: Claim,
  action: (file: number) => void,
): OperationStep {
  return () => {
    const file = selector.take(claim);
    if (file === undefined) return false;
    action(file);
    table.releaseFile(file);
    return true;
  };
}

export function mkdirStep({ table, calls }: WorkerContext, selector: Selector): OperationStep {
  const claim: Claim = (directory) => table.claimToMake(directory);
  return () => {
    const directory = selector.take(claim);
    if (directory === undefined) return false;
    calls.mkdir(directoryAt(table, directory));
    table.markMade(directory);
    return true;
  };
}

function rmdirStep({ table, calls, selector }: WorkerContext): OperationStep {
  const claim: Claim = (directory) => table.claimToRemove(directory);
  return () => {
    const directory = selector.take(claim);
    if (directory === undefined) return false;
    calls.rmdir(directoryAt(table, directory));
    table.markRemoved(directory);
    return true;
  };
}

function create({ table, calls }: WorkerContext, file: number): void {
  const began = performance.now();
  calls.close(calls.open(table, file, true));
  calls.count('create', began);
}

/** A move is a copy and a delete, so that its target can be on another file system. */
function copyStep(context: WorkerContext, exists: (file: number) => boolean): OperationStep {
  const { task, table, calls, pacer } = context;
  if (!task.target) throw new Error(`fwd=${task.workload.fwd} has no target.`);
  const target = new FileTable(task.target);
  const claimBoth: Claim = (file) => {
    const source = table.claimFile(file, exists, false);
    const result = source === 'taken' ? target.claimFile(file, () => true, false) : source;
    if (source === 'taken' && result !== 'taken') table.releaseFile(file);
    return result;
  };

  return fileStep(context, claimBoth, (file) => {
    if (target.sizeOf(file) !== MISSING) deleteFile(context, target, file);
    const began = performance.now();
    const [from, to] = [calls.open(table, file, false), calls.open(target, file, true)];
    const end = table.sizeOf(file);
    let offset = 0;
    while (offset < end && pacer.isRunning) {
      const size = Math.min(drawXfersize(context), end - offset);
      calls.read(from, offset, size);
      calls.writeWhatWasRead(to, offset, size);
      offset += size;
    }
    calls.close(from);
    calls.close(to);
    target.releaseFile(file);
    // What the end of the run has cut short is not counted, and keeps its source.
    if (offset < end) return;
    if (task.workload.operation === 'move') deleteFile(context, table, file);
    calls.count(task.workload.operation, began);
  });
}

function directoryAt(table: FileTable, directory: number): FsdPath {
  return { fsd: table.state.fsd, path: table.directoryPath(directory).slice(0, -1) };
}
