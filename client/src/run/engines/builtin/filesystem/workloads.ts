// Divides a run's fwds into workloads, as Vdbench does: one for each fsd and operation.
import type { FsdParameters, FwdParameters, Run } from '#common/plan';
import { OPERATIONS } from '#engine/filesystem/work';
import type { FileIo, FileOperation, FileSelect, FileWorkload } from '#engine/filesystem/work';
import { transferMix } from '#run/engines/support';

/** Each thread is a worker of 10 to 20 MiB, and beyond this many they hold each other up. */
export const MOST_THREADS = 128;

const DEFAULT_MIDPOINT = 3;

/** Every fsd that a run uses. A format leaves the targets of copies alone. */
export function listFsds({ kind, parameters: { fsds = [], targets = [] } }: Run): FsdParameters[] {
  const used = kind === 'format' ? fsds : [...fsds, ...targets];
  return [...new Map(used.map((fsd) => [fsd.name, fsd])).values()];
}

export function listWorkloads(run: Run): FileWorkload[] {
  const { fwds = [] } = run.parameters;
  const trees = listFsds(run);
  const positions = new Map(trees.map(({ name }, position) => [name, position]));
  const count = fwds.reduce((sum, fwd) => sum + listPairs(fwd).length, 0);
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
  const operations = fwd.operations.flatMap((word) =>
    OPERATIONS.filter((operation) => operation === word),
  );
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
