import type { Side } from '#results/compare/comparison';
import { resolveSide, UnknownSideError } from '#results/compare/sides';
import { Store, type Stored } from '#results/store';
import { normaliseLabel } from '#results/store/recordFiles';
import { EXIT } from './options';
import { CommandError } from './output';

export function openCurrentStore(): Store {
  return new Store(Store.findRoot(process.cwd(), process.cwd()));
}

export function requireRecord(store: Store, id: string): Stored {
  const record = readUndamaged(store, id);
  if (record) return record;
  const message = `There is no record ${id} in ${store.folderOf('')}. List them with: benchlens results`;
  throw new CommandError(EXIT.usage, message);
}

export function requireSide(store: Store, name: string, records = store.list().records): Side {
  readUndamaged(store, name);
  try {
    return resolveSide(store, normaliseLabel(name), records);
  } catch (error) {
    throw error instanceof UnknownSideError ? new CommandError(EXIT.usage, error.message) : error;
  }
}

function readUndamaged(store: Store, id: string): Stored | undefined {
  const read = store.read(id);
  if (typeof read !== 'string') return read;
  throw new CommandError(EXIT.usage, `${read} Restore it, or run its profile again.`);
}
