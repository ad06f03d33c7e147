// Reads and writes. A thread stays in its file for as long as `fileio` and `stopafter` say.
import { MISSING } from './control';
import type { OpenFile } from './calls';
import { deleteFile, drawnXfersize, type Hands, type Step } from './workerContext';
import type { Claim } from './picker';

interface Visit {
  readonly open: OpenFile;
  offset: number;
  bytesLeft: number;
  transfersLeft: number;
}

export function transferStep(hands: Hands): Step {
  const { task, ledger, calls, picker } = hands;
  const { operation, fileio, readShare = operation === 'read' ? 1 : 0 } = task.lane;
  const isRandom = fileio.order === 'random';
  const fits = (file: number): boolean => {
    if (readShare > 0 && ledger.sizeOf(file) <= 0) return false;
    if (readShare < 1 && ledger.wantedOf(file) === 0) return false;
    return !isRandom || ledger.sizeOf(file) !== MISSING;
  };
  const mayShare = task.sharesFiles && !fileio.deletesFirst;
  const claim: Claim = (file) => ledger.claimFile(file, fits, mayShare);
  let visit: Visit | undefined;

  const end = (): void => {
    if (!visit) return;
    const { open, offset } = visit;
    visit = undefined;
    calls.close(open);
    if (!isRandom && fileio.stopafter !== undefined) ledger.state.leftAt[open.file] = offset;
    ledger.releaseFile(open.file);
  };

  const step = (): boolean => {
    while (!visit) {
      const file = picker.take(claim);
      if (file === undefined) return false;
      visit = visitOf(hands, file, readShare < 1);
      // Only the open tells of a file that something else has emptied.
      if (!fits(file)) end();
    }
    const { open } = visit;
    const isRead = Math.random() < readShare;
    const length = isRead ? ledger.sizeOf(open.file) : ledger.wantedOf(open.file);
    const xfersize = drawnXfersize(hands);
    if (isRandom) visit.offset = randomBlock(length, xfersize);
    else if (visit.offset >= length) visit.offset = 0;
    const size = Math.min(xfersize, length - visit.offset);
    if (isRead) calls.read(open, visit.offset, size);
    else calls.write(open, visit.offset, size);

    visit.offset += size;
    visit.bytesLeft -= size;
    visit.transfersLeft--;
    const isAtEnd = !isRandom && visit.offset >= length;
    if (isAtEnd || visit.bytesLeft <= 0 || visit.transfersLeft <= 0) end();
    return true;
  };
  return Object.assign(step, { end });
}

function visitOf(hands: Hands, file: number, writes: boolean): Visit {
  const { task, ledger, calls } = hands;
  const { deletesFirst, stopafter } = task.lane.fileio;
  const wanted = ledger.wantedOf(file);
  if (writes && deletesFirst && ledger.sizeOf(file) === wanted) deleteFile(hands, ledger, file);

  const isNew = ledger.sizeOf(file) === MISSING;
  const began = performance.now();
  const open = calls.open(ledger, file, writes);
  if (isNew) calls.count('create', began);

  const percent = stopafter === undefined ? 100 : -stopafter;
  return {
    open,
    offset: firstOffset(hands, file, writes),
    bytesLeft: percent > 0 ? (wanted * percent) / 100 : Infinity,
    transfersLeft: stopafter !== undefined && stopafter > 0 ? stopafter : Infinity,
  };
}

/** With `stopafter`, a sequential visit goes on where the last one ended. */
function firstOffset(hands: Hands, file: number, writes: boolean): number {
  const { task, ledger } = hands;
  const { order, stopafter } = task.lane.fileio;
  const size = ledger.sizeOf(file);
  const isFull = size >= ledger.wantedOf(file);
  if (order === 'seqnz' && isFull) return randomBlock(size, drawnXfersize(hands));
  if (stopafter === undefined) return 0;
  return writes && !isFull ? size : (ledger.state.leftAt[file] ?? 0);
}

function randomBlock(length: number, xfersize: number): number {
  return Math.floor(Math.random() * Math.floor(length / xfersize)) * xfersize;
}
