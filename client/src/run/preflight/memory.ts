// What BenchLens remembers of data on targets: its own scratch data, and what the user let it have.
import { StateFiles } from '../lifecycle/state';
import { inodeIn, titleOf, type PathFacts, type TargetAddress } from '../targets/target';

export interface Known {
  readonly origin: 'scratch' | 'consented';
  readonly address: TargetAddress;
  readonly machine: string;
  readonly path: string;
  readonly identity: string;
}

const files = new StateFiles<Known>('data');

/** The entry for a path, if the path is still just what it was. */
export function recall(machine: string, target: string, facts: PathFacts): Known | undefined {
  const known = files.get(keyOf({ machine, path: facts.realPath }));
  if (!known || !isUnchanged(known, facts)) return undefined;
  return known.origin === 'scratch' || titleOf(known.address) === target ? known : undefined;
}

/** Of the hosts that share a scratch file, only the last to end has seen how the run left it. */
export function isUnchanged({ origin, identity }: Known, facts: PathFacts): boolean {
  if (identity === lastingIdentity(facts)) return true;
  if (origin !== 'scratch' || facts.inode !== inodeIn(identity)) return false;
  return allKnown('scratch').some((other) => other.identity === facts.stamp);
}

export function remember(known: Known): void {
  files.set(keyOf(known), known);
}

export function forget(known: Pick<Known, 'machine' | 'path'>): void {
  files.delete(keyOf(known));
}

export function allKnown(origin: Known['origin']): Known[] {
  return files.all().filter((known) => known.origin === origin);
}

/**
 * A device is known by its serial and by what is on it. Without those it is asked about each time,
 * as it is while something reads it or a check cannot be made.
 */
export function lastingIdentity(facts: PathFacts): string | undefined {
  const { device, stamp, readers = [], unchecked = [] } = facts;
  if (!device) return stamp === '' ? undefined : stamp;
  if (readers.length + unchecked.length > 0) return undefined;
  const { serial, partition, size, signatures } = device;
  if (serial === undefined || signatures === undefined) return undefined;
  return JSON.stringify([serial, partition, size, signatures]);
}

function keyOf({ machine, path }: Pick<Known, 'machine' | 'path'>): string {
  return `${machine}\n${path}`;
}
