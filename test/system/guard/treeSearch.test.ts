// The search for files that another program has changed in a tree.
import { chmodSync, existsSync } from 'node:fs';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { guardScript } from '#run/guard';
import { ShellTarget } from '#run/targets/shellTarget';
import { bench } from '#test/support/cli';
import { describeIf, linux } from '#test/support/needs';
import { reasonIn } from '#test/support/profiles';

const LOCAL = { name: 'local', settings: { kind: 'local' } };
const FILE = 'tree/vdb.1_1.dir/vdb_f0000.file';

/** What the guard does after `change` in a pause, on a target where every time limit runs out. */
async function guardAfter(change, traits) {
  const place = bench({ [FILE]: 'ours', 'tools/timeout': '#!/bin/sh\nexit 124\n' });
  chmodSync(place.path('tools/timeout'), 0o755);
  const query = { path: 'tree', willWrite: true };
  const { facts } = await new ShellTarget(LOCAL).inspect(place.folder, [query]);
  const [{ realPath: path, stamp: expected }] = facts;
  const tree = {
    name: 'path1',
    kind: 'anchor',
    path,
    expected,
    traits: ['written', 'local', ...traits],
  };
  const run = { id: `search-${process.pid}`, folder: place.folder };
  place.write('guard.sh', guardScript(run, { paths: [tree], stamped: [path] }, 'node'));
  // File times move in steps of some milliseconds, hence the sleep.
  const steps = `PATH=$PWD/tools:$PATH; sh guard.sh begin; sh guard.sh end; sleep 0.05; ${change}
    sh guard.sh begin && echo passed && sh guard.sh end; sh guard.sh close`;
  const { stdout } = await execa('flock', ['--close', 'alive', 'sh', '-c', steps], {
    cwd: place.folder,
  });
  return { hasPassed: stdout.includes('passed'), isOwnData: /^stamp\t./m.test(stdout) };
}

const formatting = (files) => `fsd=f,anchor=tree,depth=1,width=10,files=${files},sizes=1
fwd=w,fsd=f,operation=write,xfersize=1
rd=r,fwd=w,fwdrate=10,elapsed=2,format=yes`;

describeIf(linux, 'The search for changes in a tree', () => {
  it('passes a tree that nothing has changed', async () => {
    expect(await guardAfter('', [])).toEqual({ hasPassed: true, isOwnData: true });
  });

  it('finds a change, however long that takes', async () => {
    const outcome = await guardAfter(`echo theirs >${FILE}`, []);
    expect(outcome).toEqual({ hasPassed: false, isOwnData: false });
  });

  it('of a large tree may time out between points, but not at the end of the run', async () => {
    const change = `sh guard.sh begin && echo passed; sh guard.sh end; sleep 0.05; echo theirs >${FILE}
      sh guard.sh close; exit`;
    expect(await guardAfter(change, ['large'])).toEqual({ hasPassed: true, isOwnData: false });
  });

  it('needs consent before a large tree is written, even a new one', async () => {
    const place = bench({ 'p.vdb': formatting(100_001) });
    const { code, message } = reasonIn(await place.json('run', 'p.vdb', '--engine=builtin'));
    expect(code).toBe('needs-consent');
    expect(message).toMatch(/Not checked: This tree has over 1,000,000 files. Between points/);
    expect(message).toContain(`add --allow-write ${place.path('tree')}`);
    expect(existsSync(place.path('tree'))).toBe(false);
  });
});
