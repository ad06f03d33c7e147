import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { tryStat } from '#common/files/disk';

const POLL_MS = 500;

/**
 * Tells when a file that an analysis depends on is written, created or deleted. It polls, since
 * includes lie outside the workspace as often as not, on network mounts, or do not exist yet.
 */
export class FileWatcher {
  readonly #onChange: () => void;
  readonly #byOwner = new Map<string, readonly string[]>();
  readonly #stamps = new Map<string, string>();
  #isScheduled = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Call it before looking at a file, so that no change is missed. */
  add(path: string): void {
    if (!this.#stamps.has(path)) this.#stamps.set(path, toStamp(tryStat(path)));
    this.#schedule();
  }

  /** Replaces the paths that are watched for one document. */
  setPaths(owner: string, paths: readonly string[]): void {
    const before = this.#byOwner.get(owner) ?? [];
    if (paths.length > 0) this.#byOwner.set(owner, paths);
    else this.#byOwner.delete(owner);
    for (const path of paths) this.add(path);
    const wanted = new Set([...this.#byOwner.values()].flat());
    for (const path of before) {
      if (!wanted.has(path)) this.#stamps.delete(path);
    }
  }

  #schedule(): void {
    if (this.#isScheduled || this.#stamps.size === 0) return;
    this.#isScheduled = true;
    setTimeout(() => void this.#poll(), POLL_MS).unref();
  }

  async #poll(): Promise<void> {
    let hasChanged = false;
    for (const [path, before] of this.#stamps) {
      const now = toStamp(await stat(path).catch(() => undefined));
      if (now === before || this.#stamps.get(path) !== before) continue;
      this.#stamps.set(path, now);
      hasChanged = true;
    }
    this.#isScheduled = false;
    this.#schedule();
    if (hasChanged) this.#onChange();
  }
}

/** The times of a device or a pipe change with its use, which is nothing to a profile. */
function toStamp(stats: Stats | undefined): string {
  if (!stats) return 'missing';
  return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : 'no plain file';
}
