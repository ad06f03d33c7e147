import { appendFileSync, chmodSync, chownSync, linkSync, lstatSync, mkdirSync } from 'node:fs';
import { readFileSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { driveRecord } from '#test/support/drive';

const profile = (size) =>
  `sd=s,lun=a,size=1g\nwd=w,sd=s,xfersize=${size}\nrd=r,wd=w,iorate=max,elapsed=6\n`;

/** Each save writes another text than the one before it. */
function saver(command) {
  const here = bench();
  const store = new Store(here.folder);
  const record = driveRecord(profile('4k'));
  store.create(record, { sources: [], label: undefined });
  const sizes = ['4k', '1024k', '8k'];
  const save = (out, ...flags) => {
    const size = sizes.shift();
    here.write('p.vdb', profile(size));
    store.setLabel(record.id, size);
    return here.start([...command, '--out', out, ...flags]);
  };
  return { ...here, save, read: (name) => readFileSync(here.path(name), 'utf8') };
}

describe.each([
  [['report'], 'r.html'],
  [['report'], 'r.csv'],
  [['export', 'p.vdb'], 'r.fio'],
])('%s --out %s', (command, name) => {
  it('replaces its own file through a link, with its mode, owner and other names', async () => {
    const { save, path, read } = saver(command);
    await save(name);
    renameSync(path(name), path('real'));
    symlinkSync('real', path(name));
    linkSync(path('real'), path('twin'));
    chmodSync(path('real'), 0o600);
    if (process.getuid() === 0) chownSync(path('real'), 12345, 12345);
    const { mode, uid, gid } = statSync(path('real'));
    for (const _ of ['longer', 'shorter']) {
      const before = read('real');
      expect((await save(name)).exitCode).toBe(0);
      expect(read('twin')).not.toBe(before);
    }
    expect(statSync(path('real'))).toMatchObject({ mode, uid, gid });
    expect(lstatSync(path(name)).isSymbolicLink()).toBe(true);
  });

  it('leaves its own file alone once that has been edited', async () => {
    const { save, path, read } = saver(command);
    await save(name);
    appendFileSync(path(name), 'my note\n');
    const edited = read(name);
    const { exitCode, stderr } = await save(name);
    expect([exitCode, read(name)]).toEqual([2, edited]);
    expect(stderr).toContain('it has been edited');
  });
});

describe('The sheet beside a page', () => {
  it('is left alone once it has been edited, and the page is replaced', async () => {
    const { save, path, read } = saver(['report']);
    await save('r.html');
    appendFileSync(path('r.csv'), 'my note\n');
    const { exitCode, stderr } = await save('r.html', '--mask-hosts');
    expect(exitCode).toBe(0);
    expect(stderr).toMatch(/A CSV file was not written[^]*Masking cannot recognize/);
    expect(read('r.csv')).toMatch(/my note\n$/);
    expect(read('r.html')).toContain('1024k');
  });

  it('is as private as the page, and never takes the place of a folder', async () => {
    const { save, path, write } = saver(['report']);
    write('r.html', '');
    chmodSync(path('r.html'), 0o600);
    await save('r.html');
    expect(statSync(path('r.csv')).mode & 0o777).toBe(0o600);
    mkdirSync(path('s.csv'));
    expect((await save('s.html')).stderr).toContain('A CSV file was not written');
  });
});
