import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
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
export const QUEUED_RUNS = 'queued';

/** A schema of the parts of an entry that its readers rely on. */
export interface EntryShape {
  safeParse(entry: unknown): { readonly success: boolean };
}

/** It is here, apart from the run lifecycle, since the editor asks it at each start. */
export function hasActiveRuns(): boolean {
  return [ACTIVE_RUNS, QUEUED_RUNS].some((kind) => listEntryFiles(kind).length > 0);
}

/** Holds all that a procedure keeps until it ends. */
export function procedureFolder(id: string): string {
  return join(stateFolder(), 'procedures', id);
}

export function procedureFiles<T>(id: string, kind: string, shape: EntryShape): StateFiles<T> {
  return new StateFiles(join('procedures', id, kind), shape);
}

/** Entries of one kind, a file each, so that two processes never write the same one by chance. */
export class StateFiles<T> {
  readonly #kind: string;
  readonly #shape: EntryShape | undefined;

  constructor(kind: string, shape?: EntryShape) {
    this.#kind = kind;
    this.#shape = shape;
  }

  get(key: string): T | undefined {
    return this.#read(this.#pathOf(key)).entry;
  }

  /** Tells whether there is a file for the key, without reading it. */
  has(key: string): boolean {
    return existsSync(this.#pathOf(key));
  }

  all(exceptKeys: Iterable<string> = []): T[] {
    const skipped = new Set([...exceptKeys].map((key) => this.#pathOf(key)));
    return listEntryFiles(this.#kind).flatMap((path) =>
      skipped.has(path) ? [] : (this.#read(path).entry ?? []),
    );
  }

  /** The paths of the files that are ignored because they are damaged. With a key, only its file. */
  listDamaged(key?: string): string[] {
    const paths = key === undefined ? listEntryFiles(this.#kind) : [this.#pathOf(key)];
    return paths.filter((path) => this.#read(path).isDamaged);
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
  #read(path: string): { readonly entry?: T | undefined; readonly isDamaged?: boolean } {
    try {
      const stored: { format: number; entry?: T } = JSON.parse(readFileSync(path, 'utf8'));
      if (stored.format > FORMAT) return {};
      const isSound = stored.format === FORMAT && this.#shape?.safeParse(stored.entry).success;
      return isSound === false ? { isDamaged: true } : { entry: stored.entry };
    } catch {
      return { isDamaged: existsSync(path) };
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

function listEntryFiles(kind: string): string[] {
  const folder = join(stateFolder(), kind);
  try {
    const names = readdirSync(folder).filter((name) => name.endsWith('.json'));
    return names.map((name) => join(folder, name));
  } catch {
    return [];
  }
}
