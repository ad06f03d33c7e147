import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '../errors';

/** On Windows these mean that another program, such as a virus scanner, has the file open. */
const LOCKED = new Set(
  process.platform === 'win32' ? ['EPERM', 'EACCES', 'EBUSY', 'ENOTEMPTY'] : [],
);
/** Together about 5 seconds. */
const RETRY_DELAYS_MS = [10, 20, 50, 100, 200, 400, 800, 1600, 1800];

/** A reader sees the old content or the new, whenever the writer or the machine dies. */
export function writeAtomically(
  path: string,
  content: string | Buffer | Generator<Buffer>,
  mode?: number,
): void {
  const temporary = `${path}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    const file = openSync(temporary, 'wx', mode);
    try {
      const isWhole = typeof content === 'string' || Buffer.isBuffer(content);
      for (const part of isWhole ? [content] : content) writeFileSync(file, part);
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    retryWhileLocked(() => renameSync(temporary, path));
  } catch (error) {
    if (existsSync(temporary)) removePath(temporary);
    throw withPath(path, error);
  }
}

/** Never over another file. A failed write leaves no partial file, which would block a retry. */
export function writeNew(path: string, content: string): void {
  try {
    writeFileSync(path, content, { flag: 'wx' });
  } catch (error) {
    const wasOpened = error instanceof Error && 'syscall' in error && error.syscall !== 'open';
    if (wasOpened) rmSync(path, { force: true });
    throw withPath(path, error);
  }
}

/** Deletes a file or a folder, if it is there. */
export function removePath(path: string): void {
  retryWhileLocked(() => rmSync(path, { recursive: true, force: true }));
}

/** With its parents. Node's own way to do that says "no such file" of a read-only or full disk. */
export function makeFolder(path: string, mode?: number): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makeFolder(dirname(path), mode);
  try {
    mkdirSync(path, mode);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

function retryWhileLocked(action: () => void): void {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return action();
    } catch (error) {
      if (!LOCKED.has(errorCode(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
    }
  }
  action();
}

/** A failed write names no file, and a failed open the temporary one. */
function withPath(path: string, error: unknown): unknown {
  return error instanceof Error && errorCode(error) ? Object.assign(error, { path }) : error;
}
