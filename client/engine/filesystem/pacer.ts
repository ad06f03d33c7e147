import { Arrivals } from '../runtime/arrivals';
import { now } from '../runtime/clock';
import { SharedLock } from '../runtime/sharedMemory';
import { RUNNING } from '../runtime/workerPool';
import type { FileTask, PacerSetup, RateSchedule } from './task';

/** How long a thread that has to wait sleeps before it checks again. */
const POLL_MS = 0.2;

/**
 * At full speed, a workload may be ahead of the slowest by a part of all operations so far,
 * within these limits. With less, every short delay of one thread would stall all the others.
 */
const LEAD = { part: 0.02, least: 256, most: 4000 };

/** Keeps one thread to its workload's rate, or at full speed to its workload's share. */
export class Pacer {
  readonly #phaseState: Int32Array;
  readonly #pacing: PacerSetup;
  readonly #share: number;
  readonly #lead: number;
  readonly #keepsShares: boolean;
  readonly #nextDueMs: (() => number) | undefined;
  #limit: number;

  constructor({ phaseState, pacing, workload: { threads } }: FileTask) {
    this.#phaseState = phaseState;
    this.#pacing = pacing;
    this.#share = pacing.shares[pacing.index] ?? 1;
    this.#lead = Math.max(LEAD.least, (4 * threads) / this.#share);
    this.#limit = this.#lead;
    this.#nextDueMs = pacing.schedule && dueTimes(pacing.schedule);
    this.#keepsShares = !pacing.schedule && pacing.shares.length > 1;
  }

  get isRunning(): boolean {
    return Atomics.load(this.#phaseState, 0) === RUNNING;
  }

  /** Waits until the next operation is due. Returns false once the run has stopped. */
  waitUntilDue(): boolean {
    const waitMs = this.#nextDueMs ? this.#nextDueMs() - now() : 0;
    if (waitMs > 0) Atomics.wait(this.#phaseState, 0, RUNNING, waitMs);
    if (this.#keepsShares) this.#waitForSlowest();
    return this.isRunning;
  }

  /** Returns false once the run has stopped. */
  sleepBriefly(): boolean {
    Atomics.wait(this.#phaseState, 0, RUNNING, POLL_MS);
    return this.isRunning;
  }

  /**
   * Sets this workload's progress to the leader's while it has no file to work on. Otherwise the
   * workload that creates its files would wait for it to catch up, and both would stall.
   */
  skipAhead(): void {
    if (!this.#keepsShares) return;
    const { progress, index } = this.#pacing;
    const leader = Math.max(...this.#activeProgress());
    Atomics.store(progress, index, BigInt(Math.floor(leader * this.#share)));
  }

  hasActiveProducer(): boolean {
    const { producers, activeThreads } = this.#pacing;
    return producers.some((workload) => Atomics.load(activeThreads, workload) > 0);
  }

  endThread(): void {
    Atomics.sub(this.#pacing.activeThreads, this.#pacing.index, 1);
  }

  #waitForSlowest(): void {
    const { progress, index } = this.#pacing;
    const isAhead = (): boolean =>
      Number(Atomics.load(progress, index)) / this.#share > this.#limit;
    while (isAhead()) {
      const slowest = Math.min(...this.#activeProgress());
      this.#limit = slowest + Math.max(this.#lead, Math.min(LEAD.most, LEAD.part * slowest));
      if (isAhead() && !this.sleepBriefly()) return;
    }
    Atomics.add(progress, index, 1n);
  }

  /** The progress of each active workload: its operations divided by its share. */
  #activeProgress(): number[] {
    const { shares, progress, activeThreads } = this.#pacing;
    return shares.flatMap((share, workload) =>
      Atomics.load(activeThreads, workload) > 0
        ? Number(Atomics.load(progress, workload)) / share
        : [],
    );
  }
}

/** Each call takes the next due time. These are absolute, so what a stall has missed is made up. */
function dueTimes({ timetable, arrivals: memory, startMs }: RateSchedule): () => number {
  const shared = new SharedLock(memory);
  const arrivals = new Arrivals(timetable, shared.values);
  return () => {
    shared.lock();
    const due = arrivals.nextSince(0);
    if (due < Infinity) arrivals.advance();
    shared.unlock();
    return (startMs[0] ?? 0) + 1000 * due;
  };
}
