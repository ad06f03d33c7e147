// One set of jobs as fio is given it: the user's lines, and the few that BenchLens adds after them.
import { posix } from 'node:path';
import type { FioJob, FioRun, FioSection, JobParameters } from '#common/plan';
import { jobFileText, parseDirections } from '#common/plan/fio';
import { findSecrets } from '#common/plan/secrets';
import type { Job, JobRun } from '#run/job';
import { MAX_LIVE_STREAMS } from '../launch';

export interface JobInSet extends FioJob {
  readonly options: JobParameters;
}

export interface JobSet extends FioRun {
  readonly run: JobRun;
  readonly members: readonly JobInSet[];
  /** The jobs in each entry of fio's report, in its order. */
  readonly reported: readonly (readonly JobInSet[])[];
  /** `group_reporting` would add up unlike jobs, so BenchLens turns it off and adds them up itself. */
  readonly isUngrouped: boolean;
}

const EXITALL = /^\s*exitall\b/;
const LOG_ENDING = /_(?:bw|iops|[sc]?lat|clat_hist)(?:\.\d+)?\.log(?:\.fz)?$/;

export function findSet({ plan }: Job, run: JobRun): JobSet {
  const planned = plan.fio?.runs[run.planned];
  if (!planned) throw new Error(`The plan has no jobs for ${run.rd}.`);
  const members = planned.jobs.flatMap((job, index) => {
    const options = run.parameters.jobs?.[index];
    return options ? { ...job, options } : [];
  });
  const entries = planned.entries.map(({ jobs }) =>
    members.filter(({ name }) => jobs.includes(name)),
  );
  // fio judges a steady state by the whole group.
  const isUngrouped =
    entries.some((own) => own.length > 1) &&
    members.every(({ options }) => options['steadystate'] === undefined);
  const clones = [...new Set(entries.flat())].flatMap((member) =>
    Array.from({ length: member.options.numjobs }, () => [member]),
  );
  return { ...planned, run, members, reported: isUngrouped ? clones : entries, isUngrouped };
}

/**
 * While fio prints a report, it waits for each worker to answer, and holds back any that ends. That
 * counts as time of I/O, and after five seconds the worker fails.
 */
export function findObstacleToLiveFigures({ members, reported }: JobSet): string | undefined {
  if (reported.length > MAX_LIVE_STREAMS) return `it has over ${MAX_LIVE_STREAMS} clones to report`;
  if (members.length === 1 && members[0]?.options.numjobs === 1) return undefined;
  const [pause] = members.flatMap(({ options }) => [
    ...['exec_prerun', 'exec_postrun', 'pre_read'].filter((key) => options[key]),
    ...['end_fsync', 'fsync_on_close'].filter((key) => options[key] && !options.direct),
    ...(Number(options['thinktime']) >= 1 ? ['thinktime'] : []),
  ]);
  return pause && `a report would hold up its other jobs during ${pause}`;
}

/** The earlier sets of the file that write a job's files, and that this run does not have. */
export function listWritersLeftOut({ files }: JobInSet, { run }: JobSet, job: Job): string[] {
  const paths = new Set(files.flatMap(({ role, path }) => (role === 'data' ? path : [])));
  const selected = new Set(job.request.rds);
  const earlier = job.request.rds ? job.plan.runs.slice(0, run.planned) : [];
  return earlier.flatMap(({ definition }, index) => {
    const theirs = job.plan.fio?.runs[index]?.jobs.flatMap((other) => other.files) ?? [];
    const writes = theirs.some(({ path, effects }) => paths.has(path) && effects.includes('write'));
    return writes && !selected.has(definition) ? definition : [];
  });
}

/** `laidOut` are the jobs whose files a call before this one has laid out. */
export function pointText(set: JobSet, job: Job, laidOut: ReadonlySet<string>): string {
  const { iorate } = set.run.parameters.rd;
  return joinSections(set, job, ({ name, options }) => [
    set.isUngrouped && 'group_reporting=0',
    // A writer can leave a file short after its layout, and fio would then delete it once more.
    laidOut.has(name) && 'create_on_open=1',
    set.run.isTrial && `runtime=${Math.ceil(options.runtime ?? 1)}`,
    set.run.isTrial && typeof iorate === 'number' && rateLine(options, iorate),
    ...(job.request.smoke ? ['runtime=1', 'ramp_time=0', 'startdelay=0'] : []),
    job.request.smoke && options['verify'] === 'null' && 'verify=null',
  ]);
}

/** It makes fio lay out the set's files, and do nothing else. */
export function layoutText(set: JobSet, job: Job): string {
  const off = 'unlink unlink_each_loop startdelay ramp_time pre_read verify_state_save';
  // The first job to end would send the others a signal, and no line turns this option off again.
  const sections = set.sections.map((section) => ({
    ...section,
    lines: section.lines.filter((line) => !EXITALL.test(line)),
  }));
  return joinSections({ ...set, sections }, job, ({ options }) => [
    'create_only=1',
    ...`${off} verify_state_load`.split(' ').map((key) => `${key}=0`),
    ...['exec_prerun', 'exec_postrun'].map((key) => key in options && `${key}=true`),
  ]);
}

/** fio limits each direction of each clone to a whole number, so a trial may run a little faster. */
function rateLine({ rw, rwmixread = 50, numjobs }: JobParameters, iops: number): string {
  const { reads, writes, trims } = parseDirections(rw);
  const limit = (percent: number): number =>
    Math.max(1, Math.ceil((iops * percent) / 100 / numjobs));
  if (reads && writes) return `rate_iops=${limit(rwmixread)},${limit(100 - rwmixread)}`;
  return `rate_iops=${limit(writes && trims ? 50 : 100)}`;
}

function joinSections(
  { sections, members, earlierWorkers, environment }: JobSet,
  job: Job,
  listAdded: (member: JobInSet) => readonly (string | false | undefined)[],
): string {
  const own = sections.map((section): FioSection => {
    const member = members.find(({ name }) => name === section.job);
    if (!member) return section;
    const added = [
      earlierWorkers > 0 && member === members[0] && 'stonewall',
      ...listLogLines(member, job),
      ...listAdded(member),
    ].filter((line) => typeof line === 'string');
    const lines = added.length > 0 ? ['# Added by BenchLens:', ...added] : [];
    return { ...section, lines: [...section.lines, ...lines] };
  });
  const texts = [...sections.flatMap(({ lines }) => lines), ...Object.values(environment)];
  const hasExitall = texts.some((text) => EXITALL.test(text));
  return jobFileText([...placeholders(earlierWorkers, hasExitall), ...own]);
}

/**
 * fio takes a worker's random seeds, and the numbers in its file names, from its place in the file.
 * With `exitall`, each needs a group of its own: the signal to a thread that has not started ends fio.
 */
function placeholders(count: number, hasExitall: boolean): FioSection[] {
  const toSection = (last: string): FioSection => ({
    header: 'benchlens-earlier-jobs',
    lines: [
      '# Added by BenchLens. These do nothing, and give the jobs below their numbers in the whole file.',
      ...'ioengine=null size=4k create_only=1 stats=0 group_reporting thread'.split(' '),
      last,
    ],
  });
  if (hasExitall) return Array.from({ length: count }, () => toSection('new_group'));
  return count > 0 ? [toSection(`numjobs=${count}`)] : [];
}

/** The script sets the variable to the beginning of a name in the folder that goes to the record. */
function listLogLines({ name: job, files }: JobInSet, { plan }: Job): string[] {
  const logs = files.filter(({ role }) => role === 'log');
  // The plan lists a path once, though two options may name it.
  const place = plan.places.find(({ section, name }) => section === 'job' && name === job);
  const written = Object.keys(place?.settings ?? {}).filter((key) => /^write_\w*log$/.test(key));
  return [...new Set([...logs.map(({ option }) => option), ...written])].map((option) => {
    const { path = '' } = logs.find((log) => log.option === option) ?? {};
    const name = posix.basename(findSecrets(plan).hideValues(path)).replace(LOG_ENDING, '');
    return `${option}=\${BENCHLENS_LOGS}.${name.replace(/[^\w.-]/g, '_')}`;
  });
}
