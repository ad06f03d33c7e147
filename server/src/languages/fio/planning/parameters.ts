// A job's options as a record keeps them: one spelling for each meaning.
import { memoize } from '#common/lists';
import type { JobParameters } from '#common/plan/fio';
import type { Plain, RdParameters } from '#common/plan/plan';
import type { Secrets } from '#common/secrets';
import {
  countClones,
  hasDefaultFiles,
  isMixed,
  isOn,
  listNamedFiles,
  numberOf,
  reportedName,
  textOf,
  type Job,
} from '../model/job';
import {
  engineOf,
  findLastingShare,
  pathsOf,
  storedValue,
  valueOf,
  type OptionLine,
  type AppliedOption,
} from '../model/state';
import { readSplit } from '../options/forms';
import { readSize } from '../options/numbers';
import { defaultOf, DEFAULTS } from '../options/table';

export interface RunContext {
  readonly jobs: readonly Job[];
  /** It holds for the whole file, wherever it stands. */
  readonly hasExitall: boolean;
  readonly secrets: Secrets;
  /** The lines that only an engine from a library can read. */
  readonly foreign: readonly OptionLine[];
}

const SET_APART = new Set(['filename', 'directory', 'nrfiles', 'wait_for', 'exitall']);

/** fio changes these by itself unless they are written, so even their default says something. */
const NEVER_DEFAULT = new Set(['refill_buffers', 'verify_write_sequence', 'verify_header_seed']);

/** A run needs these as they are. They are hidden when the parameters are stored. */
const PATH_OPTIONS = new Set(['filename_format', 'opendir']);

export function toParameters(
  job: Job,
  paths: readonly string[],
  { jobs, hasExitall, secrets, foreign }: RunContext,
): JobParameters {
  const options: Record<string, Plain | undefined> = {};
  for (const [key, setting] of job.settings) {
    const { option } = setting;
    if (option.isReporting || option.isSecret || SET_APART.has(key)) continue;
    const share = findLastingShare(setting);
    if (share) options[`${key}_percent`] = Number.parseInt(String(share.value), 10);
    const value = normalise(setting);
    const initial = option.engines ? defaultOf(option) : DEFAULTS.get(key);
    if (value === initial && !NEVER_DEFAULT.has(key)) continue;
    if (key === 'rwmixread' && !isMixed(job)) continue;
    options[key] =
      typeof value === 'string' && !PATH_OPTIONS.has(key) ? secrets.hideValues(value) : value;
  }
  const inherited = foreign.filter(
    ({ section }) =>
      section === job.section || (section.isGlobal && section.lastLine < job.section.lastLine),
  );
  if (inherited.length > 0) {
    options['engine_options'] = inherited.map(({ name, text }) =>
      secrets.hideInCommand(text === undefined ? name : `${name}=${text}`),
    );
  }
  const bs = valueOf(job, 'bs');
  const waitsFor = findAwaited(job, jobs);
  return {
    name: job.name,
    ...options,
    rw: String(options['rw'] ?? 'read'),
    bs: typeof bs === 'object' ? bs.map(Number) : Number(bs ?? 4096),
    ioengine: engineOf(job) ?? String(options['ioengine']),
    iodepth: Math.max(1, numberOf(job, 'iodepth')),
    numjobs: countClones(job),
    direct: isOn(job, 'direct'),
    ...describeFiles(job),
    ...(waitsFor && { wait_for: jobs.indexOf(waitsFor) + 1 }),
    ...(hasExitall && (jobs.length > 1 || countClones(job) > 1) && { exitall: true }),
    ...describeGrouping(job, jobs, hasExitall),
    paths,
  };
}

/** Groups only divide the report, except that `exitall` ends one, and a steady state is judged by one. */
function describeGrouping(
  job: Job,
  jobs: readonly Job[],
  hasExitall: boolean,
): Record<string, true> {
  const isJudged = (one: Job): boolean =>
    one.settings.has('steadystate') && isOn(one, 'group_reporting');
  const divides = job !== jobs[0] && isOn(job, 'new_group');
  return {
    ...(divides && (hasExitall || jobs.some(isJudged)) && { new_group: true }),
    ...(isJudged(job) && (jobs.length > 1 || countClones(job) > 1) && { group_reporting: true }),
  };
}

/** Absent where it waits for no job, or for one of an earlier run. */
export function findAwaited(job: Job, jobs: readonly Job[]): Job | undefined {
  const name = textOf(job, 'wait_for');
  return name === undefined
    ? undefined
    : jobs.slice(0, jobs.indexOf(job)).find((other) => reportedName(other) === name);
}

/** Without `elapsed`, some job goes on until its work is done. */
export function toRunParameters({ jobs, hasExitall }: RunContext): RdParameters {
  const ends = new Map<Job | undefined, number>();
  for (const job of jobs) {
    const start = Math.max(numberOf(job, 'startdelay'), ends.get(findAwaited(job, jobs)) ?? 0);
    const runtime = numberOf(job, 'runtime');
    ends.set(job, start + numberOf(job, 'ramp_time') + (runtime > 0 ? runtime : Infinity));
  }
  const endsTogether = hasExitall && !jobs.slice(1).some((job) => isOn(job, 'new_group'));
  const end = (endsTogether ? Math.min : Math.max)(...ends.values());
  const warmup = Math.max(0, Math.min(...jobs.map((job) => numberOf(job, 'ramp_time'))));
  return { ...(Number.isFinite(end) && { elapsed: end - warmup }), interval: 1, warmup };
}

function describeFiles(job: Job): Pick<JobParameters, 'filename' | 'directory' | 'nrfiles'> {
  if (!hasDefaultFiles(job)) {
    const filename = listNamedFiles(job).map(({ path }) => tidyPath(path));
    return filename.length > 0 ? { filename } : {};
  }
  const setting = job.settings.get('directory');
  const directory = setting ? tidyPaths(setting) : ['.'];
  return {
    ...((directory.length > 1 || directory[0] !== '.') && { directory }),
    ...(job.fileCount !== 1 && { nrfiles: job.fileCount }),
  };
}

const tidyPaths = memoize((setting: AppliedOption) => pathsOf(setting).map(tidyPath));

/** `..` stays, since it may follow a link. */
export function tidyPath(path: string): string {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return (path.startsWith('/') ? '/' : '') + parts.join('/') || '.';
}

/** Writes the sizes inside a text as bytes. */
const normalise = memoize((setting: AppliedOption): Plain | undefined => {
  const { option, base = 1024, text } = setting;
  const value = storedValue(setting) ?? text;
  if (typeof value !== 'string') return value;
  if (option.name === 'rw')
    return value.replace(/(?<=:).*/s, (suffix) => String(readSize(suffix, base)));
  if (option.name !== 'bssplit') return value;
  const lists = readSplit(value).map((list) =>
    list.map(({ size, share }) => `${readSize(size, base)}/${share ?? ''}`).join(':'),
  );
  return lists.join(',');
});
