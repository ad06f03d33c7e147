import { MISSING } from './controlFile';
import type { FsdPath } from './errors';
import { ANCHOR, TreeLayout } from './layout';
import type { ClaimResult } from './selector';
import type { TreeState } from './task';

/** In `users`: one thread has the file to itself. */
const EXCLUSIVE = -1;

/** In `entryCounts`: a thread is making or removing the directory. */
const CHANGING = -2;

/**
 * One thread's view of a tree's shared tables. A file is changed only by the thread that locks it,
 * and is counted in its directory before it is created, so that no thread removes the directory.
 */
export class FileTable {
  readonly state: TreeState;
  readonly layout: TreeLayout;
  #lastDirectory = ANCHOR;
  #lastPath: string;

  constructor(state: TreeState) {
    this.state = state;
    this.layout = new TreeLayout(state.spec);
    this.#lastPath = state.root;
  }

  directoryPath(directory: number): FsdPath {
    return { fsd: this.state.fsd, path: this.#prefix(directory).slice(0, -1) };
  }

  filePath(file: number): FsdPath {
    const path = this.#prefix(this.layout.directoryOf(file)) + this.layout.fileName(file);
    return { fsd: this.state.fsd, path };
  }

  sizeOf(file: number): number {
    return this.state.sizes[file] ?? MISSING;
  }

  fullSizeOf(file: number): number {
    return this.state.fullSizes[file] ?? 0;
  }

  /** Locks a file that `fits`. A missing one is locked exclusively, and counted in its directory. */
  claimFile(file: number, fits: (file: number) => boolean, mayShare: boolean): ClaimResult {
    if (!fits(file)) return 'unsuitable';
    const isShared = mayShare && this.sizeOf(file) !== MISSING;
    if (!this.#lock(file, isShared)) return 'busy';
    // Another thread may have changed it between the first test and the lock.
    let result: ClaimResult = fits(file) ? 'taken' : 'unsuitable';
    if (result === 'taken' && this.sizeOf(file) === MISSING) {
      result = isShared ? 'busy' : this.#addEntry(this.layout.directoryOf(file));
    }
    if (result !== 'taken') this.#unlock(file);
    return result;
  }

  /** A file that is missing by now is no longer counted in its directory. */
  releaseFile(file: number): void {
    if (this.sizeOf(file) === MISSING) this.#removeEntry(this.layout.directoryOf(file));
    this.#unlock(file);
  }

  claimToMake(directory: number): ClaimResult {
    const { entryCounts } = this.state;
    if (Atomics.load(entryCounts, directory) !== MISSING) return 'unsuitable';
    const parent = this.layout.parentOf(directory);
    const result = this.#addEntry(parent);
    if (result !== 'taken') return result;
    if (Atomics.compareExchange(entryCounts, directory, MISSING, CHANGING) === MISSING)
      return result;
    this.#removeEntry(parent);
    return 'unsuitable';
  }

  markMade(directory: number): void {
    Atomics.store(this.state.entryCounts, directory, 0);
  }

  claimToRemove(directory: number): ClaimResult {
    const before = Atomics.compareExchange(this.state.entryCounts, directory, 0, CHANGING);
    if (before === 0) return 'taken';
    return before === CHANGING ? 'busy' : 'unsuitable';
  }

  markRemoved(directory: number): void {
    this.#removeEntry(this.layout.parentOf(directory));
    Atomics.store(this.state.entryCounts, directory, MISSING);
  }

  /** With a slash at the end. The last one is cached, since files are often used in order. */
  #prefix(directory: number): string {
    if (directory !== this.#lastDirectory) {
      this.#lastDirectory = directory;
      this.#lastPath = this.state.root + this.layout.directoryPath(directory);
    }
    return this.#lastPath;
  }

  #lock(file: number, isShared: boolean): boolean {
    const { users } = this.state;
    if (!isShared) return Atomics.compareExchange(users, file, 0, EXCLUSIVE) === 0;
    return tryIncrement(users, file) >= 0;
  }

  #unlock(file: number): void {
    const { users } = this.state;
    if (Atomics.compareExchange(users, file, EXCLUSIVE, 0) !== EXCLUSIVE)
      Atomics.sub(users, file, 1);
  }

  #addEntry(directory: number): ClaimResult {
    const before = directory === ANCHOR ? 0 : tryIncrement(this.state.entryCounts, directory);
    if (before >= 0) return 'taken';
    return before === CHANGING ? 'busy' : 'unsuitable';
  }

  #removeEntry(directory: number): void {
    if (directory !== ANCHOR) Atomics.sub(this.state.entryCounts, directory, 1);
  }
}

/** Adds one to a count, unless it is a negative marker. Returns the previous value. */
function tryIncrement(counts: Int32Array, index: number): number {
  for (;;) {
    const count = Atomics.load(counts, index);
    if (count < 0 || Atomics.compareExchange(counts, index, count, count + 1) === count) {
      return count;
    }
  }
}
