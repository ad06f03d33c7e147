// The operations that a file workload can ask for, each as a step that a worker repeats.
import { TimedCalls, type OpenFile } from './calls';
import { MISSING } from './controlFile';
import { FileTable } from './fileTable';
import { Pacer } from './pacer';
import { FileSelector, type TryReserve } from './selector';
import type { FileTask } from './task';

/** One worker's objects for one task. */
export interface WorkerContext {
  readonly task: FileTask;
  readonly table: FileTable;
  readonly selector: FileSelector;
  readonly pacer: Pacer;
  readonly calls: TimedCalls;
}

/** Does one requested operation. Returns false when there is none left to do. */
interface OperationStep {
  (): boolean;
  /** Closes what is still open when the run stops. */
  readonly end?: () => void;
}

/** One thread's reads and writes in one file, from its open to its close. */
interface FileAccess {
  readonly open: OpenFile;
  offset: number;
  bytesLeft: number;
  transfersLeft: number;
}

export function createContext(task: FileTask): WorkerContext {
  const pacer = new Pacer(task);
  const selector = new FileSelector(task.candidates, task.workload.fileselect, pacer);
  return { task, table: new FileTable(task.tree), selector, pacer, calls: new TimedCalls(task) };
}

export function createStep(context: WorkerContext): OperationStep {
  const { task, table, calls, selector } = context;
  const { operation, readShare } = task.workload;
  const exists = (file: number): boolean => table.sizeOf(file) !== MISSING;
  const onExisting = (action: (file: number) => void): OperationStep =>
    fileStep(context, (file) => table.claimFile(file, exists, task.sharesFiles), action);
  const onExclusive = (fits: typeof exists, action: (file: number) => void): OperationStep =>
    fileStep(context, (file) => table.claimFile(file, fits, false), action);

  switch (readShare === undefined ? operation : 'read') {
    case 'read':
    case 'write':
      return transferStep(context);
    case 'getattr':
      return onExisting((file) => calls.getattr(table.filePath(file)));
    case 'setattr':
      return onExisting((file) => calls.setattr(table.filePath(file)));
    case 'access':
      return onExisting((file) => calls.access(table.filePath(file)));
    case 'open':
    case 'close':
      return onExisting((file) => calls.close(calls.open(table, file, false)));
    case 'create':
      return onExclusive(
        (file) => !exists(file),
        (file) => create(context, file),
      );
    case 'delete':
      return onExclusive(exists, (file) => calls.deleteFile(table, file));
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
  claim: TryReserve,
  action: (file: number) => void,
): OperationStep {
  return claimStep(selector, claim, (file) => {
    action(file);
    table.releaseFile(file);
  });
}

export function mkdirStep({ table, calls }: WorkerContext, selector: FileSelector): OperationStep {
  const claim: TryReserve = (directory) => table.claimToMake(directory);
  return claimStep(selector, claim, (directory) => {
    calls.mkdir(table.directoryPath(directory));
    table.markMade(directory);
  });
}

function rmdirStep({ table, calls, selector }: WorkerContext): OperationStep {
  const claim: TryReserve = (directory) => table.claimToRemove(directory);
  return claimStep(selector, claim, (directory) => {
    calls.rmdir(table.directoryPath(directory));
    table.markRemoved(directory);
  });
}

function claimStep(
  selector: FileSelector,
  claim: TryReserve,
  action: (entry: number) => void,
): OperationStep {
  return () => {
    const entry = selector.take(claim);
    if (entry !== undefined) action(entry);
    return entry !== undefined;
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
  const claimBoth: TryReserve = (file) => {
    const source = table.claimFile(file, exists, false);
    const result = source === 'taken' ? target.claimFile(file, () => true, false) : source;
    if (source === 'taken' && result !== 'taken') table.releaseFile(file);
    return result;
  };

  return fileStep(context, claimBoth, (file) => {
    if (target.sizeOf(file) !== MISSING) calls.deleteFile(target, file);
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
    if (task.workload.operation === 'move') calls.deleteFile(table, file);
    calls.count(task.workload.operation, began);
  });
}

/** A thread stays in its file for as long as `fileio` and `stopafter` say. */
function transferStep(context: WorkerContext): OperationStep {
  const { task, table, calls, selector } = context;
  const { operation, fileio, readShare = operation === 'read' ? 1 : 0 } = task.workload;
  const isRandom = fileio.order === 'random';
  const fits = (file: number): boolean => {
    if (readShare > 0 && table.sizeOf(file) <= 0) return false;
    if (readShare < 1 && table.fullSizeOf(file) === 0) return false;
    return !isRandom || table.sizeOf(file) !== MISSING;
  };
  const mayShare = task.sharesFiles && !fileio.deletesFirst;
  const claim: TryReserve = (file) => table.claimFile(file, fits, mayShare);
  let access: FileAccess | undefined;

  const end = (): void => {
    if (!access) return;
    const { open, offset } = access;
    access = undefined;
    calls.close(open);
    if (!isRandom && fileio.stopafter !== undefined) table.state.resumeOffsets[open.file] = offset;
    table.releaseFile(open.file);
  };

  const step = (): boolean => {
    while (!access) {
      const file = selector.take(claim);
      if (file === undefined) return false;
      access = beginAccess(context, file, readShare < 1);
      // Only the open shows that another program has emptied the file.
      if (!fits(file)) end();
    }
    const { open } = access;
    const isRead = Math.random() < readShare;
    const length = isRead ? table.sizeOf(open.file) : table.fullSizeOf(open.file);
    const xfersize = drawXfersize(context);
    if (isRandom) access.offset = randomBlock(length, xfersize);
    else if (access.offset >= length) access.offset = 0;
    const size = Math.min(xfersize, length - access.offset);
    if (isRead) calls.read(open, access.offset, size);
    else calls.write(open, access.offset, size);

    access.offset += size;
    access.bytesLeft -= size;
    access.transfersLeft--;
    const isAtEnd = !isRandom && access.offset >= length;
    if (isAtEnd || access.bytesLeft <= 0 || access.transfersLeft <= 0) end();
    return true;
  };
  return Object.assign(step, { end });
}

function beginAccess(context: WorkerContext, file: number, writes: boolean): FileAccess {
  const { task, table, calls } = context;
  const { deletesFirst, stopafter } = task.workload.fileio;
  const fullSize = table.fullSizeOf(file);
  if (writes && deletesFirst && table.sizeOf(file) === fullSize) calls.deleteFile(table, file);

  const isNew = table.sizeOf(file) === MISSING;
  const began = performance.now();
  const open = calls.open(table, file, writes);
  if (isNew) calls.count('create', began);

  const percent = stopafter === undefined ? 100 : -stopafter;
  return {
    open,
    offset: firstOffset(context, file, writes),
    bytesLeft: percent > 0 ? (fullSize * percent) / 100 : Infinity,
    transfersLeft: stopafter !== undefined && stopafter > 0 ? stopafter : Infinity,
  };
}

/** With `stopafter`, a sequential access goes on where the last one ended. */
function firstOffset(context: WorkerContext, file: number, writes: boolean): number {
  const { task, table } = context;
  const { order, stopafter } = task.workload.fileio;
  const size = table.sizeOf(file);
  const isFull = size >= table.fullSizeOf(file);
  if (order === 'seqnz' && isFull) return randomBlock(size, drawXfersize(context));
  if (stopafter === undefined) return 0;
  return writes && !isFull ? size : (table.state.resumeOffsets[file] ?? 0);
}

function randomBlock(length: number, xfersize: number): number {
  return Math.floor(Math.random() * Math.floor(length / xfersize)) * xfersize;
}

export function drawXfersize({ task: { workload } }: WorkerContext): number {
  let left = workload.xfersizes.length === 1 ? 0 : Math.random();
  for (const { size, share } of workload.xfersizes) {
    left -= share;
    if (left < 0) return size;
  }
  return workload.xfersizes[0]?.size ?? 0;
}
