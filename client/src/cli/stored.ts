import type { Side } from '#results/compare/comparison';
import { sideNamed, UnknownSide } from '#results/compare/sides';
import { plainLabel } from '#results/store/recordFiles';
import { Store, type Stored } from '#results/store';
import { EXIT } from './options';
import { Failure } from './output';

export function storeHere(): Store {
  return new Store(Store.rootFor(process.cwd(), process.cwd()));
}

export function requireRecord(store: Store, id: string): Stored {
  const record = soundOrNone(store, id);
  if (record) return record;
  const message = `There is no record ${id} in ${store.folderOf('')}. List them with: benchlens results`;
  throw new Failure(EXIT.usage, message);
}

export function requireSide(store: Store, name: string, records = store.list().records): Side {
  soundOrNone(store, name);
  try {
    return sideNamed(store, plainLabel(name), records);
  } catch (error) {
    throw error instanceof UnknownSide ? new Failure(EXIT.usage, error.message) : error;
  }
}

function soundOrNone(store: Store, id: string): Stored | undefined {
  const read = store.read(id);
  if (typeof read !== 'string') return read;
  throw new Failure(EXIT.usage, `${read} Restore it, or run its profile again.`);
}
