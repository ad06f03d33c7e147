// The operations on whole files and directories.
import { MISSING } from './control';
import { spotOf } from './calls';
import type { Spot } from './failures';
import { deleteFile, drawnXfersize, type Hands, type Step } from './workerContext';
import { Ledger } from './fileTable';
import type { Claim, Picker } from './picker';
import { transferStep } from './transfers';

export function stepOf(hands: Hands): Step {
  const { task, ledger, calls, picker } = hands;
  const { operation, readShare } = task.lane;
  const exists = (file: number): boolean => ledger.sizeOf(file) !== MISSING;
  const onAny = (action: (file: number) => void): Step =>
    fileStep(hands, (file) => ledger.claimFile(file, exists, task.sharesFiles), action);
  const onOwn = (fits: typeof exists, action: (file: number) => void): Step =>
    fileStep(hands, (file) => ledger.claimFile(file, fits, false), action);

  switch (readShare === undefined ? operation : 'read') {
    case 'read':
    case 'write':
      return transferStep(hands);
    case 'getattr':
      return onAny((file) => calls.getattr(spotOf(ledger, file)));
    case 'setattr':
      return onAny((file) => calls.setattr(spotOf(ledger, file)));
    case 'access':
      return onAny((file) => calls.access(spotOf(ledger, file)));
    case 'open':
    case 'close':
      return onAny((file) => calls.close(calls.open(ledger, file, false)));
    case 'create':
      return onOwn(
        (file) => !exists(file),
        (file) => create(hands, file),
      );
    case 'delete':
      return onOwn(exists, (file) => deleteFile(hands, ledger, file));
    case 'mkdir':
      return mkdirStep(hands, picker);
    case 'rmdir':
      return rmdirStep(hands);
    case 'copy':
    case 'move':
      return copyStep(hands, exists);
  }
}

export function fileStep(
  { ledger, picker }: Hands,
  claim: Claim,
  action: (file: number) => void,
): Step {
  return () => {
    const file = picker.take(claim);
    if (file === undefined) return false;
    action(file);
    ledger.releaseFile(file);
    return true;
  };
}

export function mkdirStep({ ledger, calls }: Hands, picker: Picker): Step {
  const claim: Claim = (directory) => ledger.claimToMake(directory);
  return () => {
    const directory = picker.take(claim);
    if (directory === undefined) return false;
    calls.mkdir(directorySpot(ledger, directory));
    ledger.made(directory);
    return true;
  };
}

function rmdirStep({ ledger, calls, picker }: Hands): Step {
  const claim: Claim = (directory) => ledger.claimToRemove(directory);
  return () => {
    const directory = picker.take(claim);
    if (directory === undefined) return false;
    calls.rmdir(directorySpot(ledger, directory));
    ledger.removed(directory);
    return true;
  };
}

function create({ ledger, calls }: Hands, file: number): void {
  const began = performance.now();
  calls.close(calls.open(ledger, file, true));
  calls.count('create', began);
}

/** A move is a copy and a delete, so that its target can be on another file system. */
function copyStep(hands: Hands, exists: (file: number) => boolean): Step {
  const { task, ledger, calls, pacer } = hands;
  if (!task.target) throw new Error(`fwd=${task.lane.fwd} has no target.`);
  const target = new Ledger(task.target);
  const claimBoth: Claim = (file) => {
    const source = ledger.claimFile(file, exists, false);
    const answer = source === 'taken' ? target.claimFile(file, () => true, false) : source;
    if (source === 'taken' && answer !== 'taken') ledger.releaseFile(file);
    return answer;
  };

  return fileStep(hands, claimBoth, (file) => {
    if (target.sizeOf(file) !== MISSING) deleteFile(hands, target, file);
    const began = performance.now();
    const [from, to] = [calls.open(ledger, file, false), calls.open(target, file, true)];
    const end = ledger.sizeOf(file);
    let offset = 0;
    while (offset < end && pacer.isRunning) {
      const size = Math.min(drawnXfersize(hands), end - offset);
      calls.read(from, offset, size);
      calls.writeWhatWasRead(to, offset, size);
      offset += size;
    }
    calls.close(from);
    calls.close(to);
    target.releaseFile(file);
    // What the end of the run has cut short is not counted, and keeps its source.
    if (offset < end) return;
    if (task.lane.operation === 'move') deleteFile(hands, ledger, file);
    calls.count(task.lane.operation, began);
  });
}

function directorySpot(ledger: Ledger, directory: number): Spot {
  return { fsd: ledger.state.fsd, path: ledger.directoryPath(directory).slice(0, -1) };
}
