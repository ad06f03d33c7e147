const FREE = 0;
const HELD = 1;
const WANTED = 2;

/** Padding on either side of a lock, so that no other memory shares its cache line. */
const MARGIN_BYTES = 64;
const SPINS = 100;

export function sharedArray<T>(
  Kind: { new (memory: SharedArrayBuffer): T; readonly BYTES_PER_ELEMENT: number },
  length: number,
): T {
  return new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT));
}

/**
 * Numbers that several threads change, and their lock. It is held for a few dozen nanoseconds,
 * and unlike atomics on 64 bits it allocates nothing.
 */
export class SharedLock {
  readonly values: Float64Array;
  readonly #state: Int32Array;

  static newMemory(values: readonly number[]): SharedArrayBuffer {
    const memory = new SharedArrayBuffer(2 * MARGIN_BYTES + 8 + 8 * values.length);
    new SharedLock(memory).values.set(values);
    return memory;
  }

  constructor(memory: SharedArrayBuffer) {
    const count = (memory.byteLength - 2 * MARGIN_BYTES - 8) / 8;
    this.#state = new Int32Array(memory, MARGIN_BYTES, 1);
    this.values = new Float64Array(memory, MARGIN_BYTES + 8, count);
  }

  lock(): void {
    const state = this.#state;
    for (let spin = 0; spin < SPINS; spin++) {
      if (Atomics.compareExchange(state, 0, FREE, HELD) === FREE) return;
    }
    // The holder has been preempted, and runs again sooner if this thread sleeps.
    while (Atomics.exchange(state, 0, WANTED) !== FREE) Atomics.wait(state, 0, WANTED);
  }

  unlock(): void {
    if (Atomics.exchange(this.#state, 0, FREE) === WANTED) Atomics.notify(this.#state, 0, 1);
  }
}
