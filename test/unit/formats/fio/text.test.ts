import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '#test/support/needs';
import { read, recordOf, upTo } from '#test/support/importing';
import { fio, fioText } from '#test/support/formatTexts';

const OLD = `old: (g=0): rw=write, bs=1M-1M/1M-1M/1M-1M, ioengine=libaio, iodepth=4
fio-2.2.8
Starting 1 process
old: (groupid=0, jobs=1): err= 0: pid=7: Mon Mar  7 10:00:00 2016
  write: io=1000.0MB, bw=102400KB/s, iops=100, runt= 10000msec
     lat (msec): min=2, max=90, avg=40.00, stdev= 3.00
Run status group 0 (all jobs):
`;

describe("fio's normal output", () => {
  it('gives exact rates, latency and percentiles, and only the options that it names', async () => {
    const { points, engineVersion, status } = await recordOf(fioText());
    expect([engineVersion, status]).toEqual(['3.33', 'completed']);
    expect(points[0].metrics).toMatchObject({
      iops: 12_345,
      bytes: 123_450 * 8192,
      latencyMs: 0.645,
      latencyP50Ms: 0.6,
      latencyP99Ms: 2.1,
      latencyMaxMs: 12,
    });
    expect(points[0].parameters).toMatchObject({
      rd: { rw: 'randread', xfersize: 8192, iodepth: '8', ioengine: 'libaio' },
      sds: [],
    });
    expect(points[0].verdicts).toEqual([]);
  });

  it("is read in fio 2's units", async () => {
    const [{ metrics, parameters }] = (await recordOf(OLD)).points;
    expect(metrics).toMatchObject({ iops: 100, mibPerSec: 100, latencyMs: 40, readPct: 0 });
    expect(parameters.rd.xfersize).toBe(1024 ** 2);
  });

  it('gives a record for each run, and the last of its status reports', async () => {
    expect((await read(fioText() + OLD)).records).toHaveLength(2);
    const again = fioText().replace(/^[^]*?\n\n/, '');
    expect((await recordOf(fioText() + again)).points[0].metrics.iops).toBe(12_345);
  });

  it("adds up a client's servers, and never adds up excerpts of several runs", async () => {
    const entry = (name, workers, pid, minute, iops) =>
      `${name}: (groupid=0, jobs=${workers}): err= 0: pid=${pid}: Tue Mar  5 09:${minute}:00 2024\n` +
      `  read: IOPS=${iops}, BW=${iops}Mi (1M)(${10 * iops}MiB/10000msec)\n`;
    const ratesOf = async (...texts) =>
      (await read(texts.join(''))).records.map(({ points }) => points[0].metrics.iops);
    const [one, other] = [entry('a', 1, 5, 10, 100), entry('a', 1, 6, 11, 200)];
    const total = entry('All clients', 2, 0, 11, 300);
    expect(await ratesOf(one, other)).toEqual([100, 200]);
    expect(await ratesOf(one, 'Run status group 0\n', other, total)).toEqual([300]);
    expect(await ratesOf(other, total, total)).toEqual([300, 300]);
  });

  it.each([
    [
      'stonewall',
      [
        ['a', 200],
        ['b', 200],
      ],
      undefined,
    ],
    ['wait-for', [['a+b', 400]], 'a and b'],
    ['same-name', [['a', 400]], 'the jobs named a'],
    ['grouped-same-name', [['a', 400]], 'the jobs named a'],
  ])(
    'keeps groups apart, and says where it cannot tell an overlap: %s',
    async (name, rates, jobs) => {
      const path = join(ROOT, 'test', 'data', 'recordings', 'fio', `3.33-${name}.txt`);
      const { points, warnings } = await recordOf(readFileSync(path));
      const rounded = (iops) => 10 * Math.round(iops / 10);
      expect(points.map((point) => [point.name, rounded(point.metrics.iops)])).toEqual(rates);
      expect(/whether (.*) ran at the same time/.exec(warnings.join('\n'))?.[1]).toBe(jobs);
    },
  );

  it('is interrupted where it is cut, and gives way to JSON in the same file', async () => {
    expect((await recordOf(upTo(fioText(), 'stdev=91.00\n'))).status).toBe('interrupted');
    expect((await recordOf(fioText() + fio())).points[0].metrics.iops).toBe(1000);
  });
});
