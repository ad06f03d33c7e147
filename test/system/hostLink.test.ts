// A host's last look at its paths, on this machine and without a network.
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { guardScript } from '#run/guard';
import { partLaunch } from '#run/hosts/links';
import { ShellTarget } from '#run/targets/shellTarget';
import { bench } from '#test/support/cli';
import { describeIf, linux } from '#test/support/needs';

const LOCAL = { name: 'local', settings: { kind: 'local' } };

/** What the host says, if this happens between the pre-flight and the start. */
async function answerAfter(change, orders = '') {
  const place = bench({ old: 'precious', other: 'theirs' });
  const questions = ['old', 'new'].map((path) => ({ path, willWrite: true }));
  const { machine, facts } = await new ShellTarget(LOCAL).inspect(place.folder, questions);
  const paths = facts.map(({ realPath: path, stamp: expected }, index) => {
    return { name: `lun${index + 1}`, kind: 'file', path, expected, traits: ['written', 'local'] };
  });
  const host = { address: LOCAL, run: { id: 'host1-7', folder: place.folder }, machine };
  change(place, host);
  place.write('link.sh', partLaunch(host, orders).files['link.sh']);
  place.write('guard.sh', guardScript(host.run, { paths, stamped: [], sharedAs: '7' }, 'node'));
  const options = { cwd: place.folder, input: '', reject: false };
  const { stdout } = await execa('flock', ['--close', 'alive', 'sh', 'link.sh'], options);
  const textOf = (name) =>
    existsSync(place.path(name)) ? readFileSync(place.path(name), 'utf8') : '';
  return { stdout, textOf };
}

describeIf(linux, 'Just before its start, a host', () => {
  it.each([
    ['nothing', () => {}, '', ''],
    [
      'another file',
      ({ path }) => renameSync(path('other'), path('old')),
      'fault stopped -',
      'lun1',
    ],
    ['a new file', ({ write }) => write('new', 'theirs'), 'fault stopped -', 'lun2'],
    ['another machine', (_, host) => (host.machine = 'another'), 'fault replaced -', ''],
  ])('finds %s in the place of what was checked', async (_, change, answer, lun) => {
    const { stdout, textOf } = await answerAfter(change);
    expect([stdout, textOf('fault')]).toEqual([answer, lun && `fault\t${lun} replaced\n`]);
  });

  it('leaves a new file to the host that has created it first', async () => {
    const { stdout, textOf } = await answerAfter(
      ({ write }) => write('new', '7'),
      'empty lun2; grow lun2 0 100',
    );
    expect([stdout, textOf('new')]).toEqual(['shares lun2', '7']);
  });
});
