// A worker that does one blocking I/O at a time, as Vdbench's threads do.
import { readSync, writeSync } from 'node:fs';
import { POOL_BYTES } from '../runtime/data';
import { RUNNING } from '../runtime/workerPool';
import { bufferRecycler, IoRequest } from './request';
import { IoSource } from './scheduler';
import type { BlockingTask } from './task';

export function blockingLoop({ assignment, descriptor, phaseState }: BlockingTask): () => void {
  const source = new IoSource(assignment, phaseState);
  const options = { descriptor, allocate: bufferRecycler(), poolBytes: POOL_BYTES };
  const request = new IoRequest(assignment.group, options);
  return () => {
    // A plain read is quicker than an atomic one, and cannot be moved past a system call.
    while (phaseState[0] === RUNNING) doNextIo(source, request, phaseState);
  };
}

function doNextIo(source: IoSource, request: IoRequest, phaseState: Int32Array): void {
  const { scheduler } = source;
  const generator = scheduler.next(true);
  if (scheduler.waitMs > 0) {
    Atomics.wait(phaseState, 0, RUNNING, scheduler.waitMs);
    if (Atomics.load(phaseState, 0) !== RUNNING) return;
  }
  if (!generator || !source.prepare(request, generator)) return;
  const { descriptor, bytes, from, size, offset } = request;
  try {
    request.startTimer();
    const moved = request.isRead
      ? readSync(descriptor, bytes, from, size, offset)
      : writeSync(descriptor, bytes, from, size, offset);
    request.complete(moved);
  } catch (error) {
    throw request.explain(error);
  }
}
