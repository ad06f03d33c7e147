// Saves a report or an export under a name that the user chose, where a file may be already.
import { createHash } from 'node:crypto';
import { closeSync, fsyncSync, ftruncateSync, lstatSync, openSync } from 'node:fs';
import { readFileSync, statSync, writeSync } from 'node:fs';
import { reasonAndRemedy } from '#common/errors';
import { writeAtomically } from '#common/files/atomic';
import { StateFiles } from '#run/state';

/** The file that was asked for cannot be written, or must not be. */
export class WriteError extends Error {}

/** The file holds something that BenchLens cannot write again. */
export class FileExistsError extends WriteError {}

interface SaveOptions {
  readonly kind: 'report' | 'export';
  /** The user has agreed that a file of this name is replaced, whatever it holds. */
  readonly mayReplace?: boolean | undefined;
  /** For a file that is new. */
  readonly mode?: number | undefined;
}

const LARGEST_BYTES = 1024 ** 3;

/** By kind and digest. A CSV has no room for a mark of its own, and a file may be moved. */
const saved = new StateFiles<true>('saved');

/** Replaces only what BenchLens has saved and nobody has changed since. */
export function saveFile(path: string, text: string, options: SaveOptions): void {
  const content = Buffer.from(text);
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) writeAtomically(path, content, options.mode);
    else if (isReplaceable(path, content, options)) overwrite(path, content);
    else {
      throw new FileExistsError(
        `${path} was not replaced, because it is not an earlier ${options.kind} from BenchLens, or it has been edited. Choose another name, or delete it first.`,
      );
    }
  } catch (error) {
    if (error instanceof FileExistsError) throw error;
    throw new WriteError(`${path} cannot be written: ${reasonAndRemedy(error)}`, { cause: error });
  }
  try {
    saved.set(digestKey(content, options), true);
  } catch {
    // The file is saved. The next save to its name leaves it alone.
  }
}

function isReplaceable(path: string, content: Buffer, options: SaveOptions): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  if (options.mayReplace || stats.size === 0) return true;
  // A lun of many gigabytes is not read to find out that it is no report.
  if (stats.size > LARGEST_BYTES) return false;
  const existing = readFileSync(path);
  return existing.equals(content) || saved.get(digestKey(existing, options)) === true;
}

/**
 * In place, since a new file would lack the old one's mode, owner, access list and links. The file
 * grows first, so a full disk leaves the old content whole.
 */
function overwrite(path: string, content: Buffer): void {
  const { size } = statSync(path);
  const file = openSync(path, 'r+');
  const write = (start: number, end: number): void => {
    for (let at = start; at < end;) at += writeSync(file, content, at, end - at, at);
    fsyncSync(file);
  };
  try {
    try {
      write(size, content.length);
    } catch (error) {
      ftruncateSync(file, size);
      throw error;
    }
    write(0, Math.min(size, content.length));
    ftruncateSync(file, content.length);
  } finally {
    closeSync(file);
  }
}

function digestKey(content: Buffer, { kind }: SaveOptions): string {
  return `${kind} ${createHash('sha256').update(content).digest('hex')}`;
}
