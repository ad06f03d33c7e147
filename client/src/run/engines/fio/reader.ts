// Reads the log that steps.sh writes.
import { addCounts, metricsOf, type Counts } from '../../../results/counts';
import { warmupIntervals } from '../../collector';
import type { JobRun } from '../../job';
import type { RunEvent, Setup } from '../engine';
import { problemWithFio, problemWithLink, type Failure } from './faults';
import { FILL_BLOCK, fillsOf, linksOf, type Link } from './launch';
import { meanTransfer, streamsOf, type Stream } from './streams';
import { countsBetween, inStep, tallyIn, type Progress, type Tally } from './tallies';

/** From this status up, fio was ended by a signal, which it also sends itself after an error. */
const SIGNALLED = 128;

/** Tallies by job and direction. */
type Snapshot = ReadonlyMap<string, Tally>;

export function readerOf(setup: Setup): (line: string) => readonly RunEvent[] {
  const links = linksOf(setup);
  let call: Call | undefined;
  return (line) => {
    const [type, ...words] = line.split(' ');
    const [first = '', second = ''] = words;
    if (type === 'start') {
      const run = first === 'fill' ? undefined : Number(first);
      call = new Call(run === undefined ? undefined : setup.job.runs[run], links);
      return [{ type: 'start', run }];
    }
    if (type === 'fault') {
      const link = links.find(({ name }) => name === second);
      return link ? [{ type: 'problem', ...problemWithLink(first, link, setup) }] : [];
    }
    if (!call) return [];
    if (type === 'tally') call.takeTally(words);
    else if (type === 'said') call.said.push(words.join(' '));
    else if (type === 'error') call.takeError(Number(first), Number(second));
    else if (type === 'tick') return call.tick();
    else if (type === 'done') return call.end();
    else if (type === 'failed' && (Number(first) < SIGNALLED || call.culprit))
      return [{ type: 'problem', ...problemWithFio(call, links, setup) }];
    return [];
  };
}

/** One call of fio. Its reports come at uneven times, so each interval has its own true length. */
class Call implements Failure {
  readonly run: JobRun | undefined;
  readonly said: string[] = [];
  culprit: Failure['culprit'];
  readonly #streams: readonly Stream[];
  readonly #links: readonly Link[];
  readonly #progress = new Map<string, Progress>();
  readonly #latest = new Map<string, Tally>();
  /** As of the end of the last interval. */
  #counted: Snapshot = new Map();
  #number = 0;

  constructor(run: JobRun | undefined, links: readonly Link[]) {
    this.run = run;
    this.#streams = run ? streamsOf(run) : [];
    this.#links = links;
  }

  takeTally(words: readonly string[]): void {
    const key = words.slice(0, 2).join(' ');
    const before = this.#progress.get(key);
    const report = tallyIn(words, before?.report);
    if (!report) return;
    const stream = this.#streams[report.job];
    const size = stream ? meanTransfer(stream.wd) : FILL_BLOCK;
    const progress = { report, inStep: inStep(report, before, size) };
    this.#progress.set(key, progress);
    this.#latest.set(key, progress.inStep);
  }

  takeError(job: number, errno: number): void {
    const filled = fillsOf(this.#links).filter(({ start, end }) => end > start);
    const stream = this.run ? this.#streams[job] : filled[job];
    this.culprit ??= stream && { ...stream, errno };
  }

  /** The report that is due at the run's end comes just before the final one, and is left to it. */
  tick(): RunEvent[] {
    const { elapsed = Infinity, warmup = 0, interval = 1 } = this.run?.parameters.rd ?? {};
    const number = this.#numberNow();
    const isLast = number >= Math.round((elapsed + warmup) / interval);
    return number <= this.#number || isLast ? [] : this.#interval(number);
  }

  end(): RunEvent[] {
    // The final report is of one moment.
    for (const [key, { report }] of this.#progress) this.#latest.set(key, report);
    const last = this.#interval(Math.max(this.#number + 1, this.#numberNow()));
    const whole = [...this.#latest.values()].map((tally) => countsBetween(undefined, tally));
    const reported = whole.length > 0 ? metricsOf(addCounts(whole), secondsIn(this.#latest)) : {};
    // A pass to the end of a file can be over within the warm-up.
    const lacksIntervals = this.#number <= warmupIntervals(this.run);
    const done = { reported: 'iops' in reported ? reported : undefined, lacksIntervals };
    return [...last, { type: 'done', ...done }];
  }

  #numberNow(): number {
    return Math.round(secondsIn(this.#latest) / (this.run?.interval ?? 1));
  }

  #interval(number: number): RunEvent[] {
    const seconds = secondsIn(this.#latest) - secondsIn(this.#counted);
    if (seconds <= 0) return [];
    const parts = [...this.#latest].map(([key, tally]) => ({
      stream: this.#streams[tally.job],
      counts: countsBetween(this.#counted.get(key), tally),
    }));
    const sumsBy = (kind: 'wd' | 'sd'): Record<string, Counts> | undefined => {
      const sums = new Map<string, Counts>();
      for (const { stream, counts } of parts) {
        if (!stream) return undefined;
        const sum = sums.get(stream[kind].name);
        sums.set(stream[kind].name, sum ? addCounts([sum, counts]) : counts);
      }
      return Object.fromEntries(sums);
    };
    this.#counted = new Map(this.#latest);
    this.#number = number;
    const total = addCounts(parts.map(({ counts }) => counts));
    return [
      { type: 'interval', number, seconds, total, workloads: sumsBy('wd'), storage: sumsBy('sd') },
    ];
  }
}

function secondsIn(snapshot: Snapshot): number {
  return (
    [...snapshot.values()].reduce((most, { runtimeMs }) => Math.max(most, runtimeMs), 0) / 1000
  );
}
