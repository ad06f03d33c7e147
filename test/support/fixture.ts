// A fixture is a profile as text. `|` marks the cursor, and a line `--- NAME` begins another file.
// Expected results show a range as «text».
import { basename, dirname, relative, resolve } from 'node:path';
import { splitLines } from '#common/source';
import { byPosition } from '#common/span';
import { analyse } from '#server/languages/vdbench/analyse';
import { buildPlan } from '#server/languages/vdbench/planning/plan';

const FOLDER = resolve('/bench/profiles');

export const ROOT_FILE = resolve(FOLDER, 'main.vdb');

export function open(fixture, options = {}) {
  const [root, ...others] = dedent(fixture).split(/^--- (.+)\n/m);
  const marked = new Map([[ROOT_FILE, root]]);
  for (let index = 0; index < others.length; index += 2) {
    marked.set(pathOf(others[index]), others[index + 1]);
  }
  const texts = new Map([...marked].map(([file, text]) => [file, text.replace('|', '')]));
  return { ...analysed(texts, options), cursor: cursorIn(marked) };
}

/** The first of the texts is the profile, unless `root` names another. */
export function analysed(texts, { root = [...texts.keys()][0], ...options } = {}) {
  const source = (path) => ({ path, text: texts.get(path), encoding: 'utf-8' });
  const files = {
    exists: (path) => texts.has(path),
    read: (path) => (texts.has(path) ? source(path) : { cause: 'missing', reason: 'is missing' }),
    list: (folder) => namesIn(folder, [...texts.keys()]),
  };
  const analysis = analyse(source(root), { files, ...options });
  return { texts, options: { root, ...options }, analysis, profile: analysis.model, file: root };
}

export function pathOf(name) {
  return resolve(FOLDER, name);
}

/** The profile once these edits are made. */
export function edited({ texts, options }, edits) {
  return analysed(textsAfter(texts, edits), options);
}

/** As in an editor, edits must lie inside their files and must not overlap. */
export function textsAfter(texts, edits) {
  const stray = edits.find(({ span }) => !texts.has(span.file));
  if (stray) throw new Error(`An edit is in no file: ${JSON.stringify(stray)}`);
  return new Map([...texts].map(([file, text]) => [file, applied(text, inFile(edits, file))]));
}

/** The files as a fixture would spell them. */
export function textOf({ texts }) {
  const parts = [...texts].map(([file, text]) =>
    file === ROOT_FILE ? text : `--- ${relative(FOLDER, file).replaceAll('\\', '/')}\n${text}`,
  );
  return parts.join('');
}

/** The fixture with each span between « and ». */
export function withMarks(opened, spans) {
  const edits = spans.map((span) => ({ span, text: `«${textAt(opened, span)}»` }));
  return textOf({ texts: textsAfter(opened.texts, edits) });
}

export function textAt({ texts }, span) {
  const text = texts.get(span.file);
  const offsetOf = offsetsIn(text);
  return text.slice(offsetOf(span.line, span.column), offsetOf(span.endLine, span.endColumn));
}

export function wholeFile(file) {
  return { file, line: 1, column: 1, endLine: Infinity, endColumn: 1 };
}

export function positionsIn({ texts }, file) {
  return splitLines(texts.get(file)).flatMap((text, index) =>
    Array.from({ length: text.length + 1 }, (_, at) => ({ file, line: index + 1, column: at + 1 })),
  );
}

/** All that running the profile would do, without the places where it is written. */
export function meaningOf({ analysis }) {
  const { plan, obstacles } = buildPlan(analysis);
  if (!plan) return { obstacles: obstacles.map(({ code }) => code).toSorted() };
  const unplaced = (entry) => ({ ...entry, span: undefined });
  const { runs, writes, commands, directives } = plan;
  return {
    runs,
    writes: writes.map(unplaced),
    commands: commands.map(unplaced),
    directives: directives.map((directive) => directive.trim()),
  };
}

export function codesOf({ analysis }, ...severities) {
  const { findings } = analysis;
  return findings.filter(({ severity }) => severities.includes(severity)).map(({ code }) => code);
}

/** Takes the indentation of the test's source off a text of several lines. */
export function dedent(text) {
  if (!/^\n +\S/.test(text)) return text;
  const [indent] = /(?<=^\n) +/.exec(text);
  return text.replace(/ *$/, '').replaceAll(`\n${indent}`, '\n').slice(1);
}

function applied(text, edits) {
  const offsetOf = offsetsIn(text);
  let result = '';
  let done = 0;
  for (const { span, text: replacement } of edits.toSorted((a, b) => byPosition(a.span, b.span))) {
    const start = offsetOf(span.line, span.column);
    if (start < done) throw new Error(`Edits overlap at ${span.line}:${span.column}.`);
    result += text.slice(done, start) + replacement;
    done = offsetOf(span.endLine, span.endColumn);
  }
  return result + text.slice(done);
}

/** The start of the line after the last one is the end of the text. */
function offsetsIn(text) {
  const lines = splitLines(text);
  const starts = [0, ...[...text.matchAll(/\r\n|\r|\n/g)].map((end) => end.index + end[0].length)];
  return (line, column) => {
    if (line === lines.length + 1 && column === 1) return text.length;
    const isInside = column >= 1 && column <= lines[line - 1]?.length + 1;
    if (!isInside) throw new Error(`${line}:${column} is outside the text.`);
    return starts[line - 1] + column - 1;
  };
}

function inFile(edits, file) {
  return edits.filter(({ span }) => span.file === file);
}

function cursorIn(marked) {
  const [file, text] = [...marked].find((entry) => entry[1].includes('|')) ?? [];
  if (file === undefined) return undefined;
  const lines = splitLines(text.slice(0, text.indexOf('|')));
  return { file, line: lines.length, column: lines.at(-1).length + 1 };
}

function namesIn(folder, paths) {
  const files = paths.filter((path) => dirname(path) === folder).map((path) => basename(path));
  const folders = paths.map((path) => dirname(path)).filter((path) => dirname(path) === folder);
  return [...new Set([...files, ...folders.map((path) => `${basename(path)}/`)])];
}
