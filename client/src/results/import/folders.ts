// Finds the files at some paths, and sorts them by folder, since one run may leave several files.
import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeError } from '#common/errors';
import { groupBy } from '#common/lists';
import { grouped } from '#common/words';
import { ImportError } from './importers';

const MOST_ENTRIES = 50_000;

export interface FileListing {
  /** The files of each folder. */
  readonly folders: readonly (readonly string[])[];
  /** A sentence for each sub-folder that could not be listed. */
  readonly faults: readonly string[];
}

export function listFiles(paths: readonly string[]): FileListing {
  const faults: string[] = [];
  const files = paths.flatMap((path) => (isFolder(path) ? listFolder(path, faults) : [path]));
  return { folders: [...groupBy(new Set(files), dirname).values()], faults };
}

export function cannotRead(path: string, error: unknown): string {
  return `${path} cannot be read: ${describeError(error)}.`;
}

function isFolder(path: string): boolean {
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is no plain file');
    return stats.isDirectory();
  } catch (error) {
    throw new Error(cannotRead(path, error), { cause: error });
  }
}

/** Hidden folders are left out, the records' own among them, and so are links to folders. */
function listFolder(top: string, faults: string[]): string[] {
  const folders = [top];
  const files: string[] = [];
  for (const folder of folders) {
    try {
      const entries = readdirSync(folder, { withFileTypes: true });
      for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
        const path = join(folder, entry.name);
        if (entry.isFile() || (entry.isSymbolicLink() && leadsToFile(path))) files.push(path);
        else if (entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name)) folders.push(path);
      }
    } catch (error) {
      if (folder === top) throw new Error(cannotRead(top, error), { cause: error });
      faults.push(cannotRead(folder, error));
    }
    if (files.length + folders.length > MOST_ENTRIES) {
      const most = grouped(MOST_ENTRIES);
      throw new ImportError(`${top} has more than ${most} files. Name the folders of the runs.`);
    }
  }
  return files;
}

function leadsToFile(link: string): boolean {
  try {
    return statSync(link).isFile();
  } catch {
    return false;
  }
}
