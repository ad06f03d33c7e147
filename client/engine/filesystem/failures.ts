// Why a run stops, in words, and the line of the profile that it is put on.
import type { Dirent } from 'node:fs';
import { errorCode, reasonOf } from '#common/errors';
import type { Fault, Lane, Operation } from './work';

/** A path, and the fsd that a failure on it is put on. */
export interface Spot {
  readonly fsd: string;
  readonly path: string;
}

export class Failure extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.message);
    this.fault = fault;
  }
}

export function anchorFailure({ fsd }: { fsd: string }, code: string, message: string): Failure {
  return new Failure({ code, message, section: 'fsd', name: fsd, key: 'anchor' });
}

export function foreignFailure(
  fsd: string,
  path: string,
  entry: Pick<Dirent, 'isSymbolicLink'>,
): Failure {
  const what = entry.isSymbolicLink() ? 'a link, which is never followed' : 'no part of the tree';
  const message = `${path} is ${what}. The run has stopped, and left it as it is. Move it out of the tree, or choose another anchor.`;
  return anchorFailure({ fsd }, 'foreign-file', message);
}

export function failureOf(
  error: unknown,
  { fwd, flags }: Lane,
  { operation, spot, bytes }: { operation: Operation; spot: Spot; bytes: number },
): Failure {
  const { fsd, path } = spot;
  const code = errorCode(error);
  if (code === 'ENOTEMPTY') {
    const message = `${path} holds something that is no part of the tree, so it is not removed. Move that out of it.`;
    return anchorFailure(spot, 'foreign-file', message);
  }
  if (code === 'ENOENT' || code === 'EEXIST' || code === 'ELOOP') {
    const message = `${path} is not as the run left it. Something else is changing the tree.`;
    return anchorFailure(spot, 'tree-changed', message);
  }
  if (code !== 'EINVAL' || !flags.includes('o_direct')) {
    return anchorFailure(
      spot,
      'io-error',
      `The ${operation} of ${path} failed: ${reasonOf(error)}.`,
    );
  }
  if (bytes === 0) {
    const message = `The file system of ${path} has no direct I/O. Choose another place, or leave out o_direct and measure the cache too.`;
    return new Failure({
      code: 'no-direct-io',
      message,
      section: 'fsd',
      name: fsd,
      key: 'openflags',
    });
  }
  const message = `${path} takes no direct I/O of ${bytes} bytes. Both xfersize and sizes must be multiples of the device's block size, which is 512 or 4096.`;
  const place =
    fwd === ''
      ? ({ section: 'fsd', name: fsd, key: 'sizes' } as const)
      : ({ section: 'fwd', name: fwd, key: 'xfersize' } as const);
  return new Failure({ code: 'unaligned-io', message, ...place });
}
