import { randomFillSync, randomInt } from 'node:crypto';

export const PAGE = 4096;
const POOL_BYTES = 1024 * 1024;

/** Direct I/O needs aligned memory, and a resizable buffer is the one kind that starts on a page. */
export function alignedBytes(length: number): Uint8Array {
  const pages = Math.ceil(length / PAGE) * PAGE;
  return new Uint8Array(new ArrayBuffer(pages, { maxByteLength: pages }), 0, pages);
}

/** Random bytes to write. Each 4 KiB gets a new number, so storage can neither compress nor share. */
export class WriteData {
  readonly bytes: Uint8Array;
  readonly #words: Uint32Array;
  #next = 0;
  #serial = randomInt(2 ** 32);
  readonly #writer = randomInt(2 ** 32);

  constructor(largestTransfer: number) {
    this.bytes = alignedBytes(Math.max(POOL_BYTES, largestTransfer));
    this.bytes.set(randomFillSync(new Uint8Array(this.bytes.length)));
    this.#words = new Uint32Array(this.bytes.buffer, 0, this.bytes.length / 4);
  }

  /** Makes the next `size` bytes new, and gives their offset in `bytes`. */
  take(size: number): number {
    const start = this.#next + size > this.bytes.length ? 0 : this.#next;
    for (this.#next = start; this.#next < start + size; this.#next += PAGE) {
      this.#words[this.#next / 4] = this.#serial = (this.#serial + 1) >>> 0;
      this.#words[this.#next / 4 + 1] = this.#writer;
    }
    return start;
  }
}
