// The files in a record's folder. `result.json` is the record, and the others may be missing.
import { readFileSync, rmSync, statSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode, reasonOf } from '../../../server/src/common/errors';
import { withPlainSpaces } from '../../../server/src/common/pasted';
import { decode } from '../../../server/src/files/decode';
import { fingerprint } from '../../../server/src/plan';
import { writeAtomically } from './atomic';
import type { RunRecord } from './record';
import { parseRecord } from './schema';
import { judged } from './verdicts';

export const FILES = {
  record: 'result.json',
  /** The record without its intervals and histograms, so that thousands can be listed. */
  summary: 'summary.json',
  label: 'label.txt',
  baseline: 'baseline.txt',
} as const;

export interface Stored extends RunRecord {
  /** Kept beside the record, which never changes once it is finished. */
  readonly label?: string | undefined;
  /** When it was made the baseline of its profile. */
  readonly baselineSince?: string | undefined;
}

/** A record, a sentence that says why it cannot be read, or nothing where there is no record. */
export type Read = Stored | string | undefined;

export function writeRecord(folder: string, given: Stored): void {
  const { label: _label, baselineSince: _since, ...record } = { ...given, ...judged(given) };
  const text = `${JSON.stringify(record)}\n`;
  writeAtomically(join(folder, FILES.record), text);
  const summary = { ...summaryOf(record), recordBytes: Buffer.byteLength(text) };
  try {
    writeAtomically(join(folder, FILES.summary), JSON.stringify(summary));
  } catch {
    // The record is safe, and can be listed without this.
    rmSync(join(folder, FILES.summary), { force: true });
  }
}

export function readWhole(folder: string): Read {
  return reading(folder, () => parsedRecord(folder));
}

export function readSummary(folder: string): Read {
  return reading(folder, (stats) => {
    const kept = keptSummary(folder, stats);
    if (kept) return kept;
    const record = parsedRecord(folder);
    return typeof record === 'string' ? record : summaryOf(record);
  });
}

/** Changes whenever what `readSummary` gives may have. */
export function versionOf(folder: string): string {
  return [FILES.record, FILES.label, FILES.baseline]
    .map((name) => statsOf(join(folder, name)))
    .map((stats) => stats && `${stats.ino} ${stats.mtimeMs} ${stats.size}`)
    .join();
}

/** Labels that look the same are the same, however they were typed or pasted. */
export function plainLabel(text: string): string {
  return withPlainSpaces(text).normalize().trim();
}

function reading(folder: string, read: (stats: Stats) => RunRecord | string): Read {
  const path = join(folder, FILES.record);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return `${path} is no plain file.`;
    const record = read(stats);
    if (typeof record === 'string') return `${path} ${record}.`;
    const [label, baselineSince] = [FILES.label, FILES.baseline].map((name) =>
      noteIn(join(folder, name)),
    );
    return { ...refreshed(record), id: basename(folder), label, baselineSince };
  } catch (error) {
    // A folder without the file is a record that is just being made, or no record at all.
    const isNone = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
    return isNone ? undefined : `${path} cannot be read: ${reasonOf(error)}.`;
  }
}

/** One that was stored without verdicts gets them here, since having none reads as sound. */
function parsedRecord(folder: string): RunRecord | string {
  const record = parseRecord(decode(readFileSync(join(folder, FILES.record))).text);
  return typeof record === 'string' ? record : judged(record);
}

/** Absent unless it was made from the record as that is now. */
function keptSummary(folder: string, record: Stats): RunRecord | undefined {
  const path = join(folder, FILES.summary);
  const stats = statsOf(path);
  if (!stats?.isFile() || stats.mtimeMs < record.mtimeMs) return undefined;
  const read: (RunRecord & { recordBytes?: number }) | string = parseRecord(
    readFileSync(path, 'utf8'),
  );
  if (typeof read === 'string') return undefined;
  const { recordBytes, ...summary } = read;
  return recordBytes === record.size ? summary : undefined;
}

function summaryOf(record: RunRecord): RunRecord {
  const points = record.points.map((point) => ({ ...point, intervals: [], histogram: undefined }));
  return { ...record, points };
}

/** People edit these by hand, with whatever encoding and line end their editor has. */
function noteIn(path: string): string | undefined {
  if (!statsOf(path)?.isFile()) return undefined;
  return plainLabel(decode(readFileSync(path)).text) || undefined;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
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
