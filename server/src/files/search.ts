// Finds the text files in some folders that may include a profile's file.
import { readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { errorCode, describeError } from '#common/errors';
import { SAMPLE_LENGTH, detectByName, detectByText } from '#common/languages';
import { isUnreadable, MAX_FILE_BYTES, type SourceFile } from '#common/source';
import { grouped } from '#common/words';
import { decode, decodeSource } from '#common/files/decode';
import { disk, readBytes } from '#common/files/disk';
import type { ServerAdapter, RenameSupport } from '../languages/shared/adapter';

interface SearchScope {
  readonly language: ServerAdapter;
  readonly renaming: RenameSupport;
  /** Searched with all that is below them. */
  readonly trees: readonly string[];
  /** Searched without their subfolders. */
  readonly folders: readonly string[];
  /** The real paths of the folders that need no search. Each searched one is added. */
  readonly seen: Set<string>;
  readonly maxEntries?: number;
}

interface SearchResult {
  readonly files: SourceFile[];
  /** What could not be searched, each as whole sentences with the next step. */
  readonly problems: string[];
}

const MAX_ENTRIES = 100_000;

/** Histories, packages, and records with their copies of profiles. */
const SKIPPED_FOLDER = /^(\.benchlens|\.git|\.hg|\.svn|node_modules|lost\+found)$/;

/** What looks like a plain file in these can be a device's register. */
const SYSTEM_PATH = /^\/(proc|sys)(\/|$)|^\/dev(?!\/shm(\/|$))(\/|$)/;

/** The path has gone since it was listed, or is a link that leads nowhere. */
const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP']);

const PROBE_BYTES = 4096;
const SLICE_MS = 10;

/** `pause` is awaited after each file and folder, and ends the search by throwing. */
export async function searchForIncluders(
  scope: SearchScope,
  pause: () => Promise<void>,
): Promise<SearchResult> {
  const files: SourceFile[] = [];
  const problems: string[] = [];
  for (const path of await listFiles(scope, problems, pause)) {
    attempt(path, problems, () => {
      const file = readIfProfile(path, scope, problems);
      if (file && scope.renaming.listIncludedPaths(file).length > 0) files.push(file);
    });
    await pause();
  }
  return { files, problems };
}

/** Files are read synchronously, which is quickest, so other requests are served at these pauses. */
export function createPause(throwIfCancelled: () => void): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    throwIfCancelled();
    since = performance.now();
  };
}

/** The one name of a file that links give several. A file that is on no disk keeps its own. */
export function resolveLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

async function listFiles(
  { trees, folders, seen, renaming, maxEntries = MAX_ENTRIES }: SearchScope,
  problems: string[],
  pause: () => Promise<void>,
): Promise<string[]> {
  const files: string[] = [];
  let count = 0;
  // The trees come first, since a folder is listed only once.
  for (const start of [...trees, ...folders]) {
    const isTree = trees.includes(start);
    const [plain, linked]: [string[], string[]] = [[start], []];
    // Links come last, so that a folder is listed under its real path where that is in the tree.
    for (let folder; (folder = plain.pop() ?? linked.pop()) !== undefined;) {
      const real = resolveLinks(folder);
      if (seen.has(real) || SYSTEM_PATH.test(real)) continue;
      seen.add(real);
      const entries = attempt(folder, problems, () => readdirSync(folder, { withFileTypes: true }));
      for (const entry of entries ?? []) {
        if (SKIPPED_FOLDER.test(entry.name) || renaming.generatedNames.test(entry.name)) continue;
        if (++count > maxEntries) {
          problems.unshift(
            `The search reached its limit of ${grouped(maxEntries)} files and folders in ${start}. Open a smaller folder that contains the profiles.`,
          );
          return [];
        }
        const path = join(folder, entry.name);
        const type = entry.isSymbolicLink() ? attempt(path, problems, statLink) : entry;
        if (type?.isFile()) files.push(path);
        else if (isTree && type?.isDirectory()) (type === entry ? plain : linked).push(path);
      }
      await pause();
    }
  }
  return files;
}

function statLink(path: string): Stats | undefined {
  return SYSTEM_PATH.test(resolveLinks(path)) ? undefined : statSync(path);
}

/** A data file is recognised by its size or by its first bytes, and a log by its first lines. */
function readIfProfile(
  path: string,
  scope: SearchScope,
  problems: string[],
): SourceFile | undefined {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size === 0) return undefined;
  const isNamed = detectByName(path) === scope.language.name;
  if (!isNamed && stats.size > MAX_FILE_BYTES) return undefined;
  const probe = decodeSource(path, readBytes(path, 0, PROBE_BYTES));
  if (probe.text.includes('\0')) {
    // Other programs give their binary files the same extensions.
    if (!isNamed || !scope.language.includePattern.test(probe.text)) return undefined;
  } else if (stats.size <= PROBE_BYTES) {
    return probe;
  } else if (!isNamed && !startsLikeProfile(decode(readBytes(path, 0, SAMPLE_LENGTH)), scope)) {
    return undefined;
  }
  const file = disk.read(path);
  if (!isUnreadable(file)) return file;
  if (file.cause !== 'missing') {
    problems.push(`${path} ${file.reason}. Correct that, or move it out of the folder.`);
  }
  return undefined;
}

function startsLikeProfile(start: string, { language, renaming }: SearchScope): boolean {
  const wholeLines = start.slice(0, start.lastIndexOf('\n') + 1);
  return (
    detectByText(start) === language.name ||
    (wholeLines !== '' && renaming.hasOnlyParameters(wholeLines))
  );
}

/** A failure becomes one of the `problems`, unless the path is simply not there. */
function attempt<T>(path: string, problems: string[], read: (path: string) => T): T | undefined {
  try {
    return read(path);
  } catch (error) {
    if (ABSENT.has(errorCode(error) ?? '')) return undefined;
    problems.push(
      `${path} cannot be read: ${describeError(error)}. Make it readable, or move it out of the folder.`,
    );
    return undefined;
  }
}
