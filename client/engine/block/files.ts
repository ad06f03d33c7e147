import { constants, openSync } from 'node:fs';
import { errorCode, reasonOf } from '#common/errors';
import type { EngineGuard } from '../runtime/guard';
import type { WorkFile } from './work';
import { Failure } from './task';

/** Node.js has no name for the flag on Windows, where libuv takes this number for it. */
export const DIRECT = process.platform === 'win32' ? 0x0200_0000 : constants.O_DIRECT;

export interface Access {
  readonly sd: string;
  readonly writes: boolean;
  readonly flags: readonly string[];
}

/** Opens what the guard holds, and creates nothing itself. */
export function openLun(guard: EngineGuard, file: WorkFile, { sd, writes, flags }: Access): number {
  const isDirect = flags.includes('o_direct');
  let mode = writes ? constants.O_RDWR : constants.O_RDONLY;
  if (isDirect) mode |= DIRECT;
  // Vdbench gives all three of its sync flags this one meaning on Linux.
  if (flags.some((flag) => /^o_.?sync$/.test(flag))) mode |= constants.O_DSYNC ?? 0x0400_0000;
  for (const flag of flags) if (flag.startsWith('0x')) mode |= Number(flag);
  try {
    return openSync(guard.pathTo(file), mode);
  } catch (error) {
    const [code, key, message] =
      errorCode(error) === 'EINVAL' && isDirect
        ? [
            'no-direct-io',
            'openflags',
            `The file system of ${file.path} has no direct I/O. Choose another place, or leave out o_direct and measure the cache too.`,
          ]
        : ['cannot-open', 'lun', `${file.path} cannot be opened: ${reasonOf(error)}.`];
    throw new Failure({ code, message, section: 'sd', name: sd, key });
  }
}
