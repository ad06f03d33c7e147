// The lists from which the lanes of a run choose their files and directories.
import { createdFiles, workingSet } from '../sizes';
import type { FileSelect, Lane } from '../work';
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
  const created = createdFiles(state.wanted, tree.totalsize);
  const used = isFormat ? created : workingSet(created, state.wanted, tree.wss);
  const files = only ? used.filter((file) => isSo(only, state, file)) : used;
  const choices = { list: shared(Uint32Array, files.length), cursor: shared(Uint32Array, 1) };
  choices.list.set(files);
  if (isOnce && order === 'random') shuffle(choices.list);
  if (order === 'seqnz' && !isOnce) choices.cursor[0] = Math.floor(Math.random() * files.length);
  return choices;
}

/** Parents are made first, and removed last. */
export function directoriesOf(
  { entries: { length } }: TreeState,
  role: 'mkdir' | 'rmdir',
): Choices {
  const list = shared(Uint32Array, length);
  for (let index = 0; index < length; index++) list[index] = index;
  return { list: role === 'mkdir' ? list : list.reverse(), cursor: shared(Uint32Array, 1) };
}

function isSo(only: NonNullable<FileSelect['only']>, state: TreeState, file: number): boolean {
  const size = state.sizes[file] ?? 0;
  return only === 'empty' ? size <= 0 : (size === state.wanted[file]) === (only === 'full');
}

function shuffle(list: Uint32Array): void {
  for (let last = list.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [list[last], list[other]] = [list[other] ?? 0, list[last] ?? 0];
  }
}
