import type { Plain, SdParameters, WdParameters } from '#common/plan';
import { warmupIntervals } from '#run/collector';
import { assignLinkNames, namesWrittenBy } from '#run/guard/paths';
import type { JobRun } from '#run/job';
import type { Setup } from '../engine';
import { lunOf, sizesOf, transferMix } from '../support';
import { relativeRate } from '#common/plan/rates';
import { areasOf } from './areas';
import { patternsOf } from './patterns';
import { staffed } from './threads';
import type { Distribution, Pool, Rate, Seeking, Sizes, Stream } from '#engine/block/work';
import type { Work, WorkFile, WorkRun } from '#engine/block/work';

const USUAL_FILL_SIZE = 1024 * 1024;
const DISTRIBUTIONS = ['exponential', 'uniform', 'deterministic'] as const;

interface Context {
  readonly setup: Setup;
  readonly patternOf: ReturnType<typeof patternsOf>;
  /** By sd, over the whole job, as Vdbench has it. */
  readonly largestTransfers: ReadonlyMap<string, number>;
}

export function workOf(setup: Setup): Work {
  const { runs } = setup.job;
  const largestTransfers = new Map<string, number>();
  for (const wd of runs.flatMap(({ parameters }) => parameters.wds)) {
    for (const sd of wd.sds) {
      largestTransfers.set(sd, Math.max(largestTransfers.get(sd) ?? 0, ...sizesOf(wd)));
    }
  }
  const context = { setup, patternOf: patternsOf(setup), largestTransfers };
  return { files: filesOf(context), runs: runs.map((run) => runOf(run, context)) };
}

function filesOf({ setup, patternOf }: Context): WorkFile[] {
  const files = new Map<string, WorkFile>();
  const names = assignLinkNames(setup.luns);
  for (const run of setup.job.runs) {
    for (const sd of run.parameters.sds) {
      const { path, size, fillFrom } = lunOf(setup, sd);
      const known = files.get(path);
      files.set(path, {
        name: names.get(path) ?? '',
        path,
        sd: known?.sd ?? sd.name,
        size,
        isDirect: known?.isDirect === true || sd.openflags.includes('o_direct'),
        fillFrom: known?.fillFrom ?? fillFrom,
        fillSize: run.parameters.general?.formatxfersize ?? USUAL_FILL_SIZE,
        pattern: known?.pattern ?? patternOf(run, sd),
      });
    }
  }
  return [...files.values()];
}

function runOf(run: JobRun, context: Context): WorkRun {
  const { rd, wds, sds } = run.parameters;
  const sizeOf = (sd: SdParameters): number =>
    Math.min(sd.size ?? Infinity, lunOf(context.setup, sd).size);
  const allBytes = sds.reduce((sum, sd) => sum + sizeOf(sd), 0);
  const limit = (key: string): number | undefined => {
    const amount = numberIn(rd[key]);
    return amount !== undefined && amount <= 100 ? (allBytes * amount) / 100 : amount;
  };
  return {
    repeat: run.repeat,
    intervals: Math.round(((rd.elapsed ?? 0) + rd.warmup) / rd.interval),
    warmupIntervals: warmupIntervals(run),
    intervalSeconds: rd.interval,
    pauseSeconds: run.pause,
    rate: rateOf(run),
    distribution: distributionOf(rd.distribution),
    keepsShares: wds.some((wd) => 'skew' in wd || 'priority' in wd),
    isCurveTop: rd.iorate === 'curve',
    stopAboveMs: relativeRate(run)?.of === 'curve' ? numberIn(rd.stopcurve) : undefined,
    maxData: {
      total: limit('maxdata'),
      read: limit('maxdataread'),
      written: limit('maxdatawritten'),
    },
    written: namesWrittenBy(run, context.setup),
    pools: staffed(
      sds.flatMap((sd) => poolsOf(sd, run, context)),
      context.setup.probe.cpus,
    ),
  };
}

function rateOf(run: JobRun): Rate {
  const { iorate } = run.parameters.rd;
  if (typeof iorate === 'number') return { type: 'fixed', bySecond: [iorate] };
  if (typeof iorate === 'object') {
    const bySecond = iorate.flatMap((rate, index) =>
      index % 2 === 0 ? Array.from({ length: Number(iorate[index + 1]) }, () => Number(rate)) : [],
    );
    return { type: 'fixed', bySecond };
  }
  const relative = relativeRate(run);
  return relative ? { type: 'relative', ...relative } : { type: 'max' };
}

/** `variable` only says how to read `iorate`. Of the others, the last counts. */
function distributionOf(value: Plain | undefined): Distribution {
  const words = [value ?? []].flat();
  if (words.includes('spike')) return 'spike';
  const named = words.flatMap((word) => DISTRIBUTIONS.filter((known) => known === word));
  return named.at(-1) ?? 'exponential';
}

/** `streams` gives each piece of the sd its own threads. Such a workload is alone in its run. */
function poolsOf(sd: SdParameters, run: JobRun, context: Context): Omit<Pool, 'blocking'>[] {
  const { setup, patternOf, largestTransfers } = context;
  const { wds } = run.parameters;
  const lun = lunOf(setup, sd);
  const users = wds.filter(({ sds }) => sds.includes(sd.name));
  // The plan's list of writes is what consent was given for, so nothing may go beyond it.
  if (!lun.isWritten && users.some(({ rdpct }) => rdpct < 100)) {
    throw new Error(`The plan does not list the write to ${sd.lun}.`);
  }
  const use = { plan: setup.job.plan, run, sd, lun, block: largestTransfers.get(sd.name) ?? 0 };
  const streams = users.flatMap((wd) =>
    areasOf({ ...use, wd }).map((areas) => ({ ...streamOf(wd, sd, wds), areas })),
  );
  const pieces = users.some((wd) => 'streams' in wd) ? streams.map((one) => [one]) : [streams];
  return pieces.map((own) => ({
    sd: sd.name,
    path: lun.path,
    flags: sd.openflags,
    threads: Math.ceil(sd.threads / pieces.length),
    pattern: patternOf(run, sd),
    streams: own,
  }));
}

function streamOf(
  wd: WdParameters,
  sd: SdParameters,
  all: readonly WdParameters[],
): Omit<Stream, 'areas'> {
  const parts = wd.sds.length * (wd.streams ?? 1);
  const ownRate = numberIn(wd.iorate);
  const percent = wd.skew ?? 100 / all.filter((other) => !('iorate' in other)).length;
  return {
    wd: wd.name,
    share: ownRate === undefined ? percent / 100 / parts : 0,
    ownRate: ownRate === undefined ? undefined : ownRate / parts,
    priority: wd.priority ?? 0,
    readShare: fraction(wd.rdpct),
    sizes: transferSizes(wd),
    seeking: seekingOf(wd, sd),
  };
}

function transferSizes(wd: WdParameters): Sizes {
  const values = [wd.xfersize].flat();
  const [min = 0, max = 0, step = 0] = values;
  return values.length === 3 ? { min, max, step } : { mix: transferMix(wd) };
}

function seekingOf(wd: WdParameters, sd: SdParameters): Seeking {
  const [variant, midpoint] = [wd.seek ?? []].flat();
  const [min, max] = [wd.stride ?? []].flat().map(Number);
  return {
    jumpShare: 'streams' in wd ? 0 : fraction(wd.seekpct),
    isOnePass: wd.seekpct < 0,
    startsAnywhere: variant === 'seqnz',
    align: numberIn(sd.align),
    stride: min === undefined || max === undefined ? undefined : { min, max },
    poisson: numberIn(midpoint),
    readHitShare: fraction(wd.rhpct ?? 0),
    writeHitShare: fraction(wd.whpct ?? 0),
  };
}

function fraction(percent: number): number {
  return Math.min(1, Math.max(0, percent / 100));
}

function numberIn(value: Plain | undefined): number | undefined {
  return typeof value === 'number' ? value : undefined;
}
