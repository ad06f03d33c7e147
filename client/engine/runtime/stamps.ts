// The stamps of files and trees where there is no shell. `stamp` in common.sh gives those of Linux.
import { lstatSync, readdirSync, type BigIntStats } from 'node:fs';
import { join } from 'node:path';

/** Vdbench's masks cannot change how a name begins and ends. */
const TREE_ENTRY = /^vdb.*\.(dir|file)$/;

export interface TreeEntry {
  readonly path: string;
  readonly stats: BigIntStats;
  /** No tree has an entry of this name or kind. */
  readonly isForeign: boolean;
}

/** Begins with the size, the modification time and the inode. It is empty where there is no data. */
export function readStamp(path: string): string {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  if (stats?.isFile()) return [stats.size, stats.mtimeNs, stats.ino, stats.birthtimeNs].join(' ');
  if (!stats?.isDirectory()) return '';
  let [bytes, newest, count] = [0n, 0n, 0];
  for (const { stats: entry } of walkAnchor(path)) {
    if (entry.isFile()) bytes += entry.size;
    if (entry.mtimeNs > newest) newest = entry.mtimeNs;
    count++;
  }
  return count === 0 ? '' : [bytes, newest, stats.ino, count].join(' ');
}

/** The paths at the top of an anchor that belong to its tree, with the control file. */
export function listTreeTops(anchor: string): string[] {
  const names = readdirSync(anchor).filter((name) => TREE_ENTRY.test(name));
  return names.map((name) => join(anchor, name));
}

/** Everything in an anchor's tree. It follows no link. */
export function* walkAnchor(anchor: string): Generator<TreeEntry> {
  for (const path of listTreeTops(anchor)) yield* walk(path, true);
}

function* walk(path: string, hasTreeName: boolean): Generator<TreeEntry> {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats) return;
  yield { path, stats, isForeign: !hasTreeName || stats.isSymbolicLink() };
  if (!stats.isDirectory()) return;
  for (const name of readdirSync(path)) yield* walk(join(path, name), TREE_ENTRY.test(name));
}
