// fio as it stands in for Molpro's I/O test. It does the same I/O as the built-in engine.
import { posix } from 'node:path';
import type { Problem } from '#common/record';
import { addCounts } from '#common/record/counts';
import { busyPercent, type CpuTicks } from '#common/record/cpu';
import type { IoTestRun } from '#engine/iotest/loop';
import { findSpan } from '#run/job';
import { commandLine } from '#run/targets/quote';
import type { Engine, PreparedLaunch, RunEvent, Setup } from '../engine';
import { addCacheWarnings, findNeedForMolpro, listIoTestApproximations } from '../ioTests';
import { listIoTests, withoutCards } from '../ioTests';
import { PAGE } from '../support';
import { fioEngine } from './index';
import scratchFiles from './ioTests.sh';
import { assembleLaunch } from './launch';
import type { ScriptPart } from './pointJobs';
import {
  countsBetween,
  FioReports,
  transferSizeIn,
  longestRuntime,
  sumCountsBy,
  type JobTotals,
} from './reports';
import type { FioStream } from './streams';
import { GLOBAL_SECTION, jobFile, NO_LAYOUT } from './translate';

const [EINVAL, ENOSPC, EDQUOT] = [22, 28, 122];
const SIGNALLED = 128;
const DIRECTIONS = { SW: 'write', SR: 'read', SL: 'randread' } as const;

export const fioIoTestEngine: Engine = {
  name: fioEngine.name,
  availability: (probe) => fioEngine.availability(probe),
  findUnsupported: (job) => [findNeedForMolpro(job) ?? []].flat(),
  effectiveJob: withoutCards,
  prepare: prepareLaunch,
  reader: createReader,
  readReports: addCacheWarnings,
};

function prepareLaunch(setup: Setup): PreparedLaunch {
  const fileName = `benchlens-${posix.basename(setup.folder)}.tmp`;
  const parts = listIoTests(setup).map((test, index): ScriptPart => {
    const name = `point-${index + 1}`;
    const path = posix.join(test.scratch, fileName);
    const open = commandLine(['open_files', String(index), path, String(test.jobs)]);
    const sections = Array.from({ length: test.jobs }, (_, job) => jobSection(test, job + 1));
    return {
      files: { [`${name}.fio`]: jobFile([GLOBAL_SECTION, ...sections]) },
      lines: [
        ...(test.test === 'SW' ? [open] : []),
        `echo start ${index}`,
        `measure ${name} ${name} 1 0`,
        'echo done',
      ],
    };
  });
  const approximations = listIoTestApproximations(setup.job);
  const last = { lines: ['close_files'], approximations };
  return assembleLaunch([{ lines: [scratchFiles] }, ...parts, last], setup);
}

function jobSection(test: IoTestRun, job: number): string[] {
  const size = transferSize(test);
  return [
    `[job${job}]`,
    'new_group',
    `filename=job${job}`,
    ...NO_LAYOUT,
    'fallocate=none',
    `rw=${DIRECTIONS[test.test]}`,
    `bs=${size}`,
    `size=${test.length - (test.length % size)}`,
    ...(test.test === 'SL' ? [`io_size=${test.seeks * size}`] : []),
    ...(test.cache ? [] : ['direct=1']),
    // fio counts this sync in the job's time.
    ...(test.test === 'SW' ? ['end_fsync=1'] : []),
  ];
}

function transferSize({ test, length, transfer }: IoTestRun): number {
  return test === 'SL' ? Math.min(PAGE, length) : transfer;
}

function createReader(setup: Setup): (line: string) => readonly RunEvent[] {
  const tests = listIoTests(setup);
  const toEvent = ({ card }: IoTestRun, key: string, problem: Problem): RunEvent[] => [
    { type: 'problem', ...problem, span: findSpan(setup.job.plan, 'iotest', card, key) },
  ];
  let call: TestCall | undefined;
  return (line) => {
    const [type = '', ...words] = line.split(' ');
    const [first = NaN, second = NaN] = words.map(Number);
    const test = tests[first];
    if (type === 'start' && test) {
      call = new TestCall(test);
      return [{ type: 'start', run: first, ioInterface: 'threads' }];
    }
    if (type === 'fault' && test) {
      const message = `A file cannot be created in ${test.scratch}: ${words.slice(1).join(' ')}.`;
      return toEvent(test, 'scratch', { code: 'cannot-open', message });
    }
    if (!call) return [];
    call.reports.take(type, words);
    if (type === 'cpu') call.takeCpu({ busy: first, all: second });
    else if (type === 'tick') return call.tick();
    else if (type === 'done') return call.end();
    else if (type === 'failed' && (first < SIGNALLED || call.reports.error)) {
      const problem = explainFailure(call);
      return toEvent(call.test, problem.code === 'no-direct-io' ? 'cache' : 'scratch', problem);
    }
    return [];
  };
}

/** One call of fio, which is one of SW, SR and SL. */
class TestCall {
  readonly test: IoTestRun;
  readonly reports: FioReports;
  /** As of the end of the last interval. */
  #counted: ReadonlyMap<string, JobTotals> = new Map();
  #countedCpu: CpuTicks | undefined;
  #cpu: CpuTicks | undefined;
  #number = 0;

  constructor(test: IoTestRun) {
    this.test = test;
    this.reports = new FioReports(
      transferSizeIn(Array.from({ length: test.jobs }, () => toStream(test))),
    );
  }

  takeCpu(ticks: CpuTicks): void {
    this.#cpu = ticks;
    this.#countedCpu ??= ticks;
  }

  /** The last I/Os are left to `end`, since fio may report them before the sync is over. */
  tick(): RunEvent[] {
    const { test, length, seeks, jobs } = this.test;
    const bytes = jobs * (test === 'SL' ? seeks * transferSize(this.test) : length);
    const done = [...this.reports.latest.values()].reduce((sum, job) => sum + job.bytes, 0);
    return done < bytes && this.#newSeconds() > 0 ? [this.#interval()] : [];
  }

  end(): RunEvent[] {
    this.reports.finish();
    const byJob = [...this.reports.latest.values()]
      .filter(({ bytes }) => bytes > 0)
      .map(({ job, runtimeMs }) => [jobName(job), runtimeMs / 1000] as const);
    return [this.#interval(), { type: 'done', workloadSeconds: Object.fromEntries(byJob) }];
  }

  #newSeconds(): number {
    return this.reports.seconds - longestRuntime(this.#counted);
  }

  #interval(): RunEvent {
    const seconds = this.#newSeconds();
    const parts = [...this.reports.latest].map(([key, totals]) => ({
      job: totals.job,
      counts: countsBetween(this.#counted.get(key), totals),
    }));
    const cpuPct = busyPercent(this.#countedCpu, this.#cpu);
    this.#counted = new Map(this.reports.latest);
    this.#countedCpu = this.#cpu;
    const total = addCounts(parts.map(({ counts }) => counts));
    const workloads = sumCountsBy(parts, ({ job }) => jobName(job));
    return { type: 'interval', number: ++this.#number, seconds, total, workloads, cpuPct };
  }
}

function toStream(test: IoTestRun): FioStream {
  const [rdpct, seekpct] = [test.test === 'SW' ? 0 : 100, test.test === 'SL' ? 100 : 0];
  return {
    wd: { name: test.test, sds: [], rdpct, seekpct, xfersize: transferSize(test) },
    sd: { name: '', lun: test.scratch, threads: 1, openflags: [] },
    share: 1 / test.jobs,
    threads: 1,
  };
}

function jobName(index: number): string {
  return `job ${index + 1}`;
}

function explainFailure({ test, reports: { error, messages } }: TestCall): Problem {
  const errno = error?.errno ?? 0;
  const wasOpened = messages.some((line) => line.includes('io_u error'));
  if (errno === EINVAL && !test.cache && !wasOpened) {
    const message = `${test.scratch} does not support direct I/O. Choose another folder, or add cache=yes.`;
    return { code: 'no-direct-io', message };
  }
  const complaint = messages.find((line) => /error/i.test(line)) ?? messages[0] ?? 'fio failed';
  const reason = complaint.replace(/^fio: (io_u error on file job\d+: )?|\.$/g, '');
  const code = errno === ENOSPC || errno === EDQUOT ? 'no-room' : 'io-error';
  const message = `${test.test} in ${test.scratch} failed: ${reason}.`;
  return { code: error ? code : 'engine-failed', message };
}
