// Translates a file system job into the work of the engine's process.
import { sumBy, uniqueBy } from '#common/lists';
import type { FsdParameters, FwdParameters, Plan, Run, Write } from '#common/plan';
import { readFormatSettings, totalSizeBytes, treeShape } from '#common/plan/tree';
import { counted } from '#common/words';
import { DEFAULT_MASKS } from '#engine/filesystem/layout';
import {
  isOperation,
  type FileIo,
  type FileOperation,
  type FileRun,
  type FileSelect,
  type FileTree,
  type FileWork,
  type FileWorkload,
  type FormatAction,
} from '#engine/filesystem/work';
import { transferMix } from '#run/engines/support';
import type { Job, JobRun } from '#run/job';
import { translateSettings } from '../settings';

/** Each thread is a worker of 10 to 20 MiB, and beyond this many they hold each other up. */
export const MOST_THREADS = 128;

const DEFAULT_MIDPOINT = 3;

const CHANGING = new Set(['write', 'create', 'delete', 'mkdir', 'rmdir', 'setattr', 'move']);

export function translateFileJob({ runs, plan }: Job): FileWork {
  return { type: 'filesystem', runs: runs.map((run) => translateRun(run, plan)) };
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
  const formatKind = format?.deletes ? 'format' : 'create';
  requireListedWrites(trees, format ? formatKind : 'data', run.definition, plan);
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
  trees: FileTree[],
  needed: Write['kind'],
  rd: string,
  plan: Plan,
): void {
  const listed = plan.writes
    .filter(({ kind, rds }) => kind === needed && rds.includes(rd))
    .map(({ path }) => path);
  const unlisted = trees.find(({ anchor, isChanged }) => isChanged && !listed.includes(anchor));
  if (unlisted) throw new Error(`The plan does not list the write to ${unlisted.anchor}.`);
}

/** Every fsd that a run uses. A format leaves the targets of copies alone. */
export function listFsds({ kind, parameters: { fsds = [], targets = [] } }: Run): FsdParameters[] {
  const used = kind === 'format' ? fsds : [...fsds, ...targets];
  return uniqueBy(used, ({ name }) => name);
}

/** Divides a run's fwds as Vdbench does: one workload for each fsd and operation. */
export function listWorkloads(run: Run): FileWorkload[] {
  const { fwds = [] } = run.parameters;
  const trees = listFsds(run);
  const positions = new Map(trees.map(({ name }, position) => [name, position]));
  const count = sumBy(fwds, (fwd) => listPairs(fwd).length);
  return fwds.flatMap((fwd) =>
    listPairs(fwd).map(({ fsd, operation }, _, pairs): FileWorkload => {
      const tree = positions.get(fsd) ?? 0;
      const rdpct = fwd.rdpct ?? -1;
      const hasTarget = rdpct < 0 && (operation === 'copy' || operation === 'move');
      return {
        fwd: fwd.name,
        tree,
        target: hasTarget ? positions.get(String(fwd.target)) : undefined,
        operation,
        readShare: rdpct < 0 ? undefined : Math.min(1, rdpct / 100),
        threads: Math.max(1, Math.floor(fwd.threads / pairs.length)),
        share: fwd.skew === undefined ? 1 / count : fwd.skew / 100 / pairs.length,
        flags: fwd.openflags ?? trees[tree]?.openflags ?? [],
        xfersizes: transferMix(fwd),
        fileio: translateFileIo(fwd),
        fileselect: translateFileSelect(fwd, operation),
      };
    }),
  );
}

function listPairs(fwd: FwdParameters): { fsd: string; operation: FileOperation }[] {
  const operations = fwd.operations.filter(isOperation);
  return fwd.fsds.flatMap((fsd) => operations.map((operation) => ({ fsd, operation })));
}

function translateFileIo({ fileio: [order, option] = [], stopafter }: FwdParameters): FileIo {
  return {
    order: order === 'random' || order === 'seqnz' ? order : 'sequential',
    isShared: option === 'shared',
    deletesFirst: option === 'delete',
    stopafter,
  };
}

function translateFileSelect(fwd: FwdParameters, operation: FileOperation): FileSelect {
  let order: FileSelect['order'] = 'sequential';
  let midpoint = 0;
  const words = fwd.fileselect ?? [];
  for (const word of words) {
    if (word === 'random' || word === 'sequential' || word === 'seqnz') order = word;
    if (/^(poisson|skewed|midpoint=)/.test(word)) order = 'random';
    if (word === 'poisson' || word === 'skewed') midpoint = DEFAULT_MIDPOINT;
    midpoint = Number.parseFloat(word.replace('midpoint=', '')) || midpoint;
  }
  // Of directories, only the order can be chosen.
  if (operation === 'mkdir' || operation === 'rmdir') return { order, isOnce: false };
  // A copy in sequence ends when it has been through the tree.
  const isOnce = words.includes('once') || (operation === 'copy' && order !== 'random');
  return {
    order: isOnce && order === 'seqnz' ? 'sequential' : order,
    isOnce,
    midpoint: midpoint > 0 ? 1 / midpoint : undefined,
    only: (['full', 'empty', 'notfull'] as const).find((word) => words.includes(word)),
  };
}
