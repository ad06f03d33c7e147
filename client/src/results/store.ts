import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { errorCode, reasonOf } from '../../../server/src/common/errors';
import { CONFIGURATION_FILE, foldersUpward } from '../../../server/src/files/configuration';
import { fingerprint, type Plan } from '../../../server/src/plan';
import { writeAtomically } from './atomic';
import type { RunRecord } from './record';
import { parseRecord } from './schema';

const FOLDER = '.benchlens';

export interface Stored extends RunRecord {
  /** Kept beside the record, which never changes once it is finished. */
  readonly label?: string | undefined;
}

export interface Listing {
  /** Newest first. */
  readonly records: readonly Stored[];
  /** A sentence for each record that could not be read. It is left alone. */
  readonly complaints: readonly string[];
}

/** The records under one `.benchlens`. A file is read again only when it has changed. */
export class Store {
  readonly root: string;
  readonly #known = new Map<string, { version: string; read: Stored | string }>();

  constructor(root: string) {
    this.root = root;
  }

  /** The nearest folder, from this one upward, that has results or a configuration. */
  static rootFor(folder: string, fallback: string): string {
    const isRoot = (candidate: string): boolean =>
      [FOLDER, CONFIGURATION_FILE].some((name) => existsSync(join(candidate, name)));
    return foldersUpward(folder).find(isRoot) ?? fallback;
  }

  /** Ids sort by time, and two processes never make the same. */
  static newId(now: Date): string {
    const time = now
      .toISOString()
      .replace(/[-:]|\..*/g, '')
      .replace('T', '-');
    return `${time}-${randomBytes(3).toString('hex')}`;
  }

  /** How a record names a profile. */
  nameOf(profilePath: string): string {
    return relative(this.root, profilePath).split(sep).join('/');
  }

  pathOf({ profile }: RunRecord): string {
    return resolve(this.root, profile);
  }

  folderOf(id: string): string {
    return join(this.root, FOLDER, 'results', id);
  }

  create(
    record: RunRecord,
    { sources, label }: { sources: Plan['sources']; label: string | undefined },
  ): void {
    const folder = this.folderOf(record.id);
    mkdirSync(join(folder, 'profile'), { recursive: true });
    sources.forEach(({ path, text }, index) => {
      const name = index === 0 ? basename(path) : `include-${index}-${basename(path)}`;
      writeAtomically(join(folder, 'profile', name), text);
    });
    if (label !== undefined) writeAtomically(join(folder, 'label.txt'), label);
    this.save(record);
  }

  createImported(record: RunRecord, files: ReadonlyMap<string, string>): void {
    const folder = this.folderOf(record.id);
    if (existsSync(join(folder, 'result.json'))) {
      throw new Error(`${folder} holds a record that cannot be read. Move it away first.`);
    }
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeAtomically(join(folder, name), text);
    }
    this.save(record);
  }

  save(record: RunRecord): void {
    writeAtomically(join(this.folderOf(record.id), 'result.json'), `${JSON.stringify(record)}\n`);
  }

  setLabel(id: string, label: string): void {
    writeAtomically(join(this.folderOf(id), 'label.txt'), label);
  }

  get(id: string): Stored | undefined {
    const read = this.#read(id);
    return typeof read === 'string' ? undefined : read;
  }

  list(): Listing {
    const folder = this.folderOf('');
    const ids = existsSync(folder) ? readdirSync(folder) : [];
    const all = ids.map((id) => this.#read(id));
    const records = all.filter((read) => typeof read === 'object');
    return {
      records: records.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt)),
      complaints: all.filter((read) => typeof read === 'string'),
    };
  }

  #read(id: string): Stored | string | undefined {
    const path = join(this.folderOf(id), 'result.json');
    const labelPath = join(this.folderOf(id), 'label.txt');
    try {
      const stats = statSync(path);
      if (!stats.isFile()) return `${path} is no plain file.`;
      const labelled = statSync(labelPath, { throwIfNoEntry: false });
      const version = [stats.ino, stats.mtimeMs, stats.size, labelled?.mtimeMs].join();
      const known = this.#known.get(id);
      if (known?.version === version) return known.read;
      const parsed = parseRecord(readFileSync(path, 'utf8'));
      const label = labelled?.isFile() ? readFileSync(labelPath, 'utf8') : undefined;
      const read =
        typeof parsed === 'string' ? `${path} ${parsed}.` : { ...refreshed(parsed), id, label };
      this.#known.set(id, { version, read });
      return read;
    } catch (error) {
      // A folder without the file is a record that is just being made, or no record at all.
      const isNone = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
      return isNone ? undefined : `${path} cannot be read: ${reasonOf(error)}.`;
    }
  }
}

/** Fingerprints are derived, so a record keeps its place if their rule changes. */
function refreshed(record: RunRecord): RunRecord {
  const points = record.points.map((point) => ({
    ...point,
    fingerprint: fingerprint(point.parameters),
  }));
  return { ...record, points };
}
