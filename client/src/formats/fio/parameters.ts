// Translates a job's options into a profile's parameters. Only options that are named here reach
// a record, since others hold passwords and keys.
import type { SdParameters, Settings, WdParameters } from '#common/plan';
import type { Metrics } from '#common/record';
import type { FioOptions, FioReport } from './documents';

const ALIASES = new Map([
  ['readwrite', 'rw'],
  ['blocksize', 'bs'],
  ['blocksize_range', 'bsrange'],
  ['blockalign', 'ba'],
  ['timeout', 'runtime'],
]);

/** The options that shape a workload and have no parameter in a profile. They are kept as written. */
const LOAD_OPTIONS = `bsrange bssplit ba percentage_random random_distribution rw_sequencer rate
  rate_iops rate_process thinktime thinktime_blocks fsync fdatasync end_fsync sync verify nrfiles
  buffer_compress_percentage dedupe_percentage zero_buffers latency_target latency_percentile
  zonemode hipri`.split(/\s+/);

/** These wait for each I/O, whatever the depth. */
const SYNCHRONOUS = /^(?:p?v?sync2?|mmap)$/;

/** The engines whose I/O goes through the page cache, unless it is direct. */
const CACHED = /^(?:p?v?sync2?|mmap|libaio|io_uring|posixaio|windowsaio)$/;

const SECONDS = new Map(Object.entries({ us: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600, d: 86_400 }));

/** Later ones win. */
export function mergeOptions(...all: readonly (FioOptions | undefined)[]): FioOptions {
  const entries = all.flatMap((options) => Object.entries(options ?? {}));
  return Object.fromEntries(entries.map(([key, value]) => [ALIASES.get(key) ?? key, value]));
}

/** An old fio lists none, and the normal output only a few. A client's total has none of its own. */
export function listsOptions({ jobs, global, ambiguous, isText }: FioReport): boolean {
  if (isText || jobs.every(({ jobname }) => jobname === 'All clients')) return false;
  return (
    jobs.some((job) => job['job options']) || Object.keys({ ...global, ...ambiguous }).length > 0
  );
}

/** For a job whose options are all known, so that a missing one has fio's default. */
export function toDefinitions(
  name: string,
  options: FioOptions,
  measured: Metrics,
): { wd: WdParameters; sd: SdParameters } {
  const { rw = 'read', bs, ioengine, filename, directory } = options;
  const xfersize =
    parseMixedSizes(options) ??
    parseSize(bs?.split(',').find(Boolean), options) ??
    inferBlockSize(measured) ??
    4096;
  const depth = SYNCHRONOUS.test(ioengine ?? 'psync') ? 1 : Number(options['iodepth']) || 1;
  const shaping = LOAD_OPTIONS.filter((key) => key in options);
  const wd = {
    ...Object.fromEntries(shaping.map((key) => [key, options[key]] as const)),
    ...(bs?.includes(',') && { bs }),
    ...(/trim|:/.test(rw) && { rw }),
    name,
    sds: [name],
    rdpct: parseReadPercent(rw, options),
    seekpct: rw.startsWith('rand') ? 100 : 0,
    xfersize,
    ...(ioengine && { ioengine }),
  };
  const sd = {
    name,
    lun: [directory, filename].filter(Boolean).join('/') || name,
    size: parseSize(options['size'], options),
    threads: depth * (Number(options['numjobs']) || 1),
    openflags: isDirect(options) ? ['o_direct'] : [],
  };
  return { wd, sd };
}

/** For a job of which only some options are known. No default is assumed for the others. */
export function toKnownSettings(options: FioOptions, measured: Metrics): Settings {
  const { rw, bs, ...others } = pickLoadOptions(options);
  const size = parseSize(bs, options) ?? (rw === undefined ? inferBlockSize(measured) : undefined);
  const { readPct } = measured;
  return {
    ...others,
    ...(rw && { rw }),
    ...(size ? { xfersize: size } : bs && { bs }),
    ...((readPct === 0 || readPct === 100) && { rdpct: readPct }),
  };
}

/** Writes that are each followed by a sync reach the storage, though they are buffered. */
export function isCached(options: FioOptions, { readPct }: Metrics): boolean {
  const { ioengine = 'psync', fsync, fdatasync, sync = '0' } = options;
  const isSynced = fsync === '1' || fdatasync === '1' || !/^(?:0|none)$/.test(sync);
  return CACHED.test(ioengine) && !isDirect(options) && !(isSynced && readPct === 0);
}

/** fio's limits hold for each direction of each job, so they are no one rate of the run. */
export function isRateLimited(options: FioOptions): boolean {
  return ['rate', 'rate_iops', 'thinktime', 'latency_target'].some((key) => key in options);
}

export function pickLoadOptions(options: FioOptions): FioOptions {
  const isShown = (key: string): boolean =>
    LOAD_OPTIONS.includes(key) ||
    /^(rw|rwmix\w+|bs|ioengine|iodepth|numjobs|direct|buffered)$/.test(key);
  return Object.fromEntries(Object.entries(options).filter(([key]) => isShown(key)));
}

export function parseSeconds(text: string | undefined): number | undefined {
  const [, amount, unit = 's'] = /^(\d{1,12})(us|ms|[smhd])?(?:ec)?$/i.exec(text ?? '') ?? [];
  return Number(amount) * (SECONDS.get(unit.toLowerCase()) ?? 1) || undefined;
}

function inferBlockSize({ bytes = 0, ios = 0 }: Metrics): number | undefined {
  return bytes > 0 && Number.isInteger(bytes / ios / 512) ? bytes / ios : undefined;
}

/** As (size, percent) pairs or (min, max, align), from the first direction that has any. */
function parseMixedSizes(options: FioOptions): number[] | undefined {
  const [split, range] = ['bssplit', 'bsrange'].map((key) =>
    options[key]?.split(',').find(Boolean),
  );
  if (split) {
    const entries = split.split(':').map((entry) => entry.split('/'));
    const blanks = entries.filter(([, share]) => !Number(share)).length;
    const left = entries.reduce((rest, [, share]) => rest - (Number(share) || 0), 100);
    return entries.flatMap(([size, share]) => [
      parseSize(size, options) ?? 0,
      Number(share) || Math.max(0, left) / blanks,
    ]);
  }
  const [least, most] = range?.split(/[-:]/).map((size) => parseSize(size, options)) ?? [];
  return least && most ? [least, most, least] : undefined;
}

/** By default fio's `k` and `kB` are 1,024 and its `KiB` is 1,000. `kb_base=1000` swaps them. */
function parseSize(text: string | undefined, options: FioOptions): number | undefined {
  const [, amount, prefix = ' ', binary] =
    /^(\d{1,18})(?:([kmgtp])(i)?)?b?$/i.exec(text ?? '') ?? [];
  const base = (binary !== undefined) === (options['kb_base'] === '1000') ? 1024 : 1000;
  return Number(amount) * base ** ' kmgtp'.indexOf(prefix.toLowerCase()) || undefined;
}

function parseReadPercent(rw: string, { rwmixread, rwmixwrite }: FioOptions): number {
  if (!/^(?:rand)?(?:rw|readwrite)/.test(rw)) return rw.includes('read') ? 100 : 0;
  const shares = [Number(rwmixread), 100 - Number(rwmixwrite)];
  return shares.find(Number.isFinite) ?? 50;
}

function isDirect({ direct, buffered }: FioOptions): boolean {
  return (direct !== undefined && direct !== '0') || buffered === '0';
}
