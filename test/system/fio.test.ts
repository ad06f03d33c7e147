import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { bench, measured, saying } from '#test/support/cli';
import { describeNeeding, program } from '#test/support/needs';
import { serveSsh, sshd } from '#test/support/sshd';

const KIB = 1024;
const MIB = 1024 * KIB;

const SWEEP = `sd=s,lun=data,size=8m,openflags=o_direct
wd=w,sd=s,rdpct=70
rd=r,wd=w,iorate=max,elapsed=2,forxfersize=(4k,64k)`;

async function run({ json }, file, ...options) {
  const { answer, stderr, exitCode } = await json('run', file, '--engine', 'fio', ...options);
  expect(exitCode, stderr).toBe(0);
  return answer;
}

function expectSweep(record) {
  expect(record).toMatchObject({ status: 'completed', engine: 'fio' });
  expect(record.points[0]).toMatchObject({ kind: 'format', metrics: { bytes: 8 * MIB } });
  const points = measured(record);
  expect(points.map(({ metrics }) => metrics.bytes / metrics.ios)).toEqual([4 * KIB, 64 * KIB]);
  for (const { metrics, workloads, storage } of points) {
    expect(metrics.latencyP99Ms).toBeGreaterThanOrEqual(metrics.latencyP50Ms);
    expect([workloads.w.iops, storage.s.iops]).toEqual([metrics.iops, metrics.iops]);
  }
}

/** The numbers of the 4 KiB blocks that are not all zeros. */
function writtenBlocks(path) {
  const bytes = readFileSync(path);
  const numbers = Array.from({ length: bytes.length / (4 * KIB) }, (_, number) => number);
  return numbers.filter((number) =>
    bytes.subarray(number * 4 * KIB, (number + 1) * 4 * KIB).some(Boolean),
  );
}

describeNeeding(program('fio'), 'the fio engine', () => {
  it('runs a sweep', async () => {
    expectSweep(await run(bench({ 'p.vdb': SWEEP }), 'p.vdb'));
  });

  describeNeeding(sshd, 'over ssh', () => {
    it('runs a sweep', async () => {
      const lab = bench({ 'p.vdb': SWEEP });
      const { settings } = await serveSsh(lab);
      lab.write('benchlens.json', { targets: { lab: settings } });
      expectSweep(await run(lab, 'p.vdb', '--target', 'lab'));
      expect(statSync(`${settings.workDir}/data`).size).toBe(8 * MIB);
    });
  });

  it('meets the rate, the read mix and the skew, also at a rate in percent', async () => {
    const text = `sd=s,lun=data,size=4m
wd=mixed,sd=s,rdpct=60,skew=75
wd=reads,sd=s,skew=25
rd=r,wd=*,iorate=(1000,50%),elapsed=4`;
    const [full, half] = measured(await run(bench({ 'p.vdb': text }), 'p.vdb'));
    // The gaps are random. Over a whole run, each bound is more than five deviations away.
    expect(Math.abs(full.reported.iops - 1000)).toBeLessThan(120);
    expect(Math.abs(full.reported.readPct - 70)).toBeLessThan(5);
    expect(Math.abs(full.workloads.reads.iops / full.metrics.iops - 0.25)).toBeLessThan(0.06);
    expect(Math.abs(half.reported.iops / full.metrics.iops - 0.5)).toBeLessThan(0.09);
    expect(Math.abs(half.reported.readPct - 70)).toBeLessThan(7);
  });

  it('does each block of a sequential stream once, whatever its threads', async () => {
    const text = `sd=s,lun=data,threads=8,openflags=o_direct
wd=pass,sd=s,seekpct=eof
wd=stream,sd=s,seekpct=0,rdpct=0,range=(25,100)
rd=pass,wd=pass,iorate=max,elapsed=120
rd=stream,wd=stream,iorate=200,elapsed=2`;
    const here = bench({ 'p.vdb': text, data: Buffer.alloc(8 * MIB) });
    const [pass, stream] = measured(await run(here, 'p.vdb', '--allow-write', 'data'));
    expect(pass.reported.bytes).toBe(8 * MIB);
    const inOrder = Array.from({ length: stream.reported.ios }, (_, index) => 512 + index);
    expect(writtenBlocks(here.path('data'))).toEqual(inOrder);
  });

  it('leaves a file that it reads as it was, and only adds to a short one', async () => {
    const text = `sd=whole,lun=whole
sd=short,lun=short,size=3000000
wd=w,sd=*
rd=r,wd=w,iorate=100,elapsed=2`;
    const data = randomBytes(MIB + 77);
    const here = bench({ 'p.vdb': text, whole: data, short: data });
    const before = statSync(here.path('whole')).mtimeMs;
    await run(here, 'p.vdb', '--allow-write', 'short');
    expect(readFileSync(here.path('whole')).equals(data)).toBe(true);
    expect(statSync(here.path('whole')).mtimeMs).toBe(before);
    const filled = readFileSync(here.path('short'));
    expect(filled).toHaveLength(3_000_000);
    expect(filled.subarray(0, data.length).equals(data)).toBe(true);
    expect(filled.includes(Buffer.alloc(512))).toBe(false);
  });

  it('takes any path as it is', async () => {
    const folder = `a b'"$(touch made)\`touch made\`\${HOME}:#;é`;
    const text =
      'sd=s,lun=$pagesize:x,size=1m\nwd=w%s,sd=s,rdpct=50\nrd=r,wd=w*,iorate=(90,50%),elapsed=2';
    const here = bench({ [`${folder}/p.vdb`]: text.replace('lun=', 'lun=d') });
    expect((await run(here, `${folder}/p.vdb`)).status).toBe('completed');
    expect(statSync(here.path(`${folder}/d$pagesize:x`)).size).toBe(MIB);
    expect(existsSync(here.path(`${folder}/made`))).toBe(false);
  });

  it('puts a failed I/O on its line', async () => {
    const { json } = bench({
      'p.vdb': SWEEP.replace(/,forx.*/, '').replace('rdpct=70', 'xfersize=1000'),
    });
    const { answer } = await json('run', 'p.vdb', '--engine', 'fio');
    expect(answer).toMatchObject({
      status: 'failed',
      problems: [{ code: 'unaligned-size', span: { line: 2 } }],
    });
  });

  it('leaves no process after a cancel', async () => {
    const here = bench({ 'p.vdb': SWEEP.replace('elapsed=2', 'elapsed=600') });
    const running = here.start(['run', 'p.vdb', '--engine', 'fio']);
    await saying(running, /warming up/);
    expect(here.processes()).not.toEqual([]);
    const { answer } = await here.json('cancel');
    expect(here.processes()).toEqual([]);
    expect(answer.status).toBe('cancelled');
    await running;
  });

  it('exports a job that fio runs', async () => {
    const text = `sd=s,lun="a b:'c'$(d)é",size=4m,openflags=o_direct
wd=mix,sd=s,rdpct=70,xfersize=(4k,50,16k,50),skew=80
wd=log,sd=s,rdpct=0,seekpct=0
rd=r,wd=*,iorate=500,elapsed=2`;
    const here = bench({ 'p.vdb': text });
    expect((await here.start(['export', 'p.vdb', '--out', 'p.fio'])).exitCode).toBe(0);
    const { stdout } = await execa('fio', ['--output-format=json', 'p.fio'], { cwd: here.folder });
    const { jobs } = JSON.parse(stdout.slice(stdout.indexOf('{')));
    expect(jobs.map(({ read, write }) => [read.total_ios > 0, write.total_ios > 0])).toEqual([
      [true, true],
      [false, true],
    ]);
    expect(statSync(here.path("a b:'c'$(d)é")).size).toBeGreaterThan(0);
  });

  it('exports a job that changes no file that it reads, not even a short one', async () => {
    const data = randomBytes(MIB);
    const text =
      'sd=s,lun=data,size=4m\nsd=t,lun=absent,size=4m\nrd=r,sd=single,iorate=max,elapsed=2';
    const here = bench({ 'p.vdb': text, data });
    here.write('p.fio', (await here.start(['export', 'p.vdb'])).stdout);
    const { all } = await execa('fio', ['p.fio'], { cwd: here.folder, reject: false, all: true });
    expect(all).toMatch(/err= ?[1-9]/);
    expect(readFileSync(here.path('data')).equals(data)).toBe(true);
    expect(existsSync(here.path('absent'))).toBe(false);
  });

  it('exports over nothing but an earlier export', async () => {
    const here = bench({ 'p.vdb': SWEEP });
    const exportTo = async (out) => (await here.start(['export', 'p.vdb', '--out', out])).exitCode;
    expect([await exportTo('p.fio'), await exportTo('p.fio'), await exportTo('p.vdb')]).toEqual([
      0, 0, 2,
    ]);
    expect(readFileSync(here.path('p.vdb'), 'utf8')).toBe(SWEEP);
  });
});
