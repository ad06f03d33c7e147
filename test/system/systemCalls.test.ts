// What the built-in engine reports, held against what the kernel was really asked to do.
import { expect, it } from 'vitest';
import { bench, measured } from '#test/support/cli';
import { describeNeeding, program } from '#test/support/needs';
import { percent, tracedRun } from '#test/support/trace';

const MIB = 1024 ** 2;

async function traced(text, alsoTraced) {
  const place = bench({ 'p.vdb': text });
  const { record, calls, lines } = await tracedRun(place, ['--engine=builtin'], alsoTraced);
  const filling = sum(record.points[0].intervals, 'ios');
  return { record, lines, fill: calls.slice(0, filling), calls: calls.slice(filling) };
}

function sum(entries, key) {
  return entries.reduce((total, entry) => total + entry[key], 0);
}

describeNeeding(program('strace'), 'The built-in engine, traced', () => {
  it('does the reported count, read share, sizes and sequential share', async () => {
    const { record, fill, calls } = await traced(`
      sd=sd1,lun=a.dat,size=16m,threads=1,openflags=o_direct
      wd=wd1,sd=sd1,rdpct=70,seekpct=30,xfersize=(4k,75,16k,25)
      rd=rd1,wd=wd1,iorate=1000,elapsed=3`);
    const [{ intervals, metrics }] = measured(record);
    expect(fill.every(({ isRead }) => !isRead)).toBe(true);
    expect(sum(fill, 'size')).toBe(16 * MIB);
    expect(calls).toHaveLength(sum(intervals, 'ios'));
    expect(sum(calls, 'size')).toBe(sum(intervals, 'bytes'));

    const follows = (call, index) => {
      const before = calls[index - 1];
      return call.offset === (before ? before.offset + before.size : 0);
    };
    const counted = calls.map((call, index) => ({ ...call, isNext: follows(call, index) }));
    const afterWarmup = counted.slice(intervals[0].ios);
    expect(metrics.ios).toBe(afterWarmup.length);
    expect(metrics.iops).toBeCloseTo(afterWarmup.length / metrics.elapsedSec, 1);
    expect(metrics.readPct).toBeCloseTo(
      percent(afterWarmup, ({ isRead }) => isRead),
      0,
    );
    expect(metrics.sequentialPct).toBeCloseTo(
      percent(afterWarmup, ({ isNext }) => isNext),
      0,
    );

    // The draws are random: over some 3,000 of them, 5 points are six standard deviations.
    expect(percent(counted, ({ isRead }) => isRead)).toBeCloseTo(70, -1);
    expect(percent(counted, ({ isNext }) => isNext)).toBeCloseTo(70, -1);
    expect(percent(counted, ({ size }) => size === 4096)).toBeCloseTo(75, -1);
    expect(new Set(calls.map(({ size }) => size))).toEqual(new Set([4096, 16_384]));
    expect(calls.every(({ offset, size }) => offset + size <= 16 * MIB)).toBe(true);
  });

  it('reads a sequential stream once, however many threads serve it', async () => {
    const { calls } = await traced(`
      sd=sd1,lun=a.dat,size=16m,threads=4
      wd=wd1,sd=sd1,seekpct=0
      rd=rd1,wd=wd1,iorate=500,elapsed=2`);
    const offsets = calls.map(({ offset }) => offset).toSorted((a, b) => a - b);
    expect(offsets).toEqual(calls.map((_, index) => index * 4096));
    expect(new Set(calls.map(({ thread }) => thread)).size).toBe(4);
    expect(calls.every(({ isRead }) => isRead)).toBe(true);
  });

  it('opens each lun with its flags, and read-only unless it is written', async () => {
    const { lines, fill } = await traced(
      `formatxfersize=64k
      sd=default,size=1m,threads=1
      sd=sd1,lun=a.dat,openflags=(o_direct,o_sync)
      sd=sd2,lun=b.dat,openflags=(fsync,0x101000)
      wd=reading,sd=sd1,seekpct=eof
      wd=writing,sd=sd2,seekpct=eof,rdpct=0,xfersize=512k
      rd=rd1,wd=*,iorate=max`,
      ['openat', 'fsync'],
    );
    const last = (call, file) =>
      lines
        .filter((line) => line.includes(call) && line.includes(file))
        .toSorted()
        .at(-1);
    expect(last('openat', 'a.dat')).toMatch(/O_RDONLY\|O_DSYNC\|O_DIRECT\|/);
    expect(last('openat', 'b.dat')).toMatch(/O_RDWR\|O_SYNC\|/);
    expect(last('fsync', 'b.dat') > last('pwrite64', 'b.dat')).toBe(true);
    expect(fill.map(({ size }) => size)).toEqual(Array(32).fill(65_536));
  });

  it('makes a single pass exactly once, also with 256 threads', async () => {
    const { record, calls } = await traced(`
      sd=sd1,lun=a.dat,size=32m,threads=256,openflags=o_direct
      wd=wd1,sd=sd1,seekpct=eof,rdpct=50
      rd=rd1,wd=wd1,iorate=max,elapsed=600`);
    const offsets = calls.map(({ offset }) => offset).toSorted((a, b) => a - b);
    expect(offsets).toEqual(Array.from({ length: 8192 }, (_, index) => index * 4096));
    expect(sum(measured(record)[0].intervals, 'ios')).toBe(8192);
    expect(new Set(calls.map(({ thread }) => thread)).size).toBeGreaterThan(64);
    expect(record.approximations).toEqual([expect.stringMatching(/^Above 64 threads/)]);
  });

  it('gives each sd one pool of threads, and each workload its share', async () => {
    const { record, calls } = await traced(`
      sd=default,size=4m,threads=2
      sd=sd1,lun=a.dat
      sd=sd2,lun=b.dat
      wd=small,sd=(sd1,sd2),xfersize=4k,skew=80
      wd=large,sd=sd1,xfersize=8k,rdpct=0,skew=20
      rd=rd1,wd=*,iorate=1000,elapsed=3`);
    const threadsOn = (name) =>
      new Set(calls.filter(({ file }) => file === name).map(({ thread }) => thread)).size;
    expect([threadsOn('a.dat'), threadsOn('b.dat')]).toEqual([2, 2]);
    expect(percent(calls, ({ size }) => size === 8192)).toBeCloseTo(20, -1);
    expect(percent(calls, ({ file }) => file === 'b.dat')).toBeCloseTo(40, -1);
    const [{ metrics, workloads, storage }] = measured(record);
    expect(workloads.small.ios + workloads.large.ios).toBe(metrics.ios);
    expect(storage.sd1.ios + storage.sd2.ios).toBe(metrics.ios);
    expect([workloads.small.readPct, workloads.large.readPct]).toEqual([100, 0]);
  });
});
