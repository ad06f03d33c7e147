// Splits fio's reporting groups into phases. Only I/O that overlapped in time is added up.
import { groupBy } from '#common/lists';
import { listed } from '#common/words';
import type { FioJob, FioOptions, FioReport } from './documents';
import { sumJobs } from './figures';
import { mergeOptions, parseSeconds, listsOptions } from './parameters';

/** Jobs that are started together begin within this time of each other. */
const START_JITTER_SEC = 0.25;
/** A job runs slightly past its runtime. An overlap below this share of a phase is ignored. */
const OVERRUN = 0.02;

const WRITE_ONLY = /^(?:rand)?(?:trim)?write/;

export interface FioPhase {
  /** The same in each status document of a run. */
  readonly key: string;
  readonly jobs: readonly FioJob[];
  /** From the first start to the last end. */
  readonly seconds: number;
  /** It is the writing or the reading of a job that verifies, and so only a part of its runtime. */
  readonly isPass: boolean;
  /** It is that reading. */
  readonly isVerification?: true;
}

interface JobPeriod {
  readonly job: FioJob;
  readonly start: number;
  readonly end: number;
}

export function findPhases({ jobs, global }: FioReport): FioPhase[] {
  const ends = new Map<string, number>();
  let groupStart = 0;
  return [...groupBy(jobs, ({ groupid }) => groupid).values()].flatMap((group) => {
    const planned = group.map((job) => {
      const span = planPeriod(job, global, groupStart, ends);
      ends.set(job.jobname, Math.max(span.end, ends.get(job.jobname) ?? 0));
      return span;
    });
    groupStart = latest(planned);
    return groupOverlapping(withRecordedStarts(planned)).flatMap((spans) =>
      splitVerifyPass(spans, global),
    );
  });
}

/** Whether `group_reporting` has added up several job sections in this entry. */
export function hasSeveralSections(job: FioJob, global: FioOptions): boolean {
  if (job.sections !== undefined) return job.sections > 1;
  if (!job['job options'] && Object.keys(global).length === 0) return false;
  const { numjobs, name = job.jobname, rw = '' } = mergeOptions(global, job['job options']);
  const clones = Number(numjobs) || 1;
  const isLonger = (job.job_runtime ?? 0) / 1000 > (clones + 0.2) * jobSeconds(job, global) + 0.1;
  const wroteUnasked = /^(?:rand)?read(?!write)/.test(rw) && !!job.write?.io_bytes;
  return isLonger || wroteUnasked || (name !== job.jobname && !name.includes('$'));
}

/** Whether fio has added up jobs of which one waited for another, or began later. */
export function isStaggered(job: FioJob, global: FioOptions): boolean {
  const { wait_for: awaited, startdelay } = job['job options'] ?? {};
  const waits = awaited !== undefined || parseSeconds(startdelay) !== undefined;
  return waits && hasSeveralSections(job, global);
}

/** `startdelay` counts from fio's own start, and the figures begin after `ramp_time`. */
function planPeriod(
  job: FioJob,
  global: FioOptions,
  groupStart: number,
  ends: ReadonlyMap<string, number>,
): JobPeriod {
  const options = mergeOptions(global, job['job options']);
  const { startdelay, wait_for: awaited = '', ramp_time: ramp } = options;
  const launch = Math.max(groupStart, parseSeconds(startdelay) ?? 0, ends.get(awaited) ?? 0);
  const start = launch + (parseSeconds(ramp) ?? 0);
  return { job, start, end: start + jobSeconds(job, global) };
}

/** Newer versions record each start, which also shows delays that no option tells of. */
function withRecordedStarts(spans: readonly JobPeriod[]): readonly JobPeriod[] {
  // The clocks of a client's servers may differ.
  if (!spans.every(({ job }) => job.job_start && !job.hostname)) return spans;
  const firstMs = spans.reduce((least, { job }) => Math.min(least, job.job_start ?? 0), Infinity);
  const origin = earliest(spans);
  return spans.map(({ job, start, end }) => {
    const late = origin + ((job.job_start ?? 0) - firstMs) / 1000 - start;
    const shift = Math.abs(late) > START_JITTER_SEC ? late : 0;
    return { job, start: start + shift, end: end + shift };
  });
}

function groupOverlapping(spans: readonly JobPeriod[]): JobPeriod[][] {
  const phases: { start: number; end: number; spans: JobPeriod[] }[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = phases.at(-1);
    const overlaps =
      last &&
      (span.start === last.start || span.start < last.end - OVERRUN * (last.end - last.start));
    if (overlaps) {
      last.spans.push(span);
      last.end = Math.max(last.end, span.end);
    } else phases.push({ start: span.start, end: span.end, spans: [span] });
  }
  return phases.map((phase) => phase.spans);
}

/** The reads that verify what was written are a phase of their own. */
function splitVerifyPass(spans: readonly JobPeriod[], global: FioOptions): FioPhase[] {
  const verifying = spans.map(({ job }) => job).filter((job) => verifiesAfterwards(job, global));
  const main = spans.map((span) => {
    if (!verifying.includes(span.job)) return span;
    const job = { ...span.job, read: undefined };
    return { job, start: span.start, end: span.start + sumJobs([job]).seconds };
  });
  const isPass = verifying.length > 0;
  const jobs = main.map(({ job }) => job);
  const key = JSON.stringify([jobs[0]?.groupid, jobs[0]?.jobname, jobs[0]?.['job options']]);
  const phase = { key, jobs, seconds: activeSeconds(main, global), isPass };
  if (!isPass) return [phase];
  const reads = verifying.map((job) => verifyPass(job, global));
  const { seconds } = sumJobs(reads);
  return [phase, { key: `${key} verify`, jobs: reads, seconds, isPass, isVerification: true }];
}

/** Staggered jobs in one entry took no longer than their times together, nor than the whole run. */
function activeSeconds(spans: readonly JobPeriod[], global: FioOptions): number {
  const bounds = spans
    .filter(({ job }) => isStaggered(job, global))
    .map(({ job }) => Math.min((job.job_runtime ?? 0) / 1000, job.elapsed ?? Infinity));
  return Math.max(Number((latest(spans) - earliest(spans)).toFixed(3)), ...bounds);
}

function verifyPass(job: FioJob, global: FioOptions): FioJob {
  const { rw } = mergeOptions(global, job['job options']);
  const options = rw && { ...job['job options'], rw: rw.startsWith('rand') ? 'randread' : 'read' };
  return {
    ...job,
    jobname: `${job.jobname} (verify)`,
    write: undefined,
    trim: undefined,
    sync: undefined,
    sections: hasSeveralSections(job, global) ? 2 : 1,
    ...(options && { 'job options': options }),
  };
}

/** With `verify_backlog`, the reads are spread among the writes. */
function verifiesAfterwards(job: FioJob, global: FioOptions): boolean {
  const { read, write } = job;
  if (!read?.io_bytes || !write?.io_bytes) return false;
  const { rw, verify, verify_backlog: backlog = '0' } = mergeOptions(global, job['job options']);
  if (backlog !== '0') return false;
  // Mixed reads and writes have the same runtime.
  if (rw === undefined) return !job['job options'] && read.runtime < 0.95 * write.runtime;
  return WRITE_ONLY.test(rw) && (verify !== undefined || job.sections === 1);
}

function jobSeconds(job: FioJob, global: FioOptions): number {
  if (!verifiesAfterwards(job, global)) return sumJobs([job]).seconds;
  return ((job.read?.runtime ?? 0) + (job.write?.runtime ?? 0)) / 1000;
}

function earliest(spans: readonly JobPeriod[]): number {
  return spans.reduce((least, { start }) => Math.min(least, start), Infinity);
}

function latest(spans: readonly JobPeriod[]): number {
  return spans.reduce((most, { end }) => Math.max(most, end), 0);
}

/** Notes on what fio's output leaves open about its jobs. */
export function describeUnknowns(report: FioReport, phases: readonly FioPhase[]): string[] {
  const { global, ambiguous, isText } = report;
  const grouped = report.jobs.filter((job) => hasSeveralSections(job, global));
  const hasClones = (job: FioJob): boolean =>
    !hasSeveralSections(job, global) &&
    Number(mergeOptions(global, job['job options'])['numjobs']) > 1;
  const untimed = phases
    .filter(
      ({ jobs }) => (jobs.length > 1 || jobs.some(hasClones)) && !areStartsKnown(jobs, report),
    )
    .map(({ jobs }) => namesOf(jobs))
    .map((names) => (names.length > 1 ? listed(names, 'and', 4) : `the jobs named ${names[0]}`));
  const notes = [
    Object.keys(ambiguous).length > 0 &&
      'The job file had several different [global] sections, and the output does not show which one applied to each job.',
    grouped.length > 0 &&
      `With group_reporting, fio added up several jobs under the name ${listed(namesOf(grouped))}. ${isText ? 'The output does not' : "The output lists only the last job's options, and does not"} show whether the jobs ran at the same time.`,
    ...untimed.map(
      (jobs) =>
        `The output does not show whether ${jobs} ran at the same time. Their rates are added up as if they did. The total is too high if one job waited for another.`,
    ),
    !listsOptions(report) &&
      `The output lists ${isText ? 'only a few' : 'none'} of the jobs' options. It does not show whether the I/O was direct, or whether its rate was limited.`,
  ];
  return notes.filter((note) => note !== false);
}

/** A range of delays is drawn at random, and a command takes an unknown time. */
function areStartsKnown(jobs: readonly FioJob[], report: FioReport): boolean {
  if (jobs.every((job) => job.job_start)) return true;
  const all = jobs.map((job) => mergeOptions(report.global, job['job options']));
  const isRandom = all.some(({ startdelay = '' }) => /[-:]/.test(startdelay));
  const commands = new Set(all.map((options) => options['exec_prerun']));
  return listsOptions(report) && !isRandom && commands.size === 1;
}

export function namesOf(jobs: readonly FioJob[]): string[] {
  return [...new Set(jobs.map(({ jobname }) => jobname))];
}
