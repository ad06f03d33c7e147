// The consents of one procedure. They are asked for before its first step, and each follows its path
// through the procedure's own writes, and through no others.
import { procedureFiles, type StateFiles } from '../state';
import { HELD_CONSENT } from '../stateShapes';
import { parseInode, type PathFacts } from '../targets/target';
import { grantCovers } from './rules';

interface HeldConsent {
  readonly machine: string;
  /** As a pre-flight last saw it. */
  readonly facts: PathFacts;
  /** Of a file or a tree, as the last step left it. */
  readonly stamp: string;
}

/** Takes a path that has passed a pre-flight. */
export function holdConsent(procedure: string, machine: string, facts: PathFacts): void {
  filesOf(procedure).set(keyOf(machine, facts.realPath), { machine, facts, stamp: facts.stamp });
}

/** Whether the procedure has consent for a path, whatever has become of that since. */
export function hasAsked(procedure: string, machine: string, { realPath }: PathFacts): boolean {
  return filesOf(procedure).get(keyOf(machine, realPath)) !== undefined;
}

/** Whether a path is what the user consented to, changed only by the procedure's steps. */
export function isConsentHeld(procedure: string, machine: string, now: PathFacts): boolean {
  const held = filesOf(procedure).get(keyOf(machine, now.realPath));
  if (!held || held.facts.kind !== now.kind) return false;
  const isOwn = now.device
    ? hasOnlyLostSignatures(held.facts, now)
    : hasOwnStamp(procedure, held, now);
  const facts = isOwn ? { ...held.facts, stamp: now.stamp } : held.facts;
  return (
    (isOwn || now.device !== undefined) &&
    grantCovers({ machine, facts, isBeingWritten: false }, machine, now)
  );
}

/** Without a stamp, something else has changed the data, and the consent has ended. */
export function noteWrittenStamp(
  procedure: string,
  { machine, path }: { readonly machine: string; readonly path: string },
  stamp: string | undefined,
): void {
  const files = filesOf(procedure);
  const held = files.get(keyOf(machine, path));
  if (held) files.set(keyOf(machine, path), { ...held, stamp: stamp ?? '' });
}

/** A step may have destroyed a file system, but it has made none. */
function hasOnlyLostSignatures(then: PathFacts, now: PathFacts): boolean {
  const left = now.device?.signatures?.split('; ').filter(Boolean);
  const had = then.device?.signatures?.split('; ') ?? [];
  return (
    now.generation === then.generation &&
    left !== undefined &&
    left.every((one) => had.includes(one))
  );
}

/** Of the machines that share a file, only the last to write it has its final stamp. */
function hasOwnStamp(procedure: string, held: HeldConsent, now: PathFacts): boolean {
  const sharers = now.inode === parseInode(held.stamp) ? filesOf(procedure).all() : [];
  return [held, ...sharers].some(({ stamp }) => stamp !== '' && stamp === now.stamp);
}

function filesOf(procedure: string): StateFiles<HeldConsent> {
  return procedureFiles(procedure, 'consents', HELD_CONSENT);
}

function keyOf(machine: string, path: string): string {
  return `${machine}\n${path}`;
}
