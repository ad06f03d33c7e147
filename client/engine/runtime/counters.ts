import { groupBy, sumBy } from '#common/lists';
import { addCounts, type Counts } from '#common/record/counts';
import { bucketOf, BUCKETS, type Histogram } from '#common/record/histogram';

const READS = 0;
const WRITES = 1;
const READ_BYTES = 2;
const READ_MS = 3;
const WRITE_MS = 4;
const SEQUENTIAL = 5;
const WRITTEN_BYTES = 6;
const SUMS = 7;

/** The buckets of reads come first, and then those of writes. */
const ALL_BUCKETS = 2 * BUCKETS;

/** The slowest I/O is kept in tenths of a microsecond, since only integers can be swapped. */
const TICKS_PER_MS = 10_000;

/** The counters of all threads for one stream, or for one operation of a file workload. */
export interface CounterGroup<Labels> {
  readonly labels: Labels;
  readonly members: Counters[];
}

/** What has been counted since the previous sample. */
export interface CounterSample<Labels> {
  readonly groups: readonly (Labels & Counts)[];
  readonly bytesRead: number;
  readonly bytesWritten: number;
}

/**
 * One thread's running totals in shared memory. Only that thread writes them, and the main thread
 * subtracts its previous snapshot, so no I/O is lost or counted twice even without a lock.
 */
export class Counters {
  readonly memory: SharedArrayBuffer;
  readonly #sums: Float64Array;
  readonly #slowest: Uint32Array;
  readonly #buckets: Uint32Array;
  #seenSums = new Float64Array(SUMS);
  #seenBuckets = new Uint32Array(ALL_BUCKETS);

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(SUMS * 8 + 8 + ALL_BUCKETS * 4)) {
    this.memory = memory;
    this.#sums = new Float64Array(memory, 0, SUMS);
    this.#slowest = new Uint32Array(memory, SUMS * 8, 2);
    this.#buckets = new Uint32Array(memory, SUMS * 8 + 8, ALL_BUCKETS);
  }

  add(isRead: boolean, bytes: number, ms: number, isSequential: boolean): void {
    increase(this.#sums, isRead ? READS : WRITES, 1);
    increase(this.#sums, isRead ? READ_MS : WRITE_MS, ms);
    increase(this.#sums, isRead ? READ_BYTES : WRITTEN_BYTES, bytes);
    if (isSequential) increase(this.#sums, SEQUENTIAL, 1);
    const bucket = bucketOf(ms * 1e6) + (isRead ? 0 : BUCKETS);
    this.#buckets[bucket] = (this.#buckets[bucket] ?? 0) + 1;
    const ticks = Math.min(Math.ceil(ms * TICKS_PER_MS), 2 ** 32 - 1);
    // Index 1 is never read. With a branch that is so rarely taken, V8 would recompile the loop.
    this.#slowest[ticks > (this.#slowest[0] ?? 0) ? 0 : 1] = ticks;
  }

  /** Copies the totals, which is quick, and returns the function that computes the differences. */
  snapshot(): () => Counts & { readonly bytesRead: number } {
    const [sums, buckets] = [this.#sums.slice(), this.#buckets.slice()];
    const [sumsBefore, bucketsBefore] = [this.#seenSums, this.#seenBuckets];
    const maxMs = Atomics.exchange(this.#slowest, 0, 0) / TICKS_PER_MS;
    this.#seenSums = sums;
    this.#seenBuckets = buckets;
    return () => {
      const since = (index: number): number => (sums[index] ?? 0) - (sumsBefore[index] ?? 0);
      const histogramFrom = (first: number): Histogram | undefined => {
        let histogram: Record<number, number> | undefined;
        for (let index = first; index < first + BUCKETS; index++) {
          const added = ((buckets[index] ?? 0) - (bucketsBefore[index] ?? 0)) >>> 0;
          if (added > 0) (histogram ??= {})[index - first] = added;
        }
        return histogram;
      };
      return {
        ios: since(READS) + since(WRITES),
        bytes: since(READ_BYTES) + since(WRITTEN_BYTES),
        bytesRead: since(READ_BYTES),
        reads: since(READS),
        writes: since(WRITES),
        totalMs: since(READ_MS) + since(WRITE_MS),
        readMs: since(READ_MS),
        writeMs: since(WRITE_MS),
        maxMs,
        sequential: since(SEQUENTIAL),
        readHistogram: histogramFrom(0),
        writeHistogram: histogramFrom(BUCKETS),
      };
    };
  }
}

/** Adds counters for one more thread, and returns the memory to send to it. */
export function addMember({ members }: CounterGroup<unknown>): SharedArrayBuffer {
  const counters = new Counters();
  members.push(counters);
  return counters.memory;
}

export function sampleCounters<Labels>(
  all: readonly CounterGroup<Labels>[],
): CounterSample<Labels> {
  // All snapshots are taken before any is evaluated, so that they show one moment.
  const snapshots = all.map(({ members }) => members.map((counters) => counters.snapshot()));
  const counts = snapshots.map((own) => own.map((evaluate) => evaluate()));
  const groups = all.map(({ labels }, index) => ({ ...labels, ...addCounts(counts[index] ?? []) }));
  const bytesRead = sumBy(counts.flat(), (own) => own.bytesRead);
  return { groups, bytesRead, bytesWritten: sumBy(groups, ({ bytes }) => bytes) - bytesRead };
}

/** The sums for each value of a label. Groups in which it is empty are left out. */
export function addByLabel<Label extends string, Group extends Counts & Record<Label, string>>(
  groups: readonly Group[],
  label: Label,
  add: (own: readonly Group[]) => Counts = addCounts,
): Record<string, Counts> {
  const byName = [...groupBy(groups, (group) => group[label])].filter(([name]) => name !== '');
  return Object.fromEntries(byName.map(([name, own]) => [name, add(own)]));
}

function increase(sums: Float64Array, index: number, amount: number): void {
  sums[index] = (sums[index] ?? 0) + amount;
}
