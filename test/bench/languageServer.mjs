// Measures the language server beside VS Code's JSON server. docs/performance.md has the method.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { startServer } from './client.mjs';
import { EXTREMES, soundJobFile, soundProfile } from './profiles.mjs';

const STARTS = 21;
const OPENINGS = 11;
const WARM_UP_EDITS = 8;
const EDITS = 40;
/** An edit of a small file takes about as long as the system's scheduling varies. */
const SMALL_EDITS = 200;

const FOLDER = mkdtempSync(join(tmpdir(), 'benchlens-bench-'));
process.on('exit', () => rmSync(FOLDER, { recursive: true }));

/** `column` is where an item can be added to the middle line, and `sound` and `faulty` are what to add. */
const LANGUAGES = {
  vdbench: {
    text: soundProfile,
    sound: (n) => `,stride=(${n},1m)`,
    faulty: (n) => `,rdpcx=${n}`,
    separator: ',',
  },
  fio: {
    text: soundJobFile,
    sound: (n) => `\nrandseed=${n}`,
    faulty: (n) => `\nrandseex=${n}`,
    separator: '\n',
  },
};

const [LANGUAGE = 'vdbench'] = process.argv.slice(2);

const BENCHLENS = {
  args: [fileURLToPath(new URL('../../dist/benchlens.js', import.meta.url)), 'lsp', '--stdio'],
  language: LANGUAGE,
  column: (line) => line.length,
  ...LANGUAGES[LANGUAGE],
};

const JSON_SERVER = {
  args: [
    createRequire(import.meta.url).resolve(
      'vscode-langservers-extracted/bin/vscode-json-language-server',
    ),
    '--stdio',
  ],
  language: 'json',
  text: jsonLike,
  column: (line) => line.lastIndexOf('}'),
  sound: (n) => `,"stride":${n}`,
  faulty: (n) => `,"rdpcx" ${n}`,
  separator: ',',
};

const BOTH = [BENCHLENS, JSON_SERVER];
const rows = [];

console.log(`${cpus().length} × ${cpus()[0].model.trim()}, Node.js ${process.versions.node}\n`);
compare('start, ms', await measureStart(), 1);
const small = await measureEditing(200, { editAndCheck }, SMALL_EDITS);
const large = await measureEditing(10_000, { editAndCheck, editAndComplete, shiftAndCheck });
const opening = await measureOpening(10_000);
const growth = await measureGrowth(10_000, 30_000);
compare('edit to diagnostics, 200 lines, ms', small.editAndCheck, 1.5);
compare('edit to diagnostics, 10,000 lines, ms', large.editAndCheck, 0.8);
compare('new line to diagnostics, 10,000 lines, ms', large.shiftAndCheck, 0.8);
compare('edit to completion, 10,000 lines, ms', large.editAndComplete, 1);
compare('open to diagnostics, 10,000 lines, ms', opening, 3);
compare('file size, 10,000 lines, KiB', large.sizeKib);
bound('peak memory, 10,000 lines, MB', large.peakMb, 150);
// Linear growth gives 3, and quadratic growth 9.
bound('time at 30,000 lines over that at 10,000', growth, 4.5);
console.table(Object.fromEntries(rows));

const extremes = LANGUAGE === 'vdbench' ? await measureExtremes() : [];
if (extremes.length > 0) console.table(Object.fromEntries(extremes));
const isMet = [...rows, ...extremes].every(([, { met }]) => met !== false);
process.exitCode = isMet ? 0 : 1;

/** From starting the process to the diagnostics of a small file. */
async function measureStart() {
  return takingTurns(STARTS, async (side) => {
    const kind = BOTH[side];
    const started = performance.now();
    const server = await startServer(kind.args);
    await open(server, kind, kind.text(12)).diagnostics();
    const elapsed = performance.now() - started;
    await server.stop();
    return elapsed;
  });
}

/** From opening a file to its diagnostics, each time in a new server that has done nothing else. */
async function measureOpening(lineCount) {
  return takingTurns(OPENINGS, async (side) => {
    const { server, openMs } = await startSession(BOTH[side], lineCount);
    await server.stop();
    return openMs;
  });
}

/** Gives the medians of each step under its name. */
async function measureEditing(lineCount, steps, count = EDITS) {
  const sessions = [];
  for (const kind of BOTH) sessions.push(await startSession(kind, lineCount));
  const figures = { sizeKib: sessions.map(({ size }) => size / 1024) };
  for (const [name, step] of Object.entries(steps)) {
    const turn = (side, round) => timed(() => step(sessions[side], round));
    await takingTurns(WARM_UP_EDITS, turn);
    figures[name] = await takingTurns(count, turn);
  }
  figures.peakMb = sessions.map(({ server }) => server.peakMb());
  for (const { server } of sessions) await server.stop();
  return figures;
}

/** For each server, how much longer an edit takes in the larger file. */
async function measureGrowth(fewerLines, moreLines) {
  const factors = [];
  for (const kind of BOTH) {
    const sessions = [await startSession(kind, fewerLines), await startSession(kind, moreLines)];
    const turn = (side, round) => timed(() => editAndCheck(sessions[side], round));
    await takingTurns(WARM_UP_EDITS, turn);
    const [shorter, longer] = await takingTurns(EDITS / 2, turn);
    for (const { server } of sessions) await server.stop();
    factors.push(longer / shorter);
  }
  return factors;
}

async function startSession(kind, lineCount) {
  const server = await startServer(kind.args);
  const text = kind.text(lineCount);
  const started = performance.now();
  const document = open(server, kind, text);
  expect((await document.diagnostics()).length === 0, `the ${kind.language} file is sound`);
  const openMs = performance.now() - started;

  const line = Math.floor(lineCount / 2);
  const start = { line, character: kind.column(text.split('\n')[line]) };
  let end = start;
  /** Replaces what was last typed on the middle line, and gives the cursor's position. */
  const type = (typed) => {
    document.edit({ range: { start, end }, text: typed });
    const parts = typed.split('\n');
    const before = parts.length === 1 ? start.character : 0;
    end = { line: line + parts.length - 1, character: before + parts.at(-1).length };
    return end;
  };
  return { kind, server, document, type, openMs, size: text.length, typedCount: 0 };
}

/** Every text is new, and every second one has a mistake. */
async function editAndCheck(session, round) {
  const { kind, document, type } = session;
  const isFaulty = round % 2 === 0;
  type((isFaulty ? kind.faulty : kind.sound)(++session.typedCount));
  const found = await document.diagnostics();
  expect(found.length > 0 === isFaulty, `the ${kind.language} diagnostics follow the edit`);
}

async function editAndComplete(session) {
  const { kind, document, type } = session;
  const offered = await document.completions(
    type(kind.sound(++session.typedCount) + kind.separator),
  );
  expect(offered.length > 0, `the ${kind.language} server offers completions`);
}

/** A line break at the top moves every line. */
async function shiftAndCheck({ document }) {
  const top = { line: 0, character: 0 };
  document.edit({ range: { start: top, end: top }, text: '\n' });
  await document.diagnostics();
}

/** From opening to the finding, each in a new server. */
async function measureExtremes() {
  const measured = [];
  for (const { what, make } of EXTREMES) {
    const own = profileWith(make());
    const server = await startServer(BENCHLENS.args);
    const started = performance.now();
    const found = await server.open(own.uri, 'vdbench', own.text).diagnostics();
    const ms = Math.round(performance.now() - started);
    const mb = Math.round(server.peakMb());
    expect(found.length === 1, `${what} gives one finding`);
    measured.push([what, { ms, MB: mb, met: ms < 1000 && !(mb > 300) }]);
    await server.stop();
  }
  return measured;
}

/** A text is opened as it is. Bytes are put in a file, which the opened text includes. */
function profileWith(content) {
  const uri = pathToFileURL(join(FOLDER, 'extreme.vdb')).href;
  if (typeof content === 'string') {
    writeFileSync(new URL(uri), content);
    return { uri, text: content };
  }
  writeFileSync(join(FOLDER, 'data'), content);
  return { uri, text: 'include=./data\n' };
}

/** The median for each of two sides. They alternate, so that other load on the machine hits both. */
async function takingTurns(count, measure) {
  const samples = [[], []];
  for (let round = 0; round < count; round++) {
    // The order changes every second round, and so does not follow the kind of edit.
    for (const side of round % 4 < 2 ? [0, 1] : [1, 0]) {
      samples[side].push(await measure(side, round));
    }
  }
  return samples.map((values) => values.toSorted((a, b) => a - b)[values.length >> 1]);
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

function open(server, { language }, text) {
  return server.open(pathToFileURL(join(FOLDER, `sound.${language}`)).href, language, text);
}

/** The text as an array of objects, one on each line, with keys cut to make the sizes alike. */
function jsonLike(lineCount) {
  const lines = BENCHLENS.text(lineCount).trimEnd().split('\n');
  const objects = lines.map((line) => {
    const items = line.split(',').map((item) => item.split('='));
    const entries = items.map(([key, value = '']) => [key.slice(0, 2), Number(value) || value]);
    return JSON.stringify(Object.fromEntries(entries));
  });
  return `[${objects.join(',\n')}]\n`;
}

function compare(what, [own, json], most) {
  const ratio = own / json;
  const verdict = most === undefined ? {} : { 'at most': most, met: ratio <= most };
  rows.push([what, { BenchLens: short(own), JSON: short(json), ratio: short(ratio), ...verdict }]);
}

function bound(what, [own, json], most) {
  if (Number.isNaN(own)) return;
  rows.push([
    what,
    { BenchLens: short(own), JSON: short(json), 'at most': most, met: own <= most },
  ]);
}

function short(value) {
  return Number(value.toPrecision(3));
}

function expect(holds, what) {
  if (!holds) throw new Error(`The measurement needs that ${what}.`);
}
