import type { Problem } from './record';

const MAKE_ROOM = 'Free some space there.';
const MAKE_WRITABLE = 'Make it writable, or work in another folder.';
const GET_ACCESS = 'Check its permissions, or work in another folder.';

const KNOWN_ERRORS: Readonly<Record<string, { reason: string; remedy?: string }>> = {
  EACCES: { reason: 'permission is denied', remedy: GET_ACCESS },
  EPERM: { reason: 'permission is denied', remedy: GET_ACCESS },
  ENOENT: { reason: 'it does not exist' },
  ENOTDIR: { reason: 'part of the path is a file, not a folder' },
  EISDIR: { reason: 'it is a folder' },
  ENOSPC: { reason: 'the disk is full', remedy: MAKE_ROOM },
  EDQUOT: { reason: 'the disk quota is used up', remedy: MAKE_ROOM },
  EROFS: { reason: 'the file system is read-only', remedy: MAKE_WRITABLE },
  EFBIG: { reason: 'the file is too large for the file system' },
  ENAMETOOLONG: { reason: 'the name is too long' },
  ELOOP: { reason: 'its symbolic links form a loop' },
  EIO: { reason: 'the device reported an I/O error' },
};

export function errorCode(error: unknown): string | undefined {
  const hasCode = typeof error === 'object' && error !== null && 'code' in error;
  return hasCode && typeof error.code === 'string' ? error.code : undefined;
}

/** Why something failed, as a clause in plain words. */
export function describeError(error: unknown): string {
  const known = KNOWN_ERRORS[errorCode(error) ?? '']?.reason;
  return known ?? (error instanceof Error ? error.message : String(error));
}

/** The same with its full stop, and then what to do about it, where the reason tells. */
export function reasonAndRemedy(error: unknown): string {
  const reason = describeError(error).replace(/\.?$/, '.');
  return [reason, KNOWN_ERRORS[errorCode(error) ?? '']?.remedy].filter(Boolean).join(' ');
}

/** Any error as whole sentences. One that comes straight from the file system names its file. */
export function explainError(error: unknown): string {
  if (!KNOWN_ERRORS[errorCode(error) ?? '']) return describeError(error);
  const path = error instanceof Error && 'path' in error ? String(error.path) : 'A file';
  return `${path} cannot be used: ${reasonAndRemedy(error)}`;
}

/** The problems that a refusal or a target's failure carries. Any other error has none. */
export function errorProblems(error: unknown): readonly Problem[] {
  const problems = error instanceof Error && 'problems' in error ? error.problems : undefined;
  return Array.isArray(problems) ? problems : [];
}
