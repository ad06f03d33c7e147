// Divides a run's fwds into lanes, as Vdbench does: one for each fsd and operation.
import type { Named, Plain, Run } from '#common/plan';
import { sizesOf } from '#run/engines/support';
import {
  OPERATIONS,
  type FileIo,
  type FileSelect,
  type Lane,
  type Operation,
} from '#engine/filesystem/work';

/** Each thread is a worker of 10 to 20 MiB, and beyond this many they hold each other up. */
export const MOST_THREADS = 128;

const USUAL_MIDPOINT = 3;

/** Every fsd that a run uses. A format leaves the targets of copies alone. */
export function treesOf({ kind, parameters: { fsds = [], targets = [] } }: Run): Named[] {
  const used = kind === 'format' ? fsds : [...fsds, ...targets];
  return [...new Map(used.map((fsd) => [fsd.name, fsd])).values()];
}

export function lanesOf(run: Run): Lane[] {
  const { fwds = [] } = run.parameters;
  const trees = treesOf(run);
  const positions = new Map(trees.map(({ name }, position) => [name, position]));
  const count = fwds.reduce((sum, fwd) => sum + pairsOf(fwd).length, 0);
  return fwds.flatMap((fwd) =>
    pairsOf(fwd).map(({ fsd, operation }, _, pairs): Lane => {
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
        flags: wordsIn(fwd.openflags ?? trees[tree]?.openflags),
        xfersizes: xfersizesOf(fwd),
        fileio: fileIoOf(fwd),
        fileselect: fileSelectOf(fwd, operation),
      };
    }),
  );
}

export function wordsIn(value: Plain | undefined): string[] {
  return [value ?? []].flat().map(String);
}

function pairsOf(fwd: Named): { fsd: string; operation: Operation }[] {
  const operations = wordsIn(fwd.operations).flatMap((word) =>
    OPERATIONS.filter((operation) => operation === word),
  );
  return wordsIn(fwd.fsds).flatMap((fsd) => operations.map((operation) => ({ fsd, operation })));
}

function xfersizesOf(fwd: Named): Lane['xfersizes'] {
  const pairs = wordsIn(fwd.xfersize).map(Number);
  return sizesOf(fwd).map((size, index) => ({ size, share: (pairs[2 * index + 1] ?? 100) / 100 }));
}

function fileIoOf(fwd: Named): FileIo {
  const [order, option] = wordsIn(fwd.fileio);
  return {
    order: order === 'random' || order === 'seqnz' ? order : 'sequential',
    isShared: option === 'shared',
    deletesFirst: option === 'delete',
    stopafter: fwd.stopafter === undefined ? undefined : Number(fwd.stopafter),
  };
}

function fileSelectOf(fwd: Named, operation: Operation): FileSelect {
  let order: FileSelect['order'] = 'sequential';
  let midpoint = 0;
  const words = wordsIn(fwd.fileselect);
  for (const word of words) {
    if (word === 'random' || word === 'sequential' || word === 'seqnz') order = word;
    if (/^(poisson|skewed|midpoint=)/.test(word)) order = 'random';
    if (word === 'poisson' || word === 'skewed') midpoint = USUAL_MIDPOINT;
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
