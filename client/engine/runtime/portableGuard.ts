// The guard where there is no shell, inside the built-in engine's own process. It keeps the rules of
// guard.sh, for plain files and folders.
import { existsSync, lstatSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import type { BigIntStats } from 'node:fs';
import { join } from 'node:path';
import type { Guard } from '#common/guard';
import type { GuardedPath } from '#common/guard';

export function stampOf({ size, mtimeNs, ino, birthtimeNs }: BigIntStats): string {
  return [size, mtimeNs, ino, birthtimeNs].join(' ');
}

export class PortableGuard {
  readonly #guard: Guard;
  readonly #inodes = new Map<string, bigint>();
  /** The stamp of each file that the run has no reason to change at the moment. */
  readonly #noted = new Map<string, string>();
  #fault: string | undefined;

  constructor(folder: string) {
    this.#guard = JSON.parse(readFileSync(join(folder, 'guard.json'), 'utf8'));
    for (const { path, kind, expected, traits } of this.#guard.paths) {
      if (kind === 'file' && expected !== '' && traits.includes('written'))
        this.#noted.set(path, expected);
    }
    process.once('exit', () => {
      const closing = { stamps: this.#stamps(), fault: this.#fault };
      if (existsSync(folder)) writeFileSync(join(folder, 'closing.json'), JSON.stringify(closing));
    });
  }

  begin(written: readonly string[]): boolean {
    for (const entry of this.#guard.paths) {
      const reason = this.#hold(entry) ?? this.#changeIn(entry.path);
      if (reason === undefined) continue;
      this.#fault = `${entry.name} ${reason}`;
      return false;
    }
    this.end();
    for (const { name, path } of this.#guard.paths) {
      if (written.includes(name)) this.#noted.delete(path);
    }
    return true;
  }

  end(): void {
    for (const { path, kind, traits } of this.#guard.paths) {
      const stats = statsOf(path);
      const isDue = kind === 'file' && traits.includes('written') && !this.#noted.has(path);
      if (isDue && stats) this.#noted.set(path, stampOf(stats));
    }
  }

  /** An open file keeps its inode, so no other can get the same number. */
  #hold({ path, kind, expected }: GuardedPath): string | undefined {
    if (this.#inodes.has(path)) return undefined;
    const isNew = expected === '';
    if (kind === 'file') {
      if (isNew === (statsOf(path) !== undefined)) return 'replaced';
      try {
        openSync(path, isNew ? 'wx' : 'r');
      } catch {
        return 'cannot-open';
      }
    }
    const inode = isNew ? statsOf(path)?.ino : BigInt(expected.split(' ')[2] ?? 0);
    if (inode !== undefined) this.#inodes.set(path, inode);
    return undefined;
  }

  #changeIn(path: string): string | undefined {
    const [stats, inode, noted] = [statsOf(path), this.#inodes.get(path), this.#noted.get(path)];
    if (inode !== undefined && stats?.ino !== inode) return 'replaced';
    return noted === undefined || (stats && stampOf(stats) === noted) ? undefined : 'modified';
  }

  #stamps(): string[] {
    return this.#guard.stamped.map((path) => {
      const stats = statsOf(path);
      const isKnown = this.#inodes.has(path) || this.#noted.has(path);
      return isKnown && stats?.isFile() && !this.#changeIn(path) ? stampOf(stats) : '';
    });
  }
}

function statsOf(path: string): BigIntStats | undefined {
  return lstatSync(path, { bigint: true, throwIfNoEntry: false });
}
