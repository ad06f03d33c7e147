// What BenchLens remembers of data on targets: its own scratch data, and data that the user consented to.
import { StateFiles } from '../state';
import { KNOWN_DATA } from '../stateShapes';
import { parseInode, targetTitle, type PathFacts, type TargetAddress } from '../targets/target';
import type { RunArtifacts, RunLocation } from '../targets/target';
import { noteWrittenStamp } from './procedureConsent';

export interface KnownData {
  readonly origin: 'scratch' | 'consented';
  readonly address: TargetAddress;
  readonly machine: string;
  readonly path: string;
  readonly identity: string;
}

/** Known data that a run uses. If the run changes it, its new stamp is remembered at the end. */
export interface WatchedPath {
  readonly path: string;
  readonly isChanged: boolean;
  /** An object names the procedure whose consent alone covers it. */
  readonly origin: KnownData['origin'] | { readonly procedure: string };
}

const files = new StateFiles<KnownData>('data', KNOWN_DATA);

/** The entry for a path, if the path is still just what it was. */
export function findKnownData(
  machine: string,
  target: string,
  facts: PathFacts,
): KnownData | undefined {
  const known = files.get(keyOf({ machine, path: facts.realPath }));
  if (!known || !isUnchanged(known, facts)) return undefined;
  return known.origin === 'scratch' || targetTitle(known.address) === target ? known : undefined;
}

/** Of the hosts that share a scratch file, only the last to finish has its final stamp. */
export function isUnchanged({ origin, identity }: KnownData, facts: PathFacts): boolean {
  if (identity === lastingIdentity(facts)) return true;
  if (origin !== 'scratch' || facts.inode !== parseInode(identity)) return false;
  return listKnownData('scratch').some((other) => other.identity === facts.stamp);
}

export function rememberData(known: KnownData): void {
  files.set(keyOf(known), known);
}

export function forgetData(known: Pick<KnownData, 'machine' | 'path'>): void {
  files.delete(keyOf(known));
}

export function listKnownData(origin: KnownData['origin']): KnownData[] {
  return files.all().filter((known) => known.origin === origin);
}

/**
 * What a remembered consent is tied to. A device needs a serial number and readable signatures, and
 * has none while a program reads it or a check cannot be made.
 */
export function lastingIdentity(facts: PathFacts): string | undefined {
  const { device, stamp, readers = [], unchecked = [] } = facts;
  if (!device) return stamp === '' ? undefined : stamp;
  if (readers.length + unchecked.length > 0) return undefined;
  const { serial, partition, size, signatures } = device;
  if (serial === undefined || signatures === undefined) return undefined;
  return JSON.stringify([serial, partition, size, signatures]);
}

function keyOf({ machine, path }: Pick<KnownData, 'machine' | 'path'>): string {
  return `${machine}\n${path}`;
}

/** A run's folder on one machine, with the data that is stamped when it ends. */
export interface MachineRun extends RunLocation {
  readonly machine: string;
  readonly watched: readonly WatchedPath[];
}

/**
 * If the supervisor died, the stamps are taken later. The data then counts as the run's own only if
 * it last changed while the run was alive. A live run touches its log every `heartbeatSeconds`.
 */
export function updateKnownData(
  { watched, machine, address }: MachineRun,
  { stamps, changedAt = [], lastSignAt = 0, kept = [] }: RunArtifacts,
  heartbeatSeconds: number,
): void {
  for (const { path, stamp } of kept.filter((file) => file.stamp !== '')) {
    rememberData({ origin: 'scratch', address, machine, path, identity: stamp });
  }
  // Another client may be deleting the run's folder at this moment.
  if (stamps?.length !== watched.length) return;
  watched.forEach(({ path, isChanged, origin }, index) => {
    if (!isChanged) return;
    const identity = stamps[index] ?? '';
    const isOwn = identity !== '' && (changedAt[index] ?? 0) <= lastSignAt + heartbeatSeconds + 1;
    if (typeof origin === 'object')
      noteWrittenStamp(origin.procedure, { machine, path }, isOwn ? identity : undefined);
    else if (isOwn) rememberData({ origin, address, machine, path, identity });
    else forgetData({ machine, path });
  });
}
