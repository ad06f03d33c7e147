import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { SCHEMA, type RunRecord } from '#common/record';
import { Secrets } from '#common/secrets';
import { readWholeText, type ImportedRun } from '#formats/importer';
import type { Store, StoredRecord } from '../store';
import { hideInRecord } from '../store/secrets';

/** A larger source is read, but not copied into its record. */
const LARGEST_COPY = 16 * 1024 ** 2;

/** The copies that hold a run's figures. */
const MAIN_COPIES = ['excerpt.txt', 'out/flatfile.html', 'engine.log'];

const UNDATED =
  'The date of the measurement is unknown, so the result is listed as "undated" and sorted by the time of its import.';

export interface StoredImport {
  readonly record: StoredRecord;
  /** The label that an earlier import gave the record, if it now has another. */
  readonly replacedLabel: string | undefined;
}

/** The id comes from the content, so what is imported twice is one record. */
export async function storeImported(
  imported: ImportedRun,
  store: Store,
  label: string | undefined,
): Promise<StoredImport> {
  const ownId = await computeId(imported);
  const known = store.get(ownId) ?? (await findByText(imported, store));
  const record = toRecord(imported, known?.id ?? ownId, store);
  if (!known || supersedes(record, known)) {
    const copies = await readCopies(imported);
    const secrets = Secrets.find([...copies.values()], record.variables);
    for (const [name, text] of copies) copies.set(name, secrets.hide(text));
    store.createImported(hideInRecord(record, secrets), copies);
  }
  if (label !== undefined) store.setLabel(record.id, label);
  const stored: StoredRecord =
    store.get(record.id) ?? hideInRecord(record, Secrets.find([], record.variables));
  return {
    record: stored,
    replacedLabel: known?.label === stored.label ? undefined : known?.label,
  };
}

async function computeId({ sources: [first], identity }: ImportedRun): Promise<string> {
  const digest =
    identity === undefined && first
      ? await first.digest()
      : createHash('sha256').update(`${identity}\n`).digest('hex');
  return `import-${digest.slice(0, 12)}`;
}

function toRecord(imported: ImportedRun, id: string, store: Store): RunRecord {
  const { sources, identity: _id, from = sources[0]?.name ?? '', kept: _kept, ...rest } = imported;
  const { datePrecision = rest.startedAt ? undefined : 'unknown', ...facts } = rest;
  return {
    schema: SCHEMA,
    id,
    ...facts,
    target: 'imported',
    environment: facts.environment ?? {},
    startedAt: facts.startedAt ?? new Date().toISOString(),
    imported: {
      from: basename(from),
      files: sources.length,
      ...(datePrecision && { datePrecision }),
    },
    profile: store.profileName(from),
    variables: facts.variables ?? {},
    request: {},
    plannedPoints: facts.plannedPoints ?? facts.points.length,
    approximations: [...(facts.approximations ?? []), ...(facts.startedAt ? [] : [UNDATED])],
    warnings: facts.warnings ?? [],
  };
}

/** Whether a new reading of a run is better than the stored one, which may be an older release's. */
function supersedes(record: RunRecord, known: RunRecord): boolean {
  // A run's whole folder tells more than one file of it.
  const moreFiles = (record.imported?.files ?? 1) - (known.imported?.files ?? 1);
  if (moreFiles !== 0) return moreFiles > 0;
  // Vdbench's files of one run share an id, so another reading may be of a file that tells less.
  const isValidated = ({ points }: RunRecord): boolean => points.some((point) => point.validation);
  if (record.engine === 'vdbench') return isValidated(record) && !isValidated(known);
  const outline = ({ points }: RunRecord): string =>
    JSON.stringify(
      points.map((one) => [one.name, one.fingerprint, one.timing, one.metrics.elapsedSec]),
    );
  const isDated = record.imported?.datePrecision !== 'unknown';
  return (isDated && record.startedAt !== known.startedAt) || outline(record) !== outline(known);
}

/**
 * A run may be stored under another id if it has letters that are not UTF-8, or if Vdbench failed
 * with no row, since that id includes the message. It is recognised by the ASCII in its copies.
 */
async function findByText(imported: ImportedRun, store: Store): Promise<StoredRecord | undefined> {
  const isUndecoded = imported.sources.some(({ head }) => head.includes('\ufffd'));
  const hasVdbenchFailed = imported.engine === 'vdbench' && imported.status === 'failed';
  if (!isUndecoded && !hasVdbenchFailed) return undefined;
  const outline = ({ engine, problems, points }: ImportedRun | StoredRecord): string =>
    JSON.stringify([engine, problems[0]?.code, points.map(({ name }) => name)]);
  const asciiLines = (text: string): string[] => text.replace(/[^!-~\n]/g, '').split('\n');
  const copies = [...(await readCopies(imported))].filter(([name]) => MAIN_COPIES.includes(name));
  const hasSameText = ({ id }: StoredRecord): boolean =>
    copies.every(([name, text]) => {
      const [path, lines] = [join(store.folderOf(id), name), new Set(asciiLines(text))];
      const stored = existsSync(path) && asciiLines(readFileSync(path, 'utf8'));
      return stored && stored.every((line) => lines.has(line));
    });
  if (copies.length === 0) return undefined;
  const { records } = store.list();
  const found = records.find((one) => outline(one) === outline(imported) && hasSameText(one));
  return found && store.get(found.id);
}

async function readCopies({ kept = {} }: ImportedRun): Promise<Map<string, string>> {
  const copies = new Map<string, string>();
  for (const [name, source] of Object.entries(kept)) {
    const text = typeof source === 'string' ? source : await readWholeText(source, LARGEST_COPY);
    if (text !== undefined) copies.set(name, text);
  }
  return copies;
}
