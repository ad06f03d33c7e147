import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { profile } from '#test/support/profiles';
import { simulated } from '#test/support/simulated';
import { recorded } from '#test/support/records';
import { writeAndKill } from '#test/support/writers';

const at = (id) => `.benchlens/results/${id}/result.json`;

describe('The store', () => {
  it('lists records newest first, and reports and leaves what it cannot read', async () => {
    const [older, newer] = [recorded(profile(), [1]), recorded(profile(), [2])];
    const place = bench({
      [at(newer.id)]: `\ufeff${JSON.stringify(newer, undefined, 2).replaceAll('\n', '\r\n')}`,
      [at(older.id)]: older,
      [at('cut')]: JSON.stringify(older).slice(0, 100),
      [at('odd')]: { ...older, points: [{ name: 1 }] },
      [at('later')]: { schema: 2 },
      '.benchlens/results/.DS_Store': '',
    });
    const { answer, stderr, exitCode } = await place.json('results');
    expect([exitCode, answer.map(({ id }) => id)]).toEqual([0, [newer.id, older.id]]);
    expect(stderr).toMatch(/cut.result.json is damaged: it is not JSON/);
    expect(stderr).toMatch(/odd.result.json is damaged: points.0.name/);
    expect(stderr).toMatch(/later.result.json has schema 2, and needs a later BenchLens/);
    expect(readFileSync(place.path(at('later')), 'utf8')).toBe('{"schema":2}');
  });

  it('is in the nearest folder that has results or a configuration', () => {
    const place = bench({ 'a/benchlens.json': {}, 'a/b/.benchlens/x': '', 'a/c/d/p.vdb': '' });
    expect(Store.findRoot(place.path('a/b'), 'else')).toBe(place.path('a/b'));
    expect(Store.findRoot(place.path('a/c/d'), 'else')).toBe(place.path('a'));
    expect(Store.findRoot(place.folder, 'else')).toBe('else');
  });

  it('computes fingerprints again, and keeps fields that it does not know', () => {
    const record = recorded(profile(), [1]);
    const points = [{ ...record.points[0], fingerprint: 'by an older rule' }];
    const place = bench({ [at(record.id)]: { ...record, points, added: 'later' } });
    const read = new Store(place.folder).get(record.id);
    expect([read.points[0].fingerprint, read.added]).toEqual([
      record.points[0].fingerprint,
      'later',
    ]);
  });

  it('gives a record that was stored without verdicts its own, and leaves its file as it is', () => {
    const record = recorded(profile(), [100]);
    const place = bench({ [at(record.id)]: record });
    const store = new Store(place.folder);
    for (const { points } of [store.get(record.id), ...store.list().records]) {
      expect(points[0].verdicts.map(({ code }) => code)).toContain('rate-missed');
    }
    expect(readFileSync(place.path(at(record.id)), 'utf8')).toBe(JSON.stringify(record));
  });

  it('lists a record by its summary, but never by one that is damaged or of other content', async () => {
    const record = recorded(profile(), [200]);
    const place = bench();
    const summary = `.benchlens/results/${record.id}/summary.json`;
    const listed = () => new Store(place.folder).list();
    new Store(place.folder).create(record, { sources: [], label: undefined });
    const whole = listed().records;
    expect([whole[0].points[0].intervals, whole[0].points[0].metrics.iops]).toEqual([[], 200]);
    expect((await place.json('results')).answer[0].points[0].intervals).toHaveLength(2);
    const sound = readFileSync(place.path(summary));
    place.write(summary, '{');
    expect(listed().records).toEqual(whole);
    place.write(at(record.id), '{');
    place.write(summary, sound);
    expect(listed().errors).toEqual([expect.stringMatching(/is damaged/)]);
  });

  it('keeps a label and one baseline for each profile beside the records', () => {
    const records = ['p', 'p', 'q'].map((name) => recorded(profile(), [1], { profile: name }));
    const store = new Store(
      bench(Object.fromEntries(records.map((one) => [at(one.id), one]))).folder,
    );
    for (const record of records) store.setBaseline(record);
    store.setLabel(records[2].id, 'fw "B" <2>');
    const marks = () => store.list().records.map((one) => [one.label, !!one.baselineSince]);
    expect(marks()).toEqual([
      ['fw "B" <2>', true],
      [undefined, true],
      [undefined, false],
    ]);
    store.setLabel(records[2].id, '');
    store.delete(records[1].id);
    expect(marks()).toEqual([
      [undefined, true],
      [undefined, false],
    ]);
  });

  it.each([
    ['by cmd.exe', 'Größe A \r\n'],
    ['in UTF-16', Buffer.from('\ufeffGröße A\r\n', 'utf16le')],
    ['with a mark and a no-break space', '\ufeffGröße\u00a0A'],
    ['with its accents apart', 'Größe A'.normalize('NFD')],
  ])('reads a label that was saved %s', (_how, saved) => {
    const record = recorded(profile(), [1]);
    const place = bench({
      [at(record.id)]: Buffer.from(`\ufeff${JSON.stringify(record)}`, 'utf16le'),
      [`.benchlens/results/${record.id}/label.txt`]: saved,
    });
    expect(new Store(place.folder).get(record.id).label).toBe('Größe A');
  });

  it('says that a record is damaged to whoever names it', async () => {
    const place = bench({ [at('cut')]: '{' });
    const { stderr } = await place.start(['compare', 'cut', 'cut']);
    expect(stderr).toMatch(/cut.result.json is damaged.* Restore it/);
  });

  it('loses and damages nothing when two writers are killed', async () => {
    const { folder } = bench();
    const record = simulated(profile({ rd: 'elapsed=500' }), () => ({ iops: 200 }));
    const ids = await writeAndKill(folder, record, [0, 11, 29]);
    const store = new Store(folder);
    expect(store.list().errors).toEqual([]);
    expect(ids.length).toBeGreaterThanOrEqual(6);
    for (const id of ids) expect(store.get(id).points[0].intervals).toHaveLength(500);
  });
});
