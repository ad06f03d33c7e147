// Which of a pool's streams gets the next I/O, and when.
import { ARRIVAL_VALUES, Arrivals } from '../runtime/arrivals';
import { now } from '../runtime/clock';
import type { Flow } from './flow';
import { Guarded } from '../runtime/sharedLock';
import { random } from '../runtime/random';
import { START_MS, WARMUP_SECONDS, type Order } from './task';

/** How long a pool that is ahead of its share sleeps before it looks again. */
const NAP_MS = 0.2;

export interface Turns {
  /** Set by `next`: the time until its I/O is due, or without one, until it is worth asking again. */
  readonly waitMs: number;
  /** A thread that can sleep takes a turn ahead of its time. */
  next(canSleep: boolean): Flow | undefined;
  /** Its single pass is over. */
  retire(flow: Flow): void;
}

export function turnsOf(order: Order, flows: readonly Flow[]): Turns {
  if (order.type === 'schedule') return new Scheduled(order, flows);
  const drawn = new Drawn(flows, order.weights);
  return order.type === 'free' ? drawn : new Held(order, drawn);
}

/** At full speed, each I/O's stream is drawn by weight. The threads share nothing. */
class Drawn implements Turns {
  waitMs = 0;
  totalWeight = 0;
  #entries: readonly { readonly flow: Flow; readonly weight: number }[] = [];

  constructor(flows: readonly Flow[], weights: readonly number[]) {
    this.#keep(flows.map((flow, index) => ({ flow, weight: weights[index] ?? 0 })));
  }

  next(): Flow | undefined {
    const entries = this.#entries;
    let index = entries.length - 1;
    if (index < 0) return undefined;
    let left = index === 0 ? 0 : random() * this.totalWeight;
    while (index > 0 && (left -= entries[index]?.weight ?? 0) >= 0) index--;
    return entries[index]?.flow;
  }

  retire(flow: Flow): void {
    this.#keep(this.#entries.filter((entry) => entry.flow !== flow));
  }

  #keep(entries: readonly { readonly flow: Flow; readonly weight: number }[]): void {
    this.#entries = entries.filter(({ weight }) => weight > 0);
    this.totalWeight = entries.reduce((sum, { weight }) => sum + weight, 0);
    if (this.totalWeight === 0) this.waitMs = Infinity;
  }
}

/** At full speed with `skew` over several sds, a pool waits while it is too far ahead of the slowest. */
class Held implements Turns {
  waitMs = NAP_MS;
  readonly #drawn: Drawn;
  readonly #all: readonly Guarded[];
  readonly #own: Guarded;
  readonly #lead: number;
  #limit = 0;

  constructor({ progress, own, lead }: Extract<Order, { type: 'shares' }>, drawn: Drawn) {
    this.#drawn = drawn;
    this.#all = progress.map((memory) => new Guarded(memory));
    this.#own = new Guarded(own);
    this.#lead = lead;
  }

  next(): Flow | undefined {
    const own = this.#own;
    if ((own.values[0] ?? 0) > this.#limit) {
      this.#limit = Infinity;
      for (const { values } of this.#all)
        this.#limit = Math.min(this.#limit, this.#lead + (values[0] ?? 0));
    }
    // A pool with nothing left to do is infinitely far ahead, and so holds up no other.
    const step = 1 / this.#drawn.totalWeight;
    if ((own.values[0] ?? 0) > this.#limit && step < Infinity) {
      this.waitMs = NAP_MS;
      return undefined;
    }
    own.lock();
    own.values[0] = (own.values[0] ?? 0) + step;
    own.unlock();
    this.waitMs = this.#drawn.waitMs;
    return this.#drawn.next();
  }

  retire(flow: Flow): void {
    this.#drawn.retire(flow);
  }
}

interface Entry {
  readonly flow: Flow;
  /** Absent for a stream at full speed, which is always due. */
  readonly arrivals: Arrivals | undefined;
}

/**
 * Of the streams that are due, the first in priority goes, and among equals the one that has waited
 * longest. The schedule is absolute, so a stall is followed by a catching up. Only what the
 * warm-up has left undone is dropped, or a slow start would raise the measured rate.
 */
class Scheduled implements Turns {
  waitMs = Infinity;
  readonly #shared: Guarded;
  readonly #times: Float64Array;
  #entries: readonly Entry[];

  constructor(order: Extract<Order, { type: 'schedule' }>, flows: readonly Flow[]) {
    this.#shared = new Guarded(order.arrivals);
    this.#times = new Float64Array(order.times);
    this.#entries = flows.map((flow, index) => {
      const timetable = order.timetables[index];
      const values = this.#shared.values.subarray(index * ARRIVAL_VALUES);
      return { flow, arrivals: timetable && new Arrivals(timetable, values) };
    });
  }

  next(canSleep: boolean): Flow | undefined {
    const seconds = (now() - (this.#times[START_MS] ?? 0)) / 1000;
    const warmup = this.#times[WARMUP_SECONDS] ?? 0;
    const since = seconds < warmup ? 0 : warmup;
    let best: Entry | undefined;
    let bestDue = Infinity;
    this.#shared.lock();
    for (const entry of this.#entries) {
      const due = entry.arrivals ? entry.arrivals.nextSince(since) : 0;
      const rank = best ? entry.flow.stream.priority - best.flow.stream.priority : 0;
      const goesByRank = rank !== 0 && due <= seconds && bestDue <= seconds;
      if (goesByRank ? rank < 0 : due < bestDue) {
        best = entry;
        bestDue = due;
      }
    }
    const taken = canSleep || bestDue <= seconds ? best : undefined;
    taken?.arrivals?.advance();
    this.#shared.unlock();
    this.waitMs = Math.max(0, (bestDue - seconds) * 1000);
    return taken?.flow;
  }

  retire(flow: Flow): void {
    this.#entries = this.#entries.filter((entry) => entry.flow !== flow);
  }
}
