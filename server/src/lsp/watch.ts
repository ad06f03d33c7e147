import { unwatchFile, watchFile } from 'node:fs';

const POLL_MS = 1000;

/**
 * Tells when a file that an analysis rests on is written, created or deleted. It polls, since
 * includes lie outside the workspace as often as not, on network mounts, or do not exist yet.
 */
export class Watcher {
  readonly #onChange: () => void;
  readonly #byOwner = new Map<string, ReadonlySet<string>>();
  #watched: ReadonlySet<string> = new Set();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Replaces the paths that are watched for one document. */
  follow(owner: string, paths: readonly string[]): void {
    if (paths.length > 0) this.#byOwner.set(owner, new Set(paths));
    else this.#byOwner.delete(owner);
    const wanted = new Set([...this.#byOwner.values()].flatMap((owned) => [...owned]));
    for (const path of this.#watched) {
      if (!wanted.has(path)) unwatchFile(path);
    }
    for (const path of wanted) {
      if (this.#watched.has(path)) continue;
      watchFile(path, { interval: POLL_MS, persistent: false }, (now, before) => {
        // The listener is also called once for a file that is missing from the start.
        if (now.ctimeMs !== before.ctimeMs || now.ino !== before.ino) this.#onChange();
      });
    }
    this.#watched = wanted;
  }
}
