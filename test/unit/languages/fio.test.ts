// What the rest of the client learns of a job file's points through its adapter.
import { describe, expect, it } from 'vitest';
import { planOfText } from '#server';
import { LANGUAGES } from '#languages';
import { neutralKey } from '#results/compare/pairs';
import { findCurves } from '#results/sweep';
import { refuseUnfitForBatch } from '#run/batch/forecast';
import { createJob } from '#run/job';
import { planned } from '#test/support/fioLanguage';

const runsOf = (words) => planned(words.split(' ').join('\n').replaceAll('~', ' ')).runs;

describe('A point of a job file', () => {
  it('gives each job its own figures, also from a smoke test and after a renaming', () => {
    const text = '[global] size=1m runtime=9 ramp_time=2 [a] rw=write [b] rw=read';
    const parameters = LANGUAGES.fio.smokeTest(runsOf(text)[0].parameters);
    const point = { parameters, workloads: { a: { iops: 1 }, b: { iops: 2 } } };
    const [now] = runsOf(text.replace('[b]', '[c]'));
    const find = (name) => LANGUAGES.fio.findDefinitionMetrics(point, now.parameters, { name });
    expect(['a', 'b', 'c'].map(find)).toEqual([{ iops: 1 }, undefined, { iops: 2 }]);
  });

  it('is refused by name on a batch target', () => {
    const job = createJob(planned('[a]\nsize=1m\n'), {});
    expect(() => refuseUnfitForBatch(job, 'hpc', false)).toThrow(
      'A fio job file cannot run on hpc',
    );
  });

  it('lies on a latency curve along the variable that changes only the load', () => {
    const runs = runsOf(
      '#~benchlens-sweep~Q=1k,2 #~benchlens-sweep~B=4k,8k [r] size=1m ioengine=libaio iodepth=${Q} bs=${B}',
    );
    const entries = runs.map((run) => ({ point: { ...run, metrics: { iops: 1, latencyMs: 1 } } }));
    const curves = findCurves(entries).map(({ loops, entries: own }) => [
      loops.B,
      ...own.map(({ point }) => point.loops.Q),
    ]);
    expect(curves).toEqual([
      ['4k', 2, '1k'],
      ['8k', 2, '1k'],
    ]);
  });

  it.each([
    ['', '', true],
    ['iodepth=4 numjobs=2 size=9g runtime=60', '', true],
    ['direct=0', '', false],
    ['ioengine=psync', '', false],
    ['rwmixread=50', '', false],
    ['fsync=8', '', false],
    ['random_distribution=zipf:1.2', '', false],
    ['', ',rhpct=50', false],
    ['rw=randrw:8', '', false],
    ['rw=rw', ',seekpct=0', true],
    ['rw=rw:64k', ',seekpct=0', false],
    ['rw=rw iodepth=4 numjobs=2', ',seekpct=0', false],
    ['ioengine=psync numjobs=8', '', true],
    ['ioengine=mmap numjobs=8', '', false],
  ])('with "%s" asks the same as a wd with "%s": %s', async (own, theirs, isSame) => {
    const [run] = runsOf(
      `[j] filename=f size=1g direct=1 ioengine=libaio iodepth=8 rw=randrw rwmixread=70 bs=8k ${own}`,
    );
    const { runs } = await planOfText(
      `sd=s,lun=f,size=1g,threads=8,openflags=o_direct
wd=w,sd=s,xfersize=8k,rdpct=70${theirs}
rd=r,wd=w,iorate=max,elapsed=10`,
      'vdbench',
    );
    expect(neutralKey(run) !== undefined && neutralKey(run) === neutralKey(runs[0])).toBe(isSame);
  });

  it('has no counterpart where libaio cannot queue', () => {
    const keyOf = (engine) => neutralKey(runsOf(`[j] size=1g iodepth=8 ioengine=${engine}`)[0]);
    expect([keyOf('libaio'), keyOf('io_uring')]).toEqual([undefined, expect.any(String)]);
  });
});
