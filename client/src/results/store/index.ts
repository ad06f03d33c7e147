import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { CONFIGURATION_FILE, foldersUpward } from '#common/configuration';
import { errorCode, describeError } from '#common/errors';
import { makeFolder, removePath, writeAtomically } from '#common/files/atomic';
import { tryStat } from '#common/files/disk';
import { resolvePath } from '#common/paths';
import type { Plan } from '#common/plan';
import { newestFirst, type RunRecord } from '#common/record';
import { hideSecrets } from '#common/secrets';
import { FILES, readSummary, readWhole, readFileStamps, writeRecord } from './recordFiles';
import type { ReadResult, StoredRecord } from './recordFiles';
import { followRenames, type ProfileNamer } from './renames';

const FOLDER = '.benchlens';

const GITIGNORE = `# Results name hosts and disks, so Git ignores them. To commit them, delete this file.
*
`;

export type { StoredRecord };

export interface Listing {
  /** Newest first. */
  readonly records: readonly StoredRecord[];
  /** A sentence for each record that could not be read. It is left alone. */
  readonly errors: readonly string[];
}

/** The records under one `.benchlens`. A file is read again only when it has changed. */
export class Store {
  readonly root: string;
  readonly #known = new Map<string, { version: string; read: ReadResult }>();

  constructor(root: string) {
    this.root = resolvePath(root);
  }

  /** The nearest folder, from this one upward, that has results or a configuration. */
  static findRoot(folder: string, fallback: string): string {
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
  profileName(profilePath: string): string {
    return relative(this.root, profilePath).split(sep).join('/');
  }

  profilePath({ profile }: RunRecord): string {
    return resolve(this.root, profile);
  }

  folderOf(id: string): string {
    return join(this.root, FOLDER, 'results', id);
  }

  /** Only a new `.benchlens` gets a `.gitignore`, so a deleted one is not written again. */
  makeRecordFolder(id: string): string {
    const top = join(this.root, FOLDER);
    if (!existsSync(top)) {
      makeFolder(top);
      writeAtomically(join(top, '.gitignore'), GITIGNORE);
    }
    makeFolder(this.folderOf(id));
    return this.folderOf(id);
  }

  create(
    record: RunRecord,
    { sources, label }: { sources: Plan['sources']; label: string | undefined },
  ): void {
    const folder = this.makeRecordFolder(record.id);
    try {
      this.keepProfile(record.id, sources);
      if (label !== undefined) this.setLabel(record.id, label);
      this.save(record);
    } catch (error) {
      removePath(folder);
      throw error;
    }
  }

  /** Keeps the profile as it was run, as far as the record's folder lacks it. */
  keepProfile(id: string, sources: Plan['sources']): void {
    const folder = join(this.makeRecordFolder(id), 'profile');
    makeFolder(folder);
    sources.forEach(({ path, text }, index) => {
      const name = index === 0 ? basename(path) : `include-${index}-${basename(path)}`;
      if (!existsSync(join(folder, name))) writeAtomically(join(folder, name), text);
    });
  }

  createImported(record: RunRecord, files: ReadonlyMap<string, string>): void {
    const folder = this.folderOf(record.id);
    if (typeof readWhole(folder) === 'string') {
      throw new Error(
        `${folder} holds a record that cannot be read. Move that folder out of .benchlens, and import again.`,
      );
    }
    this.makeRecordFolder(record.id);
    for (const [name, text] of files) {
      makeFolder(dirname(join(folder, name)));
      writeAtomically(join(folder, name), text);
    }
    this.save(record);
  }

  save(record: RunRecord): void {
    writeRecord(this.folderOf(record.id), record);
    this.#markChanged();
  }

  /** An empty label removes it. */
  setLabel(id: string, label: string): void {
    this.#note(id, FILES.label, hideSecrets(label));
  }

  /** A profile has one baseline, so the previous one is cleared. */
  setBaseline(record: RunRecord, profileOf?: ProfileNamer): void {
    const { id, imported } = record;
    const { records } = this.list();
    const nameOf = profileOf ?? followRenames(this, records);
    const before = records.filter(
      (other) =>
        other.baselineSince &&
        other.id !== id &&
        (imported ? other.imported : nameOf(other) === nameOf(record)),
    );
    this.#note(id, FILES.baseline, new Date().toISOString());
    for (const other of before) this.clearBaseline(other.id);
  }

  clearBaseline(id: string): void {
    this.#note(id, FILES.baseline, '');
  }

  /** The record is deleted first, so that a crash leaves no record without its profile. */
  delete(id: string): void {
    removePath(join(this.folderOf(id), FILES.record));
    removePath(this.folderOf(id));
  }

  /** The whole record. */
  get(id: string): StoredRecord | undefined {
    const read = this.read(id);
    return typeof read === 'string' ? undefined : read;
  }

  /** The same, or why it cannot be read. */
  read(id: string): ReadResult {
    const folder = this.folderOf(id);
    return id === basename(id) && existsSync(folder) ? readWhole(folder) : undefined;
  }

  /** Summaries: their points have no intervals and no histograms. */
  list(): Listing {
    return toListing([...this.summaries()]);
  }

  /** The same one by one, so that a caller can yield to the event loop in between. */
  *summaries(): Generator<ReadResult> {
    const ids = this.listIds();
    for (const gone of this.#known.keys()) {
      if (!ids.has(gone)) this.#known.delete(gone);
    }
    for (const id of ids) {
      const version = readFileStamps(this.folderOf(id));
      const known = this.#known.get(id);
      const read = known?.version === version ? known.read : readSummary(this.folderOf(id));
      this.#known.set(id, { version, read });
      yield read;
    }
  }

  /** Changes when any process adds, saves, labels or deletes a record. It costs one system call. */
  readStamp(): string {
    const stats = tryStat(this.folderOf(''));
    return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.nlink}` : '';
  }

  listIds(): Set<string> {
    try {
      return new Set(readdirSync(this.folderOf('')));
    } catch (error) {
      if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return new Set();
      throw new Error(`${this.folderOf('')} cannot be read: ${describeError(error)}.`, {
        cause: error,
      });
    }
  }

  #note(id: string, name: string, text: string): void {
    const path = join(this.folderOf(id), name);
    if (text === '') removePath(path);
    else writeAtomically(path, text);
    this.#markChanged();
  }

  #markChanged(): void {
    try {
      utimesSync(this.folderOf(''), new Date(), new Date());
    } catch {
      // Only the folder's owner may set its time. The change itself is stored.
    }
  }
}

export function toListing(all: readonly ReadResult[]): Listing {
  const records = all.filter((read) => typeof read === 'object');
  return {
    records: records.toSorted(newestFirst),
    errors: all.filter((read) => typeof read === 'string'),
  };
}
