import type { FileSelect } from './work';
import type { Pacer } from './pacer';
import type { CandidateFiles } from './task';

/** `busy`: it may become available once another thread releases it. */
export type ClaimResult = 'taken' | 'busy' | 'unsuitable';

/** Tries to reserve a file or directory for the calling thread. */
export type TryReserve = (entry: number) => ClaimResult;

/** After this many failed random draws, the list is searched in order. */
const DRAWS = 32;

/** A wait for a busy file is usually short, and no reason for a workload to lose its share. */
const SLEEPS_BEFORE_SKIPPING = 50;

/** Selects one thread's next file or directory, in the order of `fileselect`. */
export class FileSelector {
  readonly #candidates: CandidateFiles;
  readonly #select: FileSelect;
  readonly #pacer: Pacer;

  constructor(candidates: CandidateFiles, select: FileSelect, pacer: Pacer) {
    this.#candidates = candidates;
    this.#select = select;
    this.#pacer = pacer;
  }

  /** Waits for one that it can claim. Returns nothing once none can appear, or the run has stopped. */
  take(claim: TryReserve): number | undefined {
    if (this.#candidates.length === 0) return undefined;
    if (this.#select.isOnce) return this.#takeUnused(claim);
    for (let sleeps = 0; ; sleeps++) {
      const hasProducer = this.#pacer.hasActiveProducer();
      const found = this.#select.order === 'random' ? this.#atRandom(claim) : this.#inOrder(claim);
      if (typeof found === 'number') return this.#entryAt(found);
      if (found === 'unsuitable' && !hasProducer) return undefined;
      if (found === 'unsuitable' || sleeps > SLEEPS_BEFORE_SKIPPING) this.#pacer.skipAhead();
      if (!this.#pacer.sleepBriefly()) return undefined;
    }
  }

  /** For a random order the list has been shuffled. */
  #takeUnused(claim: TryReserve): number | undefined {
    const { length, cursor } = this.#candidates;
    for (;;) {
      const position = Atomics.add(cursor, 0, 1);
      if (position >= length) return undefined;
      const entry = this.#entryAt(position);
      let result = claim(entry);
      for (let sleeps = 0; result === 'busy'; sleeps++) {
        if (sleeps > SLEEPS_BEFORE_SKIPPING) this.#pacer.skipAhead();
        if (!this.#pacer.sleepBriefly()) return undefined;
        result = claim(entry);
      }
      if (result === 'taken') return entry;
    }
  }

  #inOrder(claim: TryReserve): number | 'busy' | 'unsuitable' {
    const { length, cursor } = this.#candidates;
    const start = Atomics.add(cursor, 0, 1) % length;
    const found = this.#scanFrom(start, claim);
    if (typeof found === 'number' && found !== start) Atomics.store(cursor, 0, found + 1);
    return found;
  }

  #atRandom(claim: TryReserve): number | 'busy' | 'unsuitable' {
    for (let draws = 0; draws < DRAWS; draws++) {
      const position = this.#drawPosition();
      if (claim(this.#entryAt(position)) === 'taken') return position;
    }
    return this.#scanFrom(this.#drawPosition(), claim);
  }

  #drawPosition(): number {
    const { length } = this.#candidates;
    const { midpoint } = this.#select;
    const fraction = midpoint ? -Math.log(1 - Math.random()) * midpoint : Math.random();
    return Math.floor(fraction * length) % length;
  }

  /** Searches the whole list, wrapping round, for the first position that can be claimed. */
  #scanFrom(start: number, claim: TryReserve): number | 'busy' | 'unsuitable' {
    const { length } = this.#candidates;
    let best: 'busy' | 'unsuitable' = 'unsuitable';
    for (let step = 0; step < length; step++) {
      const position = (start + step) % length;
      const result = claim(this.#entryAt(position));
      if (result === 'taken') return position;
      if (result === 'busy') best = result;
    }
    return best;
  }

  #entryAt(position: number): number {
    return this.#candidates.list?.[position] ?? position;
  }
}
