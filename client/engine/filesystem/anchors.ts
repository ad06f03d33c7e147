import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { reasonOf } from '#common/errors';
import { CONTROL_FILE, controlText, MISSING, shapeText } from './control';
import { Layout } from './layout';
import { drawSizes } from './sizes';
import type { Format, Tree, TreeRun } from './work';
import { anchorFailure, Failure } from './failures';
import { checkDeletable, controlIn, firstLevelOf, survey, type Look } from './survey';
import { shared, type TreeState } from './task';

/** A tree that a run may begin on. */
export interface Site {
  readonly tree: Tree;
  readonly state: TreeState;
  /** The directories in the anchor that its format deletes. */
  readonly doomed: readonly string[];
}

/** Looks at each tree once, and from then on knows it by what the runs do to it. */
export class Anchors {
  readonly #known = new Map<string, TreeState>();
  readonly #hasAsked: boolean;
  readonly #check: () => void;

  constructor(hasAskedAboutTrees: boolean, checkCancelled: () => void) {
    this.#hasAsked = hasAskedAboutTrees;
    this.#check = checkCancelled;
  }

  /** Every tree of the run is found fit before any is changed. */
  open({ trees, format, lanes }: TreeRun): Site[] {
    const sites = trees.map((tree) => onAnchor(tree, () => this.#siteOf(tree, format)));
    const twin = sites.find(({ state }, index) =>
      sites.slice(0, index).some((other) => other.state.root === state.root),
    );
    if (twin) {
      const message = `Two fsds of one run have the anchor ${twin.state.root}. Give each its own.`;
      throw anchorFailure(twin.tree, 'same-anchor', message);
    }
    for (const [index, { tree, state }] of sites.entries()) {
      if (!tree.isChanged) continue;
      onAnchor(tree, () => writeControl('start', state));
      if (lanes.some(({ target }) => target === index))
        onAnchor(tree, () => makeDirectories(state));
    }
    return sites;
  }

  /** Not for a run that has failed. Its tables may be wrong, so the next reader looks for itself. */
  close(sites: readonly Site[], format: Format | undefined): void {
    for (const { tree, state, doomed } of sites.filter((site) => site.tree.isChanged)) {
      // A format that was stopped while it deleted has left what no table knows.
      const hasBegunAnew = state.entries[0] !== MISSING;
      const hasLeftovers = !hasBegunAnew && doomed.some((name) => existsSync(state.root + name));
      if (hasLeftovers) this.#known.delete(state.root);
      else if (format?.builds === 'nothing') rmSync(state.root + CONTROL_FILE, { force: true });
      else onAnchor(tree, () => writeControl('end', state));
    }
  }

  #siteOf(tree: Tree, format: Format | undefined): Site {
    if (tree.isChanged) mkdirSync(tree.anchor, { recursive: true });
    const exists = existsSync(tree.anchor);
    const real = exists ? realpathSync.native(tree.anchor) : resolve(tree.anchor);
    const root = real.replace(/[\\/]?$/, '/');
    const known = this.#known.get(root);
    const isSame = known && JSON.stringify(known.design) === JSON.stringify(tree.design);
    const state = isSame ? { ...known, fsd: tree.fsd } : blankState(tree, root);
    this.#known.set(root, state);
    if (!exists) return { tree, state, doomed: [] };

    const look: Look = { state, layout: new Layout(tree.design), check: this.#check };
    const firstLevel = firstLevelOf(look);
    const control = controlIn(state);
    if (tree.isChanged && firstLevel.length > 0 && !this.#hasAsked && !control?.isOwn) {
      const message = `BenchLens did not make the tree in ${root}, and can ask for consent to change a tree only on Linux. Delete it yourself, or choose another anchor.`;
      throw anchorFailure(tree, 'foreign-tree', message);
    }
    if (format?.deletes) {
      checkDeletable(look, firstLevel);
      for (const table of [state.sizes, state.entries]) table.fill(MISSING);

      return { tree, state, doomed: firstLevel };
    }
    if (control && firstLevel.length > 0 && shapeText(control.shape) !== shapeText(tree.design)) {
      const message = `The tree in ${root} has ${shapeText(control.shape)}, and fsd=${tree.fsd} has ${shapeText(tree.design)}. Make them agree, or build it anew with format=yes.`;
      throw anchorFailure(tree, 'other-tree', message);
    }
    // A format that completes a tree takes no control file's word for what is complete.
    if (format || !isSame) survey(look, format ? [] : control?.fileLines);
    return { tree, state, doomed: [] };
  }
}

function blankState({ fsd, design }: Tree, root: string): TreeState {
  const { files, directories } = new Layout(design);
  const wanted = shared(Float64Array, files);
  drawSizes(design.sizes, wanted);
  return {
    fsd,
    root,
    design,
    wanted,
    sizes: shared(Float64Array, files).fill(MISSING),
    leftAt: shared(Float64Array, files),
    holders: shared(Int32Array, files),
    entries: shared(Int32Array, directories).fill(MISSING),
  };
}

/** A new file each time, so that a second name for the old one keeps what it had. */
function writeControl(when: 'start' | 'end', state: TreeState): void {
  const text = controlText(when, state.design, state);
  rmSync(state.root + CONTROL_FILE, { force: true });
  writeFileSync(state.root + CONTROL_FILE, text, { flag: 'wx' });
}

/** No format covers the target of a copy, unless another workload uses it too. */
function makeDirectories({ root, design, entries }: TreeState): void {
  const layout = new Layout(design);
  for (let directory = 0; directory < layout.directories; directory++) {
    if (entries[directory] !== MISSING) continue;
    mkdirSync(root + layout.directoryPath(directory));
    entries[directory] = 0;
    const parent = layout.parentOf(directory);
    if (parent >= 0) Atomics.add(entries, parent, 1);
  }
}

function onAnchor<T>(tree: Tree, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const isFromSystem = error instanceof Error && 'syscall' in error;
    if (error instanceof Failure || !isFromSystem) throw error;
    const path = 'path' in error ? String(error.path) : tree.anchor;
    throw anchorFailure(tree, 'cannot-open', `${path} cannot be used: ${reasonOf(error)}.`);
  }
}
