// Molpro's I/O test, measured by the built-in engine.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { bench, BENCHLENS, saying } from '#test/support/cli';
import { describeNeeding, program } from '#test/support/needs';
import { reasonIn } from '#test/support/profiles';

const MIB = 1024 ** 2;
const RUN = ['run', 'a.inp', '--engine=builtin'];

const input = (settings) => `***,test\nmemory,32,m\n!io_test scratch=disk, ${settings}\niotest\n`;
const lab = (text) => bench({ 'a.inp': text, 'disk/keep': 'mine' });

describeNeeding(program('strace'), 'An I/O test, traced', () => {
  it('writes and syncs, reads and seeks as reported, and directly', async () => {
    const place = lab(input('length=8300k, transfer=256k, seeks=300'));
    const trace = join(place.top, 'trace');
    const tracing = ['-f', '-y', '-s0', '-e', 'trace=openat,pread64,pwrite64,fsync', '-o', trace];
    const command = [process.execPath, BENCHLENS, ...RUN, '--format=json'];
    const options = { cwd: place.folder, env: place.env };
    const { stdout } = await execa('strace', ['-ff', ...tracing, ...command], options);
    const calls = readdirSync(place.top)
      .filter((name) => name.startsWith('trace.'))
      .flatMap((name) => readFileSync(join(place.top, name), 'utf8').split('\n'))
      .filter((line) => line.includes('/disk/benchlens-'));
    expect(calls.find((line) => line.startsWith('openat'))).toMatch(/O_EXCL.*O_DIRECT/);
    const kinds = calls.flatMap(
      (line) => /^(p\w+|fsync)\(.*= (\d+)$/.exec(line)?.slice(1).join(' ') ?? [],
    );
    expect(kinds).toEqual([
      ...Array(32).fill('pwrite64 262144'),
      'fsync 0',
      ...Array(32).fill('pread64 262144'),
      ...Array(300).fill('pread64 4096'),
    ]);

    const { points, engine } = JSON.parse(stdout);
    expect(engine).toBe('builtin');
    expect(points.map(({ name, metrics }) => [name, metrics.ios])).toEqual([
      ['SW', 32],
      ['SR', 32],
      ['SL', 300],
    ]);
    expect(points[0].metrics.mibPerSec * points[0].metrics.elapsedSec).toBeCloseTo(8, 3);
    expect(readdirSync(place.path('disk'))).toEqual(['keep']);
  });
});

describe('An I/O test', () => {
  it('shows each job, their total, and the slowdown against a single job', async () => {
    const place = lab(input('length=16m, seeks=200, cache=yes'));
    await place.start(RUN);
    place.write('a.inp', input('length=16m, seeks=200, cache=yes, jobs=2'));
    const { stdout } = await place.start(RUN);
    expect(stdout).toMatch(/All jobs together[^]*\nSW, job 1 .*\nSW, job 2 /);
    expect(stdout).toMatch(/against the last single job: SW [\d.]+×, SR [\d.]+×, SL [\d.]+×/);
    expect(stdout).toMatch(/evidently measured the page cache.*fits in memory/);

    const [{ metrics, workloads }] = (await place.json('results')).answer[0].points;
    const jobs = Object.values(workloads);
    expect([metrics.bytes, ...jobs.map(({ bytes }) => bytes)]).toEqual([
      32 * MIB,
      16 * MIB,
      16 * MIB,
    ]);
    expect(Math.max(...jobs.map(({ elapsedSec }) => elapsedSec))).toBeCloseTo(
      metrics.elapsedSec,
      1,
    );
  });

  it('leaves no file and no process after a cancel, and resumes from its SW', async () => {
    const place = lab(input('length=4m, seeks=900000000, cache=yes'));
    const command = place.start([...RUN, '--format=json']);
    await saying(command, /SL \(3 of 3\) · .* seeks/);
    command.kill('SIGINT');
    const { id, status } = JSON.parse((await command).stdout);
    expect([status, readdirSync(place.path('disk')), place.processes()]).toEqual([
      'cancelled',
      ['keep'],
      [],
    ]);
    const resumed = place.start(['resume', id]);
    expect(await saying(resumed, /SL \(3 of 3\)/)).toMatch(/SW, SR, SL/);
    resumed.kill('SIGINT');
    await resumed;
  });

  it.each([
    [input('length=400t, jobs=2'), 'no-room', 3, /needs 800 TiB/],
    [
      input('length=1m').replace('=disk', '=nowhere'),
      'missing-folder',
      3,
      /nowhere does not exist/,
    ],
    [input('length=1m').replace('=disk', '=disk/keep'), 'wrong-kind', 3, /is not a directory/],
    ['***,water\ngeometry={he}\nhf\n', 'needs-molpro', 1, /no I\/O test, so it needs Molpro/],
  ])('is refused with the reason (%#)', async (text, code, line, message) => {
    const reason = reasonIn(await lab(text).json(...RUN));
    expect(reason).toMatchObject({ code, line, message: expect.stringMatching(message) });
  });

  it('executes no other card, and says so', async () => {
    const { answer } = await lab(`${input('length=1m, seeks=9, cache=yes')}hf\n`).json(...RUN);
    expect([answer.status, answer.approximations]).toEqual([
      'completed',
      [expect.stringMatching(/Only the I\/O test/)],
    ]);
  });
});
