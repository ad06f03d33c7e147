import { Flow } from './flow';
import type { Slot } from './slot';
import { stopGate, type Post } from './task';
import { turnsOf, type Turns } from './turns';

/** One thread's view of a pool: whose turn it is, and the I/O that the turn brings. */
export class Source {
  readonly turns: Turns;
  readonly #gate: Int32Array;
  readonly #passesLeft: Int32Array;

  constructor({ pool, memories, order, passesLeft }: Post, gate: Int32Array) {
    const flows = pool.streams.flatMap((stream, index) => {
      const memory = memories[index];
      return memory ? [new Flow(stream, memory)] : [];
    });
    this.turns = turnsOf(order, flows);
    this.#gate = gate;
    this.#passesLeft = new Int32Array(passesLeft);
  }

  /** Gives false where the stream's single pass is over. The last such pass ends the run. */
  prepare(slot: Slot, flow: Flow): boolean {
    const placing = flow.draw(slot);
    if (placing === 'placed') {
      slot.load();
      return true;
    }
    this.turns.retire(flow);
    if (placing === 'last' && Atomics.sub(this.#passesLeft, 0, 1) === 1) stopGate(this.#gate);
    return false;
  }
}
