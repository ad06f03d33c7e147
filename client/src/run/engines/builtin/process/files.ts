import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { errorCode, reasonOf } from '../../../../../../server/src/common/errors';
import type { WorkFile } from '../work';
import { Failure } from './task';

/** Node.js has no name for the flag on Windows, where libuv takes this number for it. */
export const DIRECT = process.platform === 'win32' ? 0x0200_0000 : constants.O_DIRECT;

export interface Access {
  readonly sd: string;
  readonly writes: boolean;
  readonly flags: readonly string[];
}

/** Opens only the very files that the pre-flight saw, or that it has itself created since. */
export class Files {
  readonly #files: Map<string, WorkFile>;
  readonly #created = new Map<string, string>();

  constructor(files: readonly WorkFile[]) {
    this.#files = new Map(files.map((file) => [file.path, file]));
  }

  open(path: string, { sd, writes, flags }: Access): number {
    const file = this.#files.get(path);
    const inode = file?.inode ?? this.#created.get(path);
    const creates = file?.fillFrom !== undefined && inode === undefined;
    const isDirect = flags.includes('o_direct');
    let mode = (writes ? constants.O_RDWR : constants.O_RDONLY) | (constants.O_NOFOLLOW ?? 0);
    if (creates) mode |= constants.O_CREAT | constants.O_EXCL;
    if (isDirect) mode |= DIRECT;
    // Vdbench gives all three of its sync flags this one meaning on Linux.
    if (flags.some((flag) => /^o_.?sync$/.test(flag))) mode |= constants.O_DSYNC ?? 0x0400_0000;
    for (const flag of flags) if (flag.startsWith('0x')) mode |= Number(flag);

    const fail = (code: string, key: string, message: string): Failure =>
      new Failure({ code, message, section: 'sd', name: sd, key });
    const replaced = (): Failure =>
      fail('replaced', 'lun', `${path} is not what it was when checked, so it is not touched.`);
    let descriptor: number;
    try {
      descriptor = openSync(path, mode, 0o666);
    } catch (error) {
      if (errorCode(error) === 'EINVAL' && isDirect) {
        throw fail(
          'no-direct-io',
          'openflags',
          `The file system of ${path} has no direct I/O. Choose another place, or leave out o_direct and measure the cache too.`,
        );
      }
      if (errorCode(error) === 'EEXIST') throw replaced();
      throw fail('cannot-open', 'lun', `${path} cannot be opened: ${reasonOf(error)}.`);
    }
    const stats = fstatSync(descriptor, { bigint: true });
    if (creates) this.#created.set(path, String(stats.ino));
    if (creates || (file?.isDevice ? !stats.isFile() : String(stats.ino) === inode))
      return descriptor;
    closeSync(descriptor);
    throw replaced();
  }
}
