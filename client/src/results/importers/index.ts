import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { reasonOf } from '../../../../server/src/common/errors';
import { SCHEMA } from '../record';
import type { Store, Stored } from '../store';
import { Unreadable, type Imported, type Importer, type Source, type Tools } from './importer';
import { molproImporter } from './molpro';
import { fileSource } from './source';
import { vdbenchImporter } from './vdbench';

/** Molpro's comes last, since an excerpt of its output may stand anywhere in any text. */
const IMPORTERS: readonly Importer[] = [vdbenchImporter, molproImporter];

/** A larger source is read, but not copied into its record. */
const LARGEST_COPY = 16 * 1024 ** 2;

export interface Importing extends Tools {
  readonly store: Store;
  readonly label?: string | undefined;
}

/** A folder gives the runs in those of its own files whose format is known. */
export async function importPath(path: string, importing: Importing): Promise<Stored[]> {
  const sources: Source[] = [];
  for (const file of filesAt(path)) sources.push(await fileSource(file));
  return importSources(path, sources, importing);
}

export async function importSources(
  name: string,
  sources: readonly Source[],
  importing: Importing,
): Promise<Stored[]> {
  const records: Stored[] = [];
  let left = sources;
  for (const importer of IMPORTERS) {
    for (const imported of await importer.read(left, importing)) {
      records.push(await stored(imported, importing));
      left = left.filter((source) => !imported.sources.includes(source));
    }
  }
  if (records.length > 0) return records;
  const fault = sources.every(({ head }) => head.trim() === '')
    ? 'is empty'
    : 'is of no known format';
  const titles = IMPORTERS.map(({ title }) => title).join('; ');
  throw new Unreadable(`${name} ${fault}. BenchLens reads: ${titles}.`);
}

function filesAt(path: string): string[] {
  try {
    const stats = statSync(path);
    if (stats.isFile()) return [path];
    if (!stats.isDirectory()) throw new Error('it is no plain file');
    const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isFile());
    return entries.map(({ name }) => join(path, name)).toSorted();
  } catch (error) {
    throw new Error(`${path} cannot be read: ${reasonOf(error)}.`, { cause: error });
  }
}

/** The id comes from the content, so what is imported twice is one record. */
async function stored(imported: Imported, { store, label }: Importing): Promise<Stored> {
  const { sources, identity, from = sources[0]?.name ?? '', kept = {}, ...facts } = imported;
  const digest = createHash('sha256');
  for await (const line of identity === undefined ? (sources[0]?.lines() ?? []) : [identity]) {
    digest.update(`${line}\n`);
  }
  const id = `import-${digest.digest('hex').slice(0, 12)}`;
  const record = {
    schema: SCHEMA,
    id,
    target: 'imported',
    environment: {},
    startedAt: (sources[0]?.time ?? new Date()).toISOString(),
    imported: { from: basename(from) },
    profile: store.nameOf(from),
    variables: {},
    request: {},
    plannedPoints: imported.points.length,
    approximations: [],
    warnings: [],
    ...facts,
  };
  if (!store.get(id)) store.createImported(record, await copiesOf(kept));
  if (label !== undefined) store.setLabel(id, label);
  return store.get(id) ?? record;
}

async function copiesOf(kept: NonNullable<Imported['kept']>): Promise<Map<string, string>> {
  const copies = new Map<string, string>();
  for (const [name, source] of Object.entries(kept)) {
    const text = typeof source === 'string' ? source : await textOf(source);
    if (text !== undefined) copies.set(name, text);
  }
  return copies;
}

async function textOf(source: Source): Promise<string | undefined> {
  let text = '';
  for await (const line of source.lines()) {
    text += `${line}\n`;
    if (text.length > LARGEST_COPY) return undefined;
  }
  return text;
}
