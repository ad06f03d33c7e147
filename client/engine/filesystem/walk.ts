import { opendirSync, type Dirent } from 'node:fs';
import type { Layout } from './layout';
import { foreignFailure } from './failures';

/** A few at a time, since one directory can hold millions. */
export function* entriesIn(path: string): Generator<Dirent> {
  const directory = opendirSync(path, { bufferSize: 256 });
  try {
    for (let entry = directory.readSync(); entry; entry = directory.readSync()) yield entry;
  } finally {
    directory.closeSync();
  }
}

/**
 * Each file and directory of a tree of any shape, from one directory down, with a directory after
 * what it holds. It throws at anything else, links included.
 */
export function* treeParts(
  fsd: string,
  layout: Layout,
  directory: string,
): Generator<{ path: string; isDirectory: boolean }> {
  for (const entry of entriesIn(directory)) {
    const path = `${directory}/${entry.name}`;
    const kind = layout.kindOf(entry.name);
    if (kind === 'directory' && entry.isDirectory()) yield* treeParts(fsd, layout, path);
    else if (kind === 'file' && entry.isFile()) yield { path, isDirectory: false };
    else throw foreignFailure(fsd, path, entry);
  }
  yield { path: directory, isDirectory: true };
}
