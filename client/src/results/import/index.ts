// Imports files, folders and pasted text into a store, and says what was left out.
import { readdirSync, statSync } from 'node:fs';
import { relative, sep, dirname, join } from 'node:path';
import { describeError } from '#common/errors';
import { tryStat } from '#common/files/disk';
import { groupBy } from '#common/lists';
import { listed, grouped } from '#common/words';
import type { ImportTools, Rejection, TextSource } from '#formats/importer';
import type { Store, StoredRecord } from '../store';
import { KNOWN_FORMATS, readFolder } from './importers';
import { fileSource, isBinary } from './source';
import { storeImported, type StoredImport } from './storing';

const MOST_NAMED = 20;
const MOST_FAILURES = 5;
const MOST_ENTRIES = 50_000;

/** The files were read, but gave no result. */
export class ImportError extends Error {}

export interface ImportOptions extends ImportTools {
  readonly store: Store;
  readonly label?: string | undefined;
  /** Called for the files that were left out, where others gave a result. */
  readonly onSkipped?: (message: string) => void;
  /** Called where results that were imported before lose their label to the new one. */
  readonly onRelabelled?: (message: string) => void;
}

export interface ImportOutcome {
  /** In the order of the paths. */
  readonly records: StoredRecord[];
  /** Why some of the paths gave no result. */
  readonly failure?: ImportError | undefined;
}

/** A folder gives the runs in it and below it. Files that are named together may be one run's. */
export async function importPaths(
  paths: readonly string[],
  options: ImportOptions,
): Promise<ImportOutcome> {
  const skipped: string[] = [];
  const found = paths.flatMap((path) => (isFolder(path) ? listFolder(path, skipped) : [path]));
  // One run may leave several files, so those of a folder are read together.
  const folders = [...groupBy(new Set(found), dirname).values()];
  const open = (file: string): TextSource[] => {
    try {
      return [fileSource(file)];
    } catch (error) {
      if (paths.includes(file)) throw new Error(cannotRead(file, error), { cause: error });
      skipped.push(cannotRead(file, error));
      return [];
    }
  };
  const sources = folders.map((files) => files.flatMap(open));
  for (const message of skipped) options.onSkipped?.(message);
  return importAll(paths, sources, options);
}

export function importSource(source: TextSource, options: ImportOptions): Promise<ImportOutcome> {
  return importAll([source.name], [[source]], options);
}

async function importAll(
  paths: readonly string[],
  folders: readonly (readonly TextSource[])[],
  options: ImportOptions,
): Promise<ImportOutcome> {
  const stored: (StoredImport & { sources: readonly TextSource[] })[] = [];
  const rejections: Rejection[] = [];
  try {
    for (const sources of folders) {
      const folder = await readFolder(sources, options);
      rejections.push(...folder.rejections);
      for (const run of folder.runs) {
        const result = await storeImported(run, options.store, options.label);
        stored.push({ ...result, sources: run.sources });
      }
    }
  } finally {
    for (const message of describeRelabelled(stored)) options.onRelabelled?.(message);
  }

  const records = new Map<string, StoredRecord>();
  const failures = new Set<string>();
  for (const path of paths) {
    const isInside = ({ name }: TextSource): boolean =>
      paths.length === 1 || name === path || name.startsWith(path + sep);
    const own = stored.filter(({ sources }) => sources.some(isInside));
    for (const { record } of own) records.set(record.id, record);
    const rejected = rejections.filter(({ source }) => isInside(source));
    const messages = rejected
      .filter(({ isCompanion }) => !isCompanion)
      .map(({ source, reason }) => `${source.name} ${reason}`);
    if (own.length > 0) {
      const used = new Set([
        ...own.flatMap((run) => run.sources),
        ...rejected.map((one) => one.source),
      ]);
      const unused = folders.flat().filter((source) => !used.has(source));
      for (const message of [...messages, ...describeUnused(path, unused)]) {
        options.onSkipped?.(message);
      }
    } else if (rejected.length === 0) failures.add(describeUnknown(path, folders.flat()));
    else for (const message of messages) failures.add(message);
  }
  return { records: [...records.values()], failure: toImportError([...failures]) };
}

/** A sentence for each label that was replaced. */
function describeRelabelled(stored: readonly StoredImport[]): string[] {
  return [...groupBy(stored, ({ replacedLabel }) => replacedLabel)].flatMap(([old, same]) => {
    if (old === undefined) return [];
    const names = same.map(({ record }) => `${record.imported?.from} (${record.id})`);
    const label = same[0]?.record.label;
    const [verb, pronoun] = same.length === 1 ? ['was', 'It has'] : ['were', 'They have'];
    const now = label === undefined ? 'no label' : `the label "${label}"`;
    return `${listed(names, 'and', MOST_NAMED)} ${verb} already imported with the label "${old}". ${pronoun} ${now} now.`;
  });
}

function describeUnused(folder: string, unused: readonly TextSource[]): string[] {
  const names = unused
    .filter(({ name }) => name.startsWith(folder + sep))
    .map(({ name }) => relative(folder, name));
  if (names.length === 0) return [];
  const verb = names.length === 1 ? 'is' : 'are';
  return [`${listed(names, 'and', MOST_NAMED)} in ${folder} ${verb} not in a known format.`];
}

function describeUnknown(path: string, sources: readonly TextSource[]): string {
  const source = sources.find(({ name }) => name === path);
  if (!source) return `No file in ${path} is in a known format.`;
  if (source.head.trim() === '') return `${path} is empty.`;
  if (!isBinary(source)) return `${path} is not in a known format.`;
  return `${path} is not in a known format: it is not text. If it is an archive, unpack it. If it is in UTF-16, save it as UTF-8.`;
}

function toImportError(messages: readonly string[]): ImportError | undefined {
  if (messages.length === 0) return undefined;
  const shown = messages.slice(0, MOST_FAILURES);
  const more = messages.length - shown.length;
  if (more > 0) shown.push(`${more} more could not be imported either.`);
  return new ImportError(`${shown.join(' ')} ${KNOWN_FORMATS}`);
}

function cannotRead(path: string, error: unknown): string {
  return `${path} cannot be read: ${describeError(error)}.`;
}

function isFolder(path: string): boolean {
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory())
      throw new Error('it is not a regular file or a folder');
    return stats.isDirectory();
  } catch (error) {
    throw new Error(cannotRead(path, error), { cause: error });
  }
}

/** Hidden folders are left out, the records' own among them, and so are links to folders. */
function listFolder(top: string, skipped: string[]): string[] {
  const folders = [top];
  const files: string[] = [];
  for (const folder of folders) {
    try {
      const entries = readdirSync(folder, { withFileTypes: true });
      for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
        const path = join(folder, entry.name);
        if (entry.isFile() || (entry.isSymbolicLink() && tryStat(path)?.isFile())) files.push(path);
        else if (entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name)) folders.push(path);
      }
    } catch (error) {
      if (folder === top) throw new Error(cannotRead(top, error), { cause: error });
      skipped.push(cannotRead(folder, error));
    }
    if (files.length + folders.length > MOST_ENTRIES) {
      const most = grouped(MOST_ENTRIES);
      throw new ImportError(
        `${top} has more than ${most} files. Import the folders of the individual runs instead.`,
      );
    }
  }
  return files;
}
