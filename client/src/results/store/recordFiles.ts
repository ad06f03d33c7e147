// The files in a record's folder. `result.json` is the record, and the others may be missing.
import { lstatSync, readdirSync, readFileSync, rmSync, statSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode, describeError } from '#common/errors';
import { writeAtomically } from '#common/files/atomic';
import { decode } from '#common/files/decode';
import { tryStat } from '#common/files/disk';
import { withPlainSpaces } from '#common/pasted';
import { fingerprint } from '#common/plan';
import type { Point, RunRecord } from '#common/record';
import { Secrets } from '#common/secrets';
import { withQualityWarnings } from '../quality';
import { parseRecord } from './schema';
import { findRecordedSecrets, hasHiddenSecrets, hideInRecord } from './secrets';

export const FILES = {
  record: 'result.json',
  /** The record without its intervals and histograms, so that thousands can be listed. */
  summary: 'summary.json',
  label: 'label.txt',
  baseline: 'baseline.txt',
} as const;

const INCLUDED = /^include-(\d+)-/;

/** The records of a profile repeat their parameters, so equal ones share an object and a digest. */
const interned = new Map<string, Pick<Point, 'parameters' | 'fingerprint'>>();
const MOST_INTERNED = 2000;

export interface StoredRecord extends RunRecord {
  /** Kept beside the record, which never changes once it is finished. */
  readonly label?: string | undefined;
  /** When it was made the baseline of its profile. */
  readonly baselineSince?: string | undefined;
}

/** A record, a sentence that says why it cannot be read, or nothing where there is no record. */
export type ReadResult = StoredRecord | string | undefined;

export function writeRecord(folder: string, given: StoredRecord): void {
  const { label: _label, baselineSince: _since, ...unchecked } = given;
  const record = withQualityWarnings(unchecked);
  const text = `${JSON.stringify(record)}\n`;
  writeAtomically(join(folder, FILES.record), text);
  const summary = { ...summarise(record), recordBytes: Buffer.byteLength(text) };
  try {
    writeAtomically(join(folder, FILES.summary), JSON.stringify(summary));
  } catch {
    // The record is safe, and can be listed without this.
    rmSync(join(folder, FILES.summary), { force: true });
  }
}

export function readWhole(folder: string): ReadResult {
  return readWith(folder, () => readRecordFile(folder));
}

export function readSummary(folder: string): ReadResult {
  return readWith(folder, (stats) => {
    const kept = readSummaryFile(folder, stats);
    if (kept) return kept;
    const record = readRecordFile(folder);
    return typeof record === 'string' ? record : summarise(record);
  });
}

/** The profile as it was run, and then what it included. Symbolic links are skipped. */
export function listKeptProfiles(folder: string): { name: string; path: string }[] {
  const kept = join(folder, 'profile');
  if (!lstatSync(kept, { throwIfNoEntry: false })?.isDirectory()) return [];
  const placeOf = (name: string): number => Number(INCLUDED.exec(name)?.[1] ?? 0);
  return readdirSync(kept, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .toSorted((a, b) => placeOf(a.name) - placeOf(b.name))
    .map(({ name }) => ({ name: name.replace(INCLUDED, ''), path: join(kept, name) }));
}

export function readLabel(folder: string): string | undefined {
  return readNote(join(folder, FILES.label));
}

/** The secrets that a record's files hold in clear. `shown` is the record as it was read. */
export function readSecrets(folder: string, shown: RunRecord): Secrets {
  if (!hasHiddenSecrets(shown)) return new Secrets();
  const stats = tryStat(join(folder, FILES.record));
  const record = stats && (readSummaryFile(folder, stats) ?? readRecordFile(folder));
  return typeof record === 'object' ? findSecretsIn(folder, record) : new Secrets();
}

/** Changes whenever what `readSummary` gives may have. */
export function readFileStamps(folder: string): string {
  return [FILES.record, FILES.label, FILES.baseline]
    .map((name) => tryStat(join(folder, name)))
    .map((stats) => stats && `${stats.ino} ${stats.mtimeMs} ${stats.size}`)
    .join();
}

/** Labels that look the same are the same, however they were typed or pasted. */
export function normaliseLabel(text: string): string {
  return withPlainSpaces(text).normalize().trim();
}

function readWith(folder: string, read: (stats: Stats) => RunRecord | string): ReadResult {
  const path = join(folder, FILES.record);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return `${path} is not a regular file.`;
    const record = read(stats);
    if (typeof record === 'string') return `${path} ${record}.`;
    const label = readLabel(folder);
    const baselineSince = readNote(join(folder, FILES.baseline));
    const shown = hideInRecord(record, findSecretsIn(folder, record));
    const points = shown.points.map(recomputeFingerprint);
    return { ...shown, points, id: basename(folder), label, baselineSince };
  } catch (error) {
    // A folder without the file is a record that is just being made, or no record at all.
    const isNone = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
    return isNone ? undefined : `${path} cannot be read: ${describeError(error)}.`;
  }
}

/** The profile tells which variables stand for a password, and a failure may quote one from it. */
function findSecretsIn(folder: string, record: RunRecord): Secrets {
  const needsProfile = Object.keys(record.variables).length > 0 || record.problems.length > 0;
  try {
    const kept = needsProfile ? listKeptProfiles(folder) : [];
    const texts = kept.map(({ path }) => readFileSync(path, 'utf8'));
    return findRecordedSecrets(record, texts);
  } catch {
    // A record opens without its profile too.
    return findRecordedSecrets(record, []);
  }
}

/** A record that was never checked is checked here, or its lack of warnings would mislead. */
function readRecordFile(folder: string): RunRecord | string {
  const record = parseRecord(decode(readFileSync(join(folder, FILES.record))));
  return typeof record === 'string' ? record : withQualityWarnings(record);
}

/** Absent unless it was made from the record as that is now. */
function readSummaryFile(folder: string, record: Stats): RunRecord | undefined {
  const path = join(folder, FILES.summary);
  const stats = tryStat(path);
  if (!stats?.isFile() || stats.mtimeMs < record.mtimeMs) return undefined;
  const read: (RunRecord & { recordBytes?: number }) | string = parseRecord(
    readFileSync(path, 'utf8'),
  );
  if (typeof read === 'string') return undefined;
  const { recordBytes, ...summary } = read;
  return recordBytes === record.size ? summary : undefined;
}

function summarise(record: RunRecord): RunRecord {
  const points = record.points.map((point) => ({
    ...point,
    intervals: [],
    histogram: undefined,
    readHistogram: undefined,
    writeHistogram: undefined,
  }));
  return { ...record, points };
}

/** People edit these by hand, with whatever encoding and line end their editor has. */
function readNote(path: string): string | undefined {
  if (!tryStat(path)?.isFile()) return undefined;
  return normaliseLabel(decode(readFileSync(path))) || undefined;
}

/** Fingerprints are derived, so old records still match if the formula changes. */
function recomputeFingerprint(point: Point): Point {
  const { parameters } = point;
  const key = JSON.stringify(parameters);
  const known = interned.get(key) ?? { parameters, fingerprint: fingerprint(parameters) };
  if (interned.size >= MOST_INTERNED) interned.clear();
  interned.set(key, known);
  return { ...point, ...known };
}
