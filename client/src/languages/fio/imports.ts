// Imported fio output is stored in the default language's form, with a wd and an sd for each job. It
// keeps only the options that shape the load, so only those can be compared with a job file.
import { posix } from 'node:path';
import type {
  JobParameters,
  Parameters,
  Plain,
  Run,
  SdParameters,
  WdParameters,
} from '#common/plan';
import { effectiveDepth, parseDirections } from '#common/plan/fio';
import type { Point } from '#common/record';

/** The importer keeps these as they were written. */
const KEPT = `bsrange bssplit ba percentage_random random_distribution rw_sequencer rate rate_iops
  rate_process thinktime thinktime_blocks fsync fdatasync end_fsync sync verify nrfiles
  buffer_compress_percentage dedupe_percentage zero_buffers latency_target latency_percentile
  zonemode hipri`.split(/\s+/);

/** The plan leaves out an option that has its default. */
const DEFAULTS: Readonly<Record<string, string>> = {
  percentage_random: '100',
  random_distribution: 'random',
  rw_sequencer: 'sequential',
  rate_process: 'linear',
  thinktime_blocks: '1',
  nrfiles: '1',
  latency_percentile: '100',
};

const TIMES = new Set(['thinktime', 'latency_target']);
const MICROSECONDS: Readonly<Record<string, number>> = { ms: 1e3, msec: 1e3, s: 1e6, m: 6e7 };

export function adoptImport({ parameters, loops }: Run, point: Point): Point | undefined {
  if (!isSameWork(parameters, point.parameters)) return undefined;
  const measured = new Map(Object.entries(point.workloads ?? {}));
  const workloads = point.parameters.wds.flatMap(({ name }, index) => {
    const [job, metrics] = [parameters.jobs?.[index], measured.get(name)];
    return job && metrics ? [[job.name, metrics] as const] : [];
  });
  return { ...point, rd: point.name, loops, parameters, workloads: Object.fromEntries(workloads) };
}

function isSameWork({ rd, jobs = [] }: Parameters, imported: Parameters): boolean {
  const { wds, sds, hds } = imported;
  const longest = (key: 'runtime' | 'ramp_time'): number =>
    Math.max(0, ...jobs.map((job) => job[key] ?? 0));
  return (
    !hds &&
    rd.search === undefined &&
    wds.length === jobs.length &&
    longest('runtime') === (imported.rd.elapsed ?? 0) &&
    longest('ramp_time') === imported.rd.warmup &&
    jobs.every((job, index) => {
      const [wd, sd] = [wds[index], sds[index]];
      return wd && sd && isSameLoad(job, wd, sd) && isSameStorage(job, sd);
    })
  );
}

export function readPercent({ rw, rwmixread = 50 }: JobParameters): number {
  const { reads, writes } = parseDirections(rw);
  return reads && writes ? rwmixread : 100 * Number(reads);
}

function isSameLoad(job: JobParameters, wd: WdParameters, sd: SdParameters): boolean {
  const hasMixedSizes = (job['bssplit'] ?? job['bsrange']) !== undefined;
  const rw = /trim|:/.test(job.rw) ? job.rw : undefined;
  return (
    wd.rdpct === readPercent(job) &&
    wd.seekpct === (parseDirections(job.rw).isRandom ? 100 : 0) &&
    (wd['ioengine'] ?? 'psync') === job.ioengine &&
    spell('rw', wd['rw']) === spell('rw', rw) &&
    (hasMixedSizes || spell('bs', wd['bs'] ?? wd.xfersize) === spell('bs', job.bs)) &&
    sd.threads === job.numjobs * effectiveDepth(job) &&
    sd.openflags.includes('o_direct') === job.direct &&
    KEPT.every((key) => {
      const own = job[key === 'ba' ? 'blockalign' : key] ?? job[key];
      const planned = TIMES.has(key) && typeof own === 'number' ? Math.round(own * 1e6) : own;
      return spell(key, wd[key]) === spell(key, planned);
    })
  );
}

/** Without a path, the import has the job's name in its place. */
function isSameStorage(job: JobParameters, { name, lun, size }: SdParameters): boolean {
  const tidy = (path: string): string => posix.normalize(`${path}/`);
  const own = (job.filename ?? job.directory)?.join(':');
  const isSamePath =
    own === undefined ? lun === name || tidy(lun) === './' : tidy(own) === tidy(lun);
  return isSamePath && size === (typeof job.size === 'number' ? job.size : undefined);
}

/** One spelling for a value as it was written, and as the plan has it. */
function spell(key: string, value: Plain | undefined): string {
  if (value === undefined || value === false) return '';
  if (value === true || value === '') return '1';
  const text = String(value).replace(/(\d+)([a-z]*)/gi, (whole, digits: string, unit: string) => {
    const lower = unit.toLowerCase();
    if (TIMES.has(key)) return String(Number(digits) * (MICROSECONDS[lower] ?? 1));
    const power = /^[kmgtp]b?$/.test(lower) ? 1 + 'kmgtp'.indexOf(lower.charAt(0)) : 0;
    return power > 0 && key !== 'verify' ? String(Number(digits) * 1024 ** power) : whole;
  });
  if (text === DEFAULTS[key] || (!(key in DEFAULTS) && /^(?:0|none)$/.test(text))) return '';
  const parts = text.split(/[-:,]/);
  // A list of reads, writes and trims may stop early, and its last value then holds for the rest.
  while (parts.length > 1 && parts.at(-1) === parts.at(-2)) parts.pop();
  return parts.join();
}
