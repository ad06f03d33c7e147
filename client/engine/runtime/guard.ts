// Calls the run's guard before and after each point: guard.sh, or where there is no shell, its rules here.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import type { BigIntStats } from 'node:fs';
import { join } from 'node:path';
import type { Guard, GuardedPath } from '#common/guard';

/** The guard leaves the exact reason in the run's folder, and the record gets that instead. */
const CHECK_FAILED = 'its paths could not be checked';

export interface EngineGuard {
  /** Takes the names of the luns that the point writes. Throws if the run must not go on. */
  begin(written: readonly string[]): void;
  end(): void;
  /** The path by which to open a lun. */
  pathTo(lun: { readonly name: string; readonly path: string }): string;
}

export function openGuard(folder: string): EngineGuard {
  if (existsSync(join(folder, 'guard.json'))) return new PortableGuard(folder);
  const call = (...words: string[]): void => {
    const script = join(folder, 'guard.sh');
    const { status } = spawnSync('sh', [script, ...words], { stdio: 'inherit' });
    if (status !== 0) throw new Error(CHECK_FAILED);
  };
  return {
    begin: (written) => call('begin', ...written),
    end: () => call('end'),
    pathTo: ({ name }) => join(folder, name),
  };
}

export function stampOf({ size, mtimeNs, ino, birthtimeNs }: BigIntStats): string {
  return [size, mtimeNs, ino, birthtimeNs].join(' ');
}

/** The rules of guard.sh, for plain files and folders. */
class PortableGuard implements EngineGuard {
  readonly #guard: Guard;
  readonly #inodes = new Map<string, bigint>();
  /** The stamp of each file that the run has no reason to change at the moment. */
  readonly #expectedStamps = new Map<string, string>();
  #fault: string | undefined;

  constructor(folder: string) {
    this.#guard = JSON.parse(readFileSync(join(folder, 'guard.json'), 'utf8'));
    for (const { path, kind, expected, traits } of this.#guard.paths) {
      if (kind === 'file' && expected !== '' && traits.includes('written'))
        this.#expectedStamps.set(path, expected);
    }
    process.once('exit', () => {
      const closing = { stamps: this.#stamps(), fault: this.#fault };
      if (existsSync(folder)) writeFileSync(join(folder, 'closing.json'), JSON.stringify(closing));
    });
  }

  begin(written: readonly string[]): void {
    for (const entry of this.#guard.paths) {
      const reason = this.#hold(entry) ?? this.#findChange(entry.path);
      if (reason === undefined) continue;
      this.#fault = `${entry.name} ${reason}`;
      throw new Error(CHECK_FAILED);
    }
    this.end();
    for (const { name, path } of this.#guard.paths) {
      if (written.includes(name)) this.#expectedStamps.delete(path);
    }
  }

  end(): void {
    for (const { path, kind, traits } of this.#guard.paths) {
      const stats = tryStat(path);
      const needsStamp =
        kind === 'file' && traits.includes('written') && !this.#expectedStamps.has(path);
      if (needsStamp && stats) this.#expectedStamps.set(path, stampOf(stats));
    }
  }

  pathTo({ path }: { readonly path: string }): string {
    return path;
  }

  /** An open file keeps its inode, so no other can get the same number. */
  #hold({ path, kind, expected }: GuardedPath): string | undefined {
    if (this.#inodes.has(path)) return undefined;
    const isNew = expected === '';
    if (kind === 'file') {
      if (isNew === (tryStat(path) !== undefined)) return 'replaced';
      try {
        openSync(path, isNew ? 'wx' : 'r');
      } catch {
        return 'cannot-open';
      }
    }
    const inode = isNew ? tryStat(path)?.ino : BigInt(expected.split(' ')[2] ?? 0);
    if (inode !== undefined) this.#inodes.set(path, inode);
    return undefined;
  }

  #findChange(path: string): string | undefined {
    const stats = tryStat(path);
    const inode = this.#inodes.get(path);
    const stamp = this.#expectedStamps.get(path);
    if (inode !== undefined && stats?.ino !== inode) return 'replaced';
    return stamp === undefined || (stats && stampOf(stats) === stamp) ? undefined : 'modified';
  }

  #stamps(): string[] {
    return this.#guard.stamped.map((path) => {
      const stats = tryStat(path);
      const isKnown = this.#inodes.has(path) || this.#expectedStamps.has(path);
      return isKnown && stats?.isFile() && !this.#findChange(path) ? stampOf(stats) : '';
    });
  }
}

function tryStat(path: string): BigIntStats | undefined {
  return lstatSync(path, { bigint: true, throwIfNoEntry: false });
}
