// One job of an I/O test: it writes its file in order, reads it in order, or seeks in it.
import { fsyncSync, readSync, writeSync } from 'node:fs';
import { errorCode, describeError } from '#common/errors';
import type { IoTest } from '#common/plan';
import { Counters } from '../runtime/counters';
import { alignedBytes, PAGE, WriteData } from '../runtime/data';
import type { CountedTask } from '../runtime/phase';
import { EngineError } from '../runtime/protocol';
import { RUNNING } from '../runtime/workerPool';

/** Its `scratch` is a real path. */
export interface IoTestRun extends IoTest {
  readonly card: string;
}

export interface IoTestTask extends CountedTask {
  readonly type: 'ioTest';
  readonly test: IoTestRun;
  readonly descriptor: number;
}

export function ioTestLoop(task: IoTestTask): () => void {
  const { test, descriptor, phaseState } = task;
  const counters = new Counters(task.counters);
  const isSeeking = test.test === 'SL';
  const size = isSeeking ? Math.min(PAGE, test.length) : test.transfer;
  const blocks = Math.floor(test.length / size);
  const count = isSeeking ? test.seeks : blocks;
  const writeData = test.test === 'SW' ? new WriteData(size) : undefined;
  const readBuffer = alignedBytes(size).fill(0);

  const transferAll = (): void => {
    for (let done = 0; done < count; done++) {
      if (Atomics.load(phaseState, 0) !== RUNNING) return;
      const offset = size * (isSeeking ? Math.floor(Math.random() * blocks) : done);
      const from = writeData?.take(size);
      const began = performance.now();
      const moved = writeData
        ? writeSync(descriptor, writeData.bytes, from, size, offset)
        : readSync(descriptor, readBuffer, 0, size, offset);
      if (moved !== size) throw new Error(`only ${moved} of ${size} bytes were transferred`);
      counters.add(!writeData, size, performance.now() - began, !isSeeking);
    }
    // A write is not done until the disk has it.
    if (writeData) fsyncSync(descriptor);
  };

  return () => {
    try {
      transferAll();
    } catch (error) {
      const code = errorCode(error) === 'ENOSPC' ? 'no-room' : 'io-error';
      const message = `${test.test} in ${test.scratch} failed: ${describeError(error)}.`;
      throw new EngineError({ code, message, section: 'iotest', name: test.card, key: 'scratch' });
    }
  };
}
