import type { FileSelect } from './work';
import type { Pacer } from './pace';
import type { Choices } from './task';

/** `busy`: it may do once another thread lets go of it. */
export type Claim = (entry: number) => 'taken' | 'busy' | 'unfit';

/** After so many draws in vain, the few that fit are looked for in order. */
const DRAWS = 32;

/** A wait for a busy file is usually short, and no reason to give up turns. */
const PATIENT_NAPS = 50;

/** Finds one thread its next file or directory, in the order of `fileselect`. */
export class Picker {
  readonly #choices: Choices;
  readonly #select: FileSelect;
  readonly #pacer: Pacer;
  readonly #suppliers: readonly number[];

  constructor(choices: Choices, select: FileSelect, pacer: Pacer, suppliers: readonly number[]) {
    this.#choices = choices;
    this.#select = select;
    this.#pacer = pacer;
    this.#suppliers = suppliers;
  }

  /** Waits for one that it can claim. Gives nothing once none can come, or the run has stopped. */
  take(claim: Claim): number | undefined {
    if (this.#choices.length === 0) return undefined;
    if (this.#select.isOnce) return this.#takeUnused(claim);
    for (let naps = 0; ; naps++) {
      const isSupplied = this.#pacer.isAnyWorking(this.#suppliers);
      const found = this.#select.order === 'random' ? this.#atRandom(claim) : this.#inOrder(claim);
      if (typeof found === 'number') return this.#entryAt(found);
      if (found === 'unfit' && !isSupplied) return undefined;
      if (found === 'unfit' || naps > PATIENT_NAPS) this.#pacer.forgo();
      if (!this.#pacer.nap()) return undefined;
    }
  }

  /** For a random order the list has been shuffled. */
  #takeUnused(claim: Claim): number | undefined {
    const { length, cursor } = this.#choices;
    for (;;) {
      const position = Atomics.add(cursor, 0, 1);
      if (position >= length) return undefined;
      const entry = this.#entryAt(position);
      let answer = claim(entry);
      for (let naps = 0; answer === 'busy'; naps++) {
        if (naps > PATIENT_NAPS) this.#pacer.forgo();
        if (!this.#pacer.nap()) return undefined;
        answer = claim(entry);
      }
      if (answer === 'taken') return entry;
    }
  }

  #inOrder(claim: Claim): number | 'busy' | 'unfit' {
    const { length, cursor } = this.#choices;
    const start = Atomics.add(cursor, 0, 1) % length;
    const found = this.#lap(start, claim);
    if (typeof found === 'number' && found !== start) Atomics.store(cursor, 0, found + 1);
    return found;
  }

  #atRandom(claim: Claim): number | 'busy' | 'unfit' {
    for (let draws = 0; draws < DRAWS; draws++) {
      const position = this.#drawn();
      if (claim(this.#entryAt(position)) === 'taken') return position;
    }
    return this.#lap(this.#drawn(), claim);
  }

  #drawn(): number {
    const { length } = this.#choices;
    const { midpoint } = this.#select;
    const fraction = midpoint ? -Math.log(1 - Math.random()) * midpoint : Math.random();
    return Math.floor(fraction * length) % length;
  }

  /** Once round the list, up to the first position that can be claimed. */
  #lap(start: number, claim: Claim): number | 'busy' | 'unfit' {
    const { length } = this.#choices;
    let best: 'busy' | 'unfit' = 'unfit';
    for (let step = 0; step < length; step++) {
      const position = (start + step) % length;
      const answer = claim(this.#entryAt(position));
      if (answer === 'taken') return position;
      if (answer === 'busy') best = answer;
    }
    return best;
  }

  #entryAt(position: number): number {
    return this.#choices.list?.[position] ?? position;
  }
}
