import { describe, expect, it } from 'vitest';
import { patternKey, workloadKey } from '#results/compare/pairs';
import { withQualityWarnings } from '#results/quality';
import { recordOf } from '#test/support/importing';
import { fio, fioDirection, fioJob } from '#test/support/formatTexts';

const ratesOf = ({ points }) => points.map(({ name, metrics }) => `${name} ${metrics.iops}`);
const codesOf = (record) =>
  withQualityWarnings(record).points.flatMap(({ verdicts }) => verdicts.map(({ code }) => code));
const startingAt = (seconds) => ({ job_start: 1.7e12 + 1000 * seconds });
const checked = { write: fioDirection(), read: { ...fioDirection(), runtime: 2000 } };

describe("fio's jobs of 10 s at 1,000 IOPS", () => {
  it.each([
    ['together', [{}, {}], ['a+b 2000']],
    ['wait_for', [{}, { wait_for: 'a' }, { wait_for: 'b' }], ['a 1000', 'b 1000', 'c 1000']],
    ['two that wait for one', [{}, { wait_for: 'a' }, { wait_for: 'a' }], ['a 1000', 'b+c 2000']],
    ['startdelay', [{ startdelay: '1m' }, {}], ['b 1000', 'a 1000']],
    ['a delay of half the time', [{}, { startdelay: '6' }], ['a+b 1250']],
    ['ramp_time', [{}, { ramp_time: '10' }], ['a 1000', 'b 1000']],
  ])('are added up only where they overlap: %s', async (_, options, rates) => {
    const jobs = options.map((own, index) => fioJob('abc'[index], own));
    expect(ratesOf(await recordOf(fio(jobs)))).toEqual(rates);
  });

  it('run together after a stonewall, if their delays are over by then', async () => {
    const later = [{}, { startdelay: '10' }].map((own) => fioJob('b', own, { groupid: 1 }));
    expect(ratesOf(await recordOf(fio([fioJob('a', {}), ...later])))).toEqual(['a 1000', 'b 2000']);
  });

  it('follow their recorded starts, and have a note where a start is unknown', async () => {
    const jobs = (...starts) => [
      fioJob('a', {}, starts[0]),
      fioJob('b', { exec_prerun: 'true' }, starts[1]),
    ];
    const apart = await recordOf(fio(jobs(startingAt(0), startingAt(12))));
    expect([ratesOf(apart), apart.warnings]).toEqual([['a 1000', 'b 1000'], []]);
    const close = await recordOf(fio(jobs(startingAt(0), startingAt(0.02))));
    expect(ratesOf(close)).toEqual(['a+b 2000']);
    expect((await recordOf(fio(jobs()))).warnings.join()).toContain('whether a and b ran');
  });

  it('verify after they write, unless there is a backlog', async () => {
    const options = { rw: 'write', verify: 'crc32c', rate_iops: '1000' };
    const after = await recordOf(fio([fioJob('a', options, checked)]));
    expect([ratesOf(after), codesOf(after)]).toEqual([['a 1000', 'a (verify) 5000'], []]);
    const among = await recordOf(fio([fioJob('a', { ...options, verify_backlog: '8' }, checked)]));
    expect([ratesOf(among), codesOf(among)]).toEqual([['a 2000'], []]);
  });

  it('are not summed where group_reporting has hidden that one waited', async () => {
    const both = { read: { ...fioDirection({ seconds: 20 }), runtime: 10_000 }, elapsed: 21 };
    const entry = fioJob('a', { wait_for: 'a' }, { ...both, job_runtime: 20_000 });
    const record = await recordOf(fio([entry]));
    expect([ratesOf(record), codesOf(record)]).toEqual([['a 1000'], ['staggered-jobs']]);
    expect(record.points[0].reported.iops).toBe(2000);
  });
});

describe("A record of fio's output", () => {
  it("does not give one job's options to a group of unlike jobs", async () => {
    const entry = (options) =>
      fioJob('reads', { rw: 'randrw', ...options }, { job_runtime: 20_000 });
    const record = await recordOf(fio([entry({})]));
    expect([record.points[0].parameters.wds, codesOf(record)]).toEqual([[], []]);
    expect(record.warnings.join()).toContain("only the last job's");
    expect((await recordOf(fio([entry({ numjobs: '2' })]))).warnings).toEqual([]);
  });

  it('has no default for the options that an old fio does not list', async () => {
    const records = await Promise.all(
      [1, 16].map((depth) =>
        recordOf(
          fio([fioJob('a', undefined, { latency_depth: depth })], { 'global options': undefined }),
        ),
      ),
    );
    const [one, other] = records.map(({ points }) => points[0].parameters);
    const rd = { run: 'a', iodepth: '1', xfersize: 4096, rdpct: 100, interval: 1, warmup: 0 };
    expect([one, codesOf(records[0])]).toEqual([{ rd, wds: [], sds: [] }, []]);
    expect(workloadKey(one)).not.toBe(workloadKey(other));
    expect(patternKey(one)).toBeUndefined();
  });

  it.each([
    [{ bsrange: '8k-64k' }, [8192, 65_536, 8192]],
    [{ bssplit: '8k/20:16k/:32k/' }, [8192, 20, 16_384, 40, 32_768, 40]],
  ])('has the sizes of %j', async (options, sizes) => {
    const { points } = await recordOf(fio([fioJob('a', options)]));
    expect(points[0].parameters.wds[0].xfersize).toEqual(sizes);
  });

  it('has the latency of syncs, and does not blame the cache for synced writes', async () => {
    const sync = { lat_ns: { mean: 4e6, max: 9e6, N: 10_000, percentile: { '99.000000': 8e6 } } };
    const figures = { read: undefined, write: fioDirection({ ms: 0.01 }), sync };
    const record = await recordOf(
      fio([fioJob('a', { rw: 'write', direct: '0', fsync: '1' }, figures)]),
    );
    expect(record.points[0].operations.sync).toMatchObject({ latencyMs: 4, latencyP99Ms: 8 });
    expect(codesOf(record)).toEqual([]);
  });

  it.each([
    [1, []],
    [0, ['ended-early']],
  ])('with a steady state attained=%i has the warnings %j', async (attained, codes) => {
    const job = fioJob('a', { runtime: '60' }, { steadystate: { attained } });
    expect(codesOf(await recordOf(fio([job])))).toEqual(codes);
  });

  it("has a client's total where the file has nothing else", async () => {
    const total = fioJob('All clients', undefined, { hostname: 'last', job_runtime: 30_000 });
    const record = await recordOf(fio([], { jobs: undefined, client_stats: [total] }));
    expect([ratesOf(record), record.points[0].hosts]).toEqual([['All clients 1000'], undefined]);
  });
});
