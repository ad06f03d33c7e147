/// <reference lib="es2024.sharedmemory" />
// The data that is written, and the memory for I/O.

export const PAGE = 4096;

/** How much a thread writes before its random bytes repeat. */
export const POOL_BYTES = 1024 * 1024;

export interface Compression {
  readonly compratio: number;
  /** From 512 to 4096 bytes. Each grain of the data has the ratio, and a unique mark. */
  readonly grain: number;
}

const INCOMPRESSIBLE: Compression = { compratio: 1, grain: PAGE };

/** Each grain begins with a serial number and the writer's id. */
const MARK_BYTES = 8;

/** What deflate needs for a grain beyond its random bytes: a fixed part, and a part per zero. */
const OVERHEAD = { bytes: 2.5, perZero: 1 / 240 };

export interface WriteBuffer {
  readonly bytes: Uint8Array;
  /** Makes `size` bytes ready to be written at `position`, and returns their offset in `bytes`. */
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

/** Random bytes to write. Each grain gets a new mark, so storage can deduplicate none of them. */
export class WriteData implements WriteBuffer {
  readonly bytes: Uint8Array;
  readonly #words: Int32Array;
  readonly #compression: Compression;
  readonly #marks = new UniqueMarks();
  #next = 0;

  constructor(
    largestTransfer: number,
    compression: Compression = INCOMPRESSIBLE,
    bytes: Uint8Array = alignedBytes(Math.max(POOL_BYTES, largestTransfer)),
  ) {
    this.bytes = bytes;
    this.#words = asWords(bytes);
    this.#compression = compression;
    this.renew(bytes.length);
  }

  /** Makes the next `size` bytes wholly new. Without this, everything but the marks repeats. */
  renew(size: number): void {
    this.#next = 0;
    fillGrains(
      this.bytes.subarray(0, Math.ceil(size / PAGE) * PAGE),
      this.#compression,
      randomWord(),
    );
  }

  take(size: number): number {
    const { grain } = this.#compression;
    // A device whose blocks are pages also wants the memory to begin on one.
    const next = size % PAGE === 0 ? Math.ceil(this.#next / PAGE) * PAGE : this.#next;
    const start = next + size > this.bytes.length ? 0 : next;
    let at = start;
    for (; at < start + size; at += grain) this.#marks.put(this.#words, at);
    this.#next = at;
    return start;
  }
}

/** Writes the marks that make grains unique. */
export class UniqueMarks {
  /** The serial number and the writer. In an array, since a field would box numbers this large. */
  readonly #state = Int32Array.of(randomWord(), randomWord());

  put(words: Int32Array, at: number): void {
    const state = this.#state;
    const serial = (state[0] = (state[0] ?? 0) + 1);
    words[at >> 2] = hash32(serial);
    words[(at >> 2) + 1] = (state[1] ?? 0) ^ hash32(~serial);
  }
}

/** Begins each grain with random bytes and ends it with zeros, which any compressor shrinks alike. */
export function fillGrains(
  bytes: Uint8Array,
  { compratio, grain }: Compression,
  seed: number,
): void {
  const overhead = OVERHEAD.bytes + OVERHEAD.perZero * (grain - grain / compratio);
  const kept =
    compratio === 1 ? grain : Math.max(MARK_BYTES, Math.round(grain / compratio - overhead));
  const words = asWords(bytes);
  const other = hash32(seed);
  for (let at = 0; at < bytes.length; at += grain) {
    for (let word = at >> 2; word < (at + kept + 3) >> 2; word++)
      words[word] = hash32(seed + word) ^ other;
    bytes.fill(0, at + kept, at + grain);
  }
}

export function asWords({ buffer, byteOffset, length }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length / 4);
}

/** A one-to-one hash: different words stay different, and neighbours come out unrelated. */
export function hash32(word: number): number {
  const first = Math.imul(word ^ (word >>> 16), 0x21f0_aaad);
  const second = Math.imul(first ^ (first >>> 15), 0x735a_2d97);
  return second ^ (second >>> 15);
}

function randomWord(): number {
  return (Math.random() * 2 ** 32) | 0;
}
