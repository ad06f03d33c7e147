import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Store } from '../../client/src/results/store';
import { bench } from '../support/cli';
import { profile } from '../support/profiles';
import { recorded } from './support';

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
    expect(Store.rootFor(place.path('a/b'), 'else')).toBe(place.path('a/b'));
    expect(Store.rootFor(place.path('a/c/d'), 'else')).toBe(place.path('a'));
    expect(Store.rootFor(place.folder, 'else')).toBe('else');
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
});
