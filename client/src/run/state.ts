import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { makeFolder, writeAtomically } from '#common/files/atomic';

/** The user's own folder, outside any repository, so that a clone cannot bring consent with it. */
export function stateFolder(): string {
  const { BENCHLENS_STATE_DIR, XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  if (BENCHLENS_STATE_DIR) return BENCHLENS_STATE_DIR;
  if (process.platform === 'win32' && LOCALAPPDATA) return join(LOCALAPPDATA, 'benchlens');
  return join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'benchlens');
}

const FORMAT = 1;

export const ACTIVE_RUNS = 'active';

/** It is here, apart from the run lifecycle, since the editor asks it at each start. */
export function hasActiveRuns(): boolean {
  return new StateFiles(ACTIVE_RUNS).names().length > 0;
}

/** Holds all that a procedure keeps until it ends. */
export function procedureFolder(id: string): string {
  return join(stateFolder(), 'procedures', id);
}

export function procedureFiles<T>(id: string, kind: string): StateFiles<T> {
  return new StateFiles(join('procedures', id, kind));
}

/** Entries of one kind, a file each, so that two processes never write the same one by chance. */
export class StateFiles<T> {
  readonly #kind: string;

  constructor(kind: string) {
    this.#kind = kind;
  }

  get(key: string): T | undefined {
    return this.#read(this.#pathOf(key));
  }

  /** Tells whether there are entries, without reading any. */
  names(): string[] {
    try {
      return readdirSync(this.#folder()).filter((name) => name.endsWith('.json'));
    } catch {
      return [];
    }
  }

  all(exceptKeys: Iterable<string> = []): T[] {
    const skipped = new Set([...exceptKeys].map((key) => this.#pathOf(key)));
    return this.names()
      .map((name) => join(this.#folder(), name))
      .flatMap((path) => (skipped.has(path) ? [] : (this.#read(path) ?? [])));
  }

  /** Only the user may read it, since the entry of an active run holds its variables. */
  set(key: string, entry: T): void {
    makeFolder(this.#folder(), 0o700);
    writeAtomically(this.#pathOf(key), JSON.stringify({ format: FORMAT, entry }), 0o600);
  }

  delete(key: string): void {
    rmSync(this.#pathOf(key), { force: true });
  }

  /** A damaged entry, or one of a later format, counts as none: the worst result is a question. */
  #read(path: string): T | undefined {
    try {
      const stored: { format?: number; entry?: T } = JSON.parse(readFileSync(path, 'utf8'));
      return stored.format === FORMAT ? stored.entry : undefined;
    } catch {
      return undefined;
    }
  }

  #folder(): string {
    return join(stateFolder(), this.#kind);
  }

  #pathOf(key: string): string {
    const digest = createHash('sha256').update(key).digest('hex');
    return join(this.#folder(), `${digest.slice(0, 32)}.json`);
  }
}
