import { constants } from 'node:fs';

/** Node.js has no names for these flags on Windows, where libuv takes these numbers for them. macOS has no direct flag. */
const DIRECT = process.platform === 'win32' ? 0x0200_0000 : (constants.O_DIRECT ?? 0);
const DSYNC = constants.O_DSYNC ?? 0x0400_0000;

/** The bits for `open` that a profile's `openflags` stand for. */
export function openMode(flags: readonly string[]): number {
  let mode = 0;
  for (const flag of flags) {
    if (flag === 'o_direct') mode |= DIRECT;
    // Vdbench gives all three of its sync flags this one meaning on Linux.
    else if (/^o_.?sync$/.test(flag)) mode |= DSYNC;
    else if (flag.startsWith('0x')) mode |= Number(flag);
  }
  return mode;
}

export function noDirectIoMessage(path: string): string {
  return `The file system of ${path} does not support direct I/O. Choose another path, or remove o_direct, which makes the figures include the page cache.`;
}
