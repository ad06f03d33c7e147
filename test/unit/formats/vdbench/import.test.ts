import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { planOfText } from '#server';
import { importPath } from '#test/support/importing';
import { ImportError } from '#results/import';
import { parseRecord } from '#results/store/schema';
import { Store } from '#results/store';
import { vdbenchEngine } from '#run/engines/vdbench';
import { writeDayOfVdbench } from '#test/bench/dayOfVdbench.mjs';
import { replay, reportsIn, setupFor } from '#test/support/engines';
import { bench } from '#test/support/cli';
import {
  alone,
  edited,
  imported,
  importedAll,
  measured,
  outline,
} from '#test/support/vdbenchImport';
import { isAttached, ratesOf, recorded, RECORDINGS } from '#test/support/vdbenchImport';

const overrides = recorded('folders/overrides');
const aborted = recorded('folders/aborted');
const hosts = recorded('folders/two-hosts');

describe("the figures of Vdbench's output", () => {
  it.each([
    '5.04.05/curve',
    '5.04.05/fsd-format',
    '5.04.05/locale-de',
    '5.04.05/multi-sd-format',
    '5.04.05/seekpct-eof',
    '5.04.05/warmup',
    '5.04.07/fsd-format',
    '5.04.07/skew-two-wds-warmup',
  ])('are in %s those of the live run', async (name) => {
    const files = recorded(name);
    const setup = setupFor(files['profile.vdb']);
    const live = replay(vdbenchEngine, setup, files['log.txt'], reportsIn(join(RECORDINGS, name)));
    const result = await imported({
      ...files,
      'parmfile.html': `<pre>\n${files['profile.vdb']}\n* Vdbench`,
    });
    const figures = ({
      parameters: _told,
      fingerprint: _print,
      hosts: _none,
      ioInterface: _unknown,
      loops: _loops,
      ...rest
    }) => rest;
    expect(result.points.map(figures)).toEqual(live.points.map(figures));
    expect(measured(result)).toMatchObject(
      measured(live).map(({ fingerprint }) => ({ fingerprint })),
    );
  });

  it.each(['flatfile.html', 'summary.html', 'logfile.html'])('are the same in %s', async (name) => {
    const result = await alone(overrides, name);
    expect(result.status).toBe('completed');
    const rates = measured(result).map(({ metrics }) => metrics.iops);
    expect(rates.slice(0, 4)).toEqual([507, 469.6667, 1652745, 827383.7]);
    expect(measured(result)[0].intervals.map(({ warmup }) => !!warmup)).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  it('come for each wd and sd that took part, also without a plan', async () => {
    const [mix, , curve] = measured(await imported({ ...overrides, 'parmfile.html': undefined }));
    expect(ratesOf(mix.workloads)).toEqual({ oltp: 403.6667, scan: 103.3333 });
    expect(ratesOf(curve.storage)).toEqual({ sd1: 1652745 });
    expect(mix.hosts).toBeUndefined();
  });

  it('have the histograms of reads and of writes, which add up to the whole', async () => {
    const [point] = measured(await imported(recorded('5.04.05/locale-de')));
    const [all, reads, writes] = [point.histogram, point.readHistogram, point.writeHistogram].map(
      (buckets) => buckets.reduce((sum, { count }) => sum + count, 0),
    );
    expect(reads + writes).toBe(all);
    expect(Math.abs((100 * reads) / all - point.metrics.readPct)).toBeLessThan(2);
  });

  it.each([
    ['prepare', 'preparation'],
    ['search p99<=2ms', 'measure'],
  ])('of an rd with benchlens-%s are a plain %s', async (directive, kind) => {
    const files = recorded('5.04.05/sweep-threads-xfersize');
    const text = files['profile.vdb'].replace(/^rd=/m, `# benchlens-${directive}\nrd=`);
    const parmfile = (profile) => ({ ...files, 'parmfile.html': `<pre>\n${profile}\n* Vdbench` });
    const [{ fingerprint }] = measured(await imported(parmfile(files['profile.vdb'])));
    const { points } = await imported(parmfile(text));
    expect(points.find((point) => point.kind !== 'format')).toMatchObject({ kind, fingerprint });
  });

  it('come for each host, with a histogram', async () => {
    const points = measured(await imported(hosts));
    expect(ratesOf(points[2].hosts)).toEqual({ one: 27, two: 20 });
    const counts = points.map(({ histogram }) => histogram.reduce((sum, b) => sum + b.count, 0));
    expect(counts).toEqual([107, 95, 47]);
  });

  it.each(['flatfile.html', 'logfile.html'])('come for each operation in %s', async (name) => {
    const [mix, , setattr] = measured(await alone(recorded('folders/file-system'), name));
    expect(ratesOf(mix.operations)).toEqual({ read: 94.5, getattr: 101, open: 32, close: 32 });
    expect(mix.metrics).toMatchObject({ iops: 195.5, elapsedSec: 2, ios: 391 });
    expect(setattr.operations.setattr.latencyMs).toBe(setattr.metrics.latencyMs);
  });

  it.each(['flatfile.html', 'logfile.html'])('are in MiB after -mb in %s', async (name) => {
    const [{ metrics }] = (await alone(recorded('folders/loop'), name)).points;
    expect(metrics).toMatchObject({ mibPerSec: 16, bytes: 16 * 1024 ** 2 });
  });

  it("stand beside Vdbench's own average, with the reason, where that differs", async () => {
    const notesOf = async (name) => (await imported(recorded(name))).approximations;
    expect(await notesOf('5.04.05/sweep-threads-xfersize')).toEqual([
      expect.stringMatching(/own average rate.* for sweep .* here.*last interval of the warm-up/),
    ]);
    expect(await notesOf('5.04.07/skew-two-wds-warmup')).toEqual([]);
  });

  it("are Vdbench's average where rows were cut, unless another file has them", async () => {
    const files = recorded('5.04.05/sweep-threads-xfersize');
    const cut = edited(files, 'flatfile.html', /^.* sweep +2 .*\n/m, '');
    const lone = await alone(cut, 'flatfile.html');
    expect(lone.points[0].metrics).toEqual(lone.points[0].reported);
    expect(lone.warnings.join()).toContain("Vdbench's own average is used");
    const [whole] = (await imported(cut)).points;
    expect(whole.metrics.iops).toBe((await imported(files)).points[0].metrics.iops);
    expect(whole.metrics.iops).not.toBe(whole.reported.iops);
  });

  it('of a later run are not given to the one before a cut', async () => {
    const cut = edited(overrides, 'summary.html', /^15:09:32[^]*?\n(?=15:09:45)/m, '');
    const result = await alone(cut, 'summary.html');
    expect(outline(result).slice(1, 3)).toEqual(['mix…', 'run 3']);
    expect(result.points[2].metrics.iops).toBeCloseTo(1652745, 0);
  });

  it('are read from rows that someone picked out, if they add up', async () => {
    const rows = overrides['summary.html'].split('\n').filter((line) => line.includes('avg_3'));
    const { points } = await imported({ 'picked.txt': rows.map((row) => `    ${row}\n`).join('') });
    expect(points[0].metrics).toMatchObject({ iops: 507 });
    expect(points[0].metrics).not.toHaveProperty('elapsedSec');
    expect(await importedAll({ other: '10:00:00.000 1 2 3 4 5 6 7 8 9 10 11 12 13\n' })).toEqual(
      [],
    );
  });

  it('are right past midnight', async () => {
    const { folder } = bench();
    const rate = writeDayOfVdbench(join(folder, 'out'), { seconds: 120, startsAt: '23:59:00' });
    const importing = { store: new Store(folder), plan: planOfText };
    const [{ points, finishedAt }] = await importPath(join(folder, 'out'), importing);
    expect(points).toMatchObject([{ complete: true, metrics: { elapsedSec: 119 } }]);
    expect(points[0].metrics.iops).toBeCloseTo(rate, 1);
    expect(points[0].storage.sd2.iops).toBeCloseTo(rate / 2, 1);
    expect(finishedAt).toBe('2024-03-02T00:01:01.012Z');
  });
});

describe('an aborted execution is a failed record', () => {
  it('with the reason and the points that it has', async () => {
    const result = await imported(aborted);
    expect(result).toMatchObject({ status: 'failed', problems: [{ code: 'io-error' }] });
    expect(result.problems[0].message).toMatch(/^A read of 4096 bytes failed on d\.dat/);
    expect(outline(result)).toEqual(['SD_format', 'good', 'bad…']);
  });

  it.each([
    ['error-missing-lun', 'No lun or file size', []],
    ['validate-corruption', 'differs from what it wrote', ['fill', 'check…']],
    ['slave-killed', 'terminated unexpectedly', ['rd1…']],
    ['sigkill-master', 'ends early', ['rd1…']],
    ['wrong-java', 'Java', []],
  ])('in %s', async (name, reason, points) => {
    const result = await alone(recorded(`5.04.05/${name}`), 'log.txt');
    expect(result.status).toBe('failed');
    expect(result.problems[0].message).toContain(reason);
    expect(outline(result)).toEqual(points);
  });

  it.each(['flatfile.html', 'summary.html'])('from %s alone', async (name) => {
    expect((await alone(aborted, name)).status).toBe('failed');
  });

  it('whose reason is on standard output alone', async () => {
    const log =
      "10:00:00.100 input argument scanned: '-fp'\n10:00:00.200 \n10:00:00.200 No such rd\n10:00:00.200 \n";
    expect((await imported({ log })).problems[0].message).toBe('Vdbench failed: No such rd.');
  });

  it('but not one that was asked to stop, whose last point is partial', async () => {
    const result = await alone(recorded('5.04.05/stop-monitor-file'), 'log.txt');
    expect([result.status, ...outline(result)]).toEqual(['completed', 'rd1…']);
  });
});

describe('a record of an output folder', () => {
  const config =
    '<title>Vdbench out/config.html</title><pre>\n>>>>>uname -a\nLinux lab7 7.3.0\nMemTotal:  1024 kB\n';

  it('has the version, the time and the machines', async () => {
    expect(await imported({ ...hosts, 'config.html': config })).toMatchObject({
      engineVersion: '5.04.07',
      startedAt: expect.stringMatching(/^2026-12-25T15:09:57/),
      finishedAt: '2026-12-25T15:10:11.322Z',
      environment: {
        host: 'lab7',
        os: 'Linux 7.3.0',
        memory: 1024 ** 2,
        hosts: [{ name: 'one' }, { name: 'two' }],
      },
    });
  });

  it.each([
    ['01:30:00 Dez 25 2016 CET', '2016-12-25T00:30:00.000Z'],
    ['01:30:00 d?c. 25 2016 GMT+05:30', '2016-12-24T20:00:00.000Z'],
    ['01:30:00 juil. 25 2016 PDT', '2016-07-25T08:30:00.000Z'],
    ['01:30:00 5月 10 2023 CST (17:30:00 5月 09 2023 UTC)', '2023-05-09T17:30:00.000Z'],
    ['23:30:00 May 10 2023 CST (05:30:00 May 11 2023 UTC)', '2023-05-11T05:30:00.000Z'],
  ])('reads the date %s', async (date, startedAt) => {
    const summary = `<pre>\nVdbench summary report, created ${date}\n`;
    expect(await imported({ summary })).toMatchObject({ startedAt });
  });

  it('claims its reports, and keeps the main ones but never config.html', async () => {
    const files = { ...hosts, 'config.html': config, 'notes.txt': 'firmware A' };
    const { sources, kept } = await imported(files);
    expect(sources).toHaveLength(Object.keys(files).length - 1);
    expect(Object.keys(kept).toSorted()).toEqual([
      'engine.log',
      'out/flatfile.html',
      'out/histogram.html',
      'out/parmfile.html',
      'profile/two.vdb',
    ]);
  });

  it("leaves another execution's files to a record of their own", async () => {
    const all = await importedAll({ ...hosts, 'before.html': aborted['flatfile.html'] });
    expect(all.map((result) => [result.status, result.sources.length])).toEqual([
      ['completed', Object.keys(hosts).length],
      ['failed', 1],
    ]);
  });

  it('is not made of a flatfile whose header is damaged', async () => {
    const damaged = edited(overrides, 'flatfile.html', ' Interval ', ' Interval more columns ');
    await expect(alone(damaged, 'flatfile.html')).rejects.toThrow('do not match');
  });

  it("is not made of one definition's report", async () => {
    await expect(alone(overrides, 'sd1.html')).rejects.toThrow(ImportError);
  });
});

describe('importing again', () => {
  const saved = (encode) =>
    Object.fromEntries(Object.entries(overrides).map(([name, text]) => [name, encode(text)]));

  it('makes no duplicate from a copy, or from its flatfile', async () => {
    const { folder } = bench();
    const importing = { store: new Store(folder), plan: planOfText };
    cpSync(join(RECORDINGS, 'folders/overrides'), join(folder, 'copy'), { recursive: true });
    for (const path of [
      join(RECORDINGS, 'folders/overrides'),
      join(folder, 'copy'),
      join(folder, 'copy/flatfile.html'),
    ]) {
      await importPath(path, importing);
    }
    expect(importing.store.list()).toMatchObject({
      records: [{ status: 'completed' }],
      errors: [],
    });
  });

  it('knows a run without rows though its message is worded otherwise, and tells it from others', async () => {
    const { 'log.txt': log } = recorded('5.04.05/error-missing-lun');
    const flatfile = overrides['flatfile.html'].replace(/^\d.*\n/gm, '');
    const place = bench({
      'a/log': log,
      'b/log': log.replace(/^\d\d:/gm, '11:'),
      'a/flatfile.html': flatfile,
      'b/flatfile.html': flatfile,
    });
    const options = { store: new Store(place.folder), plan: planOfText };
    const [record] = await importPath(place.path('a'), options);
    renameSync(options.store.folderOf(record.id), options.store.folderOf('import-old'));
    options.store.save({ ...record, id: 'import-old' });
    const records = await importPath(place.folder, options);
    expect(records.map(({ id }) => id === 'import-old')).toEqual([true, false]);
  });

  it('completes the record of a flatfile by its folder, and keeps its label', async () => {
    const importing = { store: new Store(bench().folder), plan: planOfText };
    await importPath(join(RECORDINGS, 'folders/overrides/flatfile.html'), {
      ...importing,
      label: 'A',
    });
    await importPath(join(RECORDINGS, 'folders/overrides'), importing);
    const { records } = importing.store.list();
    expect(records.map((one) => [one.label, isAttached(measured(one)[0])])).toEqual([['A', true]]);
  });

  it.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\ufeff${text}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['no blanks at the ends of lines', (text) => text.replace(/ +$/gm, '')],
  ])('gives the same with %s', async (_, encode) => {
    const { identity, points } = await imported(overrides);
    expect(await imported(saved(encode))).toMatchObject({ identity, points });
  });

  it('tells what ran on from what was there before, and a run from its twin', async () => {
    const variants = [
      hosts,
      edited(hosts, 'logfile.html', /.*completed successfully[^]*/, ''),
      { 'logfile.html': hosts['logfile.html'].replace(/^15:10:07[^]*|^15:10:06[^]*/m, '') },
      edited(hosts, 'flatfile.html', ' 107 ', ' 108 '),
    ];
    const results = await Promise.all(variants.map(imported));
    expect(results.map(({ status }) => status)).toEqual([
      'completed',
      'failed',
      'failed',
      'completed',
    ]);
    expect(new Set(results.map(({ identity }) => identity)).size).toBe(variants.length);
  });
});

describe('a cut or mangled folder', () => {
  const folders = [aborted, hosts, recorded('folders/file-system')];
  const damage = fc.record({
    file: fc.nat(),
    at: fc.nat(),
    length: fc.oneof(fc.nat(12), fc.nat(3000), fc.constant(Infinity)),
    text: fc.constantFrom(
      '',
      '',
      ' ',
      '\n',
      '0',
      '-',
      'NaN',
      '9'.repeat(400),
      '\0',
      '<',
      ' avg_9-2 ',
      '__proto__',
    ),
  });

  it('gives sound records, or says that it has none', async () => {
    const property = fc.asyncProperty(
      fc.constantFrom(...folders),
      fc.array(damage, { minLength: 1, maxLength: 12 }),
      async (folder, damages) => {
        const files = { ...folder };
        for (const { file, at, length, text } of damages) {
          const name = Object.keys(files)[file % Object.keys(files).length];
          const from = at % (files[name].length + 1);
          files[name] = files[name].slice(0, from) + text + files[name].slice(from + length);
        }
        const results = await importedAll(files).catch((error) => {
          if (error instanceof ImportError) return [];
          throw error;
        });
        for (const { sources: _sources, kept: _kept, ...facts } of results) {
          const rest = {
            schema: 1,
            id: 'a',
            target: 'a',
            profile: 'a',
            request: {},
            approximations: [],
          };
          const text = JSON.stringify({ ...rest, startedAt: new Date(0), ...facts });
          expect(parseRecord(text)).toBeTypeOf('object');
          const figures = facts.points.flatMap(({ metrics, intervals }) => [metrics, ...intervals]);
          expect(figures.flatMap(Object.values).filter((value) => !(value >= 0))).toEqual([]);
          expect(text).not.toContain(':null');
        }
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 100 });
  });
});
