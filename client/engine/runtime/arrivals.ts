// When the I/Os of a fixed rate are due. Each second gets exactly its number of them, and the
// distribution says where in the second they fall. Independent gaps would look the same to the
// storage, but by chance miss a rate of 100 over 10 seconds by 3%.
import type { Distribution } from './protocol';

const DUE = 0;
const SECOND = 1;
const LEFT = 2;
/** The fraction of an I/O that is carried over from the seconds so far. */
const CARRY = 3;

export const ARRIVAL_VALUES = 4;

/** Clear of the second's start, so that a spike is not split between two intervals. */
const SPIKE_AT = 0.1;

export interface Timetable {
  /** The I/Os of each second in turn, and then again from the first. */
  readonly bySecond: readonly number[];
  readonly distribution: Distribution;
  /** Nothing is due after so many seconds. */
  readonly horizon: number;
}

/** Its state lies in `values`, so threads that share those share one schedule. */
export class Arrivals {
  readonly #timetable: Timetable;
  readonly #values: Float64Array;

  /** A different `stagger`, from 0 to 1, keeps streams from firing together and rounding alike. */
  static firstValues(timetable: Timetable, stagger: number): number[] {
    const values = Float64Array.of(0, -1, 0, stagger);
    new Arrivals(timetable, values).advance();
    return [...values];
  }

  constructor(timetable: Timetable, values: Float64Array) {
    this.#timetable = timetable;
    this.#values = values;
  }

  /** When the next is due, in seconds from the run's start. Those before the whole second `since` are dropped. */
  nextSince(since: number): number {
    const values = this.#values;
    if ((values[SECOND] ?? 0) < since && values[DUE] !== Infinity) {
      values[SECOND] = since - 1;
      values[LEFT] = 0;
      this.advance();
    }
    return values[DUE] ?? Infinity;
  }

  advance(): void {
    const values = this.#values;
    if (values[LEFT] === 0 && !this.#nextSecond()) {
      values[DUE] = Infinity;
      return;
    }
    const { bySecond, distribution } = this.#timetable;
    const second = values[SECOND] ?? 0;
    const left = values[LEFT] ?? 0;
    const from = Math.max(second, values[DUE] ?? 0);
    const rest = second + 1 - from;
    values[LEFT] = left - 1;
    if (distribution === 'exponential') {
      // The earliest of so many random moments.
      values[DUE] = from + rest * (1 - Math.random() ** (1 / left));
    } else if (distribution === 'uniform') {
      values[DUE] = from + (rest * 2 * Math.random()) / (left + 1);
    } else if (distribution === 'deterministic') {
      const rate = bySecond[second % bySecond.length] ?? 1;
      values[DUE] = second + 1 - (left - 1 + (values[CARRY] ?? 0)) / rate;
    } else {
      values[DUE] = second + SPIKE_AT;
    }
  }

  /** Goes on to the next second that has any I/O. */
  #nextSecond(): boolean {
    const values = this.#values;
    const { bySecond, horizon } = this.#timetable;
    let carry = values[CARRY] ?? 0;
    for (let second = (values[SECOND] ?? 0) + 1; second < horizon; second++) {
      carry += bySecond[second % bySecond.length] ?? 0;
      if (carry < 1) continue;
      values[SECOND] = second;
      values[LEFT] = Math.floor(carry);
      values[CARRY] = carry % 1;
      return true;
    }
    return false;
  }
}
