// Finds out what an anchor holds, before a run touches it.
import { lstatSync, opendirSync, readFileSync, type Dirent } from 'node:fs';
import { CONTROL_FILE, decodeFileLines, MISSING, parseControlFile } from './controlFile';
import type { ControlFile } from './controlFile';
import { anchorError, foreignFileError } from './errors';
import { ANCHOR, type TreeLayout } from './layout';
import type { TreeState } from './task';

/** The names of a tree's first level, whatever its shape. Other entries of the anchor are ignored. */
export function listTopDirectories({ fsd, root }: TreeState, layout: TreeLayout): string[] {
  const names: string[] = [];
  for (const entry of readEntries(root)) {
    if (layout.kindOf(entry.name) !== 'directory') continue;
    if (!entry.isDirectory()) throw foreignFileError(fsd, root + entry.name, entry);
    names.push(entry.name);
  }
  return names;
}

/** An empty one, which a full disk leaves behind, counts as none. */
export function loadControlFile({ fsd, root }: TreeState): ControlFile | undefined {
  const path = root + CONTROL_FILE;
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || (stats.isFile() && stats.size === 0)) return undefined;
  const control = stats.isFile() ? parseControlFile(readFileSync(path, 'utf8')) : undefined;
  if (!control) throw foreignFileError(fsd, path, stats);
  return control;
}

/**
 * Fills in the state's tables. Sizes come from the control file where it has them, since a stat of
 * each file would warm the cache that a run may be meant to measure cold. `checkCancelled` is called
 * for each entry, and throws to cancel.
 */
export function scanTree(
  state: TreeState,
  layout: TreeLayout,
  checkCancelled: () => void,
  fileLines: readonly string[] = [],
): void {
  const { fsd, root, entryCounts, sizes, fullSizes } = state;
  const recorded = decodeFileLines(fileLines, fullSizes);
  const visit = (directory: number, folder: string): void => {
    let count = 0;
    for (const entry of readEntries(folder)) {
      checkCancelled();
      const kind = layout.kindOf(entry.name);
      if (kind === undefined || (kind === 'file' && directory === ANCHOR)) continue;
      const path = folder + entry.name;
      const isFile = kind === 'file';
      if (isFile ? !entry.isFile() : !entry.isDirectory()) throw foreignFileError(fsd, path, entry);
      const own = isFile
        ? layout.fileNamed(entry.name, directory)
        : layout.directoryNamed(entry.name, directory);
      if (own === undefined) {
        const message = `${path} does not belong in the tree of fsd=${fsd}. The existing tree has a different shape, or comes from a Vdbench before 5.04.07, which numbers files differently. Rebuild it with format=yes.`;
        throw anchorError(state, 'other-tree', message);
      }
      const size = recorded[own] ?? MISSING;
      if (isFile) sizes[own] = size >= 0 ? size : lstatSync(path).size;
      else visit(own, `${path}/`);
      count++;
    }
    if (directory !== ANCHOR) entryCounts[directory] = count;
  };
  visit(ANCHOR, root);
}

/** A few at a time, since one directory can hold millions. */
function* readEntries(path: string): Generator<Dirent> {
  const directory = opendirSync(path, { bufferSize: 256 });
  try {
    for (let entry = directory.readSync(); entry; entry = directory.readSync()) yield entry;
  } finally {
    directory.closeSync();
  }
}

/**
 * Each file and directory of a tree of any shape, from one directory down, with a directory after
 * what it holds. It throws at anything else, links included.
 */
export function* walkTree(
  fsd: string,
  layout: TreeLayout,
  directory: string,
): Generator<{ path: string; isDirectory: boolean }> {
  for (const entry of readEntries(directory)) {
    const path = `${directory}/${entry.name}`;
    const kind = layout.kindOf(entry.name);
    if (kind === 'directory' && entry.isDirectory()) yield* walkTree(fsd, layout, path);
    else if (kind === 'file' && entry.isFile()) yield { path, isDirectory: false };
    else throw foreignFileError(fsd, path, entry);
  }
  yield { path: directory, isDirectory: true };
}
