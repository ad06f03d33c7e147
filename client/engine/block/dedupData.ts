import type { Dedup, DataPattern } from './work';
import {
  fillGrains,
  UniqueMarks,
  PAGE,
  POOL_BYTES,
  hash32,
  asWords,
  type WriteBuffer,
} from '../runtime/data';

/** The same in every thread and run, so that their duplicates are identical. */
const SEED = 1;

let cache: { readonly key: string; readonly grains: readonly Uint8Array[] } | undefined;

/**
 * As in Vdbench, a block's place decides whether it is unique or which set it repeats. So the ratio
 * holds for the sd as a whole, in whatever order and however often its blocks are written.
 */
export class DedupData implements WriteBuffer {
  readonly bytes: Uint8Array;
  readonly #words: Int32Array;
  readonly #grain: number;
  readonly #dedup: Dedup;
  /** Duplicates copy from the first half, and unique blocks from the second. */
  readonly #grains: readonly Uint8Array[];
  readonly #marks = new UniqueMarks();

  /** A write that begins and ends within grains needs both of them whole. */
  static bytesFor(largestTransfer: number): number {
    return largestTransfer + 2 * PAGE;
  }

  constructor(pattern: DataPattern, dedup: Dedup, bytes: Uint8Array) {
    this.bytes = bytes;
    this.#words = asWords(bytes);
    this.#grain = pattern.grain;
    this.#dedup = dedup;
    this.#grains = sourceGrains(pattern);
  }

  take(size: number, position: number): number {
    const grain = this.#grain;
    const { unit, uniqueShare, sets, family, firstBlock } = this.#dedup;
    const half = this.#grains.length / 2;
    const start = position % grain;
    for (let at = 0; at < start + size; at += grain) {
      const address = position - start + at;
      const block = firstBlock + Math.floor(address / unit);
      const uniquesBefore = Math.floor(block * uniqueShare);
      if (Math.floor((block + 1) * uniqueShare) > uniquesBefore) {
        this.#copy(half + ((address / grain) % half), at);
        this.#marks.put(this.#words, at);
      } else {
        const content = (((block - uniquesBefore) % sets) * unit + (address % unit)) / grain;
        this.#copy(content % half, at);
        this.#words[at >> 2] = hash32(content);
        this.#words[(at >> 2) + 1] = hash32(~content) ^ (family << 12) ^ (content / 2 ** 32);
      }
    }
    return start;
  }

  #copy(index: number, at: number): void {
    this.bytes.set(this.#grains[index] ?? [], at);
  }
}

/** Cached, so that all writers of a thread copy from the same grains. */
function sourceGrains(pattern: DataPattern): readonly Uint8Array[] {
  const { grain, compratio } = pattern;
  const key = `${grain} ${compratio}`;
  if (cache?.key === key) return cache.grains;
  const pool = new Uint8Array(POOL_BYTES);
  fillGrains(pool, pattern, SEED);
  const grains = Array.from({ length: POOL_BYTES / grain }, (_, index) =>
    pool.subarray(index * grain, (index + 1) * grain),
  );
  cache = { key, grains };
  return grains;
}
