// Chooses which of a thread group's streams gets the next I/O, and when.
import { ARRIVAL_VALUES, Arrivals } from '../runtime/arrivals';
import { now } from '../runtime/clock';
import { SharedLock } from '../runtime/sharedMemory';
import { stopWorkers } from '../runtime/workerPool';
import { IoGenerator } from './generator';
import type { IoRequest } from './request';
import { START_MS, WARMUP_SECONDS } from './task';
import type { GroupSchedule, SkewSchedule, TimedSchedule, WorkerAssignment } from './task';

/** How long a group that is ahead of its share sleeps before it checks again. */
const POLL_MS = 0.2;

interface Scheduler {
  /** Set by `next`: the time until its I/O is due, or without one, until the next call is worthwhile. */
  readonly waitMs: number;
  /** A caller that can sleep for `waitMs` is also given an I/O that is not due yet. */
  next(canSleep: boolean): IoGenerator | undefined;
  /** Leaves out a stream whose single pass is over. */
  retire(generator: IoGenerator): void;
}

/** One worker's source of I/Os for one thread group. */
export class IoSource {
  readonly scheduler: Scheduler;
  readonly #phaseState: Int32Array;
  readonly #passesLeft: Int32Array;

  constructor({ group, memories, schedule, passesLeft }: WorkerAssignment, phaseState: Int32Array) {
    const generators = group.streams.flatMap((stream, index) => {
      const memory = memories[index];
      return memory ? [new IoGenerator(stream, memory)] : [];
    });
    this.scheduler = createScheduler(schedule, generators);
    this.#phaseState = phaseState;
    this.#passesLeft = passesLeft;
  }

  /** Returns false where the stream's single pass is over. The last such pass ends the run. */
  prepare(request: IoRequest, generator: IoGenerator): boolean {
    const result = generator.draw(request);
    if (result === 'placed') {
      request.load(generator);
      return true;
    }
    this.scheduler.retire(generator);
    if (result === 'last' && Atomics.sub(this.#passesLeft, 0, 1) === 1)
      stopWorkers(this.#phaseState);
    return false;
  }
}

function createScheduler(schedule: GroupSchedule, generators: readonly IoGenerator[]): Scheduler {
  if (schedule.type === 'timed') return new TimedScheduler(schedule, generators);
  const weighted = new WeightedScheduler(generators, schedule.weights);
  return schedule.type === 'weighted' ? weighted : new SkewScheduler(schedule, weighted);
}

interface WeightedStream {
  readonly generator: IoGenerator;
  readonly weight: number;
}

/** At full speed, each I/O's stream is drawn by weight. The threads share nothing. */
class WeightedScheduler implements Scheduler {
  waitMs = 0;
  totalWeight = 0;
  #entries: readonly WeightedStream[] = [];

  constructor(generators: readonly IoGenerator[], weights: readonly number[]) {
    this.#setEntries(
      generators.map((generator, index) => ({ generator, weight: weights[index] ?? 0 })),
    );
  }

  next(): IoGenerator | undefined {
    const entries = this.#entries;
    let index = entries.length - 1;
    if (index < 0) return undefined;
    let left = index === 0 ? 0 : Math.random() * this.totalWeight;
    while (index > 0 && (left -= entries[index]?.weight ?? 0) >= 0) index--;
    return entries[index]?.generator;
  }

  retire(generator: IoGenerator): void {
    this.#setEntries(this.#entries.filter((entry) => entry.generator !== generator));
  }

  #setEntries(entries: readonly WeightedStream[]): void {
    this.#entries = entries.filter(({ weight }) => weight > 0);
    this.totalWeight = entries.reduce((sum, { weight }) => sum + weight, 0);
    if (this.totalWeight === 0) this.waitMs = Infinity;
  }
}

/** At full speed with `skew` over several sds, a group waits while it is too far ahead of the slowest. */
class SkewScheduler implements Scheduler {
  waitMs = POLL_MS;
  readonly #weighted: WeightedScheduler;
  readonly #all: readonly SharedLock[];
  readonly #own: SharedLock;
  readonly #lead: number;
  #limit = 0;

  constructor({ progress, ownProgress, lead }: SkewSchedule, weighted: WeightedScheduler) {
    this.#weighted = weighted;
    this.#all = progress.map((memory) => new SharedLock(memory));
    this.#own = new SharedLock(ownProgress);
    this.#lead = lead;
  }

  next(): IoGenerator | undefined {
    const own = this.#own;
    if ((own.values[0] ?? 0) > this.#limit) {
      this.#limit = Infinity;
      for (const { values } of this.#all)
        this.#limit = Math.min(this.#limit, this.#lead + (values[0] ?? 0));
    }
    // A group with no stream left gets infinite progress, so that no other waits for it.
    const step = 1 / this.#weighted.totalWeight;
    if ((own.values[0] ?? 0) > this.#limit && step < Infinity) {
      this.waitMs = POLL_MS;
      return undefined;
    }
    own.lock();
    own.values[0] = (own.values[0] ?? 0) + step;
    own.unlock();
    this.waitMs = this.#weighted.waitMs;
    return this.#weighted.next();
  }

  retire(generator: IoGenerator): void {
    this.#weighted.retire(generator);
  }
}

interface TimedStream {
  readonly generator: IoGenerator;
  /** Absent for a stream at full speed, which is always due. */
  readonly arrivals: Arrivals | undefined;
}

/**
 * Of the streams that are due, the first in priority goes, and among equals the one that has waited
 * longest. The schedule is absolute, so the I/Os missed in a stall are made up. Only what the
 * warm-up has left undone is dropped, or a slow start would raise the measured rate.
 */
class TimedScheduler implements Scheduler {
  waitMs = Infinity;
  readonly #shared: SharedLock;
  readonly #times: Float64Array;
  #entries: readonly TimedStream[];

  constructor(schedule: TimedSchedule, generators: readonly IoGenerator[]) {
    this.#shared = new SharedLock(schedule.arrivals);
    this.#times = schedule.times;
    this.#entries = generators.map((generator, index) => {
      const timetable = schedule.timetables[index];
      const values = this.#shared.values.subarray(index * ARRIVAL_VALUES);
      return { generator, arrivals: timetable && new Arrivals(timetable, values) };
    });
  }

  next(canSleep: boolean): IoGenerator | undefined {
    const seconds = (now() - (this.#times[START_MS] ?? 0)) / 1000;
    const warmup = this.#times[WARMUP_SECONDS] ?? 0;
    const since = seconds < warmup ? 0 : warmup;
    let best: TimedStream | undefined;
    let bestDue = Infinity;
    this.#shared.lock();
    for (const entry of this.#entries) {
      const due = entry.arrivals ? entry.arrivals.nextSince(since) : 0;
      const rank = best ? entry.generator.stream.priority - best.generator.stream.priority : 0;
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
    return taken?.generator;
  }

  retire(generator: IoGenerator): void {
    this.#entries = this.#entries.filter((entry) => entry.generator !== generator);
  }
}
