// Imports of Vdbench's output from texts in memory. Nothing here writes a file.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { planOfText } from '#server';
import { ImportError } from '#results/import';
import { pastedSource } from '#results/import/source';
import { vdbenchImporter } from '#formats/vdbench';
import { ROOT } from './needs';

export const RECORDINGS = join(ROOT, 'test', 'data', 'recordings');

/** The text of each file, by its name. */
export function filesIn(folder) {
  const names = readdirSync(folder);
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

export function recorded(name) {
  return filesIn(join(RECORDINGS, name));
}

/** A file whose content is `undefined` is left out. */
export async function importedAll(files) {
  const present = Object.entries(files).filter(([, content]) => content !== undefined);
  const sources = present.map(([name, content]) =>
    pastedSource(`/out/${name}`, Buffer.from(content)),
  );
  const results = await vdbenchImporter.read(sources, { plan: planOfText });
  if (results[0]?.reason) throw new ImportError(results[0].reason);
  return results;
}

export async function imported(files) {
  const all = await importedAll(files);
  if (all.length !== 1) throw new Error(`${all.length} results, and not one`);
  return all[0];
}

export function alone(files, name) {
  return imported({ [name]: files[name] });
}

export function edited(files, name, from, to) {
  const text = files[name].replace(from, to);
  if (text === files[name]) throw new Error(`${name} has no ${from}`);
  return { ...files, [name]: text };
}

export function measured({ points }) {
  return points.filter(({ kind }) => kind === 'measure');
}

export function outline({ points }) {
  return points.map(({ name, complete }) => (complete ? name : `${name}…`));
}

export function isAttached({ parameters: { wds, fwds = [] } }) {
  return wds.length + fwds.length > 0;
}

export function ratesOf(parts) {
  return Object.fromEntries(Object.entries(parts).map(([name, { iops }]) => [name, iops]));
}
