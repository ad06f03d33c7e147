import { errorCode, reasonOf } from '#common/errors';
import type { Pool } from './work';
import { alignedBytes, PAGE, WriteData, type Outgoing } from '../runtime/data';
import { DedupData } from '../runtime/dedupData';
import { largestSize, type Flow, type Io } from './flow';
import { Failure } from './task';

/** A worker that allocates nothing collects no garbage, so its buffers must serve every run. */
const buffers: Uint8Array[] = [];

/** Gives the function that hands out this thread's buffers, which no earlier run may still use. */
export function recycler(): (length: number) => Uint8Array {
  let next = 0;
  return (length) => {
    const kept = buffers[next];
    const bytes = kept && kept.length >= length ? kept : alignedBytes(length);
    buffers[next++] = bytes;
    return bytes;
  };
}

export interface Supplies {
  readonly descriptor: number;
  readonly buffer: (length: number) => Uint8Array;
  /** How much it writes before its random bytes come round again. */
  readonly poolBytes: number;
}

/** One outstanding I/O. It has buffers of its own, since storage may check them while it is under way. */
export class Slot implements Io {
  readonly descriptor: number;
  isRead = true;
  isSequential = false;
  size = 0;
  /** Not a small integer at first, or the loop is compiled again once it stops being one. */
  offset = Infinity;
  /** The memory of the I/O, and where in that it begins. */
  bytes: Uint8Array;
  from = 0;
  readonly #pool: Pool;
  readonly #incoming: Uint8Array;
  readonly #outgoing: Outgoing | undefined;

  constructor(pool: Pool, { descriptor, buffer, poolBytes }: Supplies) {
    const { streams, pattern } = pool;
    const largestRead = Math.max(
      0,
      ...streams.filter(({ readShare }) => readShare > 0).map(largestSize),
    );
    const largestWrite = Math.max(
      0,
      ...streams.filter(({ readShare }) => readShare < 1).map(largestSize),
    );
    this.descriptor = descriptor;
    this.#pool = pool;
    // Touched now, so that no I/O is timed with the faults of its pages.
    this.bytes = this.#incoming = buffer(largestRead).fill(0);
    if (largestWrite === 0) return;
    this.#outgoing = pattern.dedup
      ? new DedupData(pattern, pattern.dedup, buffer(DedupData.bytesFor(largestWrite)))
      : new WriteData(largestWrite, pattern, buffer(Math.max(poolBytes, largestWrite)));
  }

  /** Makes the memory ready for the I/O that has been drawn into it. */
  load(): void {
    const outgoing = this.isRead ? undefined : this.#outgoing;
    this.bytes = outgoing ? outgoing.bytes : this.#incoming;
    this.from = outgoing ? outgoing.take(this.size, this.offset) : 0;
  }

  /** Throws where the I/O did only a part. */
  count(flow: Flow, moved: number, ms: number): void {
    if (moved !== this.size) {
      throw new Error(`only ${moved} bytes were moved, so the file has shrunk or the disk is full`);
    }
    flow.tally.add(this.isRead, moved, ms, this.isSequential);
  }

  failure({ stream: { wd } }: Flow, error: unknown): Failure {
    const { size, offset, isRead } = this;
    const { sd, path, flags } = this.#pool;
    if (errorCode(error) !== 'EINVAL' || !flags.includes('o_direct')) {
      const message = `${isRead ? 'Reading' : 'Writing'} ${size} bytes at offset ${offset} of ${path} failed: ${reasonOf(error)}.`;
      return new Failure({ code: 'io-error', message, section: 'sd', name: sd, key: 'lun' });
    }
    const rule = "a multiple of the device's block size, which is 512 or 4096";
    const [key, message] =
      size % PAGE === 0
        ? [
            'stride',
            `${path} takes no direct I/O at offset ${offset}. Each of offset=, align= and stride= must be ${rule}.`,
          ]
        : ['xfersize', `${path} takes no direct I/O of ${size} bytes. The size must be ${rule}.`];
    return new Failure({ code: 'unaligned-io', message, section: 'wd', name: wd, key });
  }
}
