// A thread that does one blocking I/O at a time, as Vdbench's threads do.
import { writeSync } from 'node:fs';
import { bareRead } from './bareRead';
import { now } from './clock';
import { POOL_BYTES } from './data';
import { recycler, Slot } from '../block/slot';
import { Source } from '../block/source';
import { RUNNING, type IoTask } from '../block/task';

/** Prepares the thread, and gives the loop that it runs until the gate closes. */
export function ioLoop({ post, descriptor, gate: memory }: IoTask): () => void {
  const gate = new Int32Array(memory);
  const source = new Source(post, gate);
  const slot = new Slot(post.pool, { descriptor, buffer: recycler(), poolBytes: POOL_BYTES });
  return () => {
    // A plain read is quicker than an atomic one, and cannot be moved past a system call.
    while (gate[0] === RUNNING) takeTurn(source, slot, gate);
  };
}

function takeTurn(source: Source, slot: Slot, gate: Int32Array): void {
  const { turns } = source;
  const flow = turns.next(true);
  if (turns.waitMs > 0) {
    Atomics.wait(gate, 0, RUNNING, turns.waitMs);
    if (Atomics.load(gate, 0) !== RUNNING) return;
  }
  if (!flow || !source.prepare(slot, flow)) return;
  const { descriptor, bytes, from, size, offset } = slot;
  try {
    const began = now();
    const moved = slot.isRead
      ? bareRead(descriptor, bytes, from, size, offset)
      : writeSync(descriptor, bytes, from, size, offset);
    slot.count(flow, moved, now() - began);
  } catch (error) {
    throw slot.failure(flow, error);
  }
}
