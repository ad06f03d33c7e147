import type { Named, Plain, Plan, Write } from '#common/plan';
import { formatSettingsOf, totalSizeOf, treeShapeOf } from '#common/plan/tree';
import { warmupIntervals } from '#run/collector';
import type { JobRun } from '#run/job';
import type { Setup } from '#run/engines/engine';
import { relativeRate } from '#common/plan/rates';
import { lanesOf, MOST_THREADS, treesOf, wordsIn } from './workloads';
import { USUAL_MASKS } from '#engine/filesystem/layout';
import type { Format, Lane, Operation, Tree, TreeRun, TreeWork } from '#engine/filesystem/work';

const CHANGING = new Set<Operation>([
  'write',
  'create',
  'delete',
  'mkdir',
  'rmdir',
  'setattr',
  'move',
]);

export function treeWorkOf({ job, probe }: Setup): TreeWork {
  return {
    runs: job.runs.map((run) => runOf(run, job.plan)),
    hasAskedAboutTrees: probe.platform === 'linux',
  };
}

function runOf(run: JobRun, plan: Plan): TreeRun {
  const { rd } = run.parameters;
  const format = run.kind === 'format' ? formatOf(wordsIn(rd.format)) : undefined;
  const lanes = format ? formatLanes(run, plan) : lanesOf(run);
  const trees = treesOf(run).map((fsd, index) => ({
    ...treeOf(fsd, plan),
    isChanged: lanes.some((lane) => changes(lane, index)),
  }));
  checkListed(trees, format, run, plan);

  const relative = relativeRate(run);
  const limit = (key: string): number | undefined => (format ? undefined : numberIn(rd[key]));
  const gaps = wordsIn(rd.distribution).at(-1);
  return {
    rd: run.definition,
    repeat: run.repeat,
    format,
    intervals: rd.elapsed && Math.round((rd.elapsed + rd.warmup) / rd.interval),
    warmupIntervals: warmupIntervals(run),
    intervalSeconds: rd.interval,
    pauseSeconds: run.pause,
    rate: relative ?? numberIn(rd.fwdrate),
    compratio: rd.compratio ?? 1,
    distribution: gaps === 'uniform' || gaps === 'deterministic' ? gaps : 'exponential',
    limits: { all: limit('maxdata'), read: limit('maxdataread'), write: limit('maxdatawritten') },
    stopAboveMs: relative?.of === 'curve' ? limit('stopcurve') : undefined,
    trees,
    lanes,
  };
}

function formatOf(words: readonly string[]): Format {
  if (words.includes('clean')) return { deletes: true, builds: 'nothing' };
  const builds = words.includes('directories') ? 'directories' : 'files';
  return { deletes: !words.includes('restart'), builds };
}

/** The flags are the rd's, or else those of `fwd=format`, or else the fsd's: never a workload's. */
function formatLanes(
  { parameters: { fsds = [], fwds = [] }, definition }: JobRun,
  plan: Plan,
): Lane[] {
  const { threads, xfersize, openflags } = formatSettingsOf(plan);
  const rd = plan.places.find(({ section, name }) => section === 'rd' && name === definition);
  const flagsOfRd = rd?.settings['openflags'] && fwds[0]?.openflags;
  return fsds.map((fsd, tree) => ({
    fwd: '',
    tree,
    operation: 'write',
    threads: Math.max(1, Math.min(threads, Math.floor(MOST_THREADS / fsds.length))),
    share: 1 / fsds.length,
    flags: wordsIn(flagsOfRd ?? openflags ?? fsd.openflags),
    xfersizes: [{ size: xfersize, share: 1 }],
    fileio: { order: 'sequential', isShared: false, deletesFirst: false },
    fileselect: { order: 'sequential', isOnce: true },
  }));
}

function treeOf(fsd: Named, plan: Plan): Omit<Tree, 'isChanged'> {
  const [fileMask = USUAL_MASKS.fileMask, directoryMask = USUAL_MASKS.directoryMask] = wordsIn(
    fsd.mask,
  );
  // The shares of a mix stay as they are.
  const sizes = wordsIn(fsd.sizes).map((word, index) =>
    index % 2 === 0 ? Math.trunc(Number(word)) : Number(word),
  );
  return {
    fsd: fsd.name,
    anchor: String(fsd.anchor),
    design: { ...treeShapeOf(fsd), sizes, fileMask, directoryMask },
    totalsize: totalSizeOf(fsd, plan),
    wss: numberIn(fsd.wss) ?? 0,
  };
}

function changes({ tree, target, operation, readShare }: Lane, index: number): boolean {
  if (target === index) return true;
  return tree === index && (readShare === undefined ? CHANGING.has(operation) : readShare < 1);
}

/** The plan's list of writes is what consent was given for, so nothing may go beyond it. */
function checkListed(
  trees: readonly Tree[],
  format: Format | undefined,
  run: JobRun,
  plan: Plan,
): void {
  const formatKind = format?.deletes ? 'format' : 'create';
  const needed: Write['kind'] = format ? formatKind : 'data';
  const listed = plan.writes
    .filter(({ kind, rds }) => kind === needed && rds.includes(run.definition))
    .map(({ path }) => path);
  const unlisted = trees.find(({ anchor, isChanged }) => isChanged && !listed.includes(anchor));
  if (unlisted) throw new Error(`The plan does not list the write to ${unlisted.anchor}.`);
}

function numberIn(value: Plain | undefined): number | undefined {
  return typeof value === 'number' ? value : undefined;
}
