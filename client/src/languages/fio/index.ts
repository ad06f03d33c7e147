// The adapter for fio job files. A point is a set of jobs that run together.
import { sumBy, uniqueBy } from '#common/lists';
import type { JobParameters, Parameters, Plain, Run } from '#common/plan';
import { identifyJob } from '#common/plan/fingerprint';
import { effectiveDepth, parseDirections } from '#common/plan/fio';
import { valueText } from '#common/plan/valueText';
import type { Metrics, Point } from '#common/record';
import { grouped, listed, sizeText } from '#common/words';
import type { ClientAdapter, DefinitionRef } from '../adapter';
import type {
  AccessPattern,
  PointDescription,
  RequestedRate,
  StorageDescription,
} from '../description';
import { commonSettingsText, without } from '../settings';
import { listNamedFiles } from './files';
import { adoptImport, readPercent } from './imports';

const PLACES_AND_TIMES = [
  'paths',
  'filename',
  'directory',
  'filename_format',
  'opendir',
  'size',
  'filesize',
  'io_size',
  'runtime',
  'ramp_time',
  'time_based',
];
const FIRST_SHOWN = ['rw', 'rwmixread', 'bs', 'ioengine', 'iodepth', 'numjobs', 'direct'];
const NOT_SHOWN = new Set([
  'name',
  'paths',
  'filename',
  'directory',
  'runtime',
  'ramp_time',
  'time_based',
]);
const LOAD = ['iodepth', 'numjobs', 'rate', 'rate_iops', 'thinktime'];
/** The options that a pattern, a rate and a way of access tell, or that do not shape the I/O. */
const PLAIN = new Set([
  ...PLACES_AND_TIMES,
  ...FIRST_SHOWN,
  ...`name percentage_random rate_iops rate_process thread norandommap randrepeat randseed
  random_generator invalidate refill_buffers unlink lat_percentiles`.split(/\s+/),
]);
/** These do no reads or writes that fio would count. */
const WITHOUT_IO = new Set(['cpuio', 'exec']);
const SMOKE_SECONDS = 1;

export const fio: ClientAdapter = {
  fileKind: 'fio job file',
  tool: 'fio',
  roles: { group: 'run', job: 'workload' },
  hasFragments: true,
  loadLoops: [],
  withoutLoad: ({ jobs = [], ...rest }) => ({
    ...rest,
    jobs: jobs.map((job) => without(job, LOAD)),
  }),
  figureLabels: { total: 'all jobs', own: 'this job' },
  terms: {
    directIo: 'direct=1',
    depth: 'iodepth= or numjobs=',
    warmup: 'ramp_time=',
    duration: 'runtime=',
    run: 'group of jobs',
    storage: 'file',
    idleHint: ', and at whether the ioengine can queue I/O on this file system',
  },
  listNamedFiles,
  adoptImport,
  recognises: ({ jobs }) => jobs !== undefined,
  describe,
  comparable: ({ rd, jobs = [], ...rest }) => ({
    ...rest,
    rd: { ...without(rd, ['elapsed']), warmup: 0 },
    jobs: jobs.map((job) => ({ ...without(job, PLACES_AND_TIMES), paths: [] })),
  }),
  smokeTest: ({ rd, jobs = [], ...rest }) => ({
    ...rest,
    rd: { ...rd, elapsed: SMOKE_SECONDS, warmup: 0 },
    jobs: jobs.map(shorten),
  }),
  trial,
  findDefinitionMetrics,
  definitionTitle: (name) => `[${name}]`,
  partSections: () => ({ workloads: 'job', storage: 'file' }),
  planStorage({ runs }) {
    const jobs = runs
      .flatMap(({ parameters }) => parameters.jobs ?? [])
      .filter(({ paths }) => paths.length > 0);
    return [...new Set(jobs.map(storageText))];
  },
  planWorkloads: (runs) => (runs[0]?.parameters.jobs ?? []).map((_, index) => jobText(runs, index)),
  planRow({ rd, parameters }) {
    const rate = describeRate(parameters.jobs ?? []);
    return { name: rd, rate: rate.kind === 'fixed' ? grouped(rate.perSecond) : rate.kind };
  },
};

function describe({ rd, jobs = [] }: Parameters): PointDescription {
  const storage = uniqueBy(jobs.flatMap(describeStorage), ({ path }) => path);
  const [only] = jobs.length === 1 ? jobs : [];
  const { iorate, search } = rd;
  const rate: RequestedRate =
    typeof iorate === 'number' ? { kind: 'fixed', perSecond: iorate } : describeRate(jobs);
  return {
    // A search finds its rate, and asks for none.
    rate: search === undefined ? rate : undefined,
    rateUnit: 'IOPS',
    mainFigure: 'iops',
    workloads: jobs.map((job) => ({
      name: job.name,
      // Each direction has a limit of its own, which then decides the mix.
      readPct:
        (job['rate'] ?? job['rate_iops']) && readPercent(job) % 100 ? undefined : readPercent(job),
      hasOwnRate: isLimited(job),
      transferBytes:
        typeof job.bs === 'number' && !job['bssplit'] && !job['bsrange'] ? job.bs : undefined,
    })),
    storage,
    paths: storage.map(({ path }) => path),
    outstandingIos: sumBy(jobs, (job) => (job['stats'] === false ? 0 : countOutstanding(job))),
    pattern: only && describePattern(only),
    isPatternComplete: jobs.every(isPlain),
    trims: jobs.some((job) => parseDirections(job.rw).trims || Boolean(job['trim_percentage'])),
    doesNoIo: jobs.every((job) => job['create_only'] || WITHOUT_IO.has(job.ioengine)),
    // It checks what the jobs before it have written.
    needsPrevious: jobs.some(onlyChecks),
    measuredSec: rd.elapsed,
    warmupIntervals: Math.ceil(rd.warmup / rd.interval),
    mayEndEarly: jobs.some((job) => !job.time_based || job['steadystate'] !== undefined),
    validates: jobs.some(verifies),
  };
}

/** Its pattern, its rate and its outstanding I/Os say all that it asks of the storage. */
function isPlain(job: JobParameters): boolean {
  const { rw, ioengine, iodepth, direct, numjobs, filename } = job;
  // Each clone goes through the same blocks, so they are not one stream with several threads.
  const repeatsStream = !parseDirections(rw).isRandom && numjobs > 1 && filename !== undefined;
  const isNeverQueued = ioengine === 'libaio' && !direct && iodepth > 1;
  const hasStride = rw.includes(':');
  return (
    !(repeatsStream || isNeverQueued || hasStride || ioengine === 'mmap') &&
    Object.entries(job).every(([key, value]) => value === undefined || PLAIN.has(key))
  );
}

function shorten(job: JobParameters): JobParameters {
  return {
    ...without(job, ['ramp_time', 'startdelay']),
    runtime: SMOKE_SECONDS,
    // The job before it has no time to write all that this one would check.
    ...(onlyChecks(job) && { verify: 'null' }),
  };
}

function verifies(job: JobParameters): boolean {
  return ![undefined, '0', 'null'].includes((job['verify'] ?? job['verify_pattern'])?.toString());
}

/** It verifies what something else has written. */
export function onlyChecks(job: JobParameters): boolean {
  return verifies(job) && (job['verify_only'] === true || !parseDirections(job.rw).writes);
}

/** A job is found by its options, so that it keeps its figures when it is renamed. */
function findDefinitionMetrics(
  point: Point,
  { jobs = [] }: Parameters,
  { name }: DefinitionRef,
): Metrics | undefined {
  const job = jobs.find((one) => one.name === name);
  if (!job) return undefined;
  if (jobs.length === 1) return point.metrics;
  // A smoke test has measured it for less time.
  const identify = (one: JobParameters): string => identifyJob(shorten(one));
  const listAlike = (all: readonly JobParameters[]): JobParameters[] =>
    all.filter((other) => identify(other) === identify(job));
  const alike = listAlike(point.parameters.jobs ?? []);
  const then = alike.find((one) => one.name === name) ?? alike[listAlike(jobs).indexOf(job)];
  const { workloads = {} } = point;
  return then && Object.hasOwn(workloads, then.name) ? workloads[then.name] : undefined;
}

/** The rate is that of the whole point, which the engine divides among the clones. */
function trial(parameters: Parameters, rate: number | undefined, seconds: number): Parameters {
  const { rd, jobs = [] } = parameters;
  const elapsed = Math.min(rd.elapsed ?? Infinity, Math.max(2, Math.ceil(seconds)));
  const cut = (rd.elapsed ?? 0) - elapsed;
  return {
    ...parameters,
    rd: { ...without(rd, ['search']), elapsed, iorate: rate },
    jobs: jobs.map((job) => ({ ...job, runtime: Math.max(1, (job.runtime ?? 0) - cut) })),
  };
}

function countOutstanding(job: JobParameters): number {
  return job.numjobs * effectiveDepth(job);
}

function isLimited(job: JobParameters): boolean {
  return ['rate', 'rate_iops', 'thinktime', 'latency_target'].some((key) => job[key] !== undefined);
}

/** `rate_iops` holds for each direction, so only a job with one direction has a plain rate. */
function describeRate(jobs: readonly JobParameters[]): RequestedRate {
  if (!jobs.some(isLimited)) return { kind: 'max', isCurveTop: false };
  const perSecond = sumBy(jobs, (job) => {
    const { reads, writes, trims } = parseDirections(job.rw);
    const hasOneLimit =
      Number(reads) + Number(writes) + Number(trims) === 1 && job['thinktime'] === undefined;
    return hasOneLimit && typeof job['rate_iops'] === 'number'
      ? job['rate_iops'] * job.numjobs
      : Number.NaN;
  });
  return perSecond > 0 ? { kind: 'fixed', perSecond } : { kind: 'limited' };
}

function describePattern(job: JobParameters): AccessPattern | undefined {
  const { isRandom, trims } = parseDirections(job.rw);
  const random = job['percentage_random'] ?? 100;
  if (trims || typeof random !== 'number' || job.paths.length === 0) return undefined;
  return {
    transferBytes: job['bssplit'] ?? job['bsrange'] ?? job.bs,
    readPct: readPercent(job),
    randomPct: isRandom ? random : 0,
    queueDepth: Math.max(1, Math.round(countOutstanding(job) / job.paths.length)),
  };
}

function bytesPerFile({
  size,
  filesize,
  filename,
  nrfiles = 1,
}: JobParameters): number | undefined {
  if (filesize !== undefined) return Math.max(...[filesize].flat());
  return typeof size === 'number' ? Math.floor(size / (filename?.length ?? nrfiles)) : undefined;
}

function describeStorage(job: JobParameters): StorageDescription[] {
  const syncsWrites = job['sync'] !== undefined || job['fsync'] === 1 || job['fdatasync'] === 1;
  const access = job.direct ? 'direct' : syncsWrites ? 'sync' : 'buffered';
  return job.paths.map((path) => ({
    path,
    bytes: bytesPerFile(job),
    access,
    ...(syncsWrites && { syncsWrites }),
  }));
}

function storageText(job: JobParameters): string {
  const bytes = bytesPerFile(job);
  const size =
    bytes === undefined ? '' : `: ${sizeText(bytes)}${job.paths.length > 1 ? ' each' : ''}`;
  return listed(job.paths, 'and', 3) + size;
}

/** What a sweep changes is left out. */
function jobText(runs: readonly Run[], index: number): string {
  const versions = runs.flatMap(({ parameters }) => parameters.jobs?.[index] ?? []);
  const [first] = versions;
  const keys = new Set([
    ...FIRST_SHOWN,
    ...Object.keys(first ?? {}).filter((key) => !NOT_SHOWN.has(key)),
  ]);
  const spelt = versions.map((job) =>
    Object.fromEntries([...keys].map((key) => [key, spell(key, job[key])])),
  );
  return `${first?.name}: ${commonSettingsText(spelt, [...keys])}`;
}

function spell(key: string, value: Plain | undefined): string | undefined {
  if (typeof value === 'boolean') return value ? '1' : '0';
  return value === undefined ? undefined : valueText(key, value);
}
