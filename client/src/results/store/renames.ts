// What the profile of a record is called now. A record never changes, so it keeps the old name.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod/mini';
import { groupBy, memoize } from '#common/lists';
import type { RunRecord } from '#common/record';
import { storageKey } from '../match/identity';
import type { Store } from './index';

/** Has a line of JSON for each rename that was made in the editor. */
const RENAMES_FILE = 'renames.jsonl';

const renameSchema = z.object({ from: z.string(), to: z.string(), at: z.iso.datetime() });

type Rename = z.infer<typeof renameSchema>;

/** Gives the present name of a record's profile. */
export type ProfileNamer = (record: RunRecord) => string;

/** The fingerprints of the points that profiles plan, by their names. */
export type PlannedPoints = ReadonlyMap<string, readonly string[]>;

interface KnownProfile {
  readonly name: string;
  /** Newest first. */
  readonly records: readonly RunRecord[];
  readonly fingerprints: ReadonlySet<string>;
}

const listFingerprints = memoize(({ points }: RunRecord) => points.map((one) => one.fingerprint));

/** Notes that a file or a folder was renamed, if that concerns any of these records. */
export function recordRename(
  store: Store,
  records: readonly RunRecord[],
  paths: { readonly from: string; readonly to: string },
): void {
  const [from, to] = [store.profileName(paths.from), store.profileName(paths.to)];
  const nameOf = applyRenames(readRenames(store));
  if (!records.some((record) => !record.imported && isWithin(nameOf(record), from))) return;
  const rename: Rename = { from, to, at: new Date().toISOString() };
  // The line break comes first, so that a line that was cut short does not spoil this one.
  appendFileSync(renamesPath(store), `\n${JSON.stringify(rename)}`);
}

/**
 * Follows the renames that were noted, and infers the others: a profile whose file is gone became
 * one that has a point in common with it, and that had not run before. `records` come newest first.
 */
export function followRenames(
  store: Store,
  records: readonly RunRecord[],
  planned: PlannedPoints = new Map(),
): ProfileNamer {
  const nameOf = applyRenames(readRenames(store));
  const byName = groupBy(
    records.filter(({ imported }) => !imported),
    nameOf,
  );
  const names = [...new Set([...byName.keys(), ...planned.keys()])];
  const goneNames = names.filter((name) => !existsSync(join(store.root, name)));
  const describe = (name: string): KnownProfile => {
    const own = byName.get(name) ?? [];
    const fingerprints = new Set([...own.flatMap(listFingerprints), ...(planned.get(name) ?? [])]);
    return { name, records: own, fingerprints };
  };
  const gone = goneNames.filter((name) => byName.has(name)).map(describe);
  const present = gone.length > 0 ? names.filter((name) => !goneNames.includes(name)) : [];
  const successors = findSuccessors(gone, present.map(describe));
  return (record) => {
    if (record.imported) return record.profile;
    const name = nameOf(record);
    return successors.get(name) ?? name;
  };
}

/** Where several could have taken over from one, it is the most similar path, and then the first to run. */
function findSuccessors(
  gone: readonly KnownProfile[],
  present: readonly KnownProfile[],
): Map<string, string> {
  const claims = present
    .toSorted((a, b) => firstRunTime(a) - firstRunTime(b) || a.name.localeCompare(b.name))
    .flatMap((later) =>
      listPredecessors(later, gone).map(({ name }) => [name, later.name] as const),
    )
    .toSorted((a, b) => pathSimilarity(...b) - pathSimilarity(...a));
  return new Map(claims.toReversed());
}

function listPredecessors(later: KnownProfile, gone: readonly KnownProfile[]): KnownProfile[] {
  const candidates = gone.filter(
    ({ records: [last], fingerprints }) =>
      last !== undefined &&
      Date.parse(last.startedAt) <= firstRunTime(later) &&
      [...fingerprints].some((fingerprint) => later.fingerprints.has(fingerprint)),
  );
  const most = Math.max(...candidates.map(({ name }) => pathSimilarity(name, later.name)));
  const closest = candidates.filter(({ name }) => pathSimilarity(name, later.name) === most);
  const folders = new Set(closest.map(({ name }) => posix.dirname(name)));
  const storage = new Set(
    closest.map(({ records: [last] }) => storageKey(last?.environment ?? {})),
  );
  // One text in two folders may have measured two disks, and nothing says which of them this one is.
  if (folders.size > 1 && storage.size > 1) return [];
  return candidates.filter(({ name }) => folders.has(posix.dirname(name)));
}

function firstRunTime({ records }: KnownProfile): number {
  const first = records.at(-1);
  return first ? Date.parse(first.startedAt) : Number.MAX_SAFE_INTEGER;
}

/** Highest within one folder, and otherwise the number of final parts that the paths share. */
function pathSimilarity(a: string, b: string): number {
  if (posix.dirname(a) === posix.dirname(b)) return Number.MAX_SAFE_INTEGER;
  const ofB = b.split('/').toReversed();
  const ofA = a.split('/').toReversed();
  const differsAt = ofA.findIndex((part, index) => part !== ofB[index]);
  return differsAt < 0 ? ofA.length : differsAt;
}

/** A rename concerns only earlier runs, since a new file may have taken the old name. */
function applyRenames(renames: readonly Rename[]): ProfileNamer {
  return ({ profile, startedAt }) =>
    renames.reduce(
      (name, { from, to, at }) =>
        isWithin(name, from) && Date.parse(startedAt) <= Date.parse(at)
          ? to + name.slice(from.length)
          : name,
      profile,
    );
}

function isWithin(name: string, fileOrFolder: string): boolean {
  return name === fileOrFolder || name.startsWith(`${fileOrFolder}/`);
}

/** What cannot be read is skipped. Those renames are then inferred like any other. */
function readRenames(store: Store): Rename[] {
  const parse = (line: string): Rename[] => {
    try {
      return [renameSchema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  };
  try {
    return readFileSync(renamesPath(store), 'utf8').trim().split('\n').flatMap(parse);
  } catch {
    return [];
  }
}

function renamesPath(store: Store): string {
  return join(store.folderOf(''), '..', RENAMES_FILE);
}
