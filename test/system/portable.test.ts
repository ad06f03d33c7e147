// The local target of macOS and Windows, which needs no shell. It runs on any system.
import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { bench, measured, saying, until } from '#test/support/cli';
import { allTests } from '#test/support/needs';
import { profile, reasonIn } from '#test/support/profiles';
import { MINE, twoPoints } from '#test/support/guard';
import { treeProfile } from '#test/support/trees';

const IN_TREE = 'tree/vdb.1_1.dir/vdb_f0000.file';

function withoutShell(files) {
  const place = bench(files);
  place.write('../other.cjs', "Object.defineProperty(process, 'platform', { value: 'darwin' });");
  if (process.platform === 'linux') {
    const preload = `--require ${join(place.top, 'other.cjs')}`;
    Object.assign(place.env, { PATH: place.top, NODE_OPTIONS: preload });
  }
  onTestFinished(() => place.start(['cancel']));
  return place;
}

function untilPause(place, run = 0) {
  const runs = join(place.env.BENCHLENS_STATE_DIR, 'runs');
  return until('the pause', () => {
    const logs = existsSync(runs) ? readdirSync(runs).map((id) => join(runs, id, 'log')) : [];
    return logs
      .filter(existsSync)
      .some((log) => new RegExp(`"run":${run}[^]*"done"`).test(readFileSync(log, 'utf8')));
  });
}

it('runs, knows its scratch data again, and asks about any other file', async () => {
  const place = withoutShell({ 'p.vdb': profile() });
  for (const _ of ['creates its file', 'knows it again']) {
    const { answer } = await place.json('run', 'p.vdb');
    expect(answer).toMatchObject({ status: 'completed', engine: 'builtin' });
  }
  place.write('a.dat', Buffer.alloc(4 << 20));
  expect(reasonIn(await place.json('run', 'p.vdb')).code).toBe('needs-consent');
});

it('runs what asks for direct I/O through the cache on macOS, says so, and passes no requirement', async () => {
  const text = profile({ sd: 'lun=a.dat,size=4m,openflags=o_direct' });
  const place = withoutShell({ 'p.vdb': text.replace('rd=', '# benchlens-require iops>=1\nrd=') });
  const { answer } = await place.json('run', 'p.vdb');
  expect(answer).toMatchObject({ status: 'completed', answers: [{ status: 'not-judged' }] });
  const codes = measured(answer)[0].verdicts.map(({ code }) => code);
  expect(codes[0]).toBe('through-the-cache');
  expect(codes).not.toContain('page-cache');
  expect(answer.approximations).toEqual([expect.stringMatching(/^The run uses the page cache/)]);
});

it('runs a direct I/O test through the cache on macOS, and says so for each test', async () => {
  const place = withoutShell({ 'io.inp': '!io_test length=4m, seeks=100\niotest\n' });
  const { answer } = await place.json('run', 'io.inp');
  const codes = measured(answer).map(({ verdicts }) => verdicts[0]?.code);
  expect(codes).toEqual(Array(3).fill('through-the-cache'));
});

it('knows its tree again, and neither changes nor removes one that something else has changed', async () => {
  const place = withoutShell({ 'p.vdb': treeProfile({ rds: ['format=only'] }) });
  for (const _ of ['creates its tree', 'knows it again'])
    expect((await place.json('run', 'p.vdb')).answer.status).toBe('completed');
  place.write(IN_TREE, MINE);
  expect(reasonIn(await place.json('run', 'p.vdb')).code).toBe('needs-consent');
  const { answer } = await place.json('scratch', '--remove', '--yes');
  expect(answer).toMatchObject([{ removed: false, obstacle: 'something else has changed it' }]);
  expect(readFileSync(place.path(IN_TREE)).equals(MINE)).toBe(true);
});

it('stops before it formats a tree that was changed during a pause', async () => {
  const place = withoutShell({
    'p.vdb': treeProfile({ rds: ['format=yes,fwdrate=50,pause=8', 'format=only'] }),
  });
  const running = place.json('run', 'p.vdb');
  await untilPause(place, 1);
  // The guard stamps the tree just after the log has that line.
  await sleep(1000);
  place.write(IN_TREE, MINE);
  expect(reasonIn(await running).code).toBe('replaced');
  expect(readFileSync(place.path(IN_TREE)).equals(MINE)).toBe(true);
});

it.runIf(allTests)('skips the rounds after a steady state', async () => {
  const text = `sd=s,lun=a.dat,size=4m\nwd=w,sd=s\n# benchlens-steady
rd=r,wd=w,iorate=100,distribution=deterministic,elapsed=2`;
  const { answer } = await withoutShell({ 'p.vdb': text }).json('run', 'p.vdb');
  expect(answer).toMatchObject({ status: 'completed', answers: [{ reached: true }] });
  expect(answer.points.filter(({ round }) => round).length).toBeLessThan(25);
});

it.each([
  ['mv', renameSync],
  ['cp', copyFileSync],
])('keeps a file that %s puts in the place of its own during a pause', async (_, replace) => {
  const place = withoutShell({ 'p.vdb': twoPoints('lun=a.dat,size=4m'), mine: MINE });
  const running = place.json('run', 'p.vdb');
  await untilPause(place);
  replace(place.path('mine'), place.path('a.dat'));
  expect(reasonIn(await running).code).toBe('replaced');
  expect((await place.json('scratch')).answer).toEqual([]);
  expect(readFileSync(place.path('a.dat')).equals(MINE)).toBe(true);
});

it.runIf(allTests)('cancels a run, and starts the next only then', async () => {
  const place = withoutShell({ 'p.vdb': profile(), 'long.vdb': profile({ rd: 'elapsed=60' }) });
  await saying(place.start(['run', 'long.vdb']), /rd1 · [\d.]+ IOPS/);
  const next = place.start(['run', 'p.vdb']);
  await saying(next, /waits for its turn/);
  const { answer } = await place.json('cancel');
  expect([answer.status, measured(answer)[0].complete]).toEqual(['cancelled', false]);
  expect((await next).exitCode).toBe(0);
});
