// Reads and writes. A thread stays in its file for as long as `fileio` and `stopafter` say.
import { MISSING } from './controlFile';
import type { OpenFile } from './calls';
import { deleteFile, drawXfersize, type WorkerContext, type OperationStep } from './workerContext';
import type { Claim } from './selector';

interface FileAccess {
  readonly open: OpenFile;
  offset: number;
  bytesLeft: number;
  transfersLeft: number;
}

export function transferStep(context: WorkerContext): OperationStep {
  const { task, table, calls, selector } = context;
  const { operation, fileio, readShare = operation === 'read' ? 1 : 0 } = task.workload;
  const isRandom = fileio.order === 'random';
  const fits = (file: number): boolean => {
    if (readShare > 0 && table.sizeOf(file) <= 0) return false;
    if (readShare < 1 && table.fullSizeOf(file) === 0) return false;
    return !isRandom || table.sizeOf(file) !== MISSING;
  };
  const mayShare = task.sharesFiles && !fileio.deletesFirst;
  const claim: Claim = (file) => table.claimFile(file, fits, mayShare);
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
  const fullSizes = table.fullSizeOf(file);
  if (writes && deletesFirst && table.sizeOf(file) === fullSizes) deleteFile(context, table, file);

  const isNew = table.sizeOf(file) === MISSING;
  const began = performance.now();
  const open = calls.open(table, file, writes);
  if (isNew) calls.count('create', began);

  const percent = stopafter === undefined ? 100 : -stopafter;
  return {
    open,
    offset: firstOffset(context, file, writes),
    bytesLeft: percent > 0 ? (fullSizes * percent) / 100 : Infinity,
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
