// Translates a file system job into the work of the engine's process.
import type { FsdParameters, Plan, Write } from '#common/plan';
import { readFormatSettings, totalSizeBytes, treeShape } from '#common/plan/tree';
import { counted } from '#common/words';
import { DEFAULT_MASKS } from '#engine/filesystem/layout';
import type {
  FileRun,
  FileTree,
  FileWork,
  FileWorkload,
  FormatAction,
} from '#engine/filesystem/work';
import type { Setup } from '#run/engines/engine';
import type { Job, JobRun } from '#run/job';
import { translateSettings } from '../settings';
import { listFsds, listWorkloads, MOST_THREADS } from './workloads';

const CHANGING = new Set(['write', 'create', 'delete', 'mkdir', 'rmdir', 'setattr', 'move']);

export function translateFileJob({ job, probe }: Setup): FileWork {
  return {
    type: 'filesystem',
    runs: job.runs.map((run) => translateRun(run, job.plan)),
    hasAskedAboutTrees: probe.platform === 'linux',
  };
}

export function listFileApproximations({ plan }: Job, { runs }: FileWork): string[] {
  const { threads } = readFormatSettings(plan);
  const notes = runs.flatMap(({ format, workloads }) => {
    const fewer = format && workloads.find((workload) => workload.threads < threads);
    return [
      fewer &&
        `A format uses ${counted(fewer.threads, 'thread')} for each fsd, and not ${threads}.`,
      workloads.some(({ operation }) => operation === 'close') &&
        'operation=close opens its files read-only, and Vdbench opens them for writing.',
    ];
  });
  return [...new Set(notes.filter((note) => typeof note === 'string'))];
}

function translateRun(run: JobRun, plan: Plan): FileRun {
  const { rd } = run.parameters;
  const format = run.kind === 'format' ? translateFormat(rd.format ?? []) : undefined;
  const workloads = format ? listFormatWorkloads(run, plan) : listWorkloads(run);
  const trees = listFsds(run).map((fsd, index) => ({
    ...translateFsd(fsd),
    isChanged: workloads.some((workload) => changesTree(workload, index)),
  }));
  requireListedWrites(trees, format, run, plan);
  return {
    ...translateSettings(run, (bytes) => (format ? undefined : bytes)),
    // The guard holds anchors for the whole run, and only luns point by point.
    written: [],
    rd: run.definition,
    format,
    compratio: rd.compratio ?? 1,
    trees,
    workloads,
  };
}

function translateFormat(words: readonly string[]): FormatAction {
  if (words.includes('clean')) return { deletes: true, builds: 'nothing' };
  const builds = words.includes('directories') ? 'directories' : 'files';
  return { deletes: !words.includes('restart'), builds };
}

/** The flags are the rd's, or else those of `fwd=format`, or else the fsd's: never a workload's. */
function listFormatWorkloads(
  { parameters: { fsds = [], fwds = [] }, definition }: JobRun,
  plan: Plan,
): FileWorkload[] {
  const { threads, xfersize, openflags } = readFormatSettings(plan);
  const rd = plan.places.find(({ section, name }) => section === 'rd' && name === definition);
  const flagsOfRd = rd?.settings['openflags'] && fwds[0]?.openflags;
  return fsds.map((fsd, tree) => ({
    fwd: '',
    tree,
    operation: 'write',
    threads: Math.max(1, Math.min(threads, Math.floor(MOST_THREADS / fsds.length))),
    share: 1 / fsds.length,
    flags: flagsOfRd ?? openflags ?? fsd.openflags,
    xfersizes: [{ size: xfersize, share: 1 }],
    fileio: { order: 'sequential', isShared: false, deletesFirst: false },
    fileselect: { order: 'sequential', isOnce: true },
  }));
}

function translateFsd(fsd: FsdParameters): Omit<FileTree, 'isChanged'> {
  const [fileMask = DEFAULT_MASKS.fileMask, directoryMask = DEFAULT_MASKS.directoryMask] =
    fsd.mask ?? [];
  // The shares of a mix stay as they are.
  const sizes = [fsd.sizes]
    .flat()
    .map((size, index) => (index % 2 === 0 ? Math.trunc(size) : size));
  return {
    fsd: fsd.name,
    anchor: fsd.anchor,
    spec: { ...treeShape(fsd), sizes, fileMask, directoryMask },
    totalsize: totalSizeBytes(fsd),
    wss: fsd.wss ?? 0,
  };
}

function changesTree({ tree, target, operation, readShare }: FileWorkload, index: number): boolean {
  if (target === index) return true;
  return tree === index && (readShare === undefined ? CHANGING.has(operation) : readShare < 1);
}

/** The plan's list of writes is what consent was given for, so nothing may go beyond it. */
function requireListedWrites(
  trees: readonly FileTree[],
  format: FormatAction | undefined,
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
