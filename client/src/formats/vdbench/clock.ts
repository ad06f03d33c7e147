// Vdbench divides each interval's counts by its nominal length, also where the work ended part-way
// through it. The times of the lines tell how long that last interval really was.
import type { Run } from '#common/plan';

const DAY = 24 * 3600;
const TIME = /^(\d\d):(\d\d):(\d\d)[.,](\d{3})/;
const PASS_ENDED = /All sequential workloads on all slaves are done/;

export class Clock {
  readonly #start: number;
  readonly #interval: number;
  /** Nothing goes on once the passes to the end of the sds are over. */
  readonly #onlyPasses: boolean;
  #end = Infinity;

  /** Without a run, it is the fill. */
  constructor(startLine: string, interval: number, run: Run | undefined) {
    this.#start = timeOf(startLine);
    this.#interval = interval;
    this.#onlyPasses = run?.workloads.every(({ seekpct }) => seekpct < 0) ?? true;
  }

  take(line: string): void {
    if (this.#onlyPasses && this.#end === Infinity && PASS_ENDED.test(line))
      this.#end = timeOf(line);
  }

  /** In seconds. A raw run's row comes when it is due, and a file system run's comes early. */
  lengthOf(number: number, rowLine: string): number {
    const due = Math.floor(this.#start) + number * this.#interval;
    const before = (time: number): number => (((due - time) % DAY) + DAY) % DAY;
    // Where it is more, the time is after the row was due, or the clock has been set.
    const byEnd = before(this.#end) < 2 * this.#interval ? before(this.#end) : 0;
    const printed = before(Math.floor(timeOf(rowLine)));
    const byRow = printed < this.#interval ? printed : 0;
    return Number(Math.max(0, this.#interval - Math.max(byEnd, byRow)).toFixed(3));
  }
}

/** In seconds of the day. */
function timeOf(line: string): number {
  const [hours = NaN, minutes = 0, seconds = 0, ms = 0] =
    TIME.exec(line)?.slice(1).map(Number) ?? [];
  return 3600 * hours + 60 * minutes + seconds + ms / 1000;
}
