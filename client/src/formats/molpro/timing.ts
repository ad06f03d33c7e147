// Molpro's timing blocks, and the tables of its "CPU and I/O time analysis".
import type { TimedStep } from '#common/record';
import { parseFigure } from '../text';

export interface JobTiming {
  readonly title: string | undefined;
  cpuSec?: number | undefined;
  realSec?: number | undefined;
  diskBytes?: number | undefined;
  /** Oldest first. */
  readonly steps: TimedStep[];
  readonly programs: TimedStep[];
  readonly routines: TimedStep[];
}

interface Context {
  /** The text is a part of an output. Only then can it hold several jobs, each after its title. */
  readonly isExcerpt: boolean;
  readonly title: string | undefined;
}

const NAME_WIDTH = 10;
/** A block with this many steps may have dropped older ones. */
const FULL_BLOCK_STEPS = 9;
const ROUNDING_SEC = 0.01;
const BYTES_PER_UNIT: Readonly<Record<string, number>> = { KB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 };

const ROUTINE_ENTRY =
  /([A-Z][\w-]*):\s*(\d+\.\d)\s*\([\s\d.*]*\)\s*(?:\d+\.\d|\*+)\s*(\d+\.\d)\s*(\d+\.\d)/g;
const PROGRAM_ROW = /^(\S+)\s+-?\d*\.\d+((?:\s+\d*\.\d+){4})(?:\s+\S+){2}$/;

export class TimingParser {
  readonly jobs: JobTiming[] = [];
  #names: string[] = [];
  /** The last block's steps, newest first, and how many of them it was the first to show. */
  #block: { steps: TimedStep[]; added: number; spentCpuSec: number | undefined } | undefined;
  #analysis: 'routines' | 'programs' | undefined;

  /** Returns whether the line belongs to a timing block or table. */
  take(line: string, context: Context): boolean {
    const [, label, rest = ''] =
      /^(PROGRAMS|CPU TIMES|\w+ (?:TIME|USED))\s*\*(.*)/.exec(line) ?? [];
    if (label === undefined) return this.#takeAnalysis(line, context);
    this.#analysis = undefined;
    if (label === 'PROGRAMS') this.#names = parseStepNames(rest.replace(/^\s*TOTAL/, ''));
    else if (label === 'CPU TIMES') this.#takeTimes(rest, context);
    else if (label === 'REAL TIME') this.#takeRealTime(Number.parseFloat(rest));
    else if (label === 'DISK USED') this.#takeDisk(rest);
    return true;
  }

  #takeTimes(text: string, { isExcerpt, title }: Context): void {
    const [total, ...times] = text.match(/\d*\.\d\d|\*+/g)?.map(parseFigure) ?? [];
    const isMatched = times.length === this.#names.length;
    const steps = isMatched ? this.#names.map((name, at) => ({ name, cpuSec: times[at] })) : [];
    const last = this.jobs.at(-1);
    const isRepeated = last?.cpuSec === total;
    const added = last && this.#block && countAddedSteps(this.#block.steps, steps, isRepeated);
    const job = last && (added !== undefined || !isExcerpt) ? last : this.#begin(title);
    const spentCpuSec = total === undefined ? undefined : total - (job.cpuSec ?? 0);
    const isContinued = job === last && (spentCpuSec ?? 0) >= 0 && job.steps.length > 0;
    const count = isContinued ? (added ?? countStepsWithin(steps, spentCpuSec)) : steps.length;
    job.steps.push(...steps.slice(0, count).toReversed());
    this.#block = { steps, added: count, spentCpuSec };
    this.#names = [];
    job.cpuSec = total;
  }

  /** The clock is cumulative, so a block that adds one step tells how long that step took. */
  #takeRealTime(realSec: number): void {
    const job = this.jobs.at(-1);
    if (!job || !Number.isFinite(realSec)) return;
    const { added, spentCpuSec } = this.#block ?? {};
    const step = added === 1 ? job.steps.pop() : undefined;
    const spentSec = realSec - (job.realSec ?? 0);
    if (step) job.steps.push({ ...step, ...elapsedAndWaited(spentSec, spentCpuSec) });
    job.realSec = realSec;
  }

  /** A parallel job gives its own process's share first, and the total last. */
  #takeDisk(text: string): void {
    const [, amount, unit = ''] = [...text.matchAll(/([\d.]+)\s*([KMGT]B)/g)].at(-1) ?? [];
    const job = this.jobs.at(-1);
    if (job && amount) job.diskBytes = Math.round(Number(amount) * (BYTES_PER_UNIT[unit] ?? 1));
  }

  #takeAnalysis(line: string, { isExcerpt, title }: Context): boolean {
    const opens = /^CPU and I\/O time analysis|^Routine\s+CPU/.test(line)
      ? 'routines'
      : /^PROGRAM\s+ENERGY\s+USER/.test(line) && 'programs';
    if (opens) {
      const last = this.jobs.at(-1);
      if (!last || (isExcerpt && last.title !== title)) this.#begin(title);
      this.#analysis = opens;
      return true;
    }
    const job = this.jobs.at(-1);
    const entries = this.#analysis === 'routines' ? parseRoutines(line) : parsePrograms(line);
    if (job && this.#analysis && entries.length > 0) job[this.#analysis].push(...entries);
    else this.#analysis = undefined;
    return this.#analysis !== undefined;
  }

  #begin(title: string | undefined): JobTiming {
    const job = { title, steps: [], programs: [], routines: [] };
    this.jobs.push(job);
    this.#block = undefined;
    return job;
  }
}

/** Names are in columns of ten characters and may touch. Pasted text may have lost the padding. */
function parseStepNames(text: string): string[] {
  const fields = text.match(/.{1,10}/g) ?? [];
  const hasFields =
    text.length % NAME_WIDTH === 0 && fields.every((field) => /^ *\S+$/.test(field));
  if (hasFields && text.includes('  ')) return fields.map((field) => field.trim());
  return text.split(/\s+/).flatMap((word) => word.match(/.{1,10}(?=(.{10})*$)/g) ?? []);
}

/**
 * How many steps a block adds to the one before it. Absent if the block belongs to another job.
 * Steps are matched by their times, since a later block can give OPTG the name of its method.
 */
function countAddedSteps(
  before: TimedStep[],
  now: TimedStep[],
  isRepeated: boolean,
): number | undefined {
  for (let added = isRepeated ? 0 : 1; added <= now.length; added++) {
    const kept = now.slice(added);
    const isAll =
      kept.length === before.length || (now.length >= FULL_BLOCK_STEPS && kept.length > 0);
    if (isAll && cpuTimesKey(kept) === cpuTimesKey(before.slice(0, kept.length))) return added;
  }
  return cpuTimesKey(now) === cpuTimesKey(before) ? 0 : undefined;
}

function cpuTimesKey(steps: readonly TimedStep[]): string {
  return JSON.stringify(steps.map(({ cpuSec }) => cpuSec));
}

/** How many of a block's newest steps fit in the CPU time that was spent since the last block. */
function countStepsWithin(steps: readonly TimedStep[], spentCpuSec = Infinity): number {
  let left = spentCpuSec;
  const over = steps.findIndex(({ cpuSec = 0 }) => (left -= cpuSec - ROUNDING_SEC) < -ROUNDING_SEC);
  return over < 0 ? steps.length : over;
}

function parseRoutines(line: string): TimedStep[] {
  return [...line.matchAll(ROUTINE_ENTRY)].map(([, name = '', user, system, wall]) => {
    const cpuSec = roundToHundredths(Number(user) + Number(system));
    return { name, cpuSec, ...elapsedAndWaited(Number(wall), cpuSec) };
  });
}

function parsePrograms(line: string): TimedStep[] {
  const [, name, times = ''] = PROGRAM_ROW.exec(line) ?? [];
  const [, , cpuSec, elapsed = 0] = times.trim().split(/\s+/).map(Number);
  return name === undefined ? [] : [{ name, cpuSec, ...elapsedAndWaited(elapsed, cpuSec) }];
}

/** The wait is at least 0, since the CPU time of several threads can exceed the elapsed time. */
export function elapsedAndWaited(
  elapsedSec: number,
  cpuSec: number | undefined,
): Omit<TimedStep, 'name'> {
  const waitedSec =
    cpuSec === undefined ? undefined : roundToHundredths(Math.max(0, elapsedSec - cpuSec));
  return { elapsedSec: roundToHundredths(elapsedSec), waitedSec };
}

function roundToHundredths(seconds: number): number {
  return Number(seconds.toFixed(2));
}
