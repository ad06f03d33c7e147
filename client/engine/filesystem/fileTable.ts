import { MISSING } from './control';
import { ANCHOR, Layout } from './layout';
import type { Claim } from './picker';
import type { TreeState } from './task';

/** In `holders`: one thread has the file to itself. */
const ALONE = -1;

/** In `entries`: a thread is making or removing the directory. */
const CHANGING = -2;

type Answer = ReturnType<Claim>;

/**
 * One thread's view of a tree's shared tables. A file is changed only by the thread that holds it,
 * and is counted in its directory before it is made, so no directory is removed from under it.
 */
export class Ledger {
  readonly state: TreeState;
  readonly layout: Layout;
  #lastDirectory = ANCHOR;
  #lastPath: string;

  constructor(state: TreeState) {
    this.state = state;
    this.layout = new Layout(state.design);
    this.#lastPath = state.root;
  }

  directoryPath(directory: number): string {
    if (directory !== this.#lastDirectory) {
      this.#lastDirectory = directory;
      this.#lastPath = this.state.root + this.layout.directoryPath(directory);
    }
    return this.#lastPath;
  }

  filePath(file: number): string {
    return this.directoryPath(this.layout.directoryOf(file)) + this.layout.fileName(file);
  }

  sizeOf(file: number): number {
    return this.state.sizes[file] ?? MISSING;
  }

  wantedOf(file: number): number {
    return this.state.wanted[file] ?? 0;
  }

  /** Holds a file that `fits`. One that is missing is held alone, with a place in its directory. */
  claimFile(file: number, fits: (file: number) => boolean, mayShare: boolean): Answer {
    if (!fits(file)) return 'unfit';
    const isShared = mayShare && this.sizeOf(file) !== MISSING;
    if (!this.#hold(file, isShared)) return 'busy';
    // It may have changed hands since the first look.
    let answer: Answer = fits(file) ? 'taken' : 'unfit';
    if (answer === 'taken' && this.sizeOf(file) === MISSING) {
      answer = isShared ? 'busy' : this.#enter(this.layout.directoryOf(file));
    }
    if (answer !== 'taken') this.#letGo(file);
    return answer;
  }

  /** A file that is missing by now gives up its place in its directory. */
  releaseFile(file: number): void {
    if (this.sizeOf(file) === MISSING) this.#leave(this.layout.directoryOf(file));
    this.#letGo(file);
  }

  claimToMake(directory: number): Answer {
    const { entries } = this.state;
    if (Atomics.load(entries, directory) !== MISSING) return 'unfit';
    const parent = this.layout.parentOf(directory);
    const answer = this.#enter(parent);
    if (answer !== 'taken') return answer;
    if (Atomics.compareExchange(entries, directory, MISSING, CHANGING) === MISSING) return answer;
    this.#leave(parent);
    return 'unfit';
  }

  made(directory: number): void {
    Atomics.store(this.state.entries, directory, 0);
  }

  claimToRemove(directory: number): Answer {
    const before = Atomics.compareExchange(this.state.entries, directory, 0, CHANGING);
    if (before === 0) return 'taken';
    return before === CHANGING ? 'busy' : 'unfit';
  }

  removed(directory: number): void {
    this.#leave(this.layout.parentOf(directory));
    Atomics.store(this.state.entries, directory, MISSING);
  }

  #hold(file: number, isShared: boolean): boolean {
    const { holders } = this.state;
    if (!isShared) return Atomics.compareExchange(holders, file, 0, ALONE) === 0;
    return joined(holders, file) >= 0;
  }

  #letGo(file: number): void {
    const { holders } = this.state;
    if (Atomics.compareExchange(holders, file, ALONE, 0) !== ALONE) Atomics.sub(holders, file, 1);
  }

  #enter(directory: number): Answer {
    const before = directory === ANCHOR ? 0 : joined(this.state.entries, directory);
    if (before >= 0) return 'taken';
    return before === CHANGING ? 'busy' : 'unfit';
  }

  #leave(directory: number): void {
    if (directory !== ANCHOR) Atomics.sub(this.state.entries, directory, 1);
  }
}

/** Adds one to a count, unless a negative mark stands in its place. Gives what was there. */
function joined(counts: Int32Array, index: number): number {
  for (;;) {
    const count = Atomics.load(counts, index);
    if (count < 0 || Atomics.compareExchange(counts, index, count, count + 1) === count) {
      return count;
    }
  }
}
