import { fsyncSync, writeSync } from 'node:fs';
import { errorCode, reasonOf } from '#common/errors';
import type { Pattern } from './work';
import { alignedBytes, PAGE, WriteData, type Outgoing } from '../runtime/data';
import { DedupData } from '../runtime/dedupData';
import { Tally } from '../runtime/counters';
import { Failure, RUNNING, type FillTask } from './task';

/**
 * Writes new files from end to end, since reading a hole touches no disk. It goes strictly in
 * order, so a file that is cut short by a cancel or a crash has no hole either.
 */
export function fillLoop({ files, gate: gateMemory, tally: counts }: FillTask): () => void {
  const gate = new Int32Array(gateMemory);
  const tally = new Tally(counts);
  const bytes = alignedBytes(
    DedupData.bytesFor(Math.max(...files.map(({ file }) => file.fillSize))),
  );

  const fill = ({ file, descriptor, directDescriptor }: FillTask['files'][number]): void => {
    const data = dataOf(file.pattern, bytes);
    let offset = file.fillFrom ?? file.size;
    while (offset < file.size && Atomics.load(gate, 0) === RUNNING) {
      // Direct I/O takes whole pages only, so an odd start or end goes through the cache.
      const left = file.size - offset;
      const isWhole = offset % PAGE === 0 && left >= PAGE;
      const size = isWhole
        ? Math.min(file.fillSize, left - (left % PAGE))
        : Math.min(left, PAGE - (offset % PAGE));
      const from = data.take(size, offset);
      const began = performance.now();
      const written = writeSync(isWhole ? directDescriptor : descriptor, bytes, from, size, offset);
      tally.add(false, written, performance.now() - began, true);
      offset += written;
    }
    // Otherwise the kernel would still be writing it out during the first measurement.
    if (offset === file.size) fsyncSync(descriptor);
  };

  return () => {
    for (const entry of files) {
      try {
        fill(entry);
      } catch (error) {
        const code = errorCode(error) === 'ENOSPC' ? 'no-room' : 'io-error';
        const message = `${entry.file.path} could not be filled: ${reasonOf(error)}.`;
        throw new Failure({ code, message, section: 'sd', name: entry.file.sd, key: 'size' });
      }
    }
  };
}

/** A fill has the time to make every chunk anew. */
function dataOf(pattern: Pattern, bytes: Uint8Array): Pick<Outgoing, 'take'> {
  if (pattern.dedup) return new DedupData(pattern, pattern.dedup, bytes);
  const data = new WriteData(bytes.length, pattern, bytes);
  return {
    take(size) {
      data.renew(size);
      return data.take(size);
    },
  };
}
