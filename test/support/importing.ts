import { importPaths } from '#results/import';
import { readFolder } from '#results/import/importers';
import { pastedSource } from '#results/import/source';

export const tools = { plan: async () => undefined };

/** The records that one path gives. */
export async function importPath(path, options) {
  const { records, failure } = await importPaths([path], options);
  if (failure) throw failure;
  return records;
}

/** What the importers make of some files of one folder, as records that are on no disk. */
export async function read(files) {
  const named = typeof files === 'string' || Buffer.isBuffer(files) ? { pasted: files } : files;
  const sources = Object.entries(named).map(([name, text]) =>
    pastedSource(name, Buffer.from(text)),
  );
  const { runs, rejections } = await readFolder(sources, tools);
  const blank = { environment: {}, request: {}, variables: {}, approximations: [] };
  const records = runs.map((result) =>
    JSON.parse(JSON.stringify({ ...blank, ...result, sources: undefined })),
  );
  return { records, faults: rejections.map(({ source, reason }) => `${source.name} ${reason}`) };
}

export async function recordOf(files) {
  const { records, faults } = await read(files);
  if (records.length !== 1) throw new Error(`${records.length} records. ${faults.join(' ')}`);
  return records[0];
}

export async function faultOf(files) {
  const { records, faults } = await read(files);
  if (records.length > 0) throw new Error('It was imported.');
  return faults.join(' ');
}

export const figuresOf = ({ points }) => points.map(({ name, metrics }) => ({ name, ...metrics }));

export const upTo = (text, end) => text.slice(0, text.lastIndexOf(end) + end.length);
