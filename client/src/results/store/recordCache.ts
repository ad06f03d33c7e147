import { setImmediate as pause } from 'node:timers/promises';
import { indexMeasurements, indexRecord } from '../match/measurements';
import { toListing, type Listing, type Store, type Stored } from './index';
import type { ReadResult } from './recordFiles';

/** How long a reading may keep an editor from other work. */
const SLICE_MS = 8;

export interface Listener {
  changed(listing: Listing): void;
  failed(error: unknown): void;
}

/**
 * A store's listing, always at hand. Thousands of records are read in slices, and the last listing
 * stands until the next is whole. A few are read at once.
 */
export class RecordCache {
  readonly store: Store;
  records: readonly Stored[] = [];
  readonly #listener: Listener;
  #all: readonly ReadResult[] = [];
  #reading: Promise<void> = Promise.resolve();
  #isReading = false;
  #isOutdated = false;

  constructor(store: Store, listener: Listener) {
    this.store = store;
    this.#listener = listener;
  }

  refresh(): void {
    this.#isOutdated = true;
    if (!this.#isReading) this.#reading = this.#readWhileOutdated();
  }

  settled(): Promise<void> {
    return this.#reading;
  }

  async #readWhileOutdated(): Promise<void> {
    this.#isReading = true;
    try {
      while (this.#isOutdated) {
        this.#isOutdated = false;
        const all: ReadResult[] = [];
        let sliceEnd = performance.now() + SLICE_MS;
        for (const read of this.store.summaries()) {
          all.push(read);
          if (typeof read === 'object') indexRecord(read);
          if (performance.now() < sliceEnd) continue;
          await pause();
          sliceEnd = performance.now() + SLICE_MS;
        }
        this.#publish(all);
      }
    } catch (error) {
      this.#listener.failed(error);
    } finally {
      this.#isReading = false;
    }
  }

  #publish(all: readonly ReadResult[]): void {
    const isSame =
      all.length === this.#all.length && all.every((read, at) => read === this.#all[at]);
    if (isSame) return;
    const listing = toListing(all);
    indexMeasurements(listing.records);
    this.#all = all;
    this.records = listing.records;
    this.#listener.changed(listing);
  }
}
