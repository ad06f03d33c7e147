// A thread that keeps many I/Os outstanding, each in a thread of Node.js's own pool.
import { access, read, write } from 'node:fs';
import { now } from '../runtime/clock';
import type { Flow } from './flow';
import { recycler, Slot } from './slot';
import { Source } from './source';
import { RUNNING, stopGate, type Failure, type QueueTask } from './task';

const POOL_BYTES = 128 * 1024;

/** One turn in so many first sends a call that does nothing, and so times the queue alone. */
const PROBE_EVERY = 64;

/** A sleeping queue must still notice the stop. */
const LONGEST_SLEEP_MS = 20;

interface Line {
  readonly source: Source;
  readonly idle: Place[];
  isAsleep: boolean;
}

/** A slot, with what its I/O needs to be counted when it comes back. */
interface Place {
  readonly slot: Slot;
  readonly onEnd: (error: Error | null, moved: number) => void;
  flow: Flow | undefined;
  began: number;
}

/** Prepares the thread, and gives the function that works until the gate closes and every I/O is back. */
export function queueLoop(task: QueueTask): () => Promise<void> {
  const queue = new Queue(task);
  // The pool's threads are made at its first use, which no I/O is to wait for.
  access('/', () => undefined);
  return () => queue.run();
}

class Queue {
  readonly #gate: Int32Array;
  readonly #queuedMs: Float64Array;
  readonly #lines: readonly Line[];
  #outstanding = 0;
  #turns = 0;
  #failure: Failure | undefined;
  #finish: (() => void) | undefined;

  constructor({ gate, queuedMs, posts }: QueueTask) {
    const buffer = recycler();
    this.#gate = new Int32Array(gate);
    this.#queuedMs = new Float64Array(queuedMs);
    this.#lines = posts.map(({ post, descriptors }) => {
      const line: Line = { source: new Source(post, this.#gate), idle: [], isAsleep: false };
      for (const descriptor of descriptors) {
        const place: Place = {
          slot: new Slot(post.pool, { descriptor, buffer, poolBytes: POOL_BYTES }),
          onEnd: (error, moved) => this.#end(line, place, error, moved),
          flow: undefined,
          began: 0,
        };
        line.idle.push(place);
      }
      return line;
    });
  }

  async run(): Promise<void> {
    await new Promise<void>((resolve) => {
      this.#finish = resolve;
      for (const line of this.#lines) this.#feed(line);
    });
    if (this.#failure) throw this.#failure;
  }

  /** It takes only turns that are due already. So at a fixed rate, a free blocking thread comes first. */
  #feed(line: Line): void {
    const { source, idle } = line;
    while (Atomics.load(this.#gate, 0) === RUNNING) {
      const place = idle.at(-1);
      if (!place) return;
      const flow = source.turns.next(false);
      if (!flow) return this.#sleep(line);
      if (!source.prepare(place.slot, flow)) continue;
      idle.pop();
      place.flow = flow;
      this.#outstanding++;
      if (++this.#turns % PROBE_EVERY === 0) this.#probeAndIssue(place);
      else issue(place);
    }
    if (this.#outstanding === 0) this.#finish?.();
  }

  #sleep(line: Line): void {
    if (line.isAsleep) return;
    line.isAsleep = true;
    const wake = (): void => {
      line.isAsleep = false;
      this.#feed(line);
    };
    setTimeout(wake, Math.min(line.source.turns.waitMs, LONGEST_SLEEP_MS));
  }

  #probeAndIssue(place: Place): void {
    const began = now();
    access('/', () => {
      this.#queuedMs[0] = (this.#queuedMs[0] ?? 0) + PROBE_EVERY * (now() - began);
      issue(place);
    });
  }

  #end(line: Line, place: Place, error: Error | null, moved: number): void {
    const { slot, flow, began } = place;
    if (!flow) return;
    try {
      if (error) throw error;
      slot.count(flow, moved, now() - began);
    } catch (cause) {
      this.#failure ??= slot.failure(flow, cause);
      stopGate(this.#gate);
    }
    this.#outstanding--;
    line.idle.push(place);
    this.#feed(line);
  }
}

function issue(place: Place): void {
  const { descriptor, bytes, from, size, offset, isRead } = place.slot;
  place.began = now();
  if (isRead) read(descriptor, bytes, from, size, offset, place.onEnd);
  else write(descriptor, bytes, from, size, offset, place.onEnd);
}
