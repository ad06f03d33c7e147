import { fsyncSync, writeSync } from 'node:fs';
import { errorCode, describeError } from '#common/errors';
import { Counters } from '../runtime/counters';
import { alignedBytes, PAGE, WriteData, type WriteBuffer } from '../runtime/data';
import type { CountedTask } from '../runtime/phase';
import { EngineError } from '../runtime/protocol';
import { RUNNING } from '../runtime/workerPool';
import { DedupData } from './dedupData';
import type { DataPattern, LunFile } from './work';

export interface FillTask extends CountedTask {
  readonly type: 'fill';
  readonly files: readonly OpenLun[];
}

interface OpenLun {
  readonly file: LunFile;
  readonly descriptor: number;
  readonly directDescriptor: number;
}

/**
 * Writes new files from end to end, since reading a hole touches no disk. It goes strictly in
 * order, so a file that is cut short by a cancel or a crash has no hole either.
 */
export function fillLoop({ files, phaseState, counters: memory }: FillTask): () => void {
  const counters = new Counters(memory);
  const bytes = alignedBytes(
    DedupData.bytesFor(Math.max(...files.map(({ file }) => file.fillSize))),
  );

  const fill = ({ file, descriptor, directDescriptor }: OpenLun): void => {
    const data = createFillData(file.pattern, bytes);
    let offset = file.fillFrom ?? file.size;
    while (offset < file.size && Atomics.load(phaseState, 0) === RUNNING) {
      // Direct I/O takes whole pages only, so an odd start or end goes through the cache.
      const left = file.size - offset;
      const isWhole = offset % PAGE === 0 && left >= PAGE;
      const size = isWhole
        ? Math.min(file.fillSize, left - (left % PAGE))
        : Math.min(left, PAGE - (offset % PAGE));
      const from = data.take(size, offset);
      const began = performance.now();
      const written = writeSync(isWhole ? directDescriptor : descriptor, bytes, from, size, offset);
      counters.add(false, written, performance.now() - began, true);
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
        const message = `${entry.file.path} could not be filled: ${describeError(error)}.`;
        throw new EngineError({ code, message, section: 'sd', name: entry.file.sd, key: 'size' });
      }
    }
  };
}

/** Unlike a measurement, a fill has the time to generate new random bytes for each write. */
function createFillData(pattern: DataPattern, bytes: Uint8Array): Pick<WriteBuffer, 'take'> {
  if (pattern.dedup) return new DedupData(pattern, pattern.dedup, bytes);
  const data = new WriteData(bytes.length, pattern, bytes);
  return {
    take(size) {
      data.renew(size);
      return data.take(size);
    },
  };
}
