// The search for the highest rate, on a drive whose answer is known.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bench, measured, saying, until } from '#test/support/cli';
import { loopDevice, makeFileSystem, root } from '#test/support/devices';
import {
  allTests,
  describeIf,
  describeNeeding,
  fuse,
  isolatedVdbench,
  linux,
} from '#test/support/needs';
import { queueDrive } from '#test/support/queueDrive';

const RUN = ['run', 'p.vdb', '--engine=builtin', '--format=json'];

function profile(lun, search, { rdpct = 100, rd = 'elapsed=2' } = {}) {
  return `sd=s,lun=${lun},size=8m,openflags=o_direct,threads=16
wd=w,sd=s,xfersize=4k,seekpct=100,rdpct=${rdpct}
rd=default,wd=w,iorate=max,interval=1
# benchlens-search ${search}
rd=sla,${rd}
`;
}

const searchOf = ({ answers }) => answers.find(({ kind }) => kind === 'search');
const kinds = ({ points }) => points.map(({ kind, rd }) => `${kind} ${rd}`);

/** Kills the client during a trial, and waits until that trial has ended without one. */
async function killDuring(place, command, pattern) {
  await saying(command, pattern);
  command.kill('SIGKILL');
  await command;
  const runs = place.env.BENCHLENS_RUN_DIR;
  await until('the end of the trial', () =>
    readdirSync(runs).some((id) => existsSync(join(runs, id, 'status'))),
  );
}

describeNeeding(fuse, 'A search', () => {
  it.runIf(allTests)(
    'finds what the drive can take, in one record, though its client is killed',
    async () => {
      const drive = await queueDrive({ servers: 2 });
      const text = profile(drive.path, 'mean<=60ms\n# benchlens-require iops>=100', {
        rdpct: 50,
        rd: 'elapsed=2,distribution=deterministic',
      });
      const place = bench({
        'p.vdb': `${text}# benchlens-require iops>=1\nrd=after,iorate=100,elapsed=2\n`,
      });
      await killDuring(
        place,
        place.start([...RUN, '--allow-write', drive.path]),
        /Trial 3 at .*: sla/,
      );

      // Neither client is asked for consent, and only one of them drives.
      const [{ answer: record, exitCode }, other] = await Promise.all([
        place.json('attach'),
        place.json('attach'),
      ]);
      expect(other.answer).toEqual(record);
      expect([record.status, exitCode, record.plannedPoints]).toEqual(['completed', 0, 2]);
      const { status, iops, failsAt, trials } = searchOf(record);
      expect(status).toBe('found');
      expect(iops).toBeGreaterThan(0.7 * drive.maxIops);
      expect(iops).toBeLessThan(1.15 * drive.maxIops);
      expect(failsAt / iops).toBeLessThanOrEqual(1.03);
      expect(kinds(record)).toEqual([
        ...trials.map(() => 'trial sla'),
        'measure sla',
        'measure after',
      ]);
      expect(measured(record)[0].metrics).toEqual(searchOf(record).metrics);
      expect(record.answers.map(({ kind, rd, status: own }) => `${kind} ${rd} ${own}`)).toEqual([
        'search sla found',
        'require sla pass',
        'require after pass',
      ]);
      expect((await place.json('results')).answer).toHaveLength(1);
      expect(readdirSync(join(place.env.BENCHLENS_STATE_DIR, 'procedures'))).toEqual([]);
      // The consent has ended with the search.
      expect((await place.start(RUN)).stderr).toContain('needs-consent');
    },
    300_000,
  );

  const slow = (name, test) => it.runIf(allTests)(name, test, 400_000);
  const engines = ['builtin', 'fio', ...(isolatedVdbench.isThere ? ['vdbench'] : [])];

  for (const engine of engines) {
    slow(`agrees with queueing theory with ${engine}, despite a disturbed trial`, async () => {
      // In an M/D/1 queue, the mean latency is 3 service times at 80% of the maximum.
      const drive = await queueDrive({ servers: 1, serviceMs: 2 });
      const place = bench({
        'p.vdb': profile(drive.path, 'mean<=6ms', { rd: 'warmup=1,elapsed=10' }),
      });
      if (engine === 'vdbench') {
        const local = { kind: 'local', vdbench: join(process.env.VDBENCH_HOME, 'vdbench') };
        place.write('benchlens.json', { targets: { local } });
      }
      const command = place.start(['run', 'p.vdb', `--engine=${engine}`, '--format=json']);
      await saying(command, /Trial 2 at .*: sla/);
      drive.disturb(4, 5);
      const record = JSON.parse((await command).stdout);
      const { status, iops, trials } = searchOf(record);
      expect([status, trials[1].passed]).toEqual(['found', false]);
      expect(Math.abs(iops / (0.8 * drive.maxIops) - 1)).toBeLessThan(0.15);
      expect(new Set(record.points.map(({ ioInterface }) => ioInterface)).size).toBe(1);
      expect(new Set(record.points.map(({ intervals }) => intervals.length))).toEqual(
        new Set([6, 11]),
      );
    });
  }

  slow('says when the maximum passes and when no rate does, for each loop value', async () => {
    const drive = await queueDrive({ servers: 2 });
    const place = bench({
      'p.vdb': `${profile(drive.path, 'mean<=1s', { rd: 'elapsed=2,forthreads=(1,2)' })}# benchlens-search mean<=5ms\nrd=never,elapsed=3\n`,
    });
    const record = JSON.parse((await place.start(RUN)).stdout);
    expect(record.answers.map(({ loops, status }) => [loops.threads, status])).toEqual([
      [1, 'maximum-passes'],
      [2, 'maximum-passes'],
      [undefined, 'none-passes'],
    ]);
    expect(record.answers[2].iops).toBeUndefined();
    expect([record.status, measured(record).length]).toEqual(['completed', 2]);
  });

  slow('is cancelled, and resumes after its last whole trial', async () => {
    const drive = await queueDrive({ servers: 2 });
    const place = bench({ 'p.vdb': profile(drive.path, 'mean<=60ms') });
    const command = place.start(RUN);
    await saying(command, /Trial 3 at .*: sla/);
    command.kill('SIGINT');
    const { stdout, exitCode } = await command;
    const first = JSON.parse(stdout);
    expect([first.status, exitCode, searchOf(first).status]).toEqual([
      'cancelled',
      130,
      'unfinished',
    ]);
    expect(place.processes()).toEqual([]);

    const { answer: second } = await place.json('resume', first.id);
    const { status, trials } = searchOf(second);
    expect([status, second.resumes]).toEqual(['found', first.id]);
    expect(trials.slice(0, 2)).toEqual(searchOf(first).trials);
    expect(kinds(second).filter((kind) => kind === 'trial sla')).toHaveLength(trials.length - 2);
  });
});

describeIf(linux, 'A searched rd', () => {
  it('is run once by a smoke test, and exported with a note', async () => {
    const place = bench({ 'p.vdb': profile('data.bin', 'p99<=2ms') });
    const record = JSON.parse((await place.start([...RUN, '--smoke'])).stdout);
    expect([record.status, measured(record).length, searchOf(record)]).toEqual([
      'completed',
      1,
      undefined,
    ]);
    expect((await place.start(['export', 'p.vdb'])).stdout).toContain('cannot search');
  });
});

describeIf(linux, 'The consent to a search', () => {
  it('ends when another program changes the file between two trials', async () => {
    const place = bench({
      'p.vdb': profile('data.bin', 'mean<=1us', { rdpct: 0 }),
      'data.bin': Buffer.alloc(8 * 1024 ** 2),
    });
    await killDuring(place, place.start([...RUN, '--allow-write=data.bin']), /Trial 2 at .*: sla/);
    const precious = Buffer.alloc(8 * 1024 ** 2, 7);
    writeFileSync(place.path('data.bin'), precious);
    const { answer: record, exitCode } = await place.json('attach');
    expect([record.status, exitCode, record.problems[0].code]).toEqual([
      'failed',
      1,
      'changed-since-consent',
    ]);
    expect(searchOf(record).trials).toHaveLength(2);
    expect(readFileSync(place.path('data.bin')).equals(precious)).toBe(true);
  });
});

describeIf(root, 'The consent to a search on a device', () => {
  it.runIf(allTests)(
    'outlasts the file system that it destroys, and ends at a new one',
    async () => {
      const place = bench();
      const { device } = loopDevice(place, 'disk');
      makeFileSystem(device);
      place.write(
        'p.vdb',
        profile(device, 'mean<=1us', { rdpct: 0 })
          .replace('seekpct=100', 'seekpct=0')
          .replace('threads=16', 'threads=1'),
      );
      await killDuring(place, place.start([...RUN, '--allow-write', device]), /Trial 3 at .*: sla/);
      makeFileSystem(device);
      const { answer: record } = await place.json('attach');
      expect([record.status, record.problems[0].code]).toEqual(['failed', 'changed-since-consent']);
      expect(searchOf(record).trials).toHaveLength(3);
    },
  );
});
