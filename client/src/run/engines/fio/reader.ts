// Reads the log that steps.sh writes.
import { addCounts, metricsOf, type Counts } from '#common/record/counts';
import { warmupIntervals } from '#run/collector';
import type { JobRun } from '#run/job';
import type { RunEvent, Setup } from '../engine';
import { problemWithFio, problemWithFill, type Failure } from './faults';
import { fillsOf, linksOf, type Link } from './launch';
import { Reports, secondsIn } from './reports';
import { streamsOf, type Stream } from './streams';
import { countsBetween, type Tally } from './tallies';

/** From this status up, fio was ended by a signal, which it also sends itself after an error. */
const SIGNALLED = 128;

/** Of all the target's processors, since its start. */
interface Ticks {
  readonly busy: number;
  readonly all: number;
}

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
    if (type === 'fault' && first === 'no-room') {
      const link = links.find(({ name }) => name === second);
      return link ? [{ type: 'problem', ...problemWithFill(link, setup) }] : [];
    }
    if (!call) return [];
    call.reports.take(type ?? '', words);
    if (type === 'cpu') call.takeCpu(Number(first), Number(second));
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
  readonly reports: Reports;
  readonly #streams: readonly Stream[];
  readonly #links: readonly Link[];
  #cpu: Ticks | undefined;
  /** As of the end of the last interval. */
  #counted: ReadonlyMap<string, Tally> = new Map();
  #countedCpu: Ticks | undefined;
  #number = 0;

  constructor(run: JobRun | undefined, links: readonly Link[]) {
    this.run = run;
    this.#streams = run ? streamsOf(run) : [];
    this.#links = links;
    this.reports = new Reports(this.#streams);
  }

  get said(): readonly string[] {
    return this.reports.said;
  }

  get culprit(): Failure['culprit'] {
    const { error } = this.reports;
    const filled = fillsOf(this.#links).filter(({ start, end }) => end > start);
    const stream = error && (this.run ? this.#streams : filled)[error.job];
    return error && stream && { ...stream, errno: error.errno };
  }

  takeCpu(busy: number, all: number): void {
    this.#cpu = { busy, all };
    this.#countedCpu ??= this.#cpu;
  }

  /** The report that is due at the run's end comes just before the final one, and is left to it. */
  tick(): RunEvent[] {
    const { elapsed = Infinity, warmup = 0, interval = 1 } = this.run?.parameters.rd ?? {};
    const number = this.#numberNow();
    const isLast = number >= Math.round((elapsed + warmup) / interval);
    return number <= this.#number || isLast ? [] : this.#interval(number);
  }

  end(): RunEvent[] {
    this.reports.finish();
    const last = this.#interval(Math.max(this.#number + 1, this.#numberNow()));
    const whole = [...this.reports.latest.values()].map((tally) => countsBetween(undefined, tally));
    const reported = whole.length > 0 ? metricsOf(addCounts(whole), this.reports.seconds) : {};
    // A pass to the end of a file can be over within the warm-up.
    const lacksIntervals = this.#number <= warmupIntervals(this.run);
    const done = { reported: 'iops' in reported ? reported : undefined, lacksIntervals };
    return [...last, { type: 'done', ...done }];
  }

  #numberNow(): number {
    return Math.round(this.reports.seconds / (this.run?.interval ?? 1));
  }

  #interval(number: number): RunEvent[] {
    const seconds = this.reports.seconds - secondsIn(this.#counted);
    if (seconds <= 0) return [];
    const parts = [...this.reports.latest].map(([key, tally]) => ({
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
    this.#counted = new Map(this.reports.latest);
    const cpuPct = cpuBetween(this.#countedCpu, this.#cpu);
    this.#countedCpu = this.#cpu;
    this.#number = number;
    const total = addCounts(parts.map(({ counts }) => counts));
    const [workloads, storage] = [sumsBy('wd'), sumsBy('sd')];
    return [{ type: 'interval', number, seconds, total, workloads, storage, cpuPct }];
  }
}

/** The share of the whole machine's time that went to any work, as Vdbench gives it. */
function cpuBetween(earlier: Ticks | undefined, later: Ticks | undefined): number | undefined {
  if (!earlier || !later || !(later.all > earlier.all)) return undefined;
  return (100 * (later.busy - earlier.busy)) / (later.all - earlier.all);
}
