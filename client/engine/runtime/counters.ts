import type { Counts } from '#common/record/counts';
import { bucketOf, BUCKETS } from '#common/record/histogram';

const READS = 0;
const WRITES = 1;
const READ_BYTES = 2;
const READ_MS = 3;
const WRITE_MS = 4;
const SEQUENTIAL = 5;
const WRITTEN_BYTES = 6;
const SUMS = 7;

/** The slowest I/O is kept in tenths of a microsecond, since only integers can be swapped. */
const TICKS_PER_MS = 10_000;

/**
 * One thread's running totals for one stream, in shared memory. The thread alone adds to them and
 * the main thread only subtracts what it saw before, so no I/O is lost or counted twice, unlocked.
 */
export class Tally {
  readonly memory: SharedArrayBuffer;
  readonly #sums: Float64Array;
  readonly #slowest: Uint32Array;
  readonly #buckets: Uint32Array;
  #seenSums = new Float64Array(SUMS);
  #seenBuckets = new Uint32Array(BUCKETS);

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(SUMS * 8 + 8 + BUCKETS * 4)) {
    this.memory = memory;
    this.#sums = new Float64Array(memory, 0, SUMS);
    this.#slowest = new Uint32Array(memory, SUMS * 8, 2);
    this.#buckets = new Uint32Array(memory, SUMS * 8 + 8, BUCKETS);
  }

  /** Up to the latest snapshot. */
  get bytesRead(): number {
    return this.#seenSums[READ_BYTES] ?? 0;
  }

  get bytesWritten(): number {
    return this.#seenSums[WRITTEN_BYTES] ?? 0;
  }

  add(isRead: boolean, bytes: number, ms: number, isSequential: boolean): void {
    increase(this.#sums, isRead ? READS : WRITES, 1);
    increase(this.#sums, isRead ? READ_MS : WRITE_MS, ms);
    increase(this.#sums, isRead ? READ_BYTES : WRITTEN_BYTES, bytes);
    if (isSequential) increase(this.#sums, SEQUENTIAL, 1);
    const bucket = bucketOf(ms * 1e6);
    this.#buckets[bucket] = (this.#buckets[bucket] ?? 0) + 1;
    const ticks = Math.min(Math.ceil(ms * TICKS_PER_MS), 2 ** 32 - 1);
    // The second place is a bin. A branch this rare would have the whole loop compiled again.
    this.#slowest[ticks > (this.#slowest[0] ?? 0) ? 0 : 1] = ticks;
  }

  /** Copies the totals, which is quick, and gives the function that works out what is new in them. */
  snapshot(): () => Counts {
    const [sums, buckets] = [this.#sums.slice(), this.#buckets.slice()];
    const [sumsBefore, bucketsBefore] = [this.#seenSums, this.#seenBuckets];
    const maxMs = Atomics.exchange(this.#slowest, 0, 0) / TICKS_PER_MS;
    this.#seenSums = sums;
    this.#seenBuckets = buckets;
    return () => {
      const since = (index: number): number => (sums[index] ?? 0) - (sumsBefore[index] ?? 0);
      const histogram: Record<number, number> = {};
      buckets.forEach((count, bucket) => {
        const added = (count - (bucketsBefore[bucket] ?? 0)) >>> 0;
        if (added > 0) histogram[bucket] = added;
      });
      return {
        ios: since(READS) + since(WRITES),
        bytes: since(READ_BYTES) + since(WRITTEN_BYTES),
        reads: since(READS),
        writes: since(WRITES),
        totalMs: since(READ_MS) + since(WRITE_MS),
        readMs: since(READ_MS),
        writeMs: since(WRITE_MS),
        maxMs,
        sequential: since(SEQUENTIAL),
        histogram,
      };
    };
  }
}

function increase(sums: Float64Array, index: number, amount: number): void {
  sums[index] = (sums[index] ?? 0) + amount;
}
