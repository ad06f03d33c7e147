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

export function errorCode(error: unknown): string | undefined {
  const hasCode = typeof error === 'object' && error !== null && 'code' in error;
  return hasCode && typeof error.code === 'string' ? error.code : undefined;
}

/** Why something failed, as a clause in plain words. */
export function reasonOf(error: unknown): string {
  const known = REASONS[errorCode(error) ?? ''];
  return known ?? (error instanceof Error ? error.message : String(error));
}
