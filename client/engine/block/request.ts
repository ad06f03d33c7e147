import { errorCode, describeError } from '#common/errors';
import { now } from '../runtime/clock';
import { alignedBytes, PAGE, WriteData, type WriteBuffer } from '../runtime/data';
import { EngineError } from '../runtime/protocol';
import { DedupData } from './dedupData';
import { largestSize, type Io, type IoGenerator } from './generator';
import type { ThreadGroup } from './work';

/** A worker allocates too little to collect its old garbage, so its buffers are reused from run to run. */
const buffers: Uint8Array[] = [];

/** Returns an allocator that hands out this thread's buffers anew. No earlier task may still use them. */
export function bufferRecycler(): (length: number) => Uint8Array {
  let next = 0;
  return (length) => {
    const kept = buffers[next];
    const bytes = kept && kept.length >= length ? kept : alignedBytes(length);
    buffers[next++] = bytes;
    return bytes;
  };
}

interface RequestOptions {
  readonly descriptor: number;
  readonly allocate: (length: number) => Uint8Array;
  /** How much it writes before its random bytes repeat. */
  readonly poolBytes: number;
}

/** One outstanding I/O. It has buffers of its own, since storage may checksum them during the I/O. */
export class IoRequest implements Io {
  readonly descriptor: number;
  isRead = true;
  isSequential = false;
  size = 0;
  /** Not a small integer at first, or V8 would recompile the loop at the first large offset. */
  offset = Infinity;
  /** The memory of the I/O, and where in that it begins. */
  bytes: Uint8Array;
  from = 0;
  #beganMs = Infinity;
  #generator: IoGenerator | undefined;
  readonly #group: ThreadGroup;
  readonly #readBuffer: Uint8Array;
  readonly #writeBuffer: WriteBuffer | undefined;

  constructor(group: ThreadGroup, { descriptor, allocate, poolBytes }: RequestOptions) {
    const { streams, pattern } = group;
    const readers = streams.filter(({ readShare }) => readShare > 0);
    const writers = streams.filter(({ readShare }) => readShare < 1);
    const largestRead = Math.max(0, ...readers.map(largestSize));
    const largestWrite = Math.max(0, ...writers.map(largestSize));
    this.descriptor = descriptor;
    this.#group = group;
    // Touched now, so that no I/O's latency includes page faults.
    this.bytes = this.#readBuffer = allocate(largestRead).fill(0);
    if (largestWrite === 0) return;
    this.#writeBuffer = pattern.dedup
      ? new DedupData(pattern, pattern.dedup, allocate(DedupData.bytesFor(largestWrite)))
      : new WriteData(largestWrite, pattern, allocate(Math.max(poolBytes, largestWrite)));
  }

  /** Makes the memory ready for the I/O that this generator has drawn into it. */
  load(generator: IoGenerator): void {
    const writeBuffer = this.isRead ? undefined : this.#writeBuffer;
    this.#generator = generator;
    this.bytes = writeBuffer ? writeBuffer.bytes : this.#readBuffer;
    this.from = writeBuffer ? writeBuffer.take(this.size, this.offset) : 0;
  }

  /** The time stays in a field, since V8 allocates a fraction that is passed between functions. */
  startTimer(): void {
    this.#beganMs = now();
  }

  /** Counts the I/O. Throws on a short read or write. */
  complete(moved: number): void {
    const ms = now() - this.#beganMs;
    if (moved !== this.size) {
      throw new Error(
        `only ${moved} bytes were transferred, so the file has shrunk or the disk is full`,
      );
    }
    this.#generator?.counters.add(this.isRead, moved, ms, this.isSequential);
  }

  explain(error: unknown): EngineError {
    const wd = this.#generator?.stream.wd ?? '';
    const { size, offset, isRead } = this;
    const { sd, path, flags } = this.#group;
    if (errorCode(error) !== 'EINVAL' || !flags.includes('o_direct')) {
      const message = `${isRead ? 'Reading' : 'Writing'} ${size} bytes at offset ${offset} of ${path} failed: ${describeError(error)}.`;
      return new EngineError({ code: 'io-error', message, section: 'sd', name: sd, key: 'lun' });
    }
    const rule = "a multiple of the device's block size, which is 512 or 4096";
    const [key, message] =
      size % PAGE === 0
        ? [
            'stride',
            `${path} does not accept direct I/O at offset ${offset}. Each of offset=, align= and stride= must be ${rule}.`,
          ]
        : [
            'xfersize',
            `${path} does not accept direct I/O of ${size} bytes. The size must be ${rule}.`,
          ];
    return new EngineError({ code: 'unaligned-io', message, section: 'wd', name: wd, key });
  }
}
