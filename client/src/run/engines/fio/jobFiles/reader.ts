// Reads the log of a job file's run. The reports along the way give the intervals, and fio's last
// report alone gives the point's figures.
import { groupBy } from '#common/lists';
import { effectiveDepth } from '#common/plan/fio';
import { IO_INTERFACES, type IoInterface, type Problem } from '#common/record';
import { addCounts, type Counts } from '#common/record/counts';
import { busyPercent, type CpuTicks } from '#common/record/cpu';
import { describePoint } from '#languages';
import { warmupIntervals } from '#run/collector';
import { findSpan, type Job } from '#run/job';
import type { RunEvent, Setup } from '../../engine';
import { describeFailure, EINVAL, ENOSPC } from '../failures';
import { SIGNALLED } from '../reader';
import { countsBetween, FioReports, sumCountsBy, type JobTotals } from '../reports';
import { readFinalReport, type FinalReport } from './figures';
import { findSet, listWritersLeftOut, type JobSet } from './sets';

/** fio's error for a block that fails its verification. */
const EILSEQ = 84;

export function createReader({ job }: Setup): (line: string) => readonly RunEvent[] {
  let call: SetCall | undefined;
  return (line) => {
    if (line.startsWith('report ')) return call?.takeReport(line.slice('report '.length)) ?? [];
    const [type = '', ...words] = line.split(' ');
    const [first, second] = words.map(Number);
    const run = type === 'start' || type === 'misnamed' ? job.runs[first ?? NaN] : undefined;
    if (run && type === 'misnamed') return explainName(findSet(job, run), second ?? 0, job);
    if (run) {
      call = new SetCall(findSet(job, run), job);
      return [{ type: 'start', run: first, ioInterface: findInterface(call.set) }];
    }
    if (type === 'layout') return [{ type: 'step', name: 'laying out files' }];
    if (type === 'laid') return [{ type: 'step', name: 'starting', seconds: 0 }];
    if (type === 'going')
      return [{ type: 'step', name: 'no figures until this point ends', seconds: first }];
    return call?.take(type, words) ?? [];
  };
}

/** One call of fio. */
class SetCall {
  readonly set: JobSet;
  readonly #job: Job;
  /** fio sets a job's totals back to zero at the end of its `ramp_time`, so each part has its own. */
  readonly #ramp: FioReports;
  readonly #measured: FioReports;
  readonly #pastRamp = new Set<number>();
  readonly #counted = new Map<string, JobTotals>();
  #tallies: (readonly string[])[] = [];
  #clock = { nowMs: NaN, beforeMs: NaN, countedMs: NaN };
  #cpu: CpuTicks | undefined;
  #countedCpu: CpuTicks | undefined;
  #numbers = { warmup: 0, measured: 0 };
  #measuredSeconds = 0;
  #final: FinalReport | undefined;

  constructor(set: JobSet, job: Job) {
    this.set = set;
    this.#job = job;
    const meanSize = ({ bytes, ios }: JobTotals): number => bytes / ios || 1;
    const transferSize = (totals: JobTotals): number => {
      const sizes = (set.reported[totals.job] ?? []).map(
        ({ name }) =>
          describePoint(set.run).workloads.find((one) => one.name === name)?.transferBytes,
      );
      return (new Set(sizes).size === 1 ? sizes[0] : undefined) ?? meanSize(totals);
    };
    this.#ramp = new FioReports(transferSize);
    this.#measured = new FioReports(transferSize);
  }

  takeReport(text: string): RunEvent[] {
    this.#final = readFinalReport(text, this.set);
    return [];
  }

  take(type: string, words: readonly string[]): RunEvent[] {
    const [first = NaN, second = NaN] = words.map(Number);
    // With `verify_only`, fio counts the writes that it only pretends to do.
    const isPretended =
      words[1] === 'write' && this.set.reported[first]?.[0]?.options['verify_only'];
    if (type === 'tally') this.#tallies.push(...(isPretended ? [] : [words]));
    else if (type === 'tick') return this.#tick();
    else if (type === 'done') return this.#end();
    else if (type === 'failed') return this.#fail(first);
    else if (type === 'clock')
      this.#clock = { ...this.#clock, nowMs: first, beforeMs: this.#clock.nowMs };
    else if (type === 'cpu') this.#cpu = { busy: first, all: second };
    else this.#measured.take(type, words);
    this.#countedCpu ??= this.#cpu;
    return [];
  }

  /** The report that is due near the end is left to the last one, so that no interval is tiny. */
  #tick(): RunEvent[] {
    for (const [entry, tallies] of groupBy(this.#tallies, ([job]) => Number(job))) {
      const isPastRamp = this.#hasEndedRamp(entry, tallies);
      if (isPastRamp) this.#pastRamp.add(entry);
      for (const words of tallies) (isPastRamp ? this.#measured : this.#ramp).take('tally', words);
    }
    this.#tallies = [];
    const left = (this.set.run.elapsed ?? Infinity) - this.#measuredSeconds - this.#findSeconds();
    return this.#pastRamp.size > 0 && Math.abs(left) < 0.5 ? [] : this.#interval();
  }

  #hasEndedRamp(entry: number, tallies: readonly (readonly string[])[]): boolean {
    if (this.#pastRamp.has(entry)) return true;
    const runtimeMs = Math.max(...tallies.map((words) => Number(words[3])));
    const rampMs = 1000 * (this.set.reported[entry]?.[0]?.options.ramp_time ?? 0);
    const earlier = [...this.#ramp.latest.values()].filter(({ job }) => job === entry);
    const beforeMs = Math.max(0, ...earlier.map((totals) => totals.runtimeMs));
    const { nowMs, beforeMs: lastMs } = this.#clock;
    return runtimeMs > rampMs || (beforeMs > 0 && runtimeMs < beforeMs + (nowMs - lastMs) / 2);
  }

  /** Each total with the one that the last interval ended at. */
  #listChanges(): { key: string; earlier: JobTotals | undefined; later: JobTotals }[] {
    const ramping = [...this.#ramp.latest].filter(([, { job }]) => !this.#pastRamp.has(job));
    return [
      ...ramping.map(([key, later]) => ({ key: `ramp ${key}`, later })),
      ...[...this.#measured.latest].map(([key, later]) => ({ key, later })),
    ].map(({ key, later }) => ({ key, earlier: this.#counted.get(key), later }));
  }

  /** fio's own times are exact, but tell how long an interval was only if some job ran all through it. */
  #findSeconds(): number {
    const grown = [...groupBy(this.#listChanges(), ({ later }) => later.job).values()].map(
      (own) =>
        Math.max(...own.map(({ later }) => later.runtimeMs)) -
        Math.max(...own.map(({ earlier }) => earlier?.runtimeMs ?? 0)),
    );
    const sinceMs = this.#clock.nowMs - this.#clock.countedMs;
    const isUneven = this.set.isStaggered || describePoint(this.set.run).validates;
    const hasBegun = this.#numbers.measured > 0;
    return (isUneven && hasBegun && sinceMs > 0 ? sinceMs : Math.max(0, ...grown)) / 1000;
  }

  #interval(): RunEvent[] {
    const seconds = this.#findSeconds();
    const changes = this.#listChanges();
    const cpuPct = busyPercent(this.#countedCpu, this.#cpu);
    this.#countedCpu = this.#cpu;
    if (seconds <= 0) return [];
    const parts = changes.map(({ key, earlier, later }) => {
      this.#counted.set(key, later);
      const names = (this.set.reported[later.job] ?? []).map(({ name }) => name);
      return { name: names.join('+'), counts: countKnown(earlier, later) };
    });
    this.#clock = { ...this.#clock, countedMs: this.#clock.nowMs };
    const warmup = warmupIntervals(this.set.run);
    const isWarmup = this.#pastRamp.size === 0;
    if (!isWarmup) this.#measuredSeconds += seconds;
    const number = isWarmup
      ? Math.min(warmup, ++this.#numbers.warmup)
      : warmup + ++this.#numbers.measured;
    const total = addCounts(parts.map(({ counts }) => counts));
    const workloads = sumCountsBy(parts, ({ name }) => name);
    return [{ type: 'interval', number, seconds, total, workloads, cpuPct }];
  }

  #end(): RunEvent[] {
    if (!this.#final) {
      const message = `fio's report on [${this.set.run.definition}] is incomplete, or lists jobs that were not planned. The report is in the result's out folder.`;
      const span = findSpan(this.#job.plan, 'group', this.set.run.definition);
      return [{ type: 'problem', code: 'engine-failed', message, span }];
    }
    const { figures, validation } = this.#final;
    this.#measured.finish();
    const hasRest = this.#listChanges().some(
      ({ earlier, later }) => later.bytes > (earlier?.bytes ?? 0),
    );
    return [
      ...(hasRest ? this.#interval() : []),
      ...(validation ? [{ type: 'validation', validation } as const] : []),
      { type: 'done', figures },
    ];
  }

  #fail(status: number): RunEvent[] {
    const { error, messages } = this.#measured;
    if (status >= SIGNALLED && !error) return [];
    const [member] = this.set.reported[error?.job ?? NaN] ?? [];
    const spanOf = (key?: string): Problem['span'] =>
      member
        ? findSpan(this.#job.plan, 'job', member.name, key)
        : findSpan(this.#job.plan, 'group', this.set.run.definition, key);
    const problem = (code: string, key?: string, advice = ''): RunEvent => {
      const message = describeFailure(messages) + advice;
      return { type: 'problem', code, message, span: spanOf(key) };
    };
    const said = messages.join('\n');
    const errno = error?.errno ?? Number(/\berr=(\d+)/.exec(said)?.[1]);
    if (errno === EILSEQ) {
      const [, path, offset] = / at file (.+?) offset (\d+)/.exec(said) ?? [];
      const [writer] = member ? listWritersLeftOut(member, this.set, this.#job) : [];
      const advice = writer
        ? ` [${writer}], which writes that data, was not part of this run. If it has not run to its end before, run the whole file.`
        : '';
      const corruption = path === undefined ? {} : { path, offset: Number(offset) };
      return [
        { type: 'validation', validation: { corruption } },
        problem('corruption', 'verify', advice),
      ];
    }
    if (errno === ENOSPC) return [problem('no-room', 'size')];
    const wasOpened = said.includes('io_u error');
    if (errno !== EINVAL || !member?.options.direct)
      return [problem(wasOpened ? 'io-error' : 'engine-failed')];
    const advice =
      " With direct=1, sizes and offsets must be multiples of the device's block size.";
    return [
      wasOpened ? problem('unaligned-size', 'bs', advice) : problem('no-direct-io', 'direct'),
    ];
  }
}

/** fio keeps no latencies during `ramp_time`, or with `gtod_reduce`. */
function countKnown(earlier: JobTotals | undefined, later: JobTotals): Counts {
  const counts = countsBetween(earlier, later);
  if (later.totalNs > 0 || counts.ios === 0) return counts;
  const { ios, bytes, reads, writes } = counts;
  return { ios, bytes, reads, writes, totalMs: NaN, readMs: NaN, writeMs: NaN };
}

function findInterface({ members }: JobSet): IoInterface | undefined {
  const [only, ...others] = new Set(
    members.map(({ options }) =>
      effectiveDepth({ ...options, iodepth: 2 }) === 1 ? 'threads' : options.ioengine,
    ),
  );
  return others.length === 0 ? IO_INTERFACES.find((name) => name === only) : undefined;
}

function explainName({ members }: JobSet, index: number, { plan }: Job): RunEvent[] {
  const { name = '', assumes } = members[index] ?? {};
  const cause = assumes?.isSpecial
    ? `${assumes.path} is not a device`
    : `the working directory has a folder, a link or a device called ${assumes?.path}, which fio would use as the job's file`;
  const message = `[${name}] was not started, because ${cause}. Give the job a filename=, or rename its section.`;
  return [{ type: 'problem', code: 'wrong-kind', message, span: findSpan(plan, 'job', name) }];
}
