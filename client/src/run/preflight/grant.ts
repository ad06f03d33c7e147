import type { PathFacts } from '../targets/target';

/** A consent that was given for one run, with what the path was at that moment. */
export interface Grant {
  readonly machine: string;
  readonly facts: PathFacts;
  /** A run ahead in the queue was writing to it, so its content was bound to change. */
  readonly isBeingWritten: boolean;
}

export function covers(grant: Grant | undefined, machine: string, now: PathFacts): boolean {
  if (grant?.machine !== machine || grant.facts.realPath !== now.realPath) return false;
  const then = grant.facts;
  // The user has agreed to the risks that the question named, and to no further one.
  if ((now.unchecked?.length ?? 0) > (then.unchecked?.length ?? 0)) return false;
  if (then.stamp === now.stamp) return true;
  if (!grant.isBeingWritten || then.kind !== now.kind) return false;
  if (!then.device || !now.device) return then.inode !== undefined && then.inode === now.inode;
  // That run may have destroyed a file system, but it has made none.
  return now.device.signatures === '' && now.generation === then.generation;
}
