// Every recording beside the project, read in place. No profile of theirs is run.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { vdbenchEngine } from '#run/engines/vdbench';
import { stripMarkup } from '#formats/vdbench/files';
import { SectionParser } from '#formats/vdbench/sections';
import { corpus, CORPUS, describeIf } from '#test/support/needs';
import { jobFor, replay, reportsIn, setupFor, setupOf, textIn } from '#test/support/engines';

function foldersIn(set) {
  const entries = readdirSync(join(CORPUS, 'vdbench', set), { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return names.map((name) => [`${set}/${name}`, join(CORPUS, 'vdbench', set, name)]);
}

const linesOf = (report) => report.split(/\r?\n/).map(stripMarkup);

function parsed(report, layout) {
  const parser = new SectionParser(layout);
  const rows = linesOf(report).flatMap((line) => parser.take(line) ?? []);
  return { rows, sections: parser.sections };
}

/** The words of each row, found without the engine's help. */
function rowsIn(text, label) {
  const row = new RegExp(`^\\d\\d:\\d\\d:\\d\\d\\.\\d{3} *(${label})((?: +\\S+){7,}) *$`);
  const matches = text.split(/\r?\n/).map((line) => row.exec(line));
  return matches.filter(Boolean).map(([, , cells]) => cells.trim().split(/ +/));
}

function ratesIn(text, label) {
  return rowsIn(text, label).map(([rate]) => Number(rate.replace(',', '.')));
}

/** The profile as Vdbench got it. A stand-in for one that it refused, and that has no plan. */
function setupOfRecording(folder) {
  const words = textIn(folder, 'command.txt').trim().split(/\s+/);
  const variables = Object.fromEntries(
    words.map((word) => word.split('=')).filter(([, value]) => value),
  );
  const includes = Object.fromEntries(
    readdirSync(folder).map((name) => [name, textIn(folder, name)]),
  );
  const times = { '-e': 'elapsed', '-i': 'interval' };
  const text = [
    ...words.filter((word) => word.endsWith('.vdb')).map((name) => textIn(folder, name)),
    ...words.flatMap((word, index) => (times[word] ? `${times[word]}=${words[index + 1]}` : [])),
  ].join('\n');
  try {
    return setupFor(text, { includes, variables });
  } catch (error) {
    if (textIn(folder, 'stdout.txt').includes('Starting RD=')) throw error;
    return setupFor('sd=s,lun=d\nrd=r,sd=s,iorate=1');
  }
}

/** A job with the runs that a report names, since other people's profiles are not at hand. */
function setupNaming(names) {
  const job = jobFor('sd=s,lun=d\nrd=r,sd=s,iorate=1');
  const runs = names.map((rd, planned) => ({ ...job.runs[0], rd, definition: rd, planned }));
  return setupOf({ ...job, runs });
}

function expectOnlyFigures({ metrics, reported = {}, intervals }) {
  const values = [metrics, reported, ...intervals].flatMap((figures) => Object.values(figures));
  expect(values.filter((value) => value !== true && !(value >= 0))).toEqual([]);
}

describeIf(corpus, "the project's recordings", () => {
  it.each([...foldersIn('outputs'), ...foldersIn('outputs-5.04.07')])('%s', (_, folder) => {
    const stdout = textIn(folder, 'stdout.txt');
    const status = Number(textIn(folder, 'exit-code.txt'));
    const log = `${stdout}\n${textIn(folder, 'stderr.txt')}\nbenchlens: exit ${status}\n`;
    const setup = setupOfRecording(folder);
    const { points, problems } = replay(vdbenchEngine, setup, log, reportsIn(folder));

    const wasStopped = stdout.includes('early Vdbench termination');
    expect(problems).toHaveLength(status === 157 || wasStopped ? 1 : 0);
    expect(points).toHaveLength(stdout.split('Starting RD=').length - 1);
    expect(points.flatMap(({ intervals }) => intervals)).toHaveLength(
      ratesIn(stdout, '\\d+').length,
    );
    if (status === 0 && !wasStopped) expect(points.filter(({ complete }) => !complete)).toEqual([]);

    const averages = ratesIn(stdout, 'avg_\\S+');
    points.forEach(expectOnlyFigures);
    points.forEach(({ complete, kind, reported, metrics, workloads, storage }, index) => {
      if (!complete || kind === 'format') return;
      expect(Math.abs(reported.iops - averages[index])).toBeLessThanOrEqual(0.51);
      for (const parts of [workloads, storage].filter(Boolean)) {
        const sum = Object.values(parts).reduce((total, { iops }) => total + iops, 0);
        expect(sum / metrics.iops).toBeCloseTo(1, 2);
      }
    });
  });
});

describeIf(corpus, "other people's recordings", () => {
  const all = foldersIn('outputs-public');
  const having = (name) => all.filter(([, folder]) => textIn(folder, name) !== '');

  // The summary has the console's rows.
  it.each(having('summary.html'))('%s, as a log', (_, folder) => {
    const summary = textIn(folder, 'summary.html');
    const log = linesOf(summary).join('\n');
    const sections = parsed(summary).sections.filter(({ name }) => name && name !== 'SD_format');
    const setup = setupNaming(sections.map(({ name }) => name));
    const { points } = replay(vdbenchEngine, setup, log, reportsIn(folder));

    expect(points).toHaveLength(log.split('Starting RD=').length - 1);
    points.forEach(expectOnlyFigures);
    const counts = points.flatMap(({ intervals }) => intervals.map(({ ios }) => ios ?? 0));
    const rates = ratesIn(log, '\\d+');
    expect(counts).toHaveLength(rates.length);
    expect(counts.filter((ios, index) => !(Math.abs(ios - rates[index]) <= 1))).toEqual([]);
    expect(points.filter(({ complete }) => complete)).toHaveLength(rowsIn(log, 'avg_\\S+').length);
  });

  it.each(having('flatfile.html'))('%s, as a flatfile', (_, folder) => {
    const text = textIn(folder, 'flatfile.html');
    const { rows } = parsed(text, 'flatfile');
    expect(rows).toHaveLength(text.match(/^\d\d:\d\d:\d\d\.\d{3} /gm)?.length ?? 0);
    const busy = rows.filter(({ figures }) => figures.rate > 0);
    expect(busy.filter(({ figures }) => !(figures.latencyMs + figures.mibPerSec >= 0))).toEqual([]);
  });

  it.each(
    having('logfile.html').filter(([, folder]) => / op: /.test(textIn(folder, 'logfile.html'))),
  )('%s, as a failure', (_, folder) => {
    const log = `${linesOf(textIn(folder, 'logfile.html')).join('\n')}\nbenchlens: exit 157\n`;
    const { problems } = replay(vdbenchEngine, setupNaming(['r']), log);
    expect(problems).toMatchObject([{ message: expect.stringMatching(/bytes failed on/) }]);
  });

  it('console logs', () => {
    const folder = join(CORPUS, 'vdbench', 'outputs-public', 'console-logs');
    for (const text of readdirSync(folder).map((name) => textIn(folder, name))) {
      const { rows } = parsed(text);
      const averages = rows.filter(({ type }) => type === 'average');
      expect(averages).toHaveLength(text.split('avg_').length - 1);
    }
  });
});
