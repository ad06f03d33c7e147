import type { Problem } from './record';

const REASONS: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  ENOENT: 'it does not exist',
  ENOTDIR: 'a part of the path is a file, not a folder',
  EISDIR: 'it is a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  EFBIG: 'the file system allows no file of that size',
  ENAMETOOLONG: 'the name is too long',
  ELOOP: 'its links form a loop',
  EIO: 'the device reported an I/O error',
};

const MAKE_ROOM = 'Free some space there.';
const GET_ACCESS = 'Get access to it, or work in another folder.';

const REMEDIES: Readonly<Record<string, string>> = {
  EACCES: GET_ACCESS,
  EPERM: GET_ACCESS,
  ENOSPC: MAKE_ROOM,
  EDQUOT: MAKE_ROOM,
  EROFS: 'Make it writable, or work in another folder.',
};

export function errorCode(error: unknown): string | undefined {
  const hasCode = typeof error === 'object' && error !== null && 'code' in error;
  return hasCode && typeof error.code === 'string' ? error.code : undefined;
}

/** Why something failed, as a clause in plain words. */
export function describeError(error: unknown): string {
  const known = REASONS[errorCode(error) ?? ''];
  return known ?? (error instanceof Error ? error.message : String(error));
}

/** The same with its full stop, and then what to do about it, where the reason tells. */
export function reasonAndRemedy(error: unknown): string {
  const reason = describeError(error).replace(/\.?$/, '.');
  return [reason, REMEDIES[errorCode(error) ?? '']].filter(Boolean).join(' ');
}

/** Any error as whole sentences. One that comes straight from the file system names its file. */
export function explainError(error: unknown): string {
  if (REASONS[errorCode(error) ?? ''] === undefined) return describeError(error);
  const path = error instanceof Error && 'path' in error ? String(error.path) : 'A file';
  return `${path} cannot be used: ${reasonAndRemedy(error)}`;
}

/** The problems that a refusal or a target's failure carries. Any other error has none. */
export function errorProblems(error: unknown): readonly Problem[] {
  const problems = error instanceof Error && 'problems' in error ? error.problems : undefined;
  return Array.isArray(problems) ? problems : [];
}
