// The fio core on files in memory. In a text, ` / ` is a line break and ¦ marks the cursor.
import { basename, dirname, join, resolve } from 'node:path';
import { decodeSource } from '#common/files/decode';
import { analyse } from '#server/languages/fio/analyse';
import { buildPlan } from '#server/languages/fio/planning/plan';
import { listVisibleFindings } from '#server/languages/shared/suppression';
import { FOLDER } from './vdbenchLanguage';

export { applied, FOLDER, isInside } from './vdbenchLanguage';

export const JOB_FILE = join(FOLDER, 'jobs.fio');

export function expanded(text) {
  return typeof text === 'string' ? text.replaceAll(' / ', '\n') : text;
}

/** `files` stand beside the job file. The other options are those of the analysis. */
export function analysed(text, { files = {}, ...options } = {}) {
  const entries = Object.entries({ [JOB_FILE]: text, ...files });
  const contents = new Map(entries.map(([name, one]) => [resolve(FOLDER, name), expanded(one)]));
  const read = (path) =>
    contents.has(path)
      ? decodeSource(path, Buffer.from(contents.get(path)))
      : { cause: 'missing', reason: 'does not exist' };
  const list = (folder) =>
    [...contents.keys()].filter((path) => dirname(path) === folder).map((path) => basename(path));
  const exists = (path) => contents.has(path);
  return analyse(read(JOB_FILE), { files: { read, exists, list }, ...options });
}

export function findings(text, options) {
  return listVisibleFindings(analysed(text, options), JOB_FILE);
}

/** The codes of its errors and warnings. */
export function problems(text, options) {
  return findings(text, options)
    .filter(({ severity }) => severity === 'error' || severity === 'warning')
    .map(({ code }) => code);
}

export function planning(text, options) {
  return buildPlan(analysed(text, options));
}

export function planned(text, options) {
  const { plan, obstacles } = planning(text, options);
  if (!plan) throw new Error(`No plan: ${obstacles.map(({ message }) => message).join(' ')}`);
  return plan;
}

export function withCursor(markedText, options) {
  const whole = expanded(markedText);
  const before = whole.slice(0, whole.indexOf('¦')).split('\n');
  const text = whole.replace('¦', '');
  const at = { file: JOB_FILE, line: before.length, column: before.at(-1).length + 1 };
  return { text, at, model: analysed(text, options).model };
}
