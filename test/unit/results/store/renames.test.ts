import { appendFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { findBaseline } from '#results/compare/sides';
import { Store } from '#results/store';
import { followRenames, recordRename } from '#results/store/renames';
import { bench } from '#test/support/cli';
import { planned, recorded } from '#test/support/records';

const textWith = (rdpct) =>
  `sd=s,lun=a.dat,size=4m\nwd=w,sd=s,rdpct=${rdpct}\nrd=r,wd=w,iorate=max,elapsed=2\n`;
const POINTS = planned(textWith(70)).runs.map(({ fingerprint }) => fingerprint);

/** `runs` are the profiles that ran, oldest first. `files` exist now, and `open` are planned. */
function storeWith({ runs, files = [], open = [] }) {
  const place = bench(Object.fromEntries([...files, ...open].map((name) => [name, ''])));
  const store = new Store(place.folder);
  const records = runs.map((run, index) => {
    const { profile, rdpct = 70, disk = 'one' } = typeof run === 'string' ? { profile: run } : run;
    const record = {
      ...recorded(textWith(rdpct), [100]),
      profile,
      startedAt: `2020-01-0${index + 1}T00:00:00.000Z`,
      environment: { devices: [{ name: 'a.dat', identity: disk }] },
    };
    store.create(record, { sources: [], label: undefined });
    return record;
  });
  const namer = () =>
    followRenames(store, store.list().records, new Map(open.map((name) => [name, POINTS])));
  const rename = (from, to) =>
    recordRename(store, records, { from: place.path(from), to: place.path(to) });
  return { place, store, records, namer, rename, names: () => records.map(namer()) };
}

describe('A profile that is renamed outside the editor', () => {
  const [ssd, hdd] = ['ssd', 'hdd'].map((disk) => ({ profile: `old/${disk}/p.vdb`, disk }));
  it.each([
    ['is found before it runs again', { runs: ['p'], open: ['q'] }, ['q']],
    ['is found by its later results', { runs: ['p', 'q'], files: ['q'] }, ['q', 'q']],
    ['is found in another folder', { runs: ['p'], open: ['lab/q'] }, ['lab/q']],
    ['is found after several renames', { runs: ['a/p', 'a/q'], open: ['b/q'] }, ['b/q', 'b/q']],
    ['is found after several moves', { runs: ['a/p', 'b/p'], open: ['c/p'] }, ['c/p', 'c/p']],
    ['is not its copy', { runs: ['p'], files: ['p'], open: ['q'] }, ['p']],
    ['is not a later copy', { runs: ['p', 'z'], open: ['a', 'z'] }, ['z', 'z']],
    ['is not a profile that ran beside it', { runs: ['q', 'p'], open: ['q'] }, ['q', 'p']],
    ['is not another workload', { runs: [{ profile: 'p', rdpct: 0 }], open: ['q'] }, ['p']],
    [
      'is told from its namesakes by its path',
      { runs: [ssd, hdd], open: ['new/ssd/p.vdb'] },
      ['new/ssd/p.vdb', hdd.profile],
    ],
    [
      'is not guessed among two disks',
      { runs: [ssd, hdd], open: ['new/p.vdb'] },
      [ssd.profile, hdd.profile],
    ],
  ])('%s', (_, given, expected) => {
    expect(storeWith(given).names()).toEqual(expected);
  });

  it('keeps its baseline, and has only one', () => {
    const { store, records, namer } = storeWith({ runs: ['p', 'lab/q'], files: ['lab/q'] });
    store.setBaseline(records[0]);
    expect(findBaseline(store.list().records, 'lab/q', namer()).name).toBe(records[0].id);
    store.setBaseline(records[1]);
    expect(records.map(({ id }) => !!store.get(id).baselineSince)).toEqual([false, true]);
  });
});

describe('A profile that is renamed in the editor', () => {
  it('is followed whatever it holds, also with its folder, but a new file of its name is not', () => {
    const { store, records, rename, names, namer } = storeWith({
      runs: ['a/p', 'ab/p'],
      files: ['a/p', 'ab/p', 'b/q'],
    });
    rename('a/p', 'a/q');
    rename('a', 'b');
    expect(names()).toEqual(['b/q', 'ab/p']);
    expect(namer()({ ...records[0], startedAt: '2999-01-01T00:00:00.000Z' })).toBe('a/p');
    expect(store.get(records[0].id).profile).toBe('a/p');
  });

  it('is followed back, and past a damaged line', () => {
    const { place, rename, names } = storeWith({ runs: ['p'], files: ['p', 'q'] });
    rename('p', 'q');
    appendFileSync(place.path('.benchlens/renames.jsonl'), '\n{"from":"q","t');
    expect(names()).toEqual(['q']);
    rename('q', 'p');
    expect(names()).toEqual(['p']);
  });
});
