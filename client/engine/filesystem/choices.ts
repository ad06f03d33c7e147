// The lists from which the lanes of a run choose their files and directories.
import { createdFiles, workingSet } from './sizes';
import type { FileSelect, Lane } from './work';
import type { Site } from './anchors';
import { shared, type Choices, type TreeState } from './task';

/**
 * The lanes that use a tree's files take them in turn, as in Vdbench. Those that make or remove
 * them each keep their own place, or they would search the whole tree for what the other just left.
 */
export function roleOf({ operation, readShare }: Lane): string {
  const hasOwnPlace = /^(create|delete|mkdir|rmdir|copy|move)$/.test(operation);
  return hasOwnPlace && readShare === undefined ? operation : 'use';
}

export function choicesOf(lane: Lane, { tree, state }: Site, isFormat: boolean): Choices {
  const role = roleOf(lane);
  if (role === 'mkdir' || role === 'rmdir') return directoriesOf(state, role);
  const { order, isOnce, only } = lane.fileselect;
  const wss = isFormat ? 0 : tree.wss;
  const isShuffled = isOnce && order === 'random';
  let choices = everyOne(state.wanted.length);
  if (tree.totalsize !== 0 || wss !== 0 || only || isShuffled) {
    const used = workingSet(createdFiles(state.wanted, tree.totalsize), state.wanted, wss);
    const files = only ? used.filter((file) => isSo(only, state, file)) : used;
    choices = listed(isShuffled ? shuffled(files) : files);
  }
  if (order === 'seqnz') choices.cursor[0] = Math.floor(Math.random() * choices.length);
  return choices;
}

/** Parents are made first, and removed last. */
export function directoriesOf(
  { entries: { length } }: TreeState,
  role: 'mkdir' | 'rmdir',
): Choices {
  if (role === 'mkdir') return everyOne(length);
  return listed(new Uint32Array(length).map((_, index) => length - 1 - index));
}

function everyOne(length: number): Choices {
  return { length, cursor: shared(Uint32Array, 1) };
}

function listed(entries: Uint32Array): Choices {
  const list = shared(Uint32Array, entries.length);
  list.set(entries);
  return { ...everyOne(list.length), list };
}

function isSo(only: NonNullable<FileSelect['only']>, state: TreeState, file: number): boolean {
  const size = state.sizes[file] ?? 0;
  return only === 'empty' ? size <= 0 : (size === state.wanted[file]) === (only === 'full');
}

function shuffled(list: Uint32Array): Uint32Array {
  for (let last = list.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [list[last], list[other]] = [list[other] ?? 0, list[last] ?? 0];
  }
  return list;
}
