import { readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { runOutline } from '#report/runEntry';
import { importPaths } from '#results/import';
import { fileSource } from '#results/import/source';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { ROOT } from '#test/support/needs';
import { importPath, tools, upTo } from '#test/support/importing';
import {
  abaqusCom,
  abaqusLog,
  abaqusMsg,
  ansys,
  fio,
  fioJob,
  nastranLog,
} from '#test/support/formatTexts';
import { sfssum, sfssumXml, specReport, TEXTS, winsat } from '#test/support/formatTexts';

const molpro = readFileSync(join(ROOT, 'test', 'data', 'molpro', 'io-test.out'), 'utf8');

const SETTINGS = 'INCR_LOAD=1\nPASSWORD=secret-word\nNETMIST_LICENSE_KEY=secret-key\n';

function importing(place) {
  const skipped = [];
  return {
    ...tools,
    store: new Store(place.folder),
    skipped,
    onSkipped: (text) => skipped.push(text),
  };
}

describe('Importing', () => {
  it('a folder gives the runs in and below it, and one bad file costs only itself', async () => {
    const place = bench({
      'a/job.log': abaqusLog(),
      'a/job.msg': abaqusMsg,
      'b/deep/sfssum.txt': sfssum(),
      'b/deep/sfssum.xml': sfssumXml(),
      'b/deep/sfs_rc': SETTINGS,
      'cut.json': upTo(fio(), '"iops"'),
      'data.bin': Buffer.concat([Buffer.alloc(2000), Buffer.from(winsat())]),
      'fio.json': fio(),
      'notes.txt': 'hello',
    });
    symlinkSync(place.folder, place.path('loop'));
    const how = importing(place);
    const records = await importPath(place.folder, how);
    expect(records.map(({ engine }) => engine)).toEqual(['fio', 'abaqus', 'spec-sfs']);
    expect(how.skipped).toEqual([
      expect.stringMatching(/cut\.json is cut short/),
      expect.stringMatching(/^data\.bin and notes\.txt in .* are not in a known format/),
    ]);
    expect(await importPath(place.folder, how)).toEqual(records);
  });

  it("takes a date from the text, and never from the file's time", async () => {
    const facts = 'Product and Test Information\n+---+\n| Filer 9 |\n+---+\nTested by Us\n';
    const place = bench({
      'a.txt': `${specReport()}${facts}Date Tested March 2021\n`,
      'b.txt': winsat(),
      'c.out': ` DATE: 03-Feb-19   TIME: 10:20:30\n${molpro.replace(/DATE:.*/, '')}`,
    });
    utimesSync(place.path('b.txt'), 1e9, 1e9);
    const records = await importPath(place.folder, importing(place));
    const [spec, undated, job] = ['spec-sfs', 'winsat', 'molpro'].map((name) =>
      records.find(({ engine }) => engine === name),
    );
    expect(spec).toMatchObject({
      startedAt: expect.stringMatching(/^2021-03/),
      imported: { datePrecision: 'month' },
      environment: { product: 'Filer 9' },
    });
    expect([spec, undated].map((record) => runOutline(record).split(' · ').at(-1))).toEqual([
      '2021-03',
      'undated',
    ]);
    expect(undated.startedAt).not.toMatch(/^2001/);
    expect(undated.imported.datePrecision).toBe('unknown');
    expect(undated.approximations.join()).toContain('date of the measurement is unknown');
    expect(job.startedAt).toBe(new Date(2019, 1, 3, 10, 20, 30).toISOString());
  });

  it('again corrects a record that was read in another way, and keeps its label', async () => {
    const place = bench({ 'a.json': fio([fioJob('a', {}), fioJob('b', { wait_for: 'a' })]) });
    const how = importing(place);
    const [record] = await importPath(place.path('a.json'), { ...how, label: 'old' });
    how.store.save({ ...record, points: [{ ...record.points[0], name: 'a+b' }] });
    const [again] = await importPath(place.path('a.json'), how);
    expect([again.id, again.label, again.points.length]).toEqual([record.id, 'old', 2]);
  });

  it('again with another label says which label was replaced', async () => {
    const place = bench({ 'a.json': fio() });
    const said = async (...flags) => (await place.start(['import', 'a.json', ...flags])).stderr;
    expect(await said('--label', 'hdd')).toBe('');
    expect(await said('--label', 'ssd')).toMatch(
      /a\.json \(import-\w+\) was already imported with the label "hdd"\. It has the label "ssd" now/,
    );
    const messages = [];
    const how = { ...importing(place), onRelabelled: (text) => messages.push(text) };
    for (const label of [undefined, 'ssd', '']) await importPath(place.folder, { ...how, label });
    expect(messages).toEqual([expect.stringMatching(/"ssd"\. It has no label now/)]);
  });

  it('gives each file the id that 0.2.0 stored it under', async () => {
    const place = bench(TEXTS);
    const ids = {};
    for (const name of Object.keys(TEXTS)) {
      ids[name] = (await importPath(place.path(name), importing(place)))[0].id;
    }
    expect(ids).toEqual({
      'bracket.dat': 'import-244034fc29b0',
      'bracket.log': 'import-229ec0a9b01a',
      'bracket.msg': 'import-bf752b5aee7b',
      'fio.json': 'import-c61d8675dab9',
      'report.txt': 'import-80107c2ea5ed',
      'sfssum.txt': 'import-dc8bade6cea6',
      'sfssum.xml': 'import-dc8bade6cea6',
      'solve.out': 'import-8b0c548cb6e0',
      'wing.f04': 'import-99a842af5a81',
      'wing.log': 'import-f83a7084b190',
      'winsat.txt': 'import-325cddacb18c',
    });
    const folder = join(ROOT, 'test', 'data', 'recordings', 'folders', 'overrides');
    expect(await importPath(folder, importing(place))).toMatchObject([
      { id: 'import-66da92586514' },
    ]);
  });

  it('finds the record of a Latin-1 file that 0.2.0 stored with its letters', async () => {
    const log = (day) =>
      abaqusLog(`Di ${day} Mär 2024 23:49:50 CET`, `Mi 0${+day + 1} Mär 2024 00:15:10 CET`);
    const place = bench({
      'decoded.log': log('05'),
      'same.log': Buffer.from(log('05'), 'latin1'),
      'later.log': Buffer.from(log('07'), 'latin1'),
    });
    const how = importing(place);
    const [stored] = await importPath(place.path('decoded.log'), how);
    // That release could not read the month, and so had no time for the job.
    how.store.save({ ...stored, points: [{ ...stored.points[0], metrics: {} }] });
    const { records } = await importPaths(['same.log', 'later.log'].map(place.path), how);
    expect(records.map(({ id }) => id === 'import-30522235061a')).toEqual([true, false]);
    expect(records.map(({ points }) => points[0].metrics.elapsedSec)).toEqual([1520, 1520]);
    expect(how.store.list().records).toHaveLength(2);
  });

  it('files that are named together are one job, and keep their order', async () => {
    const place = bench({
      'x.out': ansys(),
      'job.log': abaqusLog(),
      'job.msg': abaqusMsg,
      none: 'x',
    });
    const paths = ['x.out', 'job.log', 'none', 'job.msg'].map(place.path);
    const { records, failure } = await importPaths(paths, importing(place));
    expect(records.map(({ engine }) => engine)).toEqual(['ansys', 'abaqus']);
    expect(failure.message).toMatch(/none is not in a known format/);
  });

  it.each([
    ['empty', ' \n', /is empty/],
    ['unknown', 'hello', /not in a known format/],
    ['binary', gzipSync(winsat()), /not text/],
    ['UTF-16 without a byte-order mark', Buffer.from(winsat(), 'utf16le'), /save it as UTF-8/],
    ['cut', upTo(sfssumXml(), '</run>'), /cut short/],
  ])('a file that is %s names the cause and the formats', async (_, content, cause) => {
    const place = bench({ file: content });
    const { failure } = await importPaths([place.path('file')], importing(place));
    expect(failure.message).toMatch(cause);
    expect(failure.message).toMatch(/Vdbench.*fio.*winsat.*SPEC.*Abaqus.*Nastran.*ANSYS.*Molpro/);
  });

  it("lets no secret into a record's folder", async () => {
    const failure = ' *** ERROR ***\n No license from the server\n secret-host.\n';
    const place = bench({
      'a.log': abaqusLog(),
      'a.com': abaqusCom,
      'b.log': nastranLog,
      'c.out': ansys({ messages: failure }),
      'd.txt': SETTINGS + sfssum(),
      'e.txt': specReport().replace('424242', 'secret-number'),
      'f.txt': `net use z: /user:me secret-word\n${winsat()}`,
      'g.json': fio([fioJob('a', { http_pass: 'secret-word', http_s3_key: 'secret-key' })]),
      'h.out': `export LM=27000@secret-host\npassword = secret-word\n${molpro}`,
    });
    expect(await importPath(place.folder, importing(place))).toHaveLength(8);
    const entries = readdirSync(place.path('.benchlens'), { recursive: true, withFileTypes: true });
    const texts = entries
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
    expect(texts.join().match(/.{0,40}secret-/g)).toBeNull();
  });

  it('a line break is one, also where a chunk ends inside it', async () => {
    const place = bench({ file: `${'x'.repeat(65_535)}\r\nnext\r\n` });
    const lengths = [];
    for await (const line of fileSource(place.path('file')).lines()) lengths.push(line.length);
    expect(lengths).toEqual([4096, 4]);
  });

  it('labelled results, also from standard input, gives their advantage', async () => {
    const place = bench({ 'hdd.out': ansys() });
    await place.start(['import', 'hdd.out', '--label', 'hdd']);
    const input = ansys({ elapsed: 314 });
    const { stdout } = await place.start(['import', '-', '--label', 'ssd'], {
      stdin: 'pipe',
      input,
    });
    expect(stdout).toContain('(imported from standard input)');
    const { answer } = await place.json('compare', 'hdd', 'ssd');
    expect(answer.conclusion).toMatch(
      /^Label ssd was faster than label hdd\. .* an advantage of 67%/,
    );
  });
});
