import { describe, expect, it } from 'vitest';
import { workloadKey } from '#results/compare/pairs';
import { faultOf, read, recordOf, upTo } from '#test/support/importing';
import { fio, fioDirection, fioJob } from '#test/support/formatTexts';

const pointOf = async (...parts) => (await recordOf(fio(...parts))).points[0];
const keyOf = async (name, options) =>
  workloadKey((await pointOf([fioJob(name, options)])).parameters);

/** The document that a run prints after so many seconds. */
const status = (seconds, startMs = 1.7e12) =>
  fio([fioJob('a', {}, { elapsed: seconds + 1, read: fioDirection({ seconds }) })], {
    timestamp_ms: startMs + seconds * 1000 + 200,
  });

describe("fio's JSON", () => {
  it("gives a block I/O point, with parameters in a profile's words", async () => {
    const options = { rw: 'randrw', rwmixwrite: '30', bs: '4kB', numjobs: '2', filename: 'f' };
    const point = await pointOf([fioJob('a', options), fioJob('a', options)]);
    expect(point.metrics).toMatchObject({
      iops: 2000,
      mibPerSec: 7.8125,
      latencyMs: 2.98,
      elapsedSec: 10,
    });
    expect(point.parameters).toMatchObject({
      rd: { elapsed: 10, iorate: 'max' },
      wds: [{ name: 'a', rdpct: 70, seekpct: 100, xfersize: 4096 }],
      sds: [{ lun: 'f', threads: 16, openflags: ['o_direct'] }],
    });
  });

  it('matches a run of the same workload elsewhere, and no other', async () => {
    const key = await keyOf('a', { rw: 'randread', filename: 'x', size: '1g' });
    const same = { readwrite: 'randread', blocksize: '4096', filename: 'y', runtime: '1m' };
    expect(await keyOf('b', same)).toBe(key);
    for (const other of [{ bs: '8k' }, { iodepth: '2' }, { rw: 'randtrim' }, { rate_iops: '9' }]) {
      expect(await keyOf('a', { rw: 'randread', ...other })).not.toBe(key);
    }
  });

  it('adds bins, and without them gives only bounds for a percentile', async () => {
    const jobs = (hasBins) =>
      [1, 10].map((ms) => fioJob(`of${ms}`, {}, { read: fioDirection({ ms, hasBins }) }));
    const binned = await pointOf(jobs(true));
    expect(binned.metrics.latencyP99Ms / 100).toBeCloseTo(1, 1);
    expect(binned.histogram.map(({ count }) => count)).toEqual([9800, 9800, 200, 200]);
    const { metrics, bounds, workloads, histogram } = await pointOf(jobs(false));
    expect([metrics.latencyP99Ms, histogram]).toEqual([undefined, undefined]);
    expect(bounds.latencyP99Ms).toEqual({ fromMs: 100, toMs: 1000 });
    expect(workloads.of10.latencyP99Ms).toBe(1000);
  });

  it('has no latency where fio kept no times, and counts mixed figures once', async () => {
    const untimed = { ...fioDirection(), lat_ns: { mean: 0, max: 0 }, clat_ns: undefined };
    const { metrics } = await pointOf([fioJob('a', {}, { read: untimed, mixed: untimed })]);
    expect(Object.keys(metrics).filter((name) => /latency/i.test(name))).toEqual([]);
    expect(metrics.iops).toBe(1000);
  });

  it("reads fio 2's microseconds and KiB", async () => {
    const old = { io_bytes: 40_000, iops: 1000, runtime: 10_000, lat: { mean: 500, max: 900 } };
    const { metrics } = await pointOf([fioJob('a', undefined, { read: old })]);
    expect(metrics).toMatchObject({ iops: 1000, mibPerSec: 3.90625, latencyMs: 0.5 });
  });

  it('tells the status documents of one run from runs that follow each other', async () => {
    const { records } = await read(
      [2, 4, 10].map((at) => status(at)).join('') + status(10, 1.7e12 + 10_400),
    );
    expect(
      records.map(({ points }) => points[0].intervals.map(({ elapsedSec }) => elapsedSec)),
    ).toEqual([[2, 2, 6], []]);
  });

  it('is one run with status documents that come within its first second', async () => {
    const early = [0.3, 0.6, 0.9].map((at) =>
      status(at).replace(/"elapsed": .*,/, '"elapsed": 1,'),
    );
    expect((await recordOf(early.join(''))).points[0].metrics.elapsedSec).toBe(0.9);
  });

  it('is read from one long line, and round notes', async () => {
    const { points } = await recordOf(fio());
    expect((await recordOf(fio().replaceAll('\n', ' '.repeat(200)))).points).toEqual(points);
    const noted = `note: a { brace\n${fio().replace('  "jobs"', 'fio: a } brace\n  "jobs"')}done\n`;
    expect((await recordOf(noted)).points).toEqual(points);
  });

  it('is read with its keys in another order', async () => {
    const reversed = Object.fromEntries(Object.entries(JSON.parse(fio())).toReversed());
    const { points } = await recordOf(JSON.stringify(reversed));
    expect(points).toEqual((await recordOf(fio())).points);
  });

  it('does not guess which of two global sections a job had', async () => {
    const text = fio([fioJob('a', {})]).replace('"direct"', '"bs": "4k", "bs": "1m", "direct"');
    const { points, warnings } = await recordOf(text);
    expect([points[0].parameters.wds[0].xfersize, warnings.length]).toEqual([4096, 1]);
  });

  it.each([
    ['a signal', `fio: terminating on signal 2\n${status(2)}`],
    ['a cut', status(2) + upTo(status(4), '"runtime"')],
  ])('is interrupted by %s', async (_, text) => {
    const record = await recordOf(text);
    expect([record.status, record.points[0].complete]).toEqual(['interrupted', false]);
  });

  it('is refused, with the cause, if it is cut or too large', async () => {
    expect(await faultOf(upTo(fio(), '"iops"'))).toMatch(/cut short or damaged/);
    expect(await faultOf('a: (groupid=0, jobs=1): err= 0: pid=1\n')).toMatch(/has no figures/);
    const huge = fio().replace('"jobs"', `${`"x": "${'x'.repeat(2 ** 20)}",\n`.repeat(64)}"jobs"`);
    expect(await faultOf(huge)).toMatch(/more than 64 MiB, which is too large/);
  });
});
