import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { Secrets } from '#common/secrets';
import { SCHEMA, type RunRecord } from '#common/record';
import { hideInRecord } from '../store/secrets';
import type { Store, Stored } from '../store';
import type { ImportedRun } from '#formats/importer';
import { readWholeText } from '#formats/source';

/** A larger source is read, but not copied into its record. */
const LARGEST_COPY = 16 * 1024 ** 2;

const UNDATED = 'The date of the measurement is unknown. The date shown is that of the import.';

/** The id comes from the content, so what is imported twice is one record. */
export async function storeImported(
  imported: ImportedRun,
  store: Store,
  label: string | undefined,
): Promise<Stored> {
  const { sources, identity, from = sources[0]?.name ?? '', kept = {}, ...told } = imported;
  const { datePrecision = told.startedAt ? undefined : 'unknown', ...facts } = told;
  const [first] = sources;
  const digest =
    identity === undefined && first
      ? await first.digest()
      : createHash('sha256').update(`${identity}\n`).digest('hex');
  const id = `import-${digest.slice(0, 12)}`;
  const record: RunRecord = {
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
    profile: store.nameOf(from),
    variables: facts.variables ?? {},
    request: {},
    plannedPoints: facts.plannedPoints ?? facts.points.length,
    approximations: [...(facts.approximations ?? []), ...(facts.startedAt ? [] : [UNDATED])],
    warnings: facts.warnings ?? [],
  };
  // A run's whole folder tells more than the one file of it that was imported before.
  const known = store.get(id);
  const knownFiles = known?.imported?.files ?? 1;
  const isFuller = !known || sources.length > knownFiles;
  if (isFuller || (sources.length === knownFiles && corrects(record, known))) {
    const copies = await readCopies(kept);
    const secrets = Secrets.find([...copies.values()], record.variables);
    for (const [name, text] of copies) copies.set(name, secrets.hide(text));
    store.createImported(hideInRecord(record, secrets), copies);
  }
  if (label !== undefined) store.setLabel(id, label);
  return store.get(id) ?? hideInRecord(record, Secrets.find([], record.variables));
}

/** An earlier version may have read the same files as other points, or have missed their date. */
function corrects(record: RunRecord, known: RunRecord): boolean {
  const outline = ({ points }: RunRecord): string =>
    JSON.stringify(points.map(({ name, fingerprint, timing }) => [name, fingerprint, timing]));
  const isDated = record.imported?.datePrecision !== 'unknown';
  const isRedated = isDated && record.startedAt !== known.startedAt;
  // Vdbench's files of one run share an id, though they tell more or less of it.
  return record.engine !== 'vdbench' && (isRedated || outline(record) !== outline(known));
}

async function readCopies(kept: NonNullable<ImportedRun['kept']>): Promise<Map<string, string>> {
  const copies = new Map<string, string>();
  for (const [name, source] of Object.entries(kept)) {
    const text = typeof source === 'string' ? source : await readWholeText(source, LARGEST_COPY);
    if (text !== undefined) copies.set(name, text);
  }
  return copies;
}
