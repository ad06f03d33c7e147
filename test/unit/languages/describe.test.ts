import { describe, expect, it } from 'vitest';
import { disk } from '#common/files/disk';
import { describePoint, listRunnable, pointTitle } from '#languages';
import { analyse } from '#server/languages/molpro/analyse';
import { buildPlan } from '#server/languages/molpro/planning/plan';
import { planned } from '#test/support/records';

const described = (text) => planned(text).runs.map(describePoint);

describe('The description of a point', () => {
  it('has the rate, the mix, the queue and the working set of a block workload', () => {
    const [top, step, fixed] = described(`sd=a,lun=a.dat,size=1g,threads=4,openflags=o_direct
sd=b,lun=b.dat,size=2g,threads=4,openflags=o_sync
wd=w,sd=*,rdpct=70,xfersize=8k
rd=c,wd=w,iorate=curve,curve=50,elapsed=10
rd=f,wd=w,iorate=100,elapsed=10,warmup=3,maxdata=1g`);
    expect(top).toMatchObject({
      rate: { kind: 'max', isCurveTop: true },
      rateUnit: 'IOPS',
      outstandingIos: 8,
      pattern: { transferBytes: 8192, readPct: 70, randomPct: 100, queueDepth: 4 },
      storage: [
        { path: 'a.dat', bytes: 2 ** 30, access: 'direct' },
        { path: 'b.dat', bytes: 2 ** 31, access: 'sync' },
      ],
      measuredSec: 9,
      mayEndEarly: false,
    });
    expect(step).toMatchObject({ rate: { percent: 50, of: 'curve' }, needsPrevious: true });
    expect(fixed).toMatchObject({
      rate: { perSecond: 100 },
      warmupIntervals: 3,
      mayEndEarly: true,
    });
  });

  it('calls a tree buffered if any workload opens it so', () => {
    const [point] = described(`fsd=t,anchor=tree,depth=1,width=2,files=5,sizes=1m,openflags=o_direct
fwd=a,fsd=t,operation=read
fwd=b,fsd=t,operation=write,openflags=fsync
rd=r,fwd=(a,b),fwdrate=max,elapsed=5`);
    expect(point).toMatchObject({
      rateUnit: 'ops/s',
      workloads: [{ operations: ['read'] }, { operations: ['write'] }],
      storage: [{ path: 'tree', bytes: 10 * 2 ** 20, access: 'buffered' }],
    });
  });

  it("names Molpro's tests by length and jobs", () => {
    const text = '***,t\n!io_test length=10g, jobs=2, scratch=/x\niotest\n';
    const { plan } = buildPlan(analyse({ path: '/bench/p.inp', text }, { files: disk }));
    const [write, , seek] = plan.runs;
    expect(pointTitle({ ...write, name: write.rd })).toBe('SW on 10 GiB × 2 jobs');
    expect(describePoint(write)).toMatchObject({
      mainFigure: 'mibPerSec',
      scratch: { path: '/x', bytes: 20 * 2 ** 30 },
    });
    expect(describePoint(seek)).toMatchObject({ rateUnit: 'seeks/s', needsPrevious: true });
    expect(listRunnable(plan).map(({ name }) => name)).toEqual(['iotest']);
  });
});
