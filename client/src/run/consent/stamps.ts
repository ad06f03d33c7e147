// What a run has left of the data that BenchLens knows, on one machine.
import { targetAt } from '../targets';
import { inodeIn, type Leftovers, type Part } from '../targets/target';
import { forget, remember } from './memory';
import type { Watched } from './preflight';

/** A run's folder on one machine, with the data that is stamped when it ends. */
export interface Watcher extends Part {
  readonly machine: string;
  readonly watched: readonly Watched[];
}

/**
 * Where nothing saw the run end, its data is still its own if it last changed while the run lived.
 * A living run gives a sign at least every `silence` seconds.
 */
export async function stampsOf(
  { address, run, watched }: Watcher,
  { stamps, lastSignAt }: Leftovers,
  silence: number,
): Promise<readonly string[] | undefined> {
  if (stamps || lastSignAt === undefined) return stamps;
  const { facts } = await targetAt(address).inspect(
    run.base,
    watched.map(({ path }) => ({ path, willWrite: false })),
  );
  return facts.map(({ stamp, modifiedAt = Infinity }) =>
    modifiedAt <= lastSignAt + silence + 1 ? stamp : '',
  );
}

export function rememberData(
  { watched, machine, address }: Watcher,
  stamps: readonly string[] | undefined,
): void {
  if (!stamps) return;
  watched.forEach(({ path, isChanged, origin, inode }, index) => {
    if (!isChanged) return;
    const identity = stamps[index];
    const isSame = inode === undefined || inode === inodeIn(identity ?? '');
    if (identity && isSame) remember({ origin, address, machine, path, identity });
    else forget({ machine, path });
  });
}
