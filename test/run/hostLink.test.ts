// A host's last look at its paths, on this machine and without a network.
import { readFileSync, renameSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { partLaunch } from '../../client/src/run/hosts/linking';
import { ShellTarget } from '../../client/src/run/targets/shellTarget';
import { bench } from '../support/cli';
import { describeIf, linux } from '../support/needs';

const LOCAL = { name: 'local', settings: { kind: 'local' } };

/** What the host says, if this happens between the pre-flight and the start. */
async function answerAfter(change, orders = '') {
  const place = bench({ old: 'precious', other: 'theirs' });
  const { machine } = await new ShellTarget(LOCAL).inspect('/', []);
  const inode = String(statSync(place.path('old')).ino);
  const host = {
    address: LOCAL,
    run: { id: 'host1-7', folder: place.folder },
    machine,
    links: [
      { name: 'lun1', lun: { kind: 'file', path: place.path('old'), inode } },
      { name: 'lun2', lun: { kind: 'file', path: place.path('new') } },
    ],
  };
  change(place, host);
  place.write('link.sh', partLaunch(host, orders).files['link.sh']);
  const options = { cwd: place.folder, input: '', reject: false };
  const { stdout } = await execa('flock', ['alive', 'sh', 'link.sh'], options);
  return { stdout, textOf: (name) => readFileSync(place.path(name), 'utf8') };
}

describeIf(linux, 'Just before its start, a host', () => {
  it.each([
    ['nothing', () => {}, ''],
    ['another file', ({ path }) => renameSync(path('other'), path('old')), 'fault replaced lun1'],
    ['a new file', ({ write }) => write('new', 'theirs'), 'fault replaced lun2'],
    ['another machine', (_, host) => (host.machine = 'another'), 'fault replaced -'],
  ])('finds %s in the place of what was checked', async (_, change, answer) => {
    expect((await answerAfter(change)).stdout).toBe(answer);
  });

  it('leaves a new file to the host that has created it first', async () => {
    const { stdout, textOf } = await answerAfter(
      () => {},
      'echo "$run" >new; claim lun2; empty lun2; grow lun2 0 100',
    );
    expect([stdout, textOf('new')]).toEqual(['shares lun2', '7\n']);
  });
});
