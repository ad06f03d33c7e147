import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bench, measured, saying } from '#test/support/cli';
import { describeIf, describeNeeding, isolatedVdbench } from '#test/support/needs';
import { serveSsh, sshd } from '#test/support/sshd';

const SWEEP = `sd=s,lun=data,size=8m,openflags=o_direct
wd=w,sd=s,rdpct=70
rd=r,wd=w,iorate=max,elapsed=2,forxfersize=(4k,64k)`;

/** A bench whose default target has Vdbench. */
async function benchWith(files, kind = 'local') {
  const here = bench(files);
  const settings = kind === 'ssh' ? (await serveSsh(here)).settings : { kind };
  const target = { ...settings, vdbench: join(process.env.VDBENCH_HOME, 'vdbench') };
  here.write('benchlens.json', { targets: { it: target }, defaultTarget: 'it' });
  return here;
}

async function run({ json }, ...args) {
  const { answer, stderr, exitCode } = await json('run', ...args);
  expect(exitCode, stderr).toBe(0);
  expect(answer).toMatchObject({ status: 'completed', engine: 'vdbench' });
  return answer;
}

function onEitherTarget(kind) {
  it('runs a sweep, and keeps the reports', async () => {
    const here = await benchWith({ 'p.vdb': SWEEP }, kind);
    const record = await run(here, 'p.vdb');
    const points = measured(record);
    expect(points.map(({ metrics }) => metrics.bytes / metrics.ios)).toEqual([4096, 65536]);
    for (const { metrics, reported, histogram } of points) {
      expect(metrics.iops).toBeCloseTo(reported.iops, 0);
      expect(histogram.reduce((sum, { count }) => sum + count, 0)).toBe(metrics.ios);
    }
    const reports = readdirSync(here.path(`.benchlens/results/${record.id}/out`));
    expect(reports).toContain('flatfile.html');
    expect(reports).not.toContain('config.html');
  });

  it('puts a failure on its line', async () => {
    const text = SWEEP.replace(/,forx.*/, '').replace('rdpct=70', 'xfersize=1000');
    const { answer } = await (await benchWith({ 'p.vdb': text }, kind)).json('run', 'p.vdb');
    expect(answer).toMatchObject({
      status: 'failed',
      problems: [{ code: 'unaligned-size', span: { line: 2, column: 11 } }],
    });
  });

  it('leaves no process after a cancel', async () => {
    const here = await benchWith({ 'p.vdb': SWEEP.replace('elapsed=2', 'elapsed=600') }, kind);
    const running = here.start(['run', 'p.vdb']);
    await saying(running, /warming up/);
    // The script, and a launcher and a JVM each for the master and its worker.
    expect(here.processes().length).toBeGreaterThanOrEqual(5);
    const { answer } = await here.json('cancel');
    expect(here.processes()).toEqual([]);
    expect(answer.status).toBe('cancelled');
    await running;
  });
}

describeIf(isolatedVdbench, 'the Vdbench engine', () => {
  describe('locally', () => onEitherTarget('local'));
  describeNeeding(sshd, 'over ssh', () => onEitherTarget('ssh'));

  it('names the lun and the offset of a corruption', async () => {
    const text = `validate=yes,formatxfersize=4k
sd=s,lun=data,size=64m,openflags=o_direct
wd=fill,sd=s,rdpct=0,seekpct=eof
wd=check,sd=s,rdpct=100,seekpct=eof
rd=fill,wd=fill,iorate=max,elapsed=60
rd=check,wd=check,iorate=max,elapsed=60,startcmd="dd if=/dev/zero of=data bs=4k seek=125 count=1 conv=notrunc,fsync"`;
    const here = await benchWith({ 'p.vdb': text });
    const { stdout, exitCode } = await here.start(['run', 'p.vdb', '--allow-commands']);
    expect([exitCode, stdout.split('\n')[0]]).toEqual([
      1,
      `Data corruption in ${here.path('data')} at byte offset 512,000.`,
    ]);
  });

  it('smoke-tests one rd with its include and variable, and touches nothing of the others', async () => {
    const text = `*pdm output elsewhere
include=disks.inc
wd=reads,sd=old,xfersize=$size
wd=writes,sd=(old,new),rdpct=0
rd=wipe,wd=writes,iorate=max,startcmd="touch ran"
rd=look,wd=reads,iorate=100,elapsed=1h,interval=60`;
    const data = randomBytes(1024 ** 2);
    const disks = 'sd=old,lun=old\nsd=new,lun=new,size=1m';
    const here = await benchWith({ 'p.vdb': text, 'disks.inc': disks, old: data });
    const options = ['--rd', 'look', '--smoke', '--var', 'size=16k', '--allow-commands'];
    const { points } = await run(here, 'p.vdb', ...options);
    expect(points).toMatchObject([{ name: 'look', metrics: { elapsedSec: 1, readPct: 100 } }]);
    expect(points[0].metrics.bytes / points[0].metrics.ios).toBe(16384);
    expect(readFileSync(here.path('old')).equals(data)).toBe(true);
    expect(['new', 'ran', 'elsewhere'].filter((name) => existsSync(here.path(name)))).toEqual([]);
  });

  it('repeats rds that share some wds, with the figures of each', async () => {
    const text = `sd=s,lun=data
wd=small,sd=s
wd=large,sd=s,xfersize=64k
rd=one,wd=small,iorate=200,elapsed=2
rd=both,wd=*,iorate=200,elapsed=2`;
    const here = await benchWith({ 'p.vdb': text, data: randomBytes(1024 ** 2) });
    const { points } = await run(here, 'p.vdb', '--repeat', '2');
    const sizes = points.map(({ name, repeat, workloads }) => [
      name,
      repeat,
      // Vdbench's own rate and throughput of an interval can be an I/O or two apart, so 3.5% pass.
      ...Object.values(workloads).map(({ bytes, ios }) =>
        Math.round(2 ** (Math.round(Math.log2(bytes / ios) * 10) / 10)),
      ),
    ]);
    expect(sizes).toEqual([
      ['one', 1, 4096],
      ['both', 1, 4096, 65536],
      ['one', 2, 4096],
      ['both', 2, 4096, 65536],
    ]);
  });

  it('resumes a sweep at the point that is missing', async () => {
    const here = await benchWith({ 'p.vdb': SWEEP.replace('elapsed=2', 'elapsed=6') });
    const running = here.start(['run', 'p.vdb']);
    await saying(running, /2 of 2/);
    const { answer: first } = await here.json('cancel');
    await running;
    const { answer: second } = await here.json('resume', first.id);
    expect(second.status).toBe('completed');
    expect(second.points.map(({ metrics }) => metrics.bytes / metrics.ios)).toEqual([65536]);
  });

  it('runs a file system profile in a folder of any name', async () => {
    const folder = "a b'$(touch made):,=[é]";
    const text = `fsd=f,anchor=tree,width=2,files=4,size=64k
fwd=reader,fsd=f,operation=read
fwd=writer,fsd=f,operation=write
rd=r,fwd=*,fwdrate=200,format=yes,elapsed=2`;
    const here = await benchWith({ [`${folder}/p.vdb`]: text });
    const [format, point] = (await run(here, `${folder}/p.vdb`)).points;
    expect(format.name).toBe('format_for_r');
    expect(point.workloads).toMatchObject({ reader: { readPct: 100 }, writer: { readPct: 0 } });
    expect(statSync(here.path(`${folder}/tree/vdb.1_2.dir`)).isDirectory()).toBe(true);
    expect(readdirSync(here.path(folder)).toSorted()).toEqual(['p.vdb', 'tree']);
  });
});
