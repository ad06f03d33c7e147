import { relative, sep } from 'node:path';
import { listed } from '#common/words';
import type { Store, Stored } from '../store';
import { cannotRead, listFiles } from './folders';
import { KNOWN_FORMATS, readFolder, type SkippedFiles } from './importers';
import { ImportError, type TextSource, type ImportTools } from '#formats/importer';
import { fileSource, isBinary } from '#formats/source';
import { storeImported } from './storing';

const MOST_NAMED = 20;

export interface ImportOptions extends ImportTools {
  readonly store: Store;
  readonly label?: string | undefined;
  /** Hears of the files that were left out, where others gave a result. */
  readonly onSkipped?: (message: string) => void;
}

export interface ImportOutcome {
  /** In the order of the paths. */
  readonly records: Stored[];
  /** Why some of the paths gave no result. */
  readonly failure?: ImportError | undefined;
}

/** A folder gives the runs in it and below it. Files that are named together may be one run's. */
export async function importPaths(
  paths: readonly string[],
  importing: ImportOptions,
): Promise<ImportOutcome> {
  const found = listFiles(paths);
  const sources: TextSource[][] = [];
  const skipped = [...found.faults];
  for (const files of found.folders) sources.push(await openSources(files, paths, skipped));
  for (const message of skipped) importing.onSkipped?.(message);
  return importAll(paths, sources, importing);
}

export async function importPath(path: string, importing: ImportOptions): Promise<Stored[]> {
  return recordsOf(await importPaths([path], importing));
}

export async function importSources(
  name: string,
  sources: readonly TextSource[],
  importing: ImportOptions,
): Promise<Stored[]> {
  return recordsOf(await importAll([name], [sources], importing));
}

function recordsOf({ records, failure }: ImportOutcome): Stored[] {
  if (failure) throw failure;
  return records;
}

async function openSources(
  files: readonly string[],
  named: readonly string[],
  skipped: string[],
): Promise<TextSource[]> {
  const sources: TextSource[] = [];
  for (const file of files) {
    try {
      sources.push(await fileSource(file));
    } catch (error) {
      if (named.includes(file)) throw new Error(cannotRead(file, error), { cause: error });
      skipped.push(cannotRead(file, error));
    }
  }
  return sources;
}

async function importAll(
  paths: readonly string[],
  folders: readonly (readonly TextSource[])[],
  importing: ImportOptions,
): Promise<ImportOutcome> {
  const stored: { record: Stored; names: string[] }[] = [];
  const faults: SkippedFiles[] = [];
  for (const sources of folders) {
    const sorting = await readFolder(sources, importing);
    faults.push(...sorting.faults);
    for (const imported of sorting.results) {
      const record = await storeImported(imported, importing.store, importing.label);
      stored.push({ record, names: imported.sources.map(({ name }) => name) });
    }
  }

  const records = new Map<string, Stored>();
  const failures = new Set<string>();
  for (const path of paths) {
    const isInside = ({ names }: { names: readonly string[] }): boolean =>
      paths.length === 1 || names.some((name) => name === path || name.startsWith(path + sep));
    const own = stored.filter(isInside);
    for (const { record } of own) records.set(record.id, record);
    const ownFaults = faults.filter(isInside);
    const messages = ownFaults
      .filter(({ isHarmless }) => !isHarmless)
      .map(({ message }) => message);
    if (own.length > 0) {
      const used = new Set([...own, ...ownFaults].flatMap(({ names }) => names));
      const unused = folders.flat().filter(({ name }) => !used.has(name));
      for (const message of [...messages, ...describeUnused(path, unused)]) {
        importing.onSkipped?.(message);
      }
    } else if (ownFaults.length === 0) failures.add(describeUnknown(path, folders.flat()));
    else for (const message of messages) failures.add(message);
  }
  return { records: [...records.values()], failure: toImportError([...failures]) };
}

function describeUnused(folder: string, unused: readonly TextSource[]): string[] {
  const names = unused
    .filter(({ name }) => name.startsWith(folder + sep))
    .map(({ name }) => relative(folder, name));
  if (names.length === 0) return [];
  const verb = names.length === 1 ? 'is' : 'are';
  return [`${listed(names, 'and', MOST_NAMED)} in ${folder} ${verb} of no known format.`];
}

function describeUnknown(path: string, sources: readonly TextSource[]): string {
  const source = sources.find(({ name }) => name === path);
  if (!source) return `No file in ${path} is of a known format.`;
  if (source.head.trim() === '') return `${path} is empty.`;
  const remedy = isBinary(source) ? ': it is not text. If it is an archive, unpack it' : '';
  return `${path} is of no known format${remedy}.`;
}

function toImportError(messages: readonly string[]): ImportError | undefined {
  if (messages.length === 0) return undefined;
  const shown = messages.slice(0, 5);
  if (messages.length > 5) shown.push(`So it is with ${messages.length - 5} more.`);
  return new ImportError(`${shown.join(' ')} ${KNOWN_FORMATS}`);
}
