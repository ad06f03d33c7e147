import type { Stream } from './work';
import { Cursor, type Placement, type Placing } from './cursor';
import { random } from '../runtime/random';
import { Tally } from '../runtime/counters';
import type { StreamMemory } from './task';

export interface Io extends Placement {
  isRead: boolean;
}

/** One thread's view of a stream. It draws each I/O into an object that the caller keeps. */
export class Flow {
  readonly stream: Stream;
  readonly tally: Tally;
  readonly #misses: Cursor;
  readonly #hits: Cursor | undefined;
  /** For a mix, each size with the sum of the shares up to its own. */
  readonly #mix: readonly { readonly size: number; readonly upTo: number }[];
  readonly #range:
    { readonly min: number; readonly step: number; readonly count: number } | undefined;

  constructor(stream: Stream, memory: StreamMemory) {
    const { areas, seeking, sizes } = stream;
    this.stream = stream;
    this.tally = new Tally(memory.tally);
    this.#misses = new Cursor(areas.misses, seeking, memory.misses);
    this.#hits = areas.hits && new Cursor(areas.hits, seeking, memory.hits);
    let upTo = 0;
    this.#mix =
      'mix' in sizes ? sizes.mix.map(({ size, share }) => ({ size, upTo: (upTo += share) })) : [];
    this.#range =
      'mix' in sizes
        ? undefined
        : {
            min: sizes.min,
            step: sizes.step,
            count: 1 + Math.floor((sizes.max - sizes.min) / sizes.step),
          };
  }

  draw(io: Io): Placing {
    const { readShare, seeking, areas } = this.stream;
    io.isRead = readShare === 1 || random() < readShare;
    io.size = this.#drawSize();
    const hits = this.#hits;
    const isHit = hits && random() < (io.isRead ? seeking.readHitShare : seeking.writeHitShare);
    const placing = (isHit ? hits : this.#misses).place(io);
    const { wrap } = areas;
    if (wrap && io.offset + io.size > wrap.at)
      io.offset = wrap.to + Math.max(0, io.offset - wrap.at);
    return placing;
  }

  #drawSize(): number {
    const range = this.#range;
    if (range) return range.min + range.step * Math.floor(random() * range.count);
    const mix = this.#mix;
    const drawn = mix.length === 1 ? 0 : random();
    let index = 0;
    while (index < mix.length - 1 && drawn >= (mix[index]?.upTo ?? 1)) index++;
    return mix[index]?.size ?? 0;
  }
}

export function largestSize({ sizes }: Stream): number {
  return 'mix' in sizes ? Math.max(...sizes.mix.map(({ size }) => size)) : sizes.max;
}
