// Reads the log that steps.sh writes.
import { IO_INTERFACES } from '#common/record';
import { addCounts, metricsOf } from '#common/record/counts';
import { busyPercent, type CpuTicks } from '#common/record/cpu';
import { warmupIntervals } from '#run/collector';
import { findSpan, type JobRun } from '#run/job';
import type { RunEvent, Setup } from '../engine';
import { problemWithFio, type FioFailure } from './failures';
import { listFills, listLinks, reportsLive, type LunLink } from './launch';
import {
  FioReports,
  transferSizeIn,
  longestRuntime,
  sumCountsBy,
  countsBetween,
  type JobTotals,
} from './reports';
import { listStreams, type FioStream } from './streams';
import { runtimeSeconds } from './translate';

/** From this status up, fio was ended by a signal, which it also sends itself after an error. */
export const SIGNALLED = 128;
const LONGEST_OVERRUN_SECONDS = 0.25;

export function createReader(setup: Setup): (line: string) => readonly RunEvent[] {
  const links = listLinks(setup);
  let call: FioCall | undefined;
  return (line) => {
    const [type, ...words] = line.split(' ');
    const [first = '', second = ''] = words;
    if (type === 'start') {
      const run = first === 'fill' ? undefined : Number(first);
      call = new FioCall(run === undefined ? undefined : setup.job.runs[run], links);
      return [{ type: 'start', run, ioInterface: IO_INTERFACES.find((name) => name === words[1]) }];
    }
    if (type === 'fault' && first === 'no-room') {
      // The script could not add the last bytes of a fill.
      const link = links.find(({ name }) => name === second);
      if (!link) return [];
      const message = `${link.lun.path} could not be filled.`;
      const span = findSpan(setup.job.plan, 'sd', link.sd.name, 'lun');
      return [{ type: 'problem', code: 'no-room', message, span }];
    }
    if (!call) return [];
    if (type === 'going')
      return [{ type: 'step', name: 'no figures until this point ends', seconds: Number(first) }];
    call.reports.take(type ?? '', words);
    if (type === 'cpu') call.takeCpu(Number(first), Number(second));
    else if (type === 'tick') return call.tick();
    else if (type === 'done') return call.end();
    else if (type === 'failed' && (Number(first) < SIGNALLED || call.failure.failedJob))
      return [{ type: 'problem', ...problemWithFio(call.failure, links, setup) }];
    return [];
  };
}

/** One call of fio. Its reports come at uneven times, so each interval has its own true length. */
class FioCall {
  readonly run: JobRun | undefined;
  readonly reports: FioReports;
  readonly #streams: readonly FioStream[];
  readonly #links: readonly LunLink[];
  readonly #isLive: boolean;
  #cpu: CpuTicks | undefined;
  /** As of the end of the last interval. */
  #counted: ReadonlyMap<string, JobTotals> = new Map();
  #countedCpu: CpuTicks | undefined;
  #number = 0;

  constructor(run: JobRun | undefined, links: readonly LunLink[]) {
    this.run = run;
    this.#streams = run ? listStreams(run) : [];
    this.#links = links;
    this.reports = new FioReports(transferSizeIn(this.#streams), run && runtimeSeconds(run));
    this.#isLive = !run || reportsLive(run);
    // fio's ramp_time has left the warm-up out.
    if (!this.#isLive) this.#number = warmupIntervals(run);
  }

  get failure(): FioFailure {
    const { error, messages } = this.reports;
    const filled = listFills(this.#links).filter(({ start, end }) => end > start);
    const stream = error && (this.run ? this.#streams : filled)[error.job];
    return { run: this.run, messages, failedJob: stream && { ...stream, errno: error.errno } };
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
    return number <= this.#number || isLast || !this.#isLive ? [] : this.#interval(number);
  }

  end(): RunEvent[] {
    this.reports.finish();
    // Waiting jobs poll, which is no load of the measurement.
    if (this.reports.overrunSeconds > LONGEST_OVERRUN_SECONDS) this.#cpu = undefined;
    const last = this.#interval(Math.max(this.#number + 1, this.#numberNow()));
    const whole = [...this.reports.latest.values()].map((totals) =>
      countsBetween(undefined, totals),
    );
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
    const seconds = this.reports.seconds - longestRuntime(this.#counted);
    if (seconds <= 0) return [];
    const parts = [...this.reports.latest].map(([key, totals]) => ({
      stream: this.#streams[totals.job],
      counts: countsBetween(this.#counted.get(key), totals),
    }));
    this.#counted = new Map(this.reports.latest);
    const cpuPct = busyPercent(this.#countedCpu, this.#cpu);
    this.#countedCpu = this.#cpu;
    this.#number = number;
    const total = addCounts(parts.map(({ counts }) => counts));
    const workloads = this.run && sumCountsBy(parts, ({ stream }) => stream?.wd.name ?? '');
    const storage = this.run && sumCountsBy(parts, ({ stream }) => stream?.sd.name ?? '');
    return [{ type: 'interval', number, seconds, total, workloads, storage, cpuPct }];
  }
}
