import { Arrivals } from '../runtime/arrivals';
import { now } from '../runtime/clock';
import { Guarded } from '../runtime/sharedLock';
import { RUNNING } from '../block/task';
import type { Pace, Schedule } from './task';

/** How long a thread that has to wait sleeps before it looks again. */
const NAP_MS = 0.2;

/**
 * At full speed, a lane may be ahead of the slowest by a part of all that the run has done, within
 * these counts. With less, each moment that one thread lost would stall all the others.
 */
const LEAD = { part: 0.02, least: 256, most: 4000 };

/** Keeps one thread to its lane's rate, or at full speed to its lane's share. */
export class Pacer {
  readonly #pace: Pace;
  readonly #share: number;
  readonly #lead: number;
  readonly #keepsShares: boolean;
  readonly #nextDueMs: (() => number) | undefined;
  #limit: number;

  constructor(pace: Pace, threads: number) {
    this.#pace = pace;
    this.#share = pace.shares[pace.own] ?? 1;
    this.#lead = Math.max(LEAD.least, (4 * threads) / this.#share);
    this.#limit = this.#lead;
    this.#nextDueMs = pace.schedule && timesOf(pace.schedule);
    this.#keepsShares = !pace.schedule && pace.shares.length > 1;
  }

  get isRunning(): boolean {
    return Atomics.load(this.#pace.gate, 0) === RUNNING;
  }

  /** Waits until the next operation is due. Gives false once the run has stopped. */
  isDue(): boolean {
    const waitMs = this.#nextDueMs ? this.#nextDueMs() - now() : 0;
    if (waitMs > 0) Atomics.wait(this.#pace.gate, 0, RUNNING, waitMs);
    if (this.#keepsShares) this.#awaitOthers();
    return this.isRunning;
  }

  /** Gives false once the run has stopped. */
  nap(): boolean {
    Atomics.wait(this.#pace.gate, 0, RUNNING, NAP_MS);
    return this.isRunning;
  }

  /** A lane with nothing to work on gives up its turns, or it would hold up what it waits for. */
  forgo(): void {
    if (!this.#keepsShares) return;
    const { progress, own } = this.#pace;
    Atomics.store(progress, own, BigInt(Math.floor(Math.max(...this.#reached()) * this.#share)));
  }

  isAnyWorking(lanes: readonly number[]): boolean {
    return lanes.some((lane) => Atomics.load(this.#pace.working, lane) > 0);
  }

  leave(): void {
    Atomics.sub(this.#pace.working, this.#pace.own, 1);
  }

  #awaitOthers(): void {
    const { progress, own } = this.#pace;
    const isAhead = (): boolean => Number(Atomics.load(progress, own)) / this.#share > this.#limit;
    while (isAhead()) {
      const slowest = Math.min(...this.#reached());
      this.#limit = slowest + Math.max(this.#lead, Math.min(LEAD.most, LEAD.part * slowest));
      if (isAhead() && !this.nap()) return;
    }
    Atomics.add(progress, own, 1n);
  }

  /** How far each lane that still works has come, in operations of the whole run. */
  #reached(): number[] {
    const { shares, progress, working } = this.#pace;
    return shares.flatMap((share, lane) =>
      Atomics.load(working, lane) > 0 ? Number(Atomics.load(progress, lane)) / share : [],
    );
  }
}

/** Each call takes one turn. The schedule is absolute, so a stall is followed by a catching up. */
function timesOf({ timetable, arrivals: memory, origin }: Schedule): () => number {
  const guarded = new Guarded(memory);
  const arrivals = new Arrivals(timetable, guarded.values);
  return () => {
    guarded.lock();
    const due = arrivals.nextSince(0);
    if (due < Infinity) arrivals.advance();
    guarded.unlock();
    return (origin[0] ?? 0) + 1000 * due;
  };
}
