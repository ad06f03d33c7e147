import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { vdbenchEngine } from '#run/engines/vdbench';
import { ROOT } from '#test/support/needs';
import { replay, reportsIn, setupFor, textIn, underlined } from '#test/support/engines';

/** `edit` changes the log, and `profile` is what the job is planned from. */
function recorded(name, { edit = (log) => log, profile, reports } = {}) {
  const folder = join(ROOT, 'test', 'data', 'recordings', name);
  const text = profile ?? textIn(folder, 'profile.vdb');
  const log = edit(textIn(folder, 'log.txt'));
  return { text, ...replay(vdbenchEngine, setupFor(text), log, reports ?? reportsIn(folder)) };
}

function outline({ points }) {
  return points.map(({ name, complete }) => (complete ? name : `${name}…`));
}

describe("reading Vdbench's output", () => {
  it("leaves out the warm-up that 5.04.05's own average includes", () => {
    const [, { metrics, reported, intervals }] = recorded('5.04.05/multi-sd-format').points;
    expect(intervals.map(({ iops }) => iops)).toEqual([9635, 12366, 25168]);
    expect(metrics).toMatchObject({ iops: (12366 + 25168) / 2, elapsedSec: 2, readPct: 100 });
    expect(metrics.latencyMs).toBeCloseTo((12366 * 0.3098 + 25168 * 0.1573) / (12366 + 25168), 6);
    expect(metrics).not.toHaveProperty('writeLatencyMs');
    expect(reported).toMatchObject({ iops: 15723, latencyMs: 0.2171 });
  });

  it('agrees with the average of 5.04.07', () => {
    const [{ metrics, reported }] = recorded('5.04.07/skew-two-wds-warmup').points;
    expect(metrics).toMatchObject({ iops: 993.25, latencyMaxMs: 13.352, elapsedSec: 4 });
    for (const figure of ['iops', 'mibPerSec', 'readPct', 'latencyMs', 'writeLatencyMs'])
      expect(metrics[figure] / reported[figure]).toBeCloseTo(1, 2);
  });

  it('has nearly the same figures from the log alone', () => {
    const name = '5.04.07/skew-two-wds-warmup';
    const [{ metrics }] = recorded(name, { reports: new Map() }).points;
    expect(metrics).toMatchObject({ iops: 993.25, latencyMaxMs: 13.35 });
    expect(metrics.latencyMs).toBeCloseTo(0.118, 3);
  });

  it('gives each run of a sweep to its own point', () => {
    const { points } = recorded('5.04.05/sweep-threads-xfersize');
    const sizes = points.map(({ metrics }) => metrics.bytes / metrics.ios);
    expect(sizes).toEqual(points.map(({ loops }) => loops.xfersize));
    expect(sizes).toEqual([4096, 65536, 4096, 65536]);
  });

  it('follows a curve', () => {
    const names = ['rd1', 'rd1_(10%)', 'rd1_(50%)', 'rd1_(90%)'];
    expect(outline(recorded('5.04.05/curve'))).toEqual(names);
  });

  it('counts the warm-up in intervals of any length', () => {
    const { points } = recorded('5.04.05/warmup');
    const warm = points.map(({ intervals }) => intervals.filter(({ warmup }) => warmup).length);
    expect(warm).toEqual([2, 1]);
    expect(points.map(({ metrics }) => metrics.elapsedSec)).toEqual([3, 4]);
  });

  it('takes the figures of each sd from its own report', () => {
    const [fill, { storage, workloads, metrics }] = recorded('5.04.05/multi-sd-format').points;
    expect(fill).toMatchObject({ name: 'SD_format', kind: 'format', metrics: { ios: 512 } });
    expect(storage.sd1.iops).toBe((6120 + 12529) / 2);
    expect(storage.sd1.iops + storage.sd2.iops).toBe(metrics.iops);
    expect(workloads.wd1.iops).toBe(metrics.iops);
  });

  it('reads a file system run, and each fwd of it', () => {
    const [format, { metrics, workloads }] = recorded('5.04.05/fsd-format').points;
    expect(format).toMatchObject({ name: 'format_for_rd1', metrics: { bytes: 5 * 1024 ** 2 } });
    expect(metrics.iops).toBe((475 + 526) / 2);
    expect(workloads.fwd1).toMatchObject({ iops: (253 + 264) / 2, readPct: 100 });
    expect(workloads.fwd2).toMatchObject({ iops: (222 + 262) / 2, readPct: 0 });
  });

  it.each([
    ['the reports', undefined],
    ['the log alone', new Map()],
  ])('has the rate and latency of each operation from %s', (_, reports) => {
    const [format, { operations, workloads }] = recorded('5.04.05/fsd-format', { reports }).points;
    expect(Object.keys(operations)).toEqual(['read', 'write', 'open', 'close']);
    expect(operations.read).toMatchObject({ iops: (253 + 264) / 2, readPct: 100 });
    expect(operations.open).toMatchObject({ iops: 23, latencyMs: expect.any(Number) });
    expect(format.operations.mkdir.ios).toBe(6);
    if (workloads) expect(operations.write.latencyMs).toBeCloseTo(workloads.fwd2.latencyMs, 2);
  });

  it('has no figure where Vdbench has NaN', () => {
    const [format, point] = recorded('5.04.07/fsd-format').points;
    expect(format).toMatchObject({ complete: true, reported: undefined, histogram: undefined });
    expect(point.histogram.reduce((sum, { count }) => sum + count, 0)).toBe(point.metrics.ios);
  });

  it('reads decimal commas, and thousands in a histogram', () => {
    const [{ metrics, histogram }] = recorded('5.04.05/locale-de').points;
    expect(metrics).toMatchObject({ iops: (1921 + 1952) / 2, latencyMaxMs: 6.777 });
    expect(histogram[1]).toEqual({ fromMs: 0.04, toMs: 0.06, count: 1292 });
    expect(histogram.reduce((sum, { count }) => sum + count, 0)).toBe(1570 + 1921 + 1952);
  });

  it('times the interval in which a pass ends', () => {
    const [{ metrics, intervals }] = recorded('5.04.05/seekpct-eof').points;
    expect(intervals.map(({ elapsedSec }) => elapsedSec)).toEqual([1, 1, 0.826]);
    expect(metrics.iops).toBeCloseTo((206 + 171) / 1.826, 3);
  });

  it("falls back on Vdbench's average where an interval is missing", () => {
    const edit = (log) => log.replace(/^.* 4 +1022\.0 .*\n/m, '');
    const [point] = recorded('5.04.07/skew-two-wds-warmup', { edit, reports: new Map() }).points;
    expect(point.intervals).toHaveLength(5);
    expect(point.metrics).toMatchObject({ iops: 993.3, elapsedSec: 4 });
  });

  it('reads an average whose label touches the time', () => {
    const edit = (log) => log.replace(/ +avg_/, 'avg_');
    expect(recorded('5.04.05/locale-de', { edit }).points[0].reported.iops).toBe(1814.33);
  });

  it('gives no point to a run that the plan does not have', () => {
    const stranger = (log) => log.replace('RD=rd1_(10%)', 'RD=other');
    expect(outline(recorded('5.04.05/curve', { edit: stranger }))).toEqual(['rd1']);

    const once = recorded('5.04.05/curve').points;
    expect(recorded('5.04.05/curve', { edit: (log) => log + log }).points).toEqual(once);
  });
});

describe('a failure of Vdbench', () => {
  it.each([
    ['error-odirect-unaligned', 'unaligned-size', 'xfersize=1000', ['rd1…']],
    ['error-missing-lun', 'engine-failed', 'lun=/bench/absent', []],
    ['validate-corruption', 'corruption', 'rd=check', ['fill', 'check…']],
    ['slave-killed', 'engine-failed', 'rd=rd1', ['rd1…']],
    ['stop-monitor-file', 'stopped', 'monitor=/bench/monitor.txt', ['rd1…']],
    ['wrong-java', 'wrong-java', undefined, []],
  ])('in %s is %s on %s', (name, code, item, points) => {
    // BenchLens gives Vdbench a link in place of each file.
    const edit = (log) => log.replaceAll('/bench/absent', '/runs/1/lun1');
    const result = recorded(`5.04.05/${name}`, { edit });
    const found = result.problems.map((problem) => [
      problem.code,
      underlined(problem, result.text),
    ]);
    expect(found).toEqual([[code, item]]);
    expect(outline(result)).toEqual(points);
  });

  it.each([
    [137, []],
    [157, ['engine-failed']],
  ])('with no reason and status %i gives %j', (status, codes) => {
    const edit = (log) => `${log}\nbenchlens: exit ${status}\n`;
    const { problems, points } = recorded('5.04.05/sigkill-master', { edit });
    expect(problems.map(({ code }) => code)).toEqual(codes);
    expect(points).toMatchObject([{ complete: false }]);
  });
});
