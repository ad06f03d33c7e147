// Every recording beside the project, read in place. No profile of theirs is run.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { corpus, CORPUS, describeIf } from '#test/support/needs';
import {
  alone,
  filesIn,
  imported,
  importedAll,
  isAttached,
  measured,
} from '#test/support/vdbenchImport';

const PUBLIC = join(CORPUS, 'vdbench', 'outputs-public');

function foldersIn(set) {
  const entries = readdirSync(join(CORPUS, 'vdbench', set), { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return names
    .filter((name) => name !== 'console-logs')
    .map((name) => [`${set}/${name}`, join(CORPUS, 'vdbench', set, name)]);
}

/** The rate in each of a summary's average rows, found without the importer's help. */
function averagesIn(summary = '') {
  return [...summary.matchAll(/avg_(\d+)-(\d+) +([\d.,]+)/g)]
    .filter(([, first, last]) => Number(last) >= Number(first))
    .map(([, , , rate]) => Number(rate.replace(',', '.')));
}

/** As near as the console's decimals allow. Those of its latencies are the fewest. */
function expectSameFigures(points, expected) {
  expect(points.map(({ name }) => name)).toEqual(expected.map(({ name }) => name));
  points.forEach(({ metrics }, index) => {
    const decimals = {
      iops: 0.06,
      mibPerSec: 0.011,
      latencyMs: 0.006,
      readPct: 0.06,
      elapsedSec: 0,
    };
    for (const [figure, most] of Object.entries(decimals)) {
      const [own = 0, other = 0] = [metrics[figure], expected[index].metrics[figure]];
      expect(Math.abs(own - other), figure).toBeLessThanOrEqual(most + other / 1000);
    }
  });
}

describeIf(corpus, "importing Vdbench's output", () => {
  const own = [...foldersIn('outputs'), ...foldersIn('outputs-5.04.07')];

  it.each([...own, ...foldersIn('outputs-public')])(
    '%s, whole and by each file',
    async (name, folder) => {
      const files = { ...filesIn(folder), 'parmfile.html': undefined };
      const whole = await imported(files);
      const status = files['exit-code.txt']?.trim();
      const hasFailed = status
        ? status !== '0' && !name.endsWith('script-only')
        : /error|lost/.test(name);
      expect(whole.status).toBe(hasFailed ? 'failed' : 'completed');

      const reported = whole.points.filter((point) => point.reported?.elapsedSec);
      averagesIn(files['summary.html']).forEach((rate, index) => {
        expect(Math.abs(reported[index].reported.iops - rate)).toBeLessThan(1);
      });
      const withRows = (result) => measured(result).filter(({ intervals }) => intervals.length > 0);
      // These logfiles lack their middle.
      const logs = /multihost/.test(name) ? [] : ['logfile.html'];
      for (const file of ['flatfile.html', 'summary.html', 'stdout.txt', ...logs].filter(
        (f) => files[f],
      )) {
        expectSameFigures(withRows(await alone(files, file)), withRows(whole));
      }
    },
  );

  it.each(own)('%s, with its profile as parmfile.html', async (_, folder) => {
    const files = filesIn(folder);
    const texts = files['command.txt'].split(/\s+/).flatMap((word) => files[word] ?? []);
    const result = await imported({
      'parmfile.html': `<title>Vdbench out/parmfile.html</title><pre>\n${texts.join('\n')}`,
      ...files,
    });
    expect(measured(result).filter((point) => !isAttached(point))).toEqual([]);
  });

  it('console logs', async () => {
    const all = await importedAll(filesIn(join(PUBLIC, 'console-logs')));
    const rates = all.map(({ points }) => points.map(({ metrics }) => metrics.iops));
    expect(rates).toEqual([
      [113],
      [7389, 6868.08, 5325.62, 4884.44, 4887.04, 4909.28, 4628.68, 4648.78],
    ]);
  });

  it("the chart that is 5.02's histogram", async () => {
    const [, { histogram, metrics }] = (await imported(filesIn(join(PUBLIC, '5.02-linux-fs'))))
      .points;
    const mean = (edge) => histogram.reduce((sum, b) => sum + b[edge] * b.count, 0) / metrics.ios;
    expect(histogram.reduce((sum, { count }) => sum + count, 0)).toBe(metrics.ios);
    expect([mean('fromMs') < metrics.latencyMs, metrics.latencyMs < mean('toMs')]).toEqual([
      true,
      true,
    ]);
  });
});
