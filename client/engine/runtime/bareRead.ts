import { readSync } from 'node:fs';

type Read = (
  descriptor: number,
  into: Uint8Array,
  from: number,
  size: number,
  offset: number,
) => number;

/** The last line of `readSync`, in the versions of Node.js that make the call in this way. */
const KNOWN_CALL = 'return binding.read(fd, buffer, offset, length, position);';

/**
 * `readSync` without its five checks of the arguments, which are a twentieth of a cached read.
 * What lies beneath it is not a public interface, so it is used only where `readSync` can be seen
 * to call it in just the same way.
 */
export const bareRead: Read = beneathReadSync() ?? readSync;

function beneathReadSync(): Read | undefined {
  if (!String(readSync).includes(KNOWN_CALL)) return undefined;
  try {
    return Reflect.get(process, 'binding')('fs').read;
  } catch {
    return undefined;
  }
}
