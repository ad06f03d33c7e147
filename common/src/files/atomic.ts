import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '../errors';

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
    renameSync(temporary, path);
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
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

/** A failed write names no file, and a failed open the temporary one. */
function withPath(path: string, error: unknown): unknown {
  return error instanceof Error && errorCode(error) ? Object.assign(error, { path }) : error;
}
