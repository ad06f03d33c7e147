// One job of an I/O test: it writes its file in order, reads it in order, or seeks in it.
import { fsyncSync, readSync, writeSync } from 'node:fs';
import { errorCode, reasonOf } from '#common/errors';
import { alignedBytes, PAGE, WriteData } from '../runtime/data';
import { Tally } from '../runtime/counters';
import { Failure, RUNNING, type IoTestTask } from '../block/task';

export function ioTestLoop({
  test,
  descriptor,
  gate: memory,
  tally: counts,
}: IoTestTask): () => void {
  const gate = new Int32Array(memory);
  const tally = new Tally(counts);
  const isSeeking = test.test === 'SL';
  const size = isSeeking ? Math.min(PAGE, test.length) : test.transfer;
  const blocks = Math.floor(test.length / size);
  const count = isSeeking ? test.seeks : blocks;
  const outgoing = test.test === 'SW' ? new WriteData(size) : undefined;
  const incoming = alignedBytes(size).fill(0);

  const transferAll = (): void => {
    for (let done = 0; done < count; done++) {
      if (Atomics.load(gate, 0) !== RUNNING) return;
      const offset = size * (isSeeking ? Math.floor(Math.random() * blocks) : done);
      const from = outgoing?.take(size);
      const began = performance.now();
      const moved = outgoing
        ? writeSync(descriptor, outgoing.bytes, from, size, offset)
        : readSync(descriptor, incoming, 0, size, offset);
      if (moved !== size) throw new Error(`only ${moved} of ${size} bytes were moved`);
      tally.add(!outgoing, size, performance.now() - began, !isSeeking);
    }
    // A write is not done until the disk has it.
    if (outgoing) fsyncSync(descriptor);
  };

  return () => {
    try {
      transferAll();
    } catch (error) {
      const code = errorCode(error) === 'ENOSPC' ? 'no-room' : 'io-error';
      const message = `${test.test} in ${test.scratch} failed: ${reasonOf(error)}.`;
      throw new Failure({ code, message, section: 'iotest', name: test.card, key: 'scratch' });
    }
  };
}
