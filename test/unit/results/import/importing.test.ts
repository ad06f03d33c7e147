import { readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { runOutline } from '#report/runEntry';
import { importPath, importPaths } from '#results/import';
import { fileSource } from '#formats/source';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { ROOT } from '#test/support/needs';
import { tools, upTo } from '#test/support/importing';
import {
  abaqusCom,
  abaqusLog,
  abaqusMsg,
  ansys,
  fio,
  fioJob,
  nastranLog,
} from '#test/support/formatTexts';
import { sfssum, sfssumXml, specReport, winsat } from '#test/support/formatTexts';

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
      expect.stringMatching(/^data\.bin and notes\.txt in .* are of no known format/),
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
    expect(failure.message).toMatch(/none is of no known format/);
  });

  it.each([
    ['empty', ' \n', /is empty/],
    ['unknown', 'hello', /of no known format/],
    ['binary', gzipSync(winsat()), /not text/],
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
    for await (const line of (await fileSource(place.path('file'))).lines())
      lengths.push(line.length);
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
    expect(stdout).toContain('as standard input has it');
    const { answer } = await place.json('compare', 'hdd', 'ssd');
    expect(answer.conclusion).toMatch(/advantage of ssd over hdd is \+67%/);
  });
});
