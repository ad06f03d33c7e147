// Molpro's I/O test, measured by the built-in engine and by fio.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { bench, BENCHLENS, saying } from '#test/support/cli';
import { describeNeeding, onPath, program } from '#test/support/needs';
import { reasonIn } from '#test/support/profiles';

const MIB = 1024 ** 2;
const RUN = ['run', 'a.inp', '--engine=builtin'];
const runWith = (engine) => ['run', 'a.inp', `--engine=${engine}`];
const ENGINES = ['builtin', ...(onPath('fio') ? ['fio'] : [])];

const input = (settings) => `***,test\nmemory,32,m\n!io_test scratch=disk, ${settings}\niotest\n`;
const lab = (text) => bench({ 'a.inp': text, 'disk/keep': 'mine' });

describeNeeding(program('strace'), 'An I/O test, traced', () => {
  it.each(ENGINES)(
    'writes and syncs, reads and seeks as reported, and directly, with %s',
    async (name) => {
      const place = lab(input('length=8300k, transfer=256k, seeks=300'));
      const trace = join(place.top, 'trace');
      const tracing = ['-f', '-y', '-s0', '-e', 'trace=openat,pread64,pwrite64,fsync', '-o', trace];
      const command = [process.execPath, BENCHLENS, ...runWith(name), '--format=json'];
      const options = { cwd: place.folder, env: place.env };
      const { stdout } = await execa('strace', ['-ff', '-ttt', ...tracing, ...command], options);
      const calls = readdirSync(place.top)
        .filter((file) => file.startsWith('trace.'))
        .flatMap((file) => readFileSync(join(place.top, file), 'utf8').split('\n'))
        .filter((line) => line.includes('/disk/benchlens-'))
        .toSorted()
        .map((line) => line.replace(/^\S+ /, ''));
      const opens = calls.filter((line) => line.startsWith('openat'));
      expect([opens[0], opens.at(-1)]).toEqual([
        expect.stringContaining('O_EXCL'),
        expect.stringContaining('O_DIRECT'),
      ]);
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
      expect(engine).toBe(name);
      expect(points.map((point) => [point.name, point.metrics.ios])).toEqual([
        ['SW', 32],
        ['SR', 32],
        ['SL', 300],
      ]);
      expect(points[0].metrics.mibPerSec * points[0].metrics.elapsedSec).toBeCloseTo(8, 3);
      expect(readdirSync(place.path('disk'))).toEqual(['keep']);
    },
  );
});

describe('An I/O test', () => {
  it.each(ENGINES)('shows each job, their total, and the slowdown, with %s', async (name) => {
    const place = lab(input('length=16m, seeks=200, cache=yes'));
    await place.start(runWith(name));
    place.write('a.inp', input('length=16m, seeks=200, cache=yes, jobs=2'));
    const { stdout } = await place.start(runWith(name));
    expect(stdout).toMatch(/All jobs together[^]*\nSW, job 1 .*\nSW, job 2 /);
    expect(stdout).toMatch(
      /compared with the last run of a single job: SW [\d.]+×, SR [\d.]+×, SL [\d.]+×/,
    );
    expect(stdout).toMatch(/probably measured the page cache.*fits in memory/);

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

  it.each(ENGINES)(
    'leaves nothing after a cancel, and resumes from its SW, with %s',
    async (name) => {
      const place = lab(input('length=4m, seeks=900000000, cache=yes'));
      const command = place.start([...runWith(name), '--format=json']);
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
    },
  );

  it.each([
    [input('length=400t, jobs=2'), 'no-room', 3, /needs 800 TiB/],
    [
      input('length=1m').replace('=disk', '=nowhere'),
      'missing-folder',
      3,
      /nowhere does not exist/,
    ],
    [input('length=1m').replace('=disk', '=disk/keep'), 'wrong-kind', 3, /is not a directory/],
    [
      input('length=1m').replace('=disk', '=$NO_SUCH_DISK/x'),
      'undefined-variable',
      3,
      /'NO_SUCH_DISK' is not set, either in BenchLens or in the environment on local. Set it under "variables"/,
    ],
    ['***,water\ngeometry={he}\nhf\n', 'needs-molpro', 1, /not an I\/O test, so it needs Molpro/],
  ])('is refused with the reason (%#)', async (text, code, line, message) => {
    const reason = reasonIn(await lab(text).json(...RUN));
    expect(reason).toMatchObject({ code, line, message: expect.stringMatching(message) });
  });

  it.each([{ kind: 'local' }, { kind: 'exec', command: ['env'] }])(
    'takes a variable without a value from the environment of a target of kind $kind',
    async (local) => {
      const place = lab(input('length=1m, seeks=9, cache=yes').replace('=disk', '=$PLACE/$sub'));
      place.write('benchlens.json', { targets: { local }, variables: { sub: '$PLACE' } });
      place.write("é d'isk/$PLACE/keep", '');
      const env = { PLACE: place.path("é d'isk") };
      const record = JSON.parse((await place.start([...RUN, '--format=json'], { env })).stdout);
      expect(record).toMatchObject({
        status: 'completed',
        environment: { devices: [{ name: '$PLACE/$PLACE', path: `${env.PLACE}/$PLACE` }] },
      });
    },
  );

  it('executes no other card, and says so', async () => {
    const { answer } = await lab(`${input('length=1m, seeks=9, cache=yes')}hf\n`).json(...RUN);
    expect([answer.status, answer.approximations]).toEqual([
      'completed',
      [expect.stringMatching(/Only the I\/O test/)],
    ]);
  });
});
