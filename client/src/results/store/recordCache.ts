import { setImmediate as pause } from 'node:timers/promises';
import { isSameList } from '#common/lists';
import { indexMeasurements, indexRecord } from '../match/measurements';
import { toListing, type Listing, type Store, type StoredRecord } from './index';
import type { ReadResult } from './recordFiles';

/** How long reading may block the editor's event loop. */
const SLICE_MS = 8;

interface Listener {
  changed(listing: Listing): void;
  failed(error: unknown): void;
}

/**
 * A store's listing, kept in memory. Records are read in time slices, and the previous listing is
 * served until the next is complete. A store that fits in one slice is read synchronously.
 */
export class RecordCache {
  readonly store: Store;
  records: readonly StoredRecord[] = [];
  readonly #listener: Listener;
  #all: readonly ReadResult[] = [];
  #reading: Promise<void> = Promise.resolve();
  #isReading = false;
  #isOutdated = false;
  #stamp = '';

  constructor(store: Store, listener: Listener) {
    this.store = store;
    this.#listener = listener;
  }

  refresh(): void {
    this.#isOutdated = true;
    if (!this.#isReading) this.#reading = this.#readWhileOutdated();
  }

  refreshIfChanged(): void {
    if (this.store.readStamp() !== this.#stamp) this.refresh();
  }

  settled(): Promise<void> {
    return this.#reading;
  }

  async #readWhileOutdated(): Promise<void> {
    this.#isReading = true;
    try {
      while (this.#isOutdated) {
        this.#isOutdated = false;
        this.#stamp = this.store.readStamp();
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
    if (isSameList(all, this.#all)) return;
    const listing = toListing(all);
    indexMeasurements(listing.records);
    this.#all = all;
    this.records = listing.records;
    this.#listener.changed(listing);
  }
}
