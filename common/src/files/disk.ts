import * as fs from 'node:fs';
import { errorCode, describeError } from '../errors';
import { resolvePath } from '../paths';
import {
  MAX_FILE_BYTES,
  requireText,
  TOO_LARGE,
  type Encoding,
  type Files,
  type SourceFile,
  type Unreadable,
} from '../source';
import { decodeSource } from './decode';

export const disk: Files = { read, exists: fs.existsSync, list };

/** Absent where the path leads to nothing, or cannot be looked at. */
export function tryStat(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A path as a user has typed it, in the disk's own spelling where that ignores case. It follows no link. */
export function resolveTypedPath(typed: string): string {
  const path = resolvePath(typed);
  const real = fs.existsSync(path) ? resolvePath(fs.realpathSync.native(path)) : path;
  return real.toLowerCase() === path.toLowerCase() ? real : path;
}

/** How a file is saved, judged by its first bytes. A file that cannot be read counts as plain. */
export function readSavedEncoding(path: string): Encoding {
  try {
    if (!tryStat(path)?.isFile()) return 'utf-8';
    const { text, encoding } = decodeSource(path, readBytes(path, 0, 512));
    return text.includes('\0') ? 'binary' : encoding;
  } catch {
    return 'utf-8';
  }
}

export function readBytes(path: string, position: number, length: number): Buffer {
  // The flag keeps the call from waiting, should a pipe have just taken the file's place.
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, position));
  } finally {
    fs.closeSync(descriptor);
  }
}

function read(path: string): SourceFile | Unreadable {
  try {
    // Looking first means that a device is never opened, and a pipe never waited for.
    const stats = fs.statSync(path);
    if (stats.isDirectory()) return { cause: 'other', reason: 'is a folder' };
    if (!stats.isFile()) {
      return { cause: 'other', reason: 'is a device or a pipe, not a plain file' };
    }
    if (stats.size > MAX_FILE_BYTES) return TOO_LARGE;
    // Files under /proc claim to be empty, and reading some of them never ends.
    if (stats.size === 0) return { path, text: '', encoding: 'utf-8' };
    return requireText(decodeSource(path, fs.readFileSync(path)));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return { cause: 'missing', reason: 'does not exist' };
    return { cause: 'other', reason: `cannot be read: ${describeError(error)}` };
  }
}

function list(folder: string): string[] {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    return entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
  } catch {
    return [];
  }
}
