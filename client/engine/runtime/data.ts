/// <reference lib="es2024.sharedmemory" />
import type { Pattern } from '../block/work';

export const PAGE = 4096;
export const POOL_BYTES = 1024 * 1024;

const PLAIN: Pattern = { compratio: 1, grain: PAGE };

/** Each grain begins with a number, and with who wrote it. */
const MARK_BYTES = 8;

/** What deflate needs for a grain beyond its random bytes: some at all events, and some per zero. */
const OVERHEAD = { bytes: 2.5, perZero: 1 / 240 };

export interface Outgoing {
  readonly bytes: Uint8Array;
  /** Makes `size` bytes ready to be written at `position`, and gives their offset in `bytes`. */
  take(size: number, position: number): number;
}

/**
 * Direct I/O needs aligned memory, and a buffer that can grow is the one kind that starts on a
 * page. A shared one cannot shrink, which makes each call on it quicker.
 */
export function alignedBytes(length: number): Uint8Array {
  const pages = Math.ceil(length / PAGE) * PAGE;
  return new Uint8Array(new SharedArrayBuffer(pages, { maxByteLength: pages }), 0, pages);
}

/** Random bytes to write. Each grain gets a new number, so storage can share none of them. */
export class WriteData implements Outgoing {
  readonly bytes: Uint8Array;
  readonly #words: Int32Array;
  readonly #pattern: Pattern;
  readonly #marks = new Marks();
  #next = 0;

  constructor(
    largestTransfer: number,
    pattern: Pattern = PLAIN,
    bytes: Uint8Array = alignedBytes(Math.max(POOL_BYTES, largestTransfer)),
  ) {
    this.bytes = bytes;
    this.#words = wordsOf(bytes);
    this.#pattern = pattern;
    this.renew(bytes.length);
  }

  /** Makes the next `size` bytes wholly new. Without this, all but the marks comes round again. */
  renew(size: number): void {
    this.#next = 0;
    layOut(this.bytes.subarray(0, Math.ceil(size / PAGE) * PAGE), this.#pattern, randomWord());
  }

  take(size: number): number {
    const { grain } = this.#pattern;
    // A device whose blocks are pages also wants the memory to begin on one.
    const next = size % PAGE === 0 ? Math.ceil(this.#next / PAGE) * PAGE : this.#next;
    const start = next + size > this.bytes.length ? 0 : next;
    let at = start;
    for (; at < start + size; at += grain) this.#marks.put(this.#words, at);
    this.#next = at;
    return start;
  }
}

/** Marks that no other writer makes. */
export class Marks {
  /** The serial number and the writer. In an array, since a field would box numbers this large. */
  readonly #state = Int32Array.of(randomWord(), randomWord());

  put(words: Int32Array, at: number): void {
    const state = this.#state;
    const serial = (state[0] = (state[0] ?? 0) + 1);
    words[at >> 2] = scrambled(serial);
    words[(at >> 2) + 1] = (state[1] ?? 0) ^ scrambled(~serial);
  }
}

/** Begins each grain with random bytes and ends it with zeros, which any compressor squeezes alike. */
export function layOut(bytes: Uint8Array, { compratio, grain }: Pattern, seed: number): void {
  const overhead = OVERHEAD.bytes + OVERHEAD.perZero * (grain - grain / compratio);
  const kept =
    compratio === 1 ? grain : Math.max(MARK_BYTES, Math.round(grain / compratio - overhead));
  const words = wordsOf(bytes);
  const other = scrambled(seed);
  for (let at = 0; at < bytes.length; at += grain) {
    for (let word = at >> 2; word < (at + kept + 3) >> 2; word++)
      words[word] = scrambled(seed + word) ^ other;
    bytes.fill(0, at + kept, at + grain);
  }
}

export function wordsOf({ buffer, byteOffset, length }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length / 4);
}

/** Different words stay different, and neighbours come out unrelated. */
export function scrambled(word: number): number {
  const first = Math.imul(word ^ (word >>> 16), 0x21f0_aaad);
  const second = Math.imul(first ^ (first >>> 15), 0x735a_2d97);
  return second ^ (second >>> 15);
}

function randomWord(): number {
  return (Math.random() * 2 ** 32) | 0;
}
