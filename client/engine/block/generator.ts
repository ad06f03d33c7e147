// Draws the direction, size and offset of a stream's I/Os.
import { Counters } from '../runtime/counters';
import { SharedLock } from '../runtime/sharedMemory';
import type { StreamMemory } from './task';
import type { ByteRange, SeekPattern, WorkloadStream } from './work';

/** In place of a cursor's next offset. */
const UNSET = -1;
const ENDED = -2;

export interface Io {
  isRead: boolean;
  size: number;
  offset: number;
  /** It begins where the one before it ended. */
  isSequential: boolean;
}

/** Only the first thread to find that a single pass is over gets `last`. The others get `over`. */
type PlaceResult = 'placed' | 'last' | 'over';

/** One thread's view of a stream. It fills in an object that the caller reuses, to avoid allocation. */
export class IoGenerator {
  readonly stream: WorkloadStream;
  readonly counters: Counters;
  readonly #misses: OffsetCursor;
  readonly #hits: OffsetCursor | undefined;
  /** For a mix, each size with the sum of the shares up to its own. */
  readonly #mix: readonly { readonly size: number; readonly upTo: number }[];

  constructor(stream: WorkloadStream, memory: StreamMemory) {
    const { ranges, seeking, sizes } = stream;
    this.stream = stream;
    this.counters = new Counters(memory.counters);
    this.#misses = new OffsetCursor(ranges.misses, seeking, memory.misses);
    this.#hits = ranges.hits && new OffsetCursor(ranges.hits, seeking, memory.hits);
    let upTo = 0;
    this.#mix =
      'mix' in sizes ? sizes.mix.map(({ size, share }) => ({ size, upTo: (upTo += share) })) : [];
  }

  draw(io: Io): PlaceResult {
    const { readShare, seeking, ranges } = this.stream;
    io.isRead = readShare === 1 || Math.random() < readShare;
    io.size = this.#drawSize();
    const hits = this.#hits;
    const isHit =
      hits && Math.random() < (io.isRead ? seeking.readHitShare : seeking.writeHitShare);
    const result = (isHit ? hits : this.#misses).place(io);
    const { wrap } = ranges;
    if (wrap && io.offset + io.size > wrap.at)
      io.offset = wrap.to + Math.max(0, io.offset - wrap.at);
    return result;
  }

  #drawSize(): number {
    const { sizes } = this.stream;
    if ('step' in sizes) {
      const count = 1 + Math.floor((sizes.max - sizes.min) / sizes.step);
      return sizes.min + sizes.step * Math.floor(Math.random() * count);
    }
    const mix = this.#mix;
    const drawn = mix.length === 1 ? 0 : Math.random();
    let index = 0;
    while (index < mix.length - 1 && drawn >= (mix[index]?.upTo ?? 1)) index++;
    return mix[index]?.size ?? 0;
  }
}

export function largestSize({ sizes }: WorkloadStream): number {
  return 'mix' in sizes ? Math.max(...sizes.mix.map(({ size }) => size)) : sizes.max;
}

/** Where a stream's I/Os go within one range. All threads of the stream share the position. */
export class OffsetCursor {
  readonly #start: number;
  readonly #end: number;
  readonly #seeking: SeekPattern;
  /** Absent where no I/O depends on the one before, so that the threads share nothing. */
  readonly #next: SharedLock | undefined;

  static newMemory(): SharedArrayBuffer {
    return SharedLock.newMemory([UNSET]);
  }

  constructor({ start, end }: ByteRange, seeking: SeekPattern, memory: SharedArrayBuffer) {
    this.#start = start;
    this.#end = end;
    this.#seeking = seeking;
    this.#next = seeking.jumpShare === 1 && !seeking.stride ? undefined : new SharedLock(memory);
  }

  /** Sets the offset. The last I/O of a single pass is cut short at the range's end. */
  place(io: Io): PlaceResult {
    const shared = this.#next;
    if (!shared) {
      this.#jump(io);
      io.isSequential = false;
      return 'placed';
    }
    shared.lock();
    const result = this.#advance(io, shared.values);
    shared.unlock();
    return result;
  }

  /** A jump moves the cursor too, so the next sequential I/O follows it. */
  #advance(io: Io, cursor: Float64Array): PlaceResult {
    const { jumpShare, stride, isOnePass, startsAnywhere, align = io.size } = this.#seeking;
    const next = cursor[0] ?? UNSET;
    if (next === ENDED) return 'over';
    if (next === this.#end && isOnePass) {
      cursor[0] = ENDED;
      return 'last';
    }

    const jumps = Math.random() < jumpShare || (next === UNSET && startsAnywhere);
    if (!jumps) {
      const isAtEnd = next + io.size > this.#end && !isOnePass;
      io.offset = next === UNSET || isAtEnd ? this.#start : next;
      io.size = Math.min(io.size, this.#end - io.offset);
    } else if (stride) {
      const steps = Math.floor(Math.random() * Math.floor((stride.max - stride.min) / align));
      const offset = next + stride.min + steps * align;
      io.offset = next === UNSET || offset + io.size > this.#end ? this.#start : offset;
    } else {
      this.#jump(io);
    }
    io.isSequential = next === UNSET ? !jumps : io.offset === next;
    cursor[0] = io.offset + io.size;
    return 'placed';
  }

  /** A random offset, drawn with replacement and aligned from the range's start. */
  #jump(io: Io): void {
    const { align, poisson } = this.#seeking;
    const width = this.#end - this.#start;
    if (align !== undefined) {
      io.offset =
        this.#start + align * Math.floor(Math.random() * Math.floor((width - io.size) / align));
      return;
    }
    const blocks = Math.floor(width / io.size);
    const part =
      poisson === undefined ? Math.random() : (-Math.log(1 - Math.random()) / poisson) % 1;
    io.offset = this.#start + io.size * Math.floor(part * blocks);
  }
}
