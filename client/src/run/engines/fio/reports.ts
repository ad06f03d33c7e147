import { FILL_BLOCK } from './launch';
import { meanTransfer, type Stream } from './streams';
import { inStep, tallyIn, type Progress, type Tally } from './tallies';

/** What one fio has reported so far. */
export class Reports {
  readonly said: string[] = [];
  /** By job and direction. */
  readonly latest = new Map<string, Tally>();
  /** The first that a job had. */
  error: { readonly job: number; readonly errno: number } | undefined;
  readonly #streams: readonly Stream[];
  readonly #progress = new Map<string, Progress>();

  /** A fill has no streams. */
  constructor(streams: readonly Stream[]) {
    this.#streams = streams;
  }

  get seconds(): number {
    return secondsIn(this.latest);
  }

  /** Takes a line of condense.awk's, and passes over any other. */
  take(type: string, words: readonly string[]): void {
    if (type === 'tally') this.#takeTally(words);
    else if (type === 'said') this.said.push(words.join(' '));
    else if (type === 'error') this.error ??= { job: Number(words[0]), errno: Number(words[1]) };
  }

  /** The final report is of one moment, so its counts need no correction. */
  finish(): void {
    for (const [key, { report }] of this.#progress) this.latest.set(key, report);
  }

  #takeTally(words: readonly string[]): void {
    const key = words.slice(0, 2).join(' ');
    const before = this.#progress.get(key);
    const report = tallyIn(words, before?.report);
    if (!report) return;
    const stream = this.#streams[report.job];
    const size = stream ? meanTransfer(stream.wd) : FILL_BLOCK;
    const progress = { report, inStep: inStep(report, before, size) };
    this.#progress.set(key, progress);
    this.latest.set(key, progress.inStep);
  }
}

export function secondsIn(tallies: ReadonlyMap<string, Tally>): number {
  const ms = [...tallies.values()].reduce((most, { runtimeMs }) => Math.max(most, runtimeMs), 0);
  return ms / 1000;
}
