import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { renderDatasheetCsv } from '#report/export/csv';
import { renderJunit } from '#report/export/junit';
import { renderMarkdown } from '#report/markdown/report';
import { buildReport } from '#report/model';
import { listChecks } from '#report/model/checks';
import { toPlainTable } from '#report/model/tables';
import { ROOT } from '#test/support/needs';
import { simulated } from '#test/support/simulated';

const SUITE = readFileSync(join(ROOT, 'samples/ssd-suite.vdb'), 'utf8').replace(
  'elapsed=30',
  'elapsed=2',
);
const VOLUMES = { gp2: 1000, gp3: 2000, io2: 3000 };

const run = (volume, factor = 1, fields = {}) =>
  simulated(
    SUITE.replace('ssd-suite.dat', `/${volume}/a`),
    () => ({ iops: VOLUMES[volume] * factor }),
    fields,
  );
const report = (sides) => buildReport({ sides, profiles: [] });
const tableOf = (sides) => toPlainTable(report(sides).view.datasheet.table);
const labelled = Object.keys(VOLUMES).map((name) => ({
  name,
  records: [run(name, 1.01), run(name, 0.99)],
}));

describe('The datasheet', () => {
  it('has the five tests of the suite as rows, and three volumes as columns', () => {
    const { header, rows } = tableOf(labelled);
    expect(header).toEqual(['Test', 'Figure', 'gp2', 'gp3', 'io2', 'Spread between systems']);
    expect(rows.map((row) => row.slice(0, 3).join(' | '))).toEqual([
      'random_read | IOPS | 1,000 (2 runs, spread 2%)',
      'random_write | IOPS | 1,000 (2 runs, spread 2%)',
      'random_50_50 | IOPS | 1,000 (2 runs, spread 2%)',
      'sequential_read | Throughput | 500 MiB/s (2 runs, spread 2%)',
      'sequential_write | Throughput | 500 MiB/s (2 runs, spread 2%)',
    ]);
    expect(rows[0].at(-1)).toBe('100%');
  });

  it('stands in every format', () => {
    const model = report(labelled);
    expect(renderMarkdown(model.view)).toContain(
      '| random_read | IOPS | 1,000 (2 runs, spread 2%) | 2,000',
    );
    expect(renderJunit(model.view, listChecks(labelled, model))).toMatch(
      /random_read +IOPS +1,000/,
    );
    expect(renderDatasheetCsv(model.datasheet)).toContain(
      '\r\nsequential_read,mibPerSec,500,1000,1500,100,2,2,2,',
    );
  });

  it('names systems by their paths where they share a label, or have none', () => {
    const records = Object.keys(VOLUMES).map((name) => run(name));
    const apart = records.map((record) => ({ name: record.id, records: [record] }));
    for (const sides of [apart, [{ name: 'all', records: records.toReversed() }]]) {
      const { header, rows } = tableOf(sides);
      expect([header.slice(2, 5), rows.length]).toEqual([['/gp2/a', '/gp3/a', '/io2/a'], 5]);
    }
  });

  it('has no figure for a test that was cut short or not run, and none for one system', () => {
    const whole = run('io2');
    const [first, second] = whole.points.filter(({ kind }) => kind === 'measure');
    const cut = {
      name: 'io2',
      records: [{ ...whole, points: [first, { ...second, complete: false }] }],
    };
    const { rows } = tableOf([...labelled.slice(0, 2), cut]);
    expect(rows.slice(0, 3).map((row) => row[4])).toEqual(['3,000 (1 run)', '– (cut short)', '–']);
    expect(report(labelled.slice(0, 1)).view.datasheet).toBeUndefined();
  });
});
