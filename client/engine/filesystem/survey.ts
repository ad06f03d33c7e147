// Finds out what an anchor holds, before a run touches it.
import { lstatSync, readFileSync } from 'node:fs';
import { CONTROL_FILE, MISSING, readControl, recordedSizes, type Control } from './control';
import { ANCHOR, type Layout } from './layout';
import { anchorFailure, foreignFailure } from './failures';
import type { TreeState } from './task';
import { entriesIn, treeParts } from './walk';

/** What one look at an anchor goes by. `check` is called for each entry, and throws to cancel. */
export interface Look {
  readonly state: TreeState;
  readonly layout: Layout;
  readonly check: () => void;
}

/** The names of a tree's first level, whatever its shape. Other names there are no concern of ours. */
export function firstLevelOf({ state: { fsd, root }, layout }: Look): string[] {
  const names: string[] = [];
  for (const entry of entriesIn(root)) {
    if (layout.kindOf(entry.name) !== 'directory') continue;
    if (!entry.isDirectory()) throw foreignFailure(fsd, root + entry.name, entry);
    names.push(entry.name);
  }
  return names;
}

/** An empty one is what a full disk leaves. */
export function controlIn({ fsd, root }: TreeState): Control | undefined {
  const path = root + CONTROL_FILE;
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || (stats.isFile() && stats.size === 0)) return undefined;
  const control = stats.isFile() ? readControl(readFileSync(path, 'utf8')) : undefined;
  if (!control) throw foreignFailure(fsd, path, stats);
  return control;
}

/** Throws unless all that lies in these directories is the tree's, before any of it is deleted. */
export function checkDeletable({ state, layout, check }: Look, names: readonly string[]): void {
  for (const name of names) {
    for (const _ of treeParts(state.fsd, layout, state.root + name)) check();
  }
}

/**
 * Fills in the state's tables. Sizes come from the control file where it has them, since to ask
 * each file would load the very cache that a run may mean to measure cold.
 */
export function survey({ state, layout, check }: Look, fileLines: readonly string[] = []): void {
  const { fsd, root, entries, sizes, wanted } = state;
  const recorded = recordedSizes(fileLines, wanted);
  const visit = (directory: number, folder: string): void => {
    let count = 0;
    for (const entry of entriesIn(folder)) {
      check();
      const kind = layout.kindOf(entry.name);
      if (kind === undefined || (kind === 'file' && directory === ANCHOR)) continue;
      const path = folder + entry.name;
      const isFile = kind === 'file';
      if (isFile ? !entry.isFile() : !entry.isDirectory()) throw foreignFailure(fsd, path, entry);
      const own = isFile
        ? layout.fileNamed(entry.name, directory)
        : layout.directoryNamed(entry.name, directory);
      if (own === undefined) throw strayFailure(state, path);
      const size = recorded[own] ?? MISSING;
      if (isFile) sizes[own] = size >= 0 ? size : lstatSync(path).size;
      else visit(own, `${path}/`);
      count++;
    }
    if (directory !== ANCHOR) entries[directory] = count;
  };
  visit(ANCHOR, root);
}

function strayFailure(state: TreeState, path: string): Error {
  const message = `${path} has no place in the tree of fsd=${state.fsd}. That tree has another shape, or comes from a Vdbench before 5.04.07, which numbers files in another way. format=yes builds it anew.`;
  return anchorFailure(state, 'other-tree', message);
}
