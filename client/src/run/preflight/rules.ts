// The one place that decides whether a run may touch a path. It is pure: facts in, a decision out.
import { listed, sizeText } from '#common/words';
import type { Problem } from '#common/record';
import type { PathFacts } from '../targets/target';
import { inUseRemedy } from './inUse';
import type { PathUse, TouchedPath } from './uses';

type AccessDecision =
  /** `creates`: it does not exist yet. `reads`: it stays as it is. `overwrites`: it needs consent. */
  | { readonly verdict: 'creates' | 'reads' | 'overwrites' }
  | { readonly verdict: 'refused'; readonly problem: Problem };

/** These give a file's time of change exactly, and at the moment of the write. */
export const LOCAL_FILE_SYSTEM = /^(ext\d.*|xfs|btrfs|zfs|f2fs|bcachefs|tmpfs|ramfs|overlay(fs)?)$/;

export const SUDO_REMEDY =
  'A device usually needs root. To run as root, set "sudo": true for the target in benchlens.json.';

const PERMISSION_REMEDY = 'Check its permissions, or choose another path.';

export function decideAccess(
  use: PathUse,
  facts: PathFacts,
  createsAnchors: boolean,
): AccessDecision {
  const problem = findRefusal(use, facts, createsAnchors);
  if (problem) return { verdict: 'refused', problem: { span: use.span, ...problem } };
  const isEmptyAnchor = use.role === 'anchor' && facts.stamp === '';
  if (facts.kind === 'missing' || isEmptyAnchor || use.role === 'scratch')
    return { verdict: 'creates' };
  return { verdict: willChange(use, facts) ? 'overwrites' : 'reads' };
}

/** Whether a use may write at all, before anything is known of its path. */
export function mayWrite({ role, writes }: PathUse): boolean {
  return [...writes].some((kind) => kind !== 'create' && (kind !== 'side' || role !== 'anchor'));
}

/** A profile that only reads still fills a file that is shorter than its `size`. */
export function willChange(use: PathUse, facts: PathFacts): boolean {
  if (use.byName && (facts.kind === 'block' || facts.kind === 'character')) return mayWrite(use);
  if (use.byName?.isLostAtAnyLength) return true;
  if (use.byName && facts.kind === 'missing') return use.writes.size > 0;
  const isShort = use.role === 'anchor' || (facts.kind !== 'block' && facts.size < (use.size ?? 0));
  return mayWrite(use) || (use.writes.has('create') && isShort);
}

export function isOnLocalFileSystem({ fileSystemType = '' }: PathFacts): boolean {
  return LOCAL_FILE_SYSTEM.test(fileSystemType);
}

/** The guard's search of a large tree may time out, so writing one needs consent, whoever made it. */
export function isPartlyGuarded(use: PathUse, facts: PathFacts): boolean {
  return use.isLargeTree && isOnLocalFileSystem(facts) && willChange(use, facts);
}

/** The new bytes that do not fit, added up over each file system. */
export function findSpaceProblems(touched: readonly TouchedPath[]): Problem[] {
  const growth = new Map<string, Map<string, number>>();
  const problems = new Map<string, Problem>();
  for (const { use, facts } of touched) {
    const { fileSystem, freeBytes, realPath } = facts;
    const reused = use.role === 'scratch' ? 0 : facts.size;
    const bytes = willChange(use, facts) ? (use.size ?? 0) - reused : 0;
    if (bytes <= 0 || fileSystem === undefined || freeBytes === undefined) continue;
    const byPath = growth.get(fileSystem) ?? new Map<string, number>();
    growth.set(fileSystem, byPath.set(realPath, Math.max(bytes, byPath.get(realPath) ?? 0)));
    const needed = [...byPath.values()].reduce((sum, part) => sum + part, 0);
    if (needed <= freeBytes) continue;
    const message = `The run needs ${sizeText(needed)} of free space for ${realPath}, but its file system has only ${sizeText(freeBytes)} free. Free some space, reduce the size, or choose another path.`;
    const span = problems.get(fileSystem)?.span ?? use.sizeSpan;
    problems.set(fileSystem, { code: 'no-room', message, span });
  }
  return [...problems.values()];
}

function findRefusal(use: PathUse, facts: PathFacts, createsAnchors: boolean): Problem | undefined {
  const { kind, realPath } = facts;
  const hasOtherName = realPath !== '' && !realPath.endsWith(use.path);
  const name = hasOtherName ? `${use.path} (${realPath})` : realPath || use.path;
  const isChanged = willChange(use, facts);
  const refuse = (code: string, rest: string): Problem => ({ code, message: `${name} ${rest}` });

  if (kind === 'unknown')
    return refuse(
      'unknown-path',
      'cannot be identified on the target, so BenchLens will not use it. Check the path and the permissions of its folders.',
    );
  if (kind !== 'block' && kind !== 'character' && [use.path, realPath].some(isDeviceName)) {
    const reason =
      'is not a device. Check its name. An ordinary file under /dev would only measure memory.';
    return refuse('no-such-device', reason);
  }
  if (kind === 'character' && isChanged)
    return refuse(
      'character-device',
      'is a character device, and BenchLens never writes to those. Use a block device or a file.',
    );
  if (!fitsRole(use, facts)) {
    const wanted =
      use.role === 'lun' || use.role === 'side' ? 'a file or a block device' : 'a directory';
    return refuse('wrong-kind', `is not ${wanted}. Choose another path.`);
  }
  if (isChanged && facts.uses.length > 0) {
    const remedy = `If this is the right storage, first ${inUseRemedy(facts.uses)}. Otherwise, choose another path.`;
    return refuse(
      'in-use',
      `is in use, so BenchLens will not write to it: ${listed(facts.uses)}. ${remedy}`,
    );
  }
  if (kind === 'missing') return findRefusalOfMissing(use, facts, createsAnchors, refuse);
  const remedy = kind === 'block' || kind === 'character' ? SUDO_REMEDY : PERMISSION_REMEDY;
  if (!facts.isReadable)
    return refuse('no-permission', `cannot be read: permission is denied. ${remedy}`);
  if (isChanged && !facts.isWritable) {
    const reason = 'permission is denied, or it is read-only';
    return refuse('no-permission', `cannot be written: ${reason}. ${remedy}`);
  }
  if (use.role !== 'lun' || use.byName) return undefined;
  const cannotGrow = kind === 'block' || (kind === 'file' && !use.writes.has('create'));
  if (cannotGrow && (use.size ?? 0) > facts.size) {
    return {
      ...refuse(
        'too-small',
        `has only ${sizeText(facts.size)}, but the profile asks for ${sizeText(use.size ?? 0)}. Lower size=, or choose larger storage.`,
      ),
      span: use.sizeSpan,
    };
  }
  const hasSize = facts.size !== 0 || use.size !== undefined;
  return hasSize ? undefined : refuse('no-size', 'is empty. Add size= to its sd.');
}

function findRefusalOfMissing(
  { role, size, writes, byName }: PathUse,
  { realPath, hasParent, isWritable }: PathFacts,
  createsAnchors: boolean,
  refuse: (code: string, rest: string) => Problem,
): Problem | undefined {
  const makesFolders = role === 'anchor' ? createsAnchors : byName?.makesFolders;
  if (role === 'scratch' || (!hasParent && !makesFolders)) {
    const folder = role === 'scratch' ? realPath : realPath.replace(/[\\/][^\\/]*$/, '');
    const message = `The folder ${folder} does not exist. Create it, or choose another path.`;
    return { code: 'missing-folder', message };
  }
  const isCreated = writes.has('create') || writes.has('format');
  if (role === 'lun' && (!isCreated || (size === undefined && !byName))) {
    const remedy =
      byName?.remedyIfMissing ??
      'To have it created, add size= to its sd, and do not set formatsds=no.';
    return refuse('no-size', `does not exist. ${remedy}`);
  }
  if (isWritable) return undefined;
  const reason = 'permission is denied, or its file system is read-only';
  return refuse(
    'no-permission',
    `cannot be created: ${reason}. Check the permissions of its folder, or choose another path.`,
  );
}

function fitsRole({ role }: PathUse, { kind }: PathFacts): boolean {
  if (kind === 'other') return false;
  if (role === 'side' || kind === 'missing') return true;
  return (role !== 'lun') === (kind === 'directory');
}

/** /dev/shm is an ordinary file system. */
function isDeviceName(path: string): boolean {
  return /^\/dev(\/|$)/.test(path) && !/^\/dev\/shm(\/|$)/.test(path);
}

/** A consent that was given for one run, with what the path was at that moment. */
export interface GivenConsent {
  readonly machine: string;
  readonly facts: PathFacts;
  /** A run ahead in the queue was writing to it, so its content was bound to change. */
  readonly isBeingWritten: boolean;
}

export function grantCovers(
  grant: GivenConsent | undefined,
  machine: string,
  now: PathFacts,
): boolean {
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
