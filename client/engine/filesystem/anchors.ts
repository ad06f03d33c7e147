import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describeError } from '#common/errors';
import { sharedArray } from '../runtime/sharedMemory';
import { CONTROL_FILE, controlFileText, MISSING, shapeText } from './controlFile';
import { TreeLayout } from './layout';
import { drawSizes } from './sizes';
import type { FormatAction, FileTree, FileRun } from './work';
import { anchorError } from './errors';
import { loadControlFile, listTopDirectories, scanTree, walkTree } from './scan';
import type { TreeState } from './task';

/** A tree that has been checked for a run. */
export interface OpenTree {
  readonly tree: FileTree;
  readonly state: TreeState;
  /** The directories in the anchor that its format deletes. */
  readonly toDelete: readonly string[];
}

/** Scans each tree once. From then on, the workers keep its tables up to date. */
export class AnchorScanner {
  readonly #known = new Map<string, TreeState>();
  readonly #checkCancelled: () => void;

  constructor(checkCancelled: () => void) {
    this.#checkCancelled = checkCancelled;
  }

  /** Every tree of the run is checked before any is changed. */
  open({ trees: planned, format, workloads }: FileRun): OpenTree[] {
    const trees = planned.map((tree) => withAnchorErrors(tree, () => this.#openTree(tree, format)));
    const duplicate = trees.find(({ state }, index) =>
      trees.slice(0, index).some((other) => other.state.root === state.root),
    );
    if (duplicate) {
      const message = `Two fsds of one run have the anchor ${duplicate.state.root}. Give each fsd its own anchor.`;
      throw anchorError(duplicate.tree, 'same-anchor', message);
    }
    for (const [index, { tree, state }] of trees.entries()) {
      if (!tree.isChanged) continue;
      withAnchorErrors(tree, () => writeControlFile('start', state));
      if (workloads.some(({ target }) => target === index))
        withAnchorErrors(tree, () => makeDirectories(state));
    }
    return trees;
  }

  /** Not for a run that has failed. Its tables may be wrong, so the next run must scan the tree. */
  close(trees: readonly OpenTree[], format: FormatAction | undefined): void {
    for (const { tree, state, toDelete } of trees.filter((opened) => opened.tree.isChanged)) {
      // A format that was stopped while deleting has left files that the tables do not list.
      const hasBegunAnew = state.entryCounts[0] !== MISSING;
      const hasUndeleted = !hasBegunAnew && toDelete.some((name) => existsSync(state.root + name));
      if (hasUndeleted) this.#known.delete(state.root);
      else if (format?.builds === 'nothing') rmSync(state.root + CONTROL_FILE, { force: true });
      else withAnchorErrors(tree, () => writeControlFile('end', state));
    }
  }

  #openTree(tree: FileTree, format: FormatAction | undefined): OpenTree {
    if (tree.isChanged) mkdirSync(tree.anchor, { recursive: true });
    const exists = existsSync(tree.anchor);
    const real = exists ? realpathSync.native(tree.anchor) : resolve(tree.anchor);
    const root = real.replace(/[\\/]?$/, '/');
    const known = this.#known.get(root);
    const isSame = known && JSON.stringify(known.spec) === JSON.stringify(tree.spec);
    const state = isSame ? { ...known, fsd: tree.fsd } : createTreeState(tree, root);
    this.#known.set(root, state);
    if (!exists) return { tree, state, toDelete: [] };

    const layout = new TreeLayout(tree.spec);
    const topDirectories = listTopDirectories(state, layout);
    const control = loadControlFile(state);
    if (format?.deletes) {
      // The walk throws at anything that is not part of a tree, before anything is deleted.
      for (const name of topDirectories) {
        for (const _ of walkTree(tree.fsd, layout, root + name)) this.#checkCancelled();
      }
      for (const table of [state.sizes, state.entryCounts]) table.fill(MISSING);
      return { tree, state, toDelete: topDirectories };
    }
    if (control && topDirectories.length > 0 && shapeText(control.shape) !== shapeText(tree.spec)) {
      const message = `The tree in ${root} has ${shapeText(control.shape)}, but fsd=${tree.fsd} has ${shapeText(tree.spec)}. Change the fsd to match, or rebuild the tree with format=yes.`;
      throw anchorError(tree, 'other-tree', message);
    }
    // A format that completes a tree checks the real sizes, and does not trust the control file.
    const fileLines = format ? [] : control?.fileLines;
    if (format || !isSame) scanTree(state, layout, this.#checkCancelled, fileLines);
    return { tree, state, toDelete: [] };
  }
}

function createTreeState({ fsd, spec }: FileTree, root: string): TreeState {
  const { files, directories } = new TreeLayout(spec);
  const fullSizes = sharedArray(Float64Array, files);
  drawSizes(spec.sizes, fullSizes);
  return {
    fsd,
    root,
    spec,
    fullSizes,
    sizes: sharedArray(Float64Array, files).fill(MISSING),
    resumeOffsets: sharedArray(Float64Array, files),
    users: sharedArray(Int32Array, files),
    entryCounts: sharedArray(Int32Array, directories).fill(MISSING),
  };
}

/** A new file each time, so that a hard link to the old one keeps its content. */
function writeControlFile(when: 'start' | 'end', state: TreeState): void {
  const text = controlFileText(when, state.spec, state);
  rmSync(state.root + CONTROL_FILE, { force: true });
  writeFileSync(state.root + CONTROL_FILE, text, { flag: 'wx' });
}

/** No format covers the target of a copy, unless another workload uses it too. */
function makeDirectories({ root, spec, entryCounts }: TreeState): void {
  const layout = new TreeLayout(spec);
  for (let directory = 0; directory < layout.directories; directory++) {
    if (entryCounts[directory] !== MISSING) continue;
    mkdirSync(root + layout.directoryPath(directory));
    entryCounts[directory] = 0;
    const parent = layout.parentOf(directory);
    if (parent >= 0) Atomics.add(entryCounts, parent, 1);
  }
}

function withAnchorErrors<T>(tree: FileTree, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    const path = 'path' in error ? String(error.path) : tree.anchor;
    throw anchorError(tree, 'cannot-open', `${path} cannot be used: ${describeError(error)}.`);
  }
}
