// One thread of a format. The threads of a tree delete it, make its directories, and write its files.
import { MISSING } from './control';
import { drawnXfersize, type Hands } from './workerContext';
import { fileStep, mkdirStep } from './operations';
import { Picker } from './picker';
import type { FormatTask } from './task';
import { treeParts } from './walk';

export function format(hands: Hands, own: FormatTask): void {
  const { task, ledger, pacer } = hands;
  const inOrder = new Picker(own.directories, { order: 'sequential', isOnce: false }, pacer, []);
  const isShort = (file: number): boolean => ledger.sizeOf(file) < ledger.wantedOf(file);
  const phases = [
    () => deleteNext(hands, own),
    mkdirStep(hands, inOrder),
    fileStep(
      hands,
      (file) => ledger.claimFile(file, isShort, false),
      (file) => complete(hands, file),
    ),
  ].slice(0, { nothing: 1, directories: 2, files: 3 }[own.builds]);

  for (const [index, step] of phases.entries()) {
    while (Atomics.load(own.arrivals, 0) < index * task.lane.threads && pacer.nap());
    while (pacer.isRunning && step());
    Atomics.add(own.arrivals, 0, 1);
  }
}

function deleteNext({ ledger, calls, pacer }: Hands, { doomed, nextDoomed }: FormatTask): boolean {
  const name = doomed[Atomics.add(nextDoomed, 0, 1)];
  if (name === undefined) return false;
  const { fsd, root } = ledger.state;
  for (const { path, isDirectory } of treeParts(fsd, ledger.layout, root + name)) {
    if (!pacer.isRunning) return false;
    if (isDirectory) calls.rmdir({ fsd, path });
    else calls.delete({ fsd, path });
  }
  return true;
}

/** A short file is taken up at its last whole transfer. */
function complete(hands: Hands, file: number): void {
  const { ledger, calls, pacer } = hands;
  const [xfersize, end] = [drawnXfersize(hands), ledger.wantedOf(file)];
  const isNew = ledger.sizeOf(file) === MISSING;
  const began = performance.now();
  const open = calls.open(ledger, file, true);
  let offset = ledger.sizeOf(file) - (ledger.sizeOf(file) % xfersize);
  for (; offset < end && pacer.isRunning; offset += xfersize) {
    calls.write(open, offset, Math.min(xfersize, end - offset));
  }
  calls.close(open);
  if (isNew) calls.count('create', began);
}
