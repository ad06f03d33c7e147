import type { Side } from '../results/compare/comparison';
import { sideNamed, UnknownSide } from '../results/compare/sides';
import { Store } from '../results/store';
import { EXIT } from './options';
import { Failure } from './output';

export function storeHere(): Store {
  return new Store(Store.rootFor(process.cwd(), process.cwd()));
}

export function requireSide(store: Store, name: string): Side {
  try {
    return sideNamed(store, name);
  } catch (error) {
    throw error instanceof UnknownSide ? new Failure(EXIT.usage, error.message) : error;
  }
}
