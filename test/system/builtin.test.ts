import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { bench, BENCHLENS, measured, saying } from '#test/support/cli';
import { loopDevice, mount, root } from '#test/support/devices';
import { describeIf } from '#test/support/needs';
import { profile, reasonIn } from '#test/support/profiles';

const run = (place, ...more) => place.json('run', 'p.vdb', '--engine=builtin', ...more);

describe('A run with the built-in engine', () => {
  it('stores a record with each point, its intervals and its histogram', async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'warmup=2,forthreads=(1,2),pause=1' }) });
    const { answer, exitCode } = await run(place, '--label', 'first');
    expect(exitCode).toBe(0);
    expect(answer).toMatchObject({ schema: 1, status: 'completed', engine: 'builtin' });
    expect(answer.points.map(({ kind, loops }) => [kind, loops])).toEqual([
      ['format', {}],
      ['measure', { threads: 1 }],
      ['measure', { threads: 2 }],
    ]);
    for (const { intervals, metrics, histogram } of measured(answer)) {
      expect(intervals.map(({ warmup }) => warmup === true)).toEqual([true, true, false, false]);
      expect(metrics.ios).toBe(intervals[2].ios + intervals[3].ios);
      expect(metrics.iops).toBeCloseTo(200, -2.2);
      expect(intervals.every(({ cpuPct }) => cpuPct >= 0 && cpuPct <= 100)).toBe(true);
      expect(metrics.mibPerSec).toBeCloseTo(metrics.iops / 256, 3);
      expect(histogram.reduce((sum, { count }) => sum + count, 0)).toBeCloseTo(metrics.ios, -1);
    }
    expect(answer.warnings[0]).toMatch(/4 MiB of buffered data fit in the target's .* memory/);
    expect((await place.json('results', 'p.vdb')).answer).toEqual([{ ...answer, label: 'first' }]);
  });

  it('writes data that can be neither compressed nor shared', async () => {
    const wd = 'rdpct=0,seekpct=0,xfersize=64k';
    const place = bench({ 'p.vdb': profile({ wd }) });
    await run(place);
    const data = readFileSync(place.path('a.dat'));
    const blocks = Array.from({ length: 1024 }, (_, index) =>
      data.toString('hex', index * 4096, (index + 1) * 4096),
    );
    expect(new Set(blocks).size).toBe(1024);
    expect(deflateSync(data).length).toBeGreaterThan(0.99 * data.length);
  });

  it('fills and writes at compratio and dedupratio, and measures a pass that ends in its warm-up', async () => {
    const top = 'compratio=2,dedupratio=4,dedupunit=4k';
    const wd = 'rdpct=0,seekpct=eof,range=(0,50)';
    const place = bench({ 'p.vdb': profile({ top, wd, rd: 'iorate=max,warmup=60' }) });
    const { answer } = await run(place);
    expect(measured(answer)).toMatchObject([{ complete: true, metrics: { ios: 512 } }]);
    const data = readFileSync(place.path('a.dat'));
    const blocks = Array.from({ length: 1024 }, (_, index) =>
      data.toString('hex', index * 4096, (index + 1) * 4096),
    );
    const distinct = Buffer.from([...new Set(blocks)].join(''), 'hex');
    expect(data.length / distinct.length).toBeCloseTo(4, 1);
    expect(distinct.length / deflateSync(distinct).length).toBeCloseTo(2, 1);
  });

  it("starts relative paths in a local target's workDir", async () => {
    const place = bench({
      'deep/p.vdb': profile({ sd: 'lun=a.dat,size=1m' }),
      'benchlens.json': { targets: { local: { kind: 'local', workDir: 'volume' } } },
    });
    const { answer } = await place.json('run', 'deep/p.vdb', '--engine=builtin');
    expect(answer.status).toBe('completed');
    expect((await place.json('scratch')).answer).toMatchObject([
      { path: place.path('volume/a.dat') },
    ]);
  });

  it('runs a curve from its top, up to stopcurve', async () => {
    const rd = 'iorate=curve,curve=(1,50),stopcurve=0.0001';
    const place = bench({
      'p.vdb': profile({ sd: 'lun=a.dat,size=4m,threads=1,openflags=o_direct', rd }),
    });
    const { answer } = await run(place);
    const [top, point, ...more] = measured(answer);
    expect([answer.status, point.name, more]).toEqual(['completed', 'rd1_(1%)', []]);
    expect(point.metrics.iops).toBeGreaterThan(0);
    expect(point.metrics.iops).toBeLessThan(top.metrics.iops / 50 + 100);
  });

  it("ends one interval after maxdata, and keeps a wd's own rate beside one at full speed", async () => {
    const text = `sd=sd1,lun=a.dat,size=4m,threads=2,openflags=o_direct
      wd=log,sd=sd1,rdpct=0,iorate=100,priority=1
      wd=rest,sd=sd1,priority=2
      rd=rd1,wd=*,iorate=max,elapsed=600,maxdatawritten=4k`;
    const [{ intervals, workloads }] = measured((await run(bench({ 'p.vdb': text }))).answer);
    expect(intervals).toHaveLength(3);
    expect(workloads.log.iops).toBeCloseTo(100, -1.8);
    expect(workloads.rest.ios).toBeGreaterThan(0);
  });

  it('runs one rd, as a smoke test and repeated, with its variables', async () => {
    const text = `${profile({ sd: 'lun=a.dat,size=$size' })}\nrd=long,wd=wd1,iorate=99,elapsed=900`;
    const place = bench({ 'p.vdb': text });
    const { answer } = await run(place, '--rd=long', '--smoke', '--repeat=2', '--var=size=2m');
    const points = measured(answer).map(({ name, repeat, intervals }) => [
      name,
      repeat,
      intervals.length,
    ]);
    expect(points).toEqual([
      ['long', 1, 2],
      ['long', 2, 2],
    ]);
    expect(statSync(place.path('a.dat')).size).toBe(2 * 1024 ** 2);
  });

  it('keeps the partial result of a cancelled run, and leaves no process', async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'elapsed=600' }) });
    const command = place.start(['run', 'p.vdb', '--engine=builtin', '--format=json']);
    await saying(command, /rd1 · [\d.]+ IOPS/);
    command.kill('SIGINT');
    const { exitCode, stdout } = await command;
    const record = JSON.parse(stdout);
    expect([exitCode, record.status, place.processes()]).toEqual([130, 'cancelled', []]);
    expect(measured(record)[0]).toMatchObject({ complete: false });
    expect(measured(record)[0].metrics.iops).toBeGreaterThan(0);
  });

  it.each([
    ['a missing folder', { sd: 'lun=no/a.dat,size=4m' }, 'missing-folder', 1, /no does not exist/],
    ['too little room', { sd: 'lun=a.dat,size=900t' }, 'no-room', 1, /needs 900 TiB.* has .* free/],
    ['a file without a size', { sd: 'lun=a.dat' }, 'no-size', 1, /add size= to its sd/],
    [
      'a parameter it lacks',
      { wd: 'hotband=(0,50)' },
      'unsupported',
      2,
      /does not support hotband=/,
    ],
    ['a variable without a value', { wd: 'rdpct=$mix' }, /variable/, 2, /mix/],
  ])('refuses %s on its line, and writes nothing', async (_, parts, code, line, message) => {
    const place = bench({ 'p.vdb': profile(parts) });
    const outcome = await run(place);
    expect(outcome.exitCode).toBe(1);
    expect(reasonIn(outcome).code).toMatch(code);
    expect(reasonIn(outcome)).toMatchObject({ line, message: expect.stringMatching(message) });
    expect(['a.dat', '.benchlens'].filter((name) => existsSync(place.path(name)))).toEqual([]);
  });
});

describeIf(root, 'A run on a device', () => {
  it('writes all of a range that wraps round, and neither the first block nor any other', async () => {
    const place = bench();
    const { device, image } = loopDevice(place, 'disk', 8);
    const sd = `lun=${device},openflags=o_direct,range=(75,125)`;
    const wd = 'rdpct=0,seekpct=0,xfersize=1m';
    place.write('p.vdb', profile({ sd, wd, rd: 'iorate=20' }));
    await run(place, `--allow-write=${device}`);
    const data = readFileSync(image);
    const isWritten = (mib) => data.subarray(mib << 20, (mib + 1) << 20).some(Boolean);
    expect([0, 1, 2, 3, 4, 5, 6, 7].filter(isWritten)).toEqual([1, 6, 7]);
  });
});

describeIf(root, 'A run that its file system stops', () => {
  it('says that there is no direct I/O', async () => {
    const place = bench({ 'p.vdb': profile({ sd: 'lun=ram/a.dat,size=4m,\nopenflags=o_direct' }) });
    mount(['-t', 'ramfs', 'none'], place.path('ram'));
    const outcome = await run(place);
    expect(outcome.answer.status).toBe('failed');
    expect(reasonIn(outcome)).toMatchObject({ code: 'no-direct-io', line: 2 });
  });

  it('says that the disk has filled up', async () => {
    const place = bench({ 'p.vdb': profile({ sd: 'lun=small/a.dat', wd: 'rdpct=0,xfersize=1m' }) });
    mount(['-t', 'tmpfs', '-o', 'size=2m', 'none'], place.path('small'));
    place.write('small/a.dat', '');
    truncateSync(place.path('small/a.dat'), 64 * 1024 ** 2);
    const outcome = await run(place, '--allow-write=small/a.dat');
    expect([outcome.exitCode, outcome.answer.status]).toEqual([1, 'failed']);
    expect(reasonIn(outcome)).toMatchObject({ line: 1, message: expect.stringMatching(/is full/) });
  });

  it('says that permission is denied', async () => {
    const place = bench({ 'p.vdb': profile({ sd: 'lun=locked/a.dat,size=4m' }) });
    mkdirSync(place.path('locked'));
    chmodSync(place.path('locked'), 0o555);
    const asPlainUser = ['--bounding-set=-dac_override', '--inh-caps=-dac_override'];
    const command = [process.execPath, BENCHLENS, 'run', 'p.vdb'];
    const options = { cwd: place.folder, env: place.env, reject: false };
    const { stderr } = await execa('setpriv', [...asPlainUser, ...command], options);
    expect(stderr).toMatch(/^p.vdb:1:8: error: .*a.dat cannot be created: permission is denied/);
  });
});
