// What a run has left of the data that BenchLens knows, on one machine.
import type { RunArtifacts, Part } from '../targets/target';
import { forget, remember } from './memory';
import type { Watched } from './index';

/** A run's folder on one machine, with the data that is stamped when it ends. */
export interface Watcher extends Part {
  readonly machine: string;
  readonly watched: readonly Watched[];
}

/**
 * Where nothing saw the run end, its data is still its own only if it last changed while the run
 * lived. A living run gives a sign at least every `silence` seconds.
 */
export function rememberData(
  { watched, machine, address }: Watcher,
  { stamps, changedAt = [], lastSignAt = 0, kept = [] }: RunArtifacts,
  silence: number,
): void {
  for (const { path, stamp } of kept.filter((file) => file.stamp !== '')) {
    remember({ origin: 'scratch', address, machine, path, identity: stamp });
  }
  // Another client may be clearing the run's folder away at this moment.
  if (stamps?.length !== watched.length) return;
  watched.forEach(({ path, isChanged, origin }, index) => {
    if (!isChanged) return;
    const identity = stamps[index] ?? '';
    const isOwn = identity !== '' && (changedAt[index] ?? 0) <= lastSignAt + silence + 1;
    if (isOwn) remember({ origin, address, machine, path, identity });
    else forget({ machine, path });
  });
}
