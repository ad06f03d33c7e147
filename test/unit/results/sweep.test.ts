import { describe, expect, it } from 'vitest';
import { rdHover } from '#report/markdown/hover';
import { rdInline, workloadInline } from '#report/text/inline';
import { compareWithBaseline } from '#results/compare/baseline';
import { findBaseline } from '#results/compare/sides';
import { matchResults } from '#results/match';
import { listingText, recordText } from '#report/text/record';
import { buildReport } from '#report/model';
import { findCurves, findKnee, mergeRepeats, findBestWithinLatency } from '#results/sweep';
import { DIRECT, simulated } from '#test/support/simulated';
import { planned } from '#test/support/records';

const profile = (rd) => `${DIRECT}\nwd=w,sd=sd1\nrd=r,wd=w,elapsed=3,${rd}`;
/** It serves eight I/Os at once. */
const saturating = ({ loops: { threads, xfersize = 4096, rdpct = 100 } }) => ({
  iops: (Math.min(threads, 8) * 1000 * 4096 * (100 + rdpct)) / xfersize / 200,
});

function shown(text, records) {
  const newestFirst = records.toReversed();
  const results = matchResults(planned(text), newestFirst, { profile: 'p.vdb', target: undefined });
  const baseline = findBaseline(newestFirst, 'p.vdb');
  const standing = baseline && compareWithBaseline(results[0], baseline, newestFirst);
  const hover = rdHover(results[0], Date.now(), standing).replace(/\\|&emsp;/g, '');
  const { text: inline, state } = rdInline(results[0], standing);
  return { results, hover, inline, state };
}

describe('A curve', () => {
  const curvesIn = (rd, device) => findCurves(mergeRepeats(simulated(profile(rd), device).points));

  it('has its knee where more threads buy only latency, for each value of the other loops', () => {
    const curves = curvesIn(
      'iorate=max,forthreads=(32,1,2,4,8,16),forxfersize=(4k,8k)',
      saturating,
    );
    expect(curves.map((curve) => findKnee(curve).point.loops)).toEqual([
      { threads: 8, xfersize: 4096 },
      { threads: 8, xfersize: 8192 },
    ]);
  });

  it.each([
    ['far more IOPS later', [12_400, 13_000, 20_000, 30_000, 40_000, 44_500]],
    ['over twice the IOPS later', [4000, 7180, 9000, 12_000, 16_200, 15_000]],
    ['a dip and a recovery', [10_000, 6000, 16_000, 17_000, 18_000, 18_000]],
  ])('has no clear knee in any view with %s', (_, rates) => {
    const text = profile('iorate=max,forthreads=(1-32,d)');
    const record = simulated(text, ({ loops }) => ({ iops: rates[Math.log2(loops.threads)] }));
    for (const view of [recordText(record), shown(text, [record]).hover]) {
      expect(view).toContain('no clear knee');
      expect(view).not.toMatch(/The knee is|knee\)/);
    }
    const { view } = buildReport({ sides: [{ name: 'A', records: [record] }], profiles: [] });
    expect(view.sweeps[0].curves).toMatchObject([{ knee: undefined, isKneeUnclear: true }]);
  });

  it('of a single queue has its knee at half of its maximum', () => {
    const [curve] = curvesIn('iorate=curve,curve=(10-90,10)', ({ rd }) => {
      const load = Number(/\d+/.exec(rd)?.[0] ?? 99) / 100;
      return { iops: 1000 * load, latencyMs: 1 / (1 - load) };
    });
    expect(findKnee(curve).point.name).toBe('r_(50%)');
  });

  it('has no knee before it bends', () => {
    expect(findKnee(curvesIn('iorate=max,forthreads=(1,2,4)', saturating)[0])).toBeUndefined();
  });

  it('of rates ends with its maximum, and gives the best measured point within a latency', () => {
    const [curve] = curvesIn('iorate=curve,curve=(10,50,90)', ({ rd }) => {
      const load = Number(/\d+/.exec(rd)?.[0] ?? 99) / 100;
      return { iops: 1000 * load, latencyMs: 1 / (1 - load) };
    });
    const nameOf = (entry) => entry?.point.name;
    expect(curve.entries.map(nameOf)).toEqual(['r_(10%)', 'r_(50%)', 'r_(90%)', 'r']);
    expect([1, 5, 11].map((ms) => nameOf(findBestWithinLatency(curve.entries, ms)))).toEqual([
      undefined,
      'r_(50%)',
      'r_(90%)',
    ]);
  });
});

describe('The hover of a sweep', () => {
  it('is a grid over its two longest loops, at the best of the third, with the peak marked', () => {
    const text = profile(
      'iorate=max,forxfersize=(4k,8k,16k),forthreads=(1,2,4,8),forrdpct=(0,100)',
    );
    const { hover } = shown(text, [simulated(text, saturating)]);
    expect(hover).toContain('| IOPS at xfersize= | 4k | 8k | 16k |');
    expect(hover).toContain('| threads=2 | 2k | 1k | 500 |');
    expect(hover).toContain('| threads=8 | ★ 8k | 4k | 2k |');
    expect(hover).toContain('This table is for rdpct=100');
  });

  it('shows the trend of its peak over earlier runs in the same place', () => {
    const text = profile('iorate=max,forthreads=(1,2)');
    const at = (iops, fields) =>
      simulated(text, ({ loops }) => ({ iops: iops * loops.threads }), fields);
    const { hover } = shown(text, [at(100), at(9, { target: 'lab' }), at(200), at(400)]);
    expect(hover).toContain('Trend at threads=2: ▃▅█ 200 → 400 → 800 IOPS, over 3 results');
  });
});

describe('After its line, a result has', () => {
  const text = profile('iorate=max');
  const thrice = (iops, fields) =>
    simulated(text, ({ repeat }) => ({ iops: iops * (0.99 + repeat / 200) }), {
      request: { repeat: 3 },
      ...fields,
    });
  const baseline = thrice(1000, { baselineSince: '2026', label: 'A' });

  it('the mean of its repeats, and its change against the baseline', () => {
    expect(shown(text, [baseline]).inline).toBe(
      '1k IOPS · 3.91 MiB/s · 8 ms · 3 runs · baseline · fio',
    );
    const { inline, hover } = shown(text, [baseline, thrice(1040, { label: 'B' })]);
    expect(inline).toContain('· +4% ± 1.2% vs baseline: better ·');
    expect(hover).toContain(
      'Compared with the baseline A: better. The change in IOPS is +4% ± 1.2%, from 3 runs against 3 of the baseline.',
    );
  });

  it('a loss against the baseline in the warning colour', () => {
    const once = (iops) => simulated(text, () => ({ iops }));
    const states = [thrice(900), once(430), once(990), thrice(1100)].map(
      (record) => shown(text, [baseline, record]).state,
    );
    expect(states).toEqual(['warning', 'warning', 'current', 'current']);
  });

  it('the spread of its repeats, and the run that a warning is about', () => {
    const record = simulated(text, ({ repeat }) => ({ iops: repeat * 1000 }), {
      request: { repeat: 3 },
    });
    record.points[1].verdicts = [{ code: 'not-steady', message: 'It varied.' }];
    const { hover } = shown(text, [record]);
    expect(hover).toContain('The 3 runs measured 1,000 to 3,000 IOPS, a spread of 100%.');
    expect(hover).toContain('It varied. This describes run 2 only.');
    expect(listingText([record], 0)).toMatch(/not steady +1 +3 +2k$/m);
    const resumed = { ...record, id: 'first', status: 'cancelled', points: [] };
    const rows = listingText([{ ...record, resumes: 'first' }, resumed], 0);
    expect(rows).toMatch(/cancelled.* 1 +3 +2k$/m);
  });

  it('no change against a baseline whose label it shares', () => {
    expect(shown(text, [baseline, thrice(2000, { label: 'A' })]).inline).toContain('· baseline ·');
  });

  it('the change in latency, where its rate is fixed', () => {
    const paced = profile('iorate=100');
    const at = (latencyMs, fields) => simulated(paced, () => ({ iops: 100, latencyMs }), fields);
    expect(shown(paced, [at(1, { baselineSince: '2026' }), at(1.5)]).inline).toContain(
      'latency +50% vs baseline: inconclusive (not repeated)',
    );
  });

  it('its verdicts', () => {
    const sweep = profile('iorate=max,forthreads=(1,2)');
    const record = simulated(sweep, ({ loops }) => ({ iops: 9, cpuPct: 45 * loops.threads }));
    expect(shown(sweep, [record]).inline).toMatch(/^⚠ peak [^·]+ · CPU-bound \(1 of 2\)/);
  });

  it('each operation of a file system run, on its rd and on its fwds', () => {
    const files = `fsd=f,anchor=t\nfwd=a,fsd=f,operation=read\nfwd=b,fsd=f,operation=getattr
rd=r,fwd=*,fwdrate=max,elapsed=3`;
    const [read, getattr] = [
      { iops: 300, latencyMs: 2 },
      { iops: 700, latencyMs: 0.5 },
    ];
    const parts = { operations: { read, getattr, open: read }, workloads: { a: read, b: getattr } };
    const { inline, hover, results } = shown(files, [
      simulated(files, () => ({ iops: 1000, ...parts })),
    ]);
    expect(inline).toMatch(/^1k ops.s .* · read 300.s 2 ms · getattr 700.s 0.5 ms · fio$/);
    expect(workloadInline(results, { section: 'fwd', name: 'b' }).text).toBe(
      'getattr 700/s 0.5 ms in rd=r · fio',
    );
    expect(hover).toContain('| open | 300 |');
  });

  it('what was imported from Vdbench with the same parameters, wherever that lay', () => {
    const imported = { imported: { from: 'output' }, engine: 'vdbench', profile: '../old/output' };
    expect(shown(text, [thrice(1000, imported)]).inline).toMatch(/^1k IOPS.*Vdbench, imported$/);
  });
});
