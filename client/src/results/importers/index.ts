import { createHash } from 'node:crypto';
import { createReadStream, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { reasonOf } from '../../../../server/src/common/errors';
import { utf16Order } from '../../../../server/src/files/decode';
import { SCHEMA } from '../record';
import type { Store, Stored } from '../store';
import type { Importer } from './importer';
import { molproImporter } from './molpro';

const IMPORTERS: readonly Importer[] = [molproImporter];

const LONGEST_LINE = 4096;
/** A larger source is read, but not copied into its record. */
const LARGEST_COPY = 16 * 1024 ** 2;

export interface Source {
  /** A path, or a name for text that was pasted. */
  readonly name: string;
  readonly chunks: AsyncIterable<Buffer> | Iterable<Buffer>;
  readonly time: Date;
}

/** The file was read, but is of no format that is known. */
export class UnknownFormat extends Error {}

/** A folder gives those of its own files whose format is known. */
export async function importPath(path: string, store: Store): Promise<Stored[]> {
  if (!statsOf(path).isDirectory()) return [await importSource(fileSource(path), store)];
  const records: Stored[] = [];
  const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const name of entries.map((entry) => entry.name).toSorted()) {
    try {
      records.push(await importSource(fileSource(join(path, name)), store));
    } catch (error) {
      if (!(error instanceof UnknownFormat)) throw error;
    }
  }
  if (records.length === 0) throw unknownFormat(`No file in ${path} is of a known format.`);
  return records;
}

/** The id comes from the text, so what is imported twice is one record. */
export async function importSource(source: Source, store: Store): Promise<Stored> {
  const readers = IMPORTERS.map((importer) => importer.reader());
  const digest = createHash('sha256');
  let copy: string[] | undefined = [];
  let length = 0;
  for await (const line of linesOf(source.chunks)) {
    digest.update(`${line}\n`);
    length += line.length;
    if (length > LARGEST_COPY) copy = undefined;
    copy?.push(line);
    const plain = stripVTControlCharacters(line);
    for (const reader of readers) reader.take(plain);
  }
  const imported = readers.map((reader) => reader.finish()).find(Boolean);
  const fault = length === 0 ? 'is empty' : 'is of no known format';
  if (!imported) throw unknownFormat(`${source.name} ${fault}.`);

  const id = `import-${digest.digest('hex').slice(0, 12)}`;
  const known = store.get(id);
  if (known) return known;
  const record = {
    schema: SCHEMA,
    id,
    ...imported,
    target: 'imported',
    environment: {},
    startedAt: source.time.toISOString(),
    imported: { from: basename(source.name) },
    profile: store.nameOf(source.name),
    variables: {},
    request: {},
    plannedPoints: imported.points.length,
    approximations: [],
    warnings: [],
  };
  store.createImported(record, copy?.join('\n'));
  return store.get(id) ?? record;
}

function fileSource(path: string): Source {
  const stats = statsOf(path);
  if (!stats.isFile()) throw new Error(`${path} is no plain file.`);
  return { name: path, chunks: createReadStream(path), time: new Date(stats.mtimeMs) };
}

function statsOf(path: string): { isFile(): boolean; isDirectory(): boolean; mtimeMs: number } {
  try {
    return statSync(path);
  } catch (error) {
    throw new Error(`${path} cannot be read: ${reasonOf(error)}.`, { cause: error });
  }
}

async function* linesOf(chunks: Source['chunks']): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let partial = '';
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(utf16Order(chunk) ?? 'utf-8');
    const lines = (partial + decoder.decode(chunk, { stream: true })).split(/\r\n|\n|\r(?!$)/);
    partial = lines.pop()?.slice(0, LONGEST_LINE) ?? '';
    for (const line of lines) yield line.slice(0, LONGEST_LINE);
  }
  if (partial.trim() !== '') yield partial.replace(/\r$/, '');
}

function unknownFormat(what: string): UnknownFormat {
  const titles = IMPORTERS.map(({ title }) => title).join('; ');
  return new UnknownFormat(`${what} BenchLens reads: ${titles}.`);
}
