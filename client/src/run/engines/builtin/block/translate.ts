// Translates a raw job into the work of the engine's process.
import { groupBy, sumBy } from '#common/lists';
import type { GeneralParameters, Plain, Run, SdParameters, WdParameters } from '#common/plan';
import type {
  BlockRun,
  BlockWork,
  DataPattern,
  Dedup,
  LunFile,
  SeekPattern,
} from '#engine/block/work';
import type { WorkloadStream, ThreadGroup, TransferSizes } from '#engine/block/work';
import type { Setup } from '#run/engines/engine';
import { findLun, listSds, listTransferSizes, transferMix } from '#run/engines/support';
import { assignLinkNames, namesWrittenBy } from '#run/guard/paths';
import type { Job, JobRun } from '#run/job';
import { translateSettings } from '../settings';
import { computeRanges } from './ranges';
import { allocateThreads, queuedThreads, QUEUEING_APPROXIMATION } from './threads';

const DEFAULT_FILL_SIZE = 1024 * 1024;
const GRAINS = [4096, 2048, 1024];
const SECTOR = 512;
const DEFAULT_SETS = '5%';

interface JobContext {
  readonly setup: Setup;
  readonly patternOf: ReturnType<typeof planDataPatterns>;
  /** By sd, over the whole job, as Vdbench has it. */
  readonly largestTransfers: ReadonlyMap<string, number>;
}

export function translateBlockJob(setup: Setup): BlockWork {
  const { runs } = setup.job;
  const largestTransfers = new Map<string, number>();
  for (const wd of runs.flatMap(({ parameters }) => parameters.wds)) {
    for (const sd of wd.sds) {
      largestTransfers.set(sd, Math.max(largestTransfers.get(sd) ?? 0, ...listTransferSizes(wd)));
    }
  }
  const context = { setup, patternOf: planDataPatterns(setup), largestTransfers };
  return {
    type: 'block',
    files: listFiles(context),
    runs: runs.map((run) => translateRun(run, context)),
  };
}

/** Where the built-in engine does only nearly what Vdbench does. */
export function listBlockApproximations({ runs }: Job, work: BlockWork): string[] {
  return [
    work.runs.some((run) => queuedThreads(run) > 0) && QUEUEING_APPROXIMATION,
    runs.some(hasNarrowedStreams) &&
      'With streams=, the built-in engine keeps within range= and offset=, up to the end of the sd. Vdbench ignores them and uses the whole sd.',
    runs.some(hasOwnRateInVaryingRun) &&
      'In the built-in engine, a wd with its own iorate= keeps it while the rate of the run varies.',
  ].filter((text) => text !== false);
}

function hasNarrowedStreams({ parameters: { wds, sds } }: JobRun): boolean {
  const isNarrowed = [...wds, ...sds].some((entry) => 'range' in entry || 'offset' in entry);
  return isNarrowed && wds.some((wd) => 'streams' in wd);
}

function hasOwnRateInVaryingRun({ parameters: { rd, wds } }: JobRun): boolean {
  return typeof rd.iorate === 'object' && wds.some((wd) => 'iorate' in wd);
}

function listFiles({ setup, patternOf }: JobContext): LunFile[] {
  const files = new Map<string, LunFile>();
  const names = assignLinkNames(setup.luns);
  for (const run of setup.job.runs) {
    for (const sd of run.parameters.sds) {
      const { path, size, fillFrom } = findLun(setup, sd);
      const known = files.get(path);
      files.set(path, {
        name: names.get(path) ?? '',
        path,
        sd: known?.sd ?? sd.name,
        size,
        isDirect: known?.isDirect === true || sd.openflags.includes('o_direct'),
        fillFrom: known?.fillFrom ?? fillFrom,
        fillSize: run.parameters.general?.formatxfersize ?? DEFAULT_FILL_SIZE,
        pattern: known?.pattern ?? patternOf(run, sd),
      });
    }
  }
  return [...files.values()];
}

function translateRun(run: JobRun, context: JobContext): BlockRun {
  const { setup } = context;
  const { wds, sds } = run.parameters;
  const allBytes = sumBy(sds, (sd) => Math.min(sd.size ?? Infinity, findLun(setup, sd).size));
  const groups = sds.flatMap((sd) => createThreadGroups(sd, run, context));
  return {
    // An amount of up to 100 is a percentage of the sds.
    ...translateSettings(run, (amount) =>
      amount && amount <= 100 ? (allBytes * amount) / 100 : amount,
    ),
    written: namesWrittenBy(run, setup),
    keepsShares: wds.some((wd) => 'skew' in wd || 'priority' in wd),
    groups: allocateThreads(groups, setup.probe.cpus),
  };
}

/** `streams` gives each piece of the sd its own threads. Such a workload is alone in its run. */
function createThreadGroups(
  sd: SdParameters,
  run: JobRun,
  context: JobContext,
): Omit<ThreadGroup, 'blocking'>[] {
  const { setup, patternOf, largestTransfers } = context;
  const { wds } = run.parameters;
  const lun = findLun(setup, sd);
  const users = wds.filter(({ sds }) => sds.includes(sd.name));
  // The plan's list of writes is what consent was given for, so nothing may go beyond it.
  if (!lun.isWritten && users.some(({ rdpct }) => rdpct < 100)) {
    throw new Error(`The plan does not list the write to ${sd.lun}.`);
  }
  const use = { plan: setup.job.plan, run, sd, lun, block: largestTransfers.get(sd.name) ?? 0 };
  const streams = users.flatMap((wd) =>
    computeRanges({ ...use, wd }).map((ranges) => ({ ...translateStream(wd, sd, wds), ranges })),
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

function translateStream(
  wd: WdParameters,
  sd: SdParameters,
  all: readonly WdParameters[],
): Omit<WorkloadStream, 'ranges'> {
  const parts = wd.sds.length * (wd.streams ?? 1);
  const ownRate = wd.iorate;
  const percent = wd.skew ?? 100 / all.filter((other) => !('iorate' in other)).length;
  return {
    wd: wd.name,
    share: ownRate === undefined ? percent / 100 / parts : 0,
    ownRate: ownRate === undefined ? undefined : ownRate / parts,
    priority: wd.priority ?? 0,
    readShare: fraction(wd.rdpct),
    sizes: transferSizes(wd),
    seeking: translateSeeking(wd, sd),
  };
}

function transferSizes(wd: WdParameters): TransferSizes {
  const values = [wd.xfersize].flat();
  const [min = 0, max = 0, step = 0] = values;
  return values.length === 3 ? { min, max, step } : { mix: transferMix(wd) };
}

function translateSeeking(wd: WdParameters, sd: SdParameters): SeekPattern {
  const [variant, midpoint] = wd.seek ?? [];
  const [min, max] = wd.stride ?? [];
  return {
    jumpShare: 'streams' in wd ? 0 : fraction(wd.seekpct),
    isOnePass: wd.seekpct < 0,
    startsAnywhere: variant === 'seqnz',
    align: sd.align,
    stride: min === undefined || max === undefined ? undefined : { min, max },
    poisson: typeof midpoint === 'number' ? midpoint : undefined,
    readHitShare: fraction(wd.rhpct ?? 0),
    writeHitShare: fraction(wd.whpct ?? 0),
  };
}

function fraction(percent: number): number {
  return Math.min(1, Math.max(0, percent / 100));
}

/** What the data on each sd is to be like, from `compratio` and the dedup parameters. */
function planDataPatterns(setup: Setup): (run: Run, sd: SdParameters) => DataPattern {
  const { runs } = setup.job;
  const general = runs[0]?.parameters.general ?? {};
  const writers = runs.flatMap(({ parameters }) => parameters.wds).filter((wd) => wd.rdpct < 100);
  const sizes = [...writers.flatMap(listTransferSizes), general.dedupunit ?? 0];
  // One for the whole job, so that duplicates are the same whichever run or sd has them.
  const grain = GRAINS.find((bytes) => sizes.every((size) => size % bytes === 0)) ?? SECTOR;
  const dedups = planDedup(setup, general);
  return ({ parameters: { rd } }, { name }) => ({
    compratio: rd.compratio ?? 1,
    grain,
    dedup: dedups.get(name),
  });
}

/** An sd with settings of its own reaches its ratio alone, and the others reach theirs together. */
function planDedup(setup: Setup, general: GeneralParameters): Map<string, Dedup> {
  const unit = general.dedupunit;
  const dedups = new Map<string, Dedup>();
  if (!unit) return dedups;
  const sds = listSds(setup.job);
  const blocksOf = (sd: SdParameters): number =>
    Math.ceil(Math.min(sd.size ?? Infinity, findLun(setup, sd).size) / unit);
  const families = groupBy(sds, (sd) => ('dedupratio' in sd || 'dedupsets' in sd ? sd.name : ''));

  for (const [name, members] of families) {
    const settings = { ...general, ...members[0] };
    const ratio = settings.dedupratio ?? 1;
    if (ratio === 1) continue;
    const blocks = sumBy(members, blocksOf);
    const wanted = countDedupSets(settings.dedupsets ?? DEFAULT_SETS, blocks);
    const sets = Math.max(1, Math.floor(Math.min(wanted, blocks / ratio)));
    const uniqueShare = Math.max(0, 1 / ratio - sets / blocks);
    const family =
      1 + setup.job.plan.places.findIndex((at) => at.section === 'sd' && at.name === name);
    let firstBlock = 0;
    for (const sd of members) {
      dedups.set(sd.name, { unit, uniqueShare, sets, family, firstBlock });
      firstBlock += blocksOf(sd);
    }
  }
  return dedups;
}

/** A percentage reads as a negative number too. */
function countDedupSets(sets: Plain, blocks: number): number {
  const amount = Number.parseFloat(String(sets));
  return amount < 0 || String(sets).endsWith('%') ? (blocks * Math.abs(amount)) / 100 : amount;
}
