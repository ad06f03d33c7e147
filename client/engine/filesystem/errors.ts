// The errors of a file system run, each with the setting of the profile on which it is shown.
import type { Dirent } from 'node:fs';
import { errorCode, describeError } from '#common/errors';
import { noDirectIoMessage } from '../runtime/openFlags';
import { EngineError } from '../runtime/protocol';
import type { FileOperation, FileWorkload } from './work';

/** A path, and the fsd on which to show an error with it. */
export interface FsdPath {
  readonly fsd: string;
  readonly path: string;
}

export function anchorError({ fsd }: { fsd: string }, code: string, message: string): EngineError {
  return new EngineError({ code, message, section: 'fsd', name: fsd, key: 'anchor' });
}

export function foreignFileError(
  fsd: string,
  path: string,
  entry: Pick<Dirent, 'isSymbolicLink'>,
): EngineError {
  const what = entry.isSymbolicLink() ? 'a link, which is never followed' : 'not part of the tree';
  const message = `${path} is ${what}. The run has stopped, and left it as it is. Move it out of the tree, or choose another anchor.`;
  return anchorError({ fsd }, 'foreign-file', message);
}

export function explainCallError(
  error: unknown,
  { fwd, flags }: FileWorkload,
  { operation, at, bytes }: { operation: FileOperation; at: FsdPath; bytes: number },
): EngineError {
  const { fsd, path } = at;
  const code = errorCode(error);
  if (code === 'ENOTEMPTY') {
    const message = `${path} contains something that is not part of the tree, so it was not removed. Move that out of the folder.`;
    return anchorError(at, 'foreign-file', message);
  }
  if (code === 'ENOENT' || code === 'EEXIST' || code === 'ELOOP') {
    const message = `${path} has changed since the run last used it. Stop the other program that is changing the tree, and run the profile again.`;
    return anchorError(at, 'tree-changed', message);
  }
  if (code !== 'EINVAL' || !flags.includes('o_direct')) {
    const message = `The ${operation} of ${path} failed: ${describeError(error)}.`;
    return anchorError(at, 'io-error', message);
  }
  const onFsd = { section: 'fsd', name: fsd } as const;
  if (bytes === 0) {
    const message = noDirectIoMessage(path);
    return new EngineError({ code: 'no-direct-io', message, ...onFsd, key: 'openflags' });
  }
  const message = `${path} does not accept direct I/O of ${bytes} bytes. Both xfersize and sizes must be multiples of the device's block size, which is 512 or 4096.`;
  const place =
    fwd === ''
      ? { ...onFsd, key: 'sizes' }
      : ({ section: 'fwd', name: fwd, key: 'xfersize' } as const);
  return new EngineError({ code: 'unaligned-io', message, ...place });
}
