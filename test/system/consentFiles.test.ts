import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { ShellTarget } from '#run/targets/shellTarget';
import { bench, saying } from '#test/support/cli';
import { describeIf, linux } from '#test/support/needs';
import { digestOf, profile, reasonIn } from '#test/support/profiles';

const DATA = randomBytes(4 * 1024 ** 2);

const run = (place, ...more) => place.json('run', 'p.vdb', '--engine=builtin', ...more);

describeIf(linux, 'Consent for files', () => {
  it('needs none for scratch data, until something else changes it', async () => {
    const place = bench({ 'p.vdb': profile() });
    expect((await run(place)).exitCode).toBe(0);
    expect((await run(place)).exitCode).toBe(0);
    appendFileSync(place.path('a.dat'), 'mine');
    expect(reasonIn(await run(place)).code).toBe('needs-consent');

    const { answer, exitCode } = await place.json('scratch', '--remove', '--yes');
    expect(exitCode).toBe(1);
    expect(answer).toMatchObject([{ removed: false, obstacle: 'something else has changed it' }]);
    expect(readFileSync(place.path('a.dat')).subarray(-4).toString()).toBe('mine');
  });

  it('does not take another file for the scratch data whose name it has', async () => {
    const place = bench({ 'p.vdb': profile(), other: DATA });
    await run(place);
    renameSync(place.path('other'), place.path('a.dat'));
    expect(reasonIn(await run(place)).code).toBe('needs-consent');
  });

  it('does not adopt a file that takes the place of its scratch data during a run', async () => {
    const place = bench({ 'p.vdb': profile(), 'long.vdb': profile({ rd: 'elapsed=600' }) });
    await saying(place.start(['run', 'long.vdb', '--engine=builtin']), /rd1 · warming up/);
    place.write('other', DATA);
    renameSync(place.path('other'), place.path('a.dat'));
    await place.start(['cancel']);
    expect(reasonIn(await run(place)).code).toBe('needs-consent');
  });

  it('lists scratch data, and removes it only when told to', async () => {
    const place = bench({ 'p.vdb': profile() });
    await run(place);
    const listed = [{ target: 'local', path: place.path('a.dat'), size: DATA.length }];
    expect((await place.json('scratch')).answer).toMatchObject(listed);
    expect((await place.json('scratch', '--remove')).answer.error).toMatch(/add --yes/);
    expect((await place.json('scratch', '--remove', '--yes')).answer[0].removed).toBe(true);
    expect(existsSync(place.path('a.dat'))).toBe(false);
  });

  it('reads an existing file without asking, and leaves it as it is', async () => {
    const place = bench({ 'p.vdb': profile({ wd: 'rdpct=100' }), 'a.dat': DATA });
    expect((await run(place)).exitCode).toBe(0);
    expect(readFileSync(place.path('a.dat')).equals(DATA)).toBe(true);
    expect((await place.json('scratch')).answer).toEqual([]);
  });

  it.each([
    ['a workload that writes', {}],
    ['a read that fills a short file first', { sd: 'lun=a.dat,size=8m', wd: 'rdpct=100' }],
    ['a loop that writes', { wd: 'rdpct=100', rd: 'forrdpct=(100,99)' }],
    ['a write through a link', { sd: 'lun=link.dat' }],
  ])('asks, with path and size, before %s', async (_, parts) => {
    const place = bench({ 'p.vdb': profile(parts), 'a.dat': DATA });
    symlinkSync('a.dat', place.path('link.dat'));
    const outcome = await run(place, '--allow-write=another.dat');
    expect(outcome.exitCode).toBe(1);
    expect(reasonIn(outcome)).toMatchObject({ code: 'needs-consent', line: 1 });
    expect(reasonIn(outcome).message).toContain(`${place.path('a.dat')} (4 MiB)`);
    expect(readFileSync(place.path('a.dat')).equals(DATA)).toBe(true);
  });

  it('takes --allow-write for the file that it names from here', async () => {
    const place = bench({ 'sub/p.vdb': profile(), 'sub/a.dat': DATA, 'a.dat': DATA });
    const outcome = await place.json('run', 'sub/p.vdb', '--allow-write=a.dat');
    expect(reasonIn(outcome).code).toBe('needs-consent');
  });

  it('keeps its consent in the queue, while the run ahead writes the same file', async () => {
    const place = bench({
      'p.vdb': profile(),
      'long.vdb': profile({ rd: 'elapsed=600' }),
      'a.dat': DATA,
    });
    const start = (file) => place.start(['run', file, '--engine=builtin', '--allow-write=a.dat']);
    const ahead = start('long.vdb');
    await saying(ahead, /rd1/);
    const queued = start('p.vdb');
    await saying(queued, /--allow-write covers/);
    await saying(ahead, /IOPS/);
    ahead.kill('SIGINT');
    expect((await queued).exitCode).toBe(0);
  });

  it('removes no tree that holds a file of somebody else', async () => {
    const place = bench({
      'tree/vdb.1_1.dir/vdb_f0001.file': 'x',
      'tree/vdb.1_1.dir/notes': 'mine',
      'tree/keep': '',
    });
    const target = new ShellTarget({ name: 'local', settings: { kind: 'local' } });
    const remove = async () => {
      const { facts } = await target.inspect(place.folder, [{ path: 'tree', willWrite: false }]);
      return (await target.remove([{ path: place.path('tree'), stamp: facts[0].stamp }]))[0];
    };
    expect(await remove()).toMatch(/holds vdb.1_1.dir.notes/);
    rmSync(place.path('tree/vdb.1_1.dir/notes'));
    expect([await remove(), readdirSync(place.path('tree'))]).toEqual([undefined, ['keep']]);
  });

  it('removes many files in one call, and keeps each whose stamp is another', async () => {
    const names = ['a', 'b', "it's c"];
    const place = bench(Object.fromEntries(names.map((name) => [`d/${name}`, 'x'])));
    const target = new ShellTarget({ name: 'local', settings: { kind: 'local' } });
    const queries = names.map((name) => ({ path: place.path(`d/${name}`), willWrite: false }));
    const { facts } = await target.inspect(place.folder, queries);
    place.write('d/b', 'mine');
    const items = queries.map(({ path }, index) => ({ path, stamp: facts[index].stamp }));
    expect(await target.remove(items)).toEqual([undefined, 'it could not be deleted', undefined]);
    expect(readdirSync(place.path('d'))).toEqual(['b']);
  });

  it('takes --allow-write for one command alone', async () => {
    const place = bench({ 'p.vdb': profile(), 'a.dat': DATA });
    const before = digestOf(place.path('a.dat'));
    expect((await run(place, '--allow-write=a.dat')).exitCode).toBe(0);
    expect(digestOf(place.path('a.dat'))).not.toBe(before);
    expect(reasonIn(await run(place)).code).toBe('needs-consent');
  });

  it.each([
    ['/dev/benchlens-no-such-disk', 'no-such-device'],
    ['to-no-disk', /no-such-device|unknown-path/],
    ['/dev/null', 'character-device'],
    ['pipe', 'wrong-kind'],
    ['.', 'wrong-kind'],
  ])('refuses lun=%s, with no override', async (lun, code) => {
    const place = bench({ 'p.vdb': profile({ sd: `lun=${lun},size=4m,openflags=o_direct` }) });
    execaSync('mkfifo', [place.path('pipe')]);
    symlinkSync('/dev/benchlens-no-such-disk', place.path('to-no-disk'));
    expect(reasonIn(await run(place, '--allow-write', lun)).code).toMatch(code);
    expect(existsSync('/dev/benchlens-no-such-disk')).toBe(false);
  });
});
