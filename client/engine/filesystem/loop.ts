// A worker of a file system run. It makes one blocking call at a time, as Vdbench's threads do.
import { MISSING } from './controlFile';
import { createContext, createStep, drawXfersize, fileStep, mkdirStep } from './operations';
import type { WorkerContext } from './operations';
import { walkTree } from './scan';
import { FileSelector } from './selector';
import type { FileTask, FormatTask } from './task';

export function createFileLoop(task: FileTask): () => void {
  const context = createContext(task);
  return () => {
    if (task.format) format(context, task.format);
    else repeatOperation(context);
    context.pacer.endThread();
  };
}

function repeatOperation(context: WorkerContext): void {
  const step = createStep(context);
  while (context.pacer.waitUntilDue() && step());
  step.end?.();
}

/** Deletes the tree, makes directories, then writes files. Each stage waits for all threads. */
function format(context: WorkerContext, formatTask: FormatTask): void {
  const { task, table, pacer } = context;
  const inOrder = new FileSelector(
    formatTask.directories,
    { order: 'sequential', isOnce: false },
    pacer,
  );
  const isShort = (file: number): boolean => table.sizeOf(file) < table.fullSizeOf(file);
  const stages = [
    () => deleteNext(context, formatTask),
    mkdirStep(context, inOrder),
    fileStep(
      context,
      (file) => table.claimFile(file, isShort, false),
      (file) => writeToFullSize(context, file),
    ),
  ].slice(0, { nothing: 1, directories: 2, files: 3 }[formatTask.builds]);

  for (const [index, step] of stages.entries()) {
    while (
      Atomics.load(formatTask.barrier, 0) < index * task.workload.threads &&
      pacer.sleepBriefly()
    );
    while (pacer.isRunning && step());
    Atomics.add(formatTask.barrier, 0, 1);
  }
}

function deleteNext(
  { table, calls, pacer }: WorkerContext,
  { toDelete, nextToDelete }: FormatTask,
): boolean {
  const name = toDelete[Atomics.add(nextToDelete, 0, 1)];
  if (name === undefined) return false;
  const { fsd, root } = table.state;
  for (const { path, isDirectory } of walkTree(fsd, table.layout, root + name)) {
    if (!pacer.isRunning) return false;
    if (isDirectory) calls.rmdir({ fsd, path });
    else calls.delete({ fsd, path });
  }
  return true;
}

/** A short file is continued from its last whole transfer. */
function writeToFullSize(context: WorkerContext, file: number): void {
  const { table, calls, pacer } = context;
  const [xfersize, end] = [drawXfersize(context), table.fullSizeOf(file)];
  const isNew = table.sizeOf(file) === MISSING;
  const began = performance.now();
  const open = calls.open(table, file, true);
  let offset = table.sizeOf(file) - (table.sizeOf(file) % xfersize);
  for (; offset < end && pacer.isRunning; offset += xfersize) {
    calls.write(open, offset, Math.min(xfersize, end - offset));
  }
  calls.close(open);
  if (isNew) calls.count('create', began);
}
