// What the built-in engine cannot do in a raw profile. The translation relies on these checks.
import { sumBy } from '#common/lists';
import { grouped, sizeText } from '#common/words';
import { isNumericFlag, type Plain } from '#common/plan';
import type { Problem } from '#common/record';
import { findSpan, type Job, type JobRun } from '#run/job';
import type { Probe } from '#run/targets/target';
import {
  always,
  areLinuxFlags,
  findUnsupportedSettings,
  isPositive,
  isSingleRate,
  PAGE,
  settingSpan,
  listTransferSizes,
  findMissingBaseRate,
  type Capabilities,
} from '#run/engines/support';
import { isAtLeast, LARGEST_TRANSFER, RD_CAPABILITIES, TITLE } from '../settings';
import { MOST_THREADS } from './threads';

const LONGEST_RATE_LIST_SECONDS = 3600;

const DEDUP = { dedupratio: isAtLeast(1), dedupsets: isSetCount };

const CAPABILITIES: Capabilities = {
  general: {
    ...DEDUP,
    dedupunit: isPositive,
    formatxfersize: (size) => areTransferSizes([Number(size)]) && Number(size) % PAGE === 0,
    formatsds: (value) => value === false,
  },
  rd: { ...RD_CAPABILITIES, iorate: isRate, distribution: always },
  wd: {
    sds: always,
    // A profile with any host but the target itself is refused for its hd.
    host: always,
    rdpct: Number.isFinite,
    seekpct: Number.isFinite,
    seek: (variant) => String(variant) === 'seqnz' || isPositive([variant].flat()[1] ?? 0),
    skew: isAtLeast(0),
    xfersize: (xfersize) =>
      areTransferSizes(listTransferSizes({ xfersize })) && areAmounts(xfersize),
    range: isRange,
    stride: areAmounts,
    rhpct: isAtLeast(0),
    whpct: isAtLeast(0),
    streams: isAtLeast(1),
    priority: isPositive,
    iorate: isPositive,
  },
  sd: {
    ...DEDUP,
    host: always,
    lun: always,
    size: isPositive,
    threads: isPositive,
    openflags: (flags) => [flags].flat().every(isOpenFlag),
    offset: isPositive,
    align: isPositive,
    range: isRange,
    hitarea: isAtLeast(0),
  },
};

export function findUnsupportedInBlockJob(job: Job, probe: Probe): Problem[] {
  const unknown = findUnsupportedSettings(job, CAPABILITIES, TITLE);
  if (unknown.length > 0) return unknown;
  const overLimits = job.runs.flatMap(
    (run) => findTooManyThreads(run, job) ?? findMachineLimit(run, job, probe) ?? [],
  );
  return [...overLimits.slice(0, 1), ...findMissingBaseRate(job)];
}

function findTooManyThreads(run: JobRun, { plan }: Job): Problem | undefined {
  const { sds } = run.parameters;
  const total = sumBy(sds, ({ threads }) => threads);
  if (total <= MOST_THREADS) return undefined;
  const each = Math.floor(MOST_THREADS / sds.length);
  const advice = each > 0 ? `Lower threads= to ${each} for each sd` : 'Use fewer sds in one run';
  const message = `${TITLE} keeps at most ${grouped(MOST_THREADS)} I/Os outstanding, and this run asks for ${grouped(total)}. ${advice}, or install fio or Vdbench.`;
  return { code: 'unsupported', message, span: findSpan(plan, 'rd', run.definition, 'forthreads') };
}

function findMachineLimit(run: JobRun, { plan }: Job, probe: Probe): Problem | undefined {
  const { platform, memory = Infinity } = probe;
  for (const { name, openflags } of run.parameters.sds) {
    if (platform !== 'linux' && !areLinuxFlags(openflags)) {
      const message = `${TITLE} supports numbers in openflags= only on Linux. Use named flags, such as o_direct.`;
      return {
        code: 'unsupported',
        message,
        span: settingSpan(plan, run, 'sd', name, 'openflags'),
      };
    }
  }
  const bytes = bufferBytes(run);
  if (bytes <= memory / 2) return undefined;
  const message = `The buffers of this run need ${sizeText(bytes)}, which is more than half of the target's memory. Lower threads= or xfersize=.`;
  return { code: 'unsupported', message, span: findSpan(plan, 'rd', run.definition, 'forthreads') };
}

/** Each thread has a buffer to read into, and one to write from. */
function bufferBytes({ parameters: { sds, wds } }: JobRun): number {
  return sumBy(sds, ({ name, threads }) => {
    const users = wds.filter((wd) => wd.sds.includes(name));
    const reads = users.some(({ rdpct }) => rdpct > 0);
    const writes = users.some(({ rdpct }) => rdpct < 100);
    return threads * Math.max(...users.flatMap(listTransferSizes)) * (reads && writes ? 2 : 1);
  });
}

function areAmounts(values: Plain): boolean {
  return [values].flat().every(isAtLeast(0));
}

function areTransferSizes(sizes: readonly number[]): boolean {
  return sizes.every((size) => Number.isInteger(size) && size > 0 && size <= LARGEST_TRANSFER);
}

function isRate(rate: Plain): boolean {
  if (typeof rate !== 'object') return isSingleRate(rate);
  const seconds = rate.filter((_, index) => index % 2 === 1).map(Number);
  return (
    areAmounts(rate) &&
    rate.length === 2 * seconds.length &&
    seconds.every((length) => Number.isInteger(length) && length > 0) &&
    sumBy(seconds, Number) <= LONGEST_RATE_LIST_SECONDS
  );
}

function isRange(range: Plain): boolean {
  const [low = 0, high = 0] = [range].flat().map(Number);
  return low >= 0 && low < high;
}

function isSetCount(sets: Plain): boolean {
  return Math.abs(Number.parseFloat(String(sets))) > 0;
}

/** Numbers have been decoded for the target before any engine is asked. */
function isOpenFlag(flag: Plain): boolean {
  return isNumericFlag(String(flag)) || areLinuxFlags(flag);
}
