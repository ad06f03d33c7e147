// The adapter for fio job files. A point is a set of jobs that run together.
import { sumBy, uniqueBy } from '#common/lists';
import type { JobParameters, Parameters, Plain, Run } from '#common/plan';
import { effectiveDepth, parseDirections } from '#common/plan/fio';
import { valueText } from '#common/plan/valueText';
import { grouped, listed, sizeText } from '#common/words';
import type { ClientAdapter } from '../adapter';
import type {
  AccessPattern,
  PointDescription,
  RequestedRate,
  StorageDescription,
} from '../description';
import { commonSettingsText, without } from '../settings';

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
const SMOKE_SECONDS = 1;

export const fio: ClientAdapter = {
  fileKind: 'fio job file',
  tool: 'fio',
  roles: { group: 'run', job: 'workload' },
  hasFragments: true,
  loadLoops: [],
  recognises: ({ jobs }) => jobs !== undefined,
  describe,
  comparable: ({ jobs = [], ...rest }) => ({
    ...rest,
    rd: { interval: 1, warmup: 0 },
    jobs: jobs.map((job) => ({ ...without(job, PLACES_AND_TIMES), paths: [] })),
  }),
  smokeTest: ({ rd, jobs = [], ...rest }) => ({
    ...rest,
    rd: { ...rd, elapsed: SMOKE_SECONDS, warmup: 0 },
    jobs: jobs.map((job) => ({
      ...without(job, ['ramp_time', 'startdelay']),
      runtime: SMOKE_SECONDS,
    })),
  }),
  definitionTitle: (name) => `[${name}]`,
  partSections: () => ({ workloads: 'job', storage: 'file' }),
  planStorage(runs) {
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
  return {
    rate: describeRate(jobs),
    rateUnit: 'IOPS',
    mainFigure: 'iops',
    workloads: jobs.map((job) => ({
      name: job.name,
      readPct: readPercent(job),
      hasOwnRate: isLimited(job),
    })),
    storage,
    paths: storage.map(({ path }) => path),
    outstandingIos: sumBy(jobs, countOutstanding),
    pattern: only && describePattern(only),
    measuredSec: rd.elapsed,
    warmupIntervals: Math.ceil(rd.warmup / rd.interval),
    mayEndEarly: jobs.some((job) => !job.time_based || job['steadystate'] !== undefined),
    validates: jobs.some((job) => job['verify'] !== undefined),
  };
}

function readPercent({ rw, rwmixread = 50 }: JobParameters): number {
  const { reads, writes } = parseDirections(rw);
  return reads && writes ? rwmixread : 100 * Number(reads);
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
    const isPlain =
      Number(reads) + Number(writes) + Number(trims) === 1 && job['thinktime'] === undefined;
    return isPlain && typeof job['rate_iops'] === 'number'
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
