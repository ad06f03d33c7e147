import { describe, expect, it } from 'vitest';
import { fioEngine } from '#run/engines/fio';
import { replay, setupFor, underlined } from '#test/support/engines';

const ONE = 'sd=s,lun=d,openflags=o_direct\nwd=w,sd=s\nrd=r,wd=w,iorate=max,elapsed=3';

/** A job's reads so far. `counted` is ahead of `ios` where fio had to wait for the job. */
function tally({ job = 0, ms, ios, counted = ios, meanMs = 1, maxMs = 2, bins = '' }) {
  const figures = [ios * 4096, ms, counted, meanMs * 1e6, maxMs * 1e6];
  return `tally ${job} read ${figures.join(' ')} ${bins}`.trim();
}

function read(text, ...lines) {
  return replay(fioEngine, setupFor(text), lines.flat().join('\n'));
}

function ticks(...tallies) {
  return tallies.flatMap((figures) => [tally(figures), 'tick']);
}

describe("reading fio's log", () => {
  it('takes differences over true times, and leaves the last report to the final one', () => {
    const { points } = read(
      ONE,
      'start 0',
      ticks(
        { ms: 900, ios: 450, meanMs: 2 },
        { ms: 1900, ios: 1450, meanMs: 1900 / 1450 },
        { ms: 2900, ios: 2450, meanMs: 2900 / 2450 },
        { ms: 3000, ios: 2550, meanMs: 3000 / 2550 },
      ),
      'done',
    );
    const [{ intervals, metrics, reported, complete }] = points;
    expect(complete).toBe(true);
    expect(intervals.map(({ iops, elapsedSec }) => [iops, elapsedSec])).toEqual([
      [500, 0.9],
      [1000, 1],
      [1000, 1.1],
    ]);
    expect(metrics).toMatchObject({ iops: 1000, latencyMs: 1, ios: 2100, readPct: 100 });
    expect(reported.iops).toBe(850);
  });

  it('does not believe counts that are ahead of the bytes', () => {
    const { points } = read(
      ONE,
      'start 0',
      ticks(
        { ms: 1000, ios: 100, counted: 160 },
        { ms: 2000, ios: 200, counted: 230 },
        { ms: 3000, ios: 300 },
      ),
      'done',
    );
    expect(points[0].intervals.map(({ iops }) => iops)).toEqual([100, 100, 100]);
    expect(points[0].metrics.latencyMs).toBe(1);
  });

  it("keeps the warm-up's latencies out of the percentiles and the maximum", () => {
    const { points } = read(
      ONE,
      'start 0',
      ticks(
        { ms: 1000, ios: 10, maxMs: 500, bins: '500000000:10' },
        { ms: 3000, ios: 1010, maxMs: 500, bins: '100000:980 4000000:20' },
      ),
      'done',
    );
    const { metrics, histogram } = points[0];
    expect(metrics.latencyP50Ms / 0.1).toBeCloseTo(1, 1);
    expect(metrics.latencyP99Ms / 4).toBeCloseTo(1, 1);
    expect(metrics.latencyMaxMs).toBe(4);
    expect(histogram.map(({ count }) => count)).toEqual([980, 20]);
  });

  it('adds up each wd over its sds, and each sd over its wds', () => {
    const text = 'sd=x,lun=x\nsd=y,lun=y\nwd=a,sd=*\nwd=b,sd=y\nrd=r,wd=*,iorate=max,elapsed=2';
    const report = (seconds) => [
      ...[1, 10, 100].map((rate, job) => tally({ job, ms: seconds * 1000, ios: rate * seconds })),
      'tick',
    ];
    const [{ workloads, storage }] = read(text, 'start 0', report(1), report(2), 'done').points;
    expect(workloads).toMatchObject({ a: { iops: 11 }, b: { iops: 100 } });
    expect(storage).toMatchObject({ x: { iops: 1 }, y: { iops: 110 } });
  });

  it('gives the whole of a run that ends within its warm-up', () => {
    const { points } = read(ONE, 'start 0', ticks({ ms: 200, ios: 100 }), 'done');
    expect(points[0].metrics).toMatchObject({ iops: 500, elapsedSec: 0.2 });
  });

  it('does not count the time that ended jobs wait for a report', () => {
    const { points } = read(
      ONE,
      'start 0',
      'cpu 0 0',
      ['cpu 10 100', ...ticks({ ms: 1000, ios: 1000 })],
      ['cpu 20 200', ...ticks({ ms: 2000, ios: 2000 })],
      ['cpu 820 1000', ...ticks({ ms: 9000, ios: 3000 })],
      'done',
    );
    expect(points[0].metrics.iops).toBeCloseTo(1000, -1);
    expect(points[0].metrics.cpuPct).toBe(10);
  });

  it('counts the time of an I/O that was still going at the end', () => {
    const log = ticks({ ms: 1000, ios: 1000 }, { ms: 9000, ios: 2000, maxMs: 7000 });
    expect(read(ONE, 'start 0', log, 'done').points[0].metrics.iops).toBe(125);
  });

  it('asks only for the final report of more than 64 streams, and takes all of it', () => {
    const sds = Array.from({ length: 65 }, (_, index) => `sd=s${index},lun=d${index}`);
    const text = [...sds, 'wd=w,sd=*', 'rd=r,wd=w,iorate=650,elapsed=4,warmup=2'].join('\n');
    const { files, command, approximations } = fioEngine.prepare(setupFor(text));
    expect(files['point-1.fio']).toContain('ramp_time=2\nruntime=4\n');
    expect(command.script).toContain('\nmeasure point-1 point-1 0 0');
    expect(approximations).toEqual([expect.stringContaining('r has figures only at its end')]);
    const report = sds.map((_, job) => tally({ job, ms: 4000, ios: 40 }));
    const [point] = read(text, 'start 0', 'going 0', report, 'tick', 'done').points;
    expect(point.metrics).toMatchObject({ iops: 650, elapsedSec: 4 });
    expect(point.storage.s64.iops).toBe(10);
  });

  it('leaves a point that a signal ends incomplete, with no fault', () => {
    const log = ['start 0', ticks({ ms: 900, ios: 9 }), 'tally 0 read 40', 'failed 137'];
    expect(read(ONE, ...log)).toMatchObject({ points: [{ complete: false }], problems: [] });
  });

  it.each([
    [5, 'fio: io_u error on file lun1: Input/output error', 'lun=d'],
    [22, 'fio: looks like your file system does not support direct=1', 'openflags=o_direct'],
  ])('puts errno %i on its item', (errno, said, item) => {
    const { problems } = read(ONE, 'start 0', `error 0 ${errno}`, `said ${said}`, 'failed 128');
    expect(problems.map((problem) => underlined(problem, ONE))).toEqual([item]);
    expect(problems[0].message).not.toContain('lun1');
  });
});
