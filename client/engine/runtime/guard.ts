// Calls the run's guard before and after each point: guard.sh, or where there is no shell, its rules here.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import type { BigIntStats } from 'node:fs';
import { join } from 'node:path';
import type { Guard, GuardedPath } from '#common/guard';
import { readStamp } from './stamps';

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

/** The rules of guard.sh, for plain files and folders. */
class PortableGuard implements EngineGuard {
  readonly #guard: Guard;
  readonly #inodes = new Map<string, bigint>();
  /** The stamp of each file or tree that the run has no reason to change at the moment. */
  readonly #expectedStamps = new Map<string, string>();
  #fault: string | undefined;

  constructor(folder: string) {
    this.#guard = JSON.parse(readFileSync(join(folder, 'guard.json'), 'utf8'));
    for (const { path, kind, expected, traits } of this.#guard.paths) {
      const exists = kind === 'anchor' || (kind === 'file' && expected !== '');
      if (exists && traits.includes('written')) this.#expectedStamps.set(path, expected);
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
    for (const entry of this.#guard.paths) {
      if (entry.kind === 'anchor' || written.includes(entry.name))
        this.#expectedStamps.delete(entry.path);
      else this.#noteStamp(entry);
    }
  }

  end(): void {
    for (const entry of this.#guard.paths) this.#noteStamp(entry);
  }

  pathTo({ path }: { readonly path: string }): string {
    return path;
  }

  /** A large tree is not searched between points, since that would take long and fill the caches. */
  #noteStamp({ path, kind, traits }: GuardedPath): void {
    const isStamped = kind === 'file' || (kind === 'anchor' && !traits.includes('large'));
    if (isStamped && traits.includes('written') && !this.#expectedStamps.has(path))
      this.#expectedStamps.set(path, readStamp(path));
  }

  /** An open file keeps its inode, so no other can get the same number. */
  #hold({ path, kind, expected }: GuardedPath): string | undefined {
    if (this.#inodes.has(path)) return undefined;
    const isNew = expected === '';
    if (kind === 'file' && isNew === (tryStat(path) !== undefined)) return 'replaced';
    try {
      if (kind === 'file') openSync(path, isNew ? 'wx' : 'r');
      if (kind === 'anchor' && isNew) mkdirSync(path, { recursive: true });
    } catch {
      return 'cannot-open';
    }
    const inode = isNew ? tryStat(path)?.ino : BigInt(expected.split(' ')[2] ?? 0);
    if (inode !== undefined) this.#inodes.set(path, inode);
    return undefined;
  }

  #findChange(path: string): string | undefined {
    const inode = this.#inodes.get(path);
    const stamp = this.#expectedStamps.get(path);
    if (inode !== undefined && tryStat(path)?.ino !== inode) return 'replaced';
    return stamp === undefined || readStamp(path) === stamp ? undefined : 'modified';
  }

  #stamps(): string[] {
    return this.#guard.stamped.map((path) => {
      const isKnown = this.#inodes.has(path) || this.#expectedStamps.has(path);
      if (!isKnown || this.#findChange(path)) return '';
      return this.#expectedStamps.get(path) ?? readStamp(path);
    });
  }
}

function tryStat(path: string): BigIntStats | undefined {
  return lstatSync(path, { bigint: true, throwIfNoEntry: false });
}
