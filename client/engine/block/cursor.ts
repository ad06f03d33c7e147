// Where a stream's I/Os go within one area.
import type { Area, Seeking } from './work';
import { Guarded } from '../runtime/sharedLock';
import { random } from '../runtime/random';

const UNSET = -1;
const ENDED = -2;

export interface Placement {
  size: number;
  offset: number;
  /** It begins where the one before it ended. */
  isSequential: boolean;
}

/** `last` comes to one thread alone: the first to find that a single pass is over. */
export type Placing = 'placed' | 'last' | 'over';

export class Cursor {
  readonly #start: number;
  readonly #end: number;
  readonly #seeking: Seeking;
  /** Absent where no I/O depends on the one before, so that the threads share nothing. */
  readonly #next: Guarded | undefined;

  static newMemory(): SharedArrayBuffer {
    return Guarded.memoryFor([UNSET]);
  }

  constructor({ start, end }: Area, seeking: Seeking, memory: SharedArrayBuffer) {
    this.#start = start;
    this.#end = end;
    this.#seeking = seeking;
    this.#next = seeking.jumpShare === 1 && !seeking.stride ? undefined : new Guarded(memory);
  }

  /** Gives the I/O its offset. The last of a single pass is cut short at the area's end. */
  place(io: Placement): Placing {
    const shared = this.#next;
    if (!shared) {
      this.#jump(io);
      io.isSequential = false;
      return 'placed';
    }
    shared.lock();
    const placing = this.#advance(io, shared.values);
    shared.unlock();
    return placing;
  }

  /** A jump moves the cursor too, so the next sequential I/O follows it. */
  #advance(io: Placement, cursor: Float64Array): Placing {
    const { jumpShare, stride, isOnePass, startsAnywhere, align = io.size } = this.#seeking;
    const next = cursor[0] ?? UNSET;
    if (next === ENDED) return 'over';
    if (next === this.#end && isOnePass) {
      cursor[0] = ENDED;
      return 'last';
    }

    const jumps = random() < jumpShare || (next === UNSET && startsAnywhere);
    if (!jumps) {
      const isAtEnd = next + io.size > this.#end && !isOnePass;
      io.offset = next === UNSET || isAtEnd ? this.#start : next;
      io.size = Math.min(io.size, this.#end - io.offset);
    } else if (stride) {
      const steps = Math.floor(random() * Math.floor((stride.max - stride.min) / align));
      const offset = next + stride.min + steps * align;
      io.offset = next === UNSET || offset + io.size > this.#end ? this.#start : offset;
    } else {
      this.#jump(io);
    }
    io.isSequential = next === UNSET ? !jumps : io.offset === next;
    cursor[0] = io.offset + io.size;
    return 'placed';
  }

  /** With repeats, and in steps from the area's start. */
  #jump(io: Placement): void {
    const { align, poisson } = this.#seeking;
    const width = this.#end - this.#start;
    if (align !== undefined) {
      io.offset =
        this.#start + align * Math.floor(random() * Math.floor((width - io.size) / align));
      return;
    }
    const blocks = Math.floor(width / io.size);
    const part = poisson === undefined ? random() : (-Math.log(1 - random()) / poisson) % 1;
    io.offset = this.#start + io.size * Math.floor(part * blocks);
  }
}
