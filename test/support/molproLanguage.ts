// The Molpro core on files in memory. « and » mark a range, and ¦ marks the cursor.
import { join, resolve } from 'node:path';
import { decodeSource } from '#common/files/decode';
import { analyse } from '#server/languages/molpro/analyse';
import { listVisibleFindings } from '#server/languages/shared/suppression';
import { buildPlan } from '#server/languages/molpro/planning/plan';
import { FOLDER } from './vdbenchLanguage';

export { applied, FOLDER, isInside, lines, marked, unmarked } from './vdbenchLanguage';

export const INPUT = join(FOLDER, 'job.inp');

/** `files` stand beside the input. */
export function analysed(text, files = {}) {
  const entries = Object.entries({ [INPUT]: text, ...files });
  const contents = new Map(entries.map(([name, content]) => [resolve(FOLDER, name), content]));
  const read = (path) =>
    contents.has(path)
      ? decodeSource(path, Buffer.from(contents.get(path)))
      : { cause: 'missing', reason: 'does not exist' };
  const exists = (path) => contents.has(path);
  return analyse(read(INPUT), { files: { read, exists, list: () => [] } });
}

export function findings(text, files, disabled) {
  return listVisibleFindings(analysed(text, files), INPUT, disabled);
}

export function codes(text, files, disabled) {
  return findings(text, files, disabled).map(({ code }) => code);
}

export function planned(text, files) {
  const { plan, obstacles } = buildPlan(analysed(text, files));
  if (!plan) throw new Error(`No plan: ${obstacles.map(({ message }) => message).join(' ')}`);
  return plan;
}

export function withCursor(markedText, files) {
  const before = markedText.slice(0, markedText.indexOf('¦')).split('\n');
  const text = markedText.replace('¦', '');
  const at = { file: INPUT, line: before.length, column: before.at(-1).length + 1 };
  return { text, at, input: analysed(text, files).model };
}
