import { describe, expect, it } from 'vitest';
import { renderMarkdown } from '#report/markdown/report';
import { buildReport } from '#report/model';
import { listChecks } from '#report/model/checks';
import { comparisonText } from '#report/text/comparison';
import { compareSides } from '#results/compare';
import { CHANCE_NOTE } from '#results/compare/changeText';
import { reportGate } from '#results/gate';
import { listValidRuns, groupSamples } from '#results/compare/pairs';
import { NOT_IN_TURNS } from '#results/compare/wording';
import { withQualityWarnings } from '#results/quality';
import { bench } from '#test/support/cli';
import { DIRECT, simulated } from '#test/support/simulated';

const ONE = `${DIRECT}\nwd=w,sd=sd1,rdpct=70\nrd=r,wd=w,iorate=max,elapsed=3`;
const SWEEP = `${ONE},forthreads=(1,4),forxfersize=(4k,8k)`;

/** Repeats differ by half a percent. */
const device = (iops, more) => (run) => ({ iops: iops * (0.99 + run.repeat / 200), ...more });
const thrice = (text, figures, fields) =>
  simulated(text, figures, { request: { repeat: 3 }, ...fields });
const compared = (a, b) =>
  compareSides({ name: 'old', records: [a].flat() }, { name: 'new', records: [b].flat() });
function gated(a, b) {
  const sides = { a: { name: 'A', records: [a].flat() }, b: { name: 'B', records: [b] } };
  const { gate, regressions, moreRepeats } = reportGate(compared(a, b), sides, 5);
  return { gate, regressions, moreRepeats };
}

describe('A comparison', () => {
  it('has an overall change over a hundred runs of each side', () => {
    const request = { repeat: 100 };
    const [a, b] = [50_000, 60_000].map((iops) =>
      simulated(`${ONE},forthreads=(1,4)`, () => ({ iops }), { request }),
    );
    expect(compared(a, b).overall).toMatchObject({ changePct: 20, verdict: 'better' });
  });

  it('gives each change with its interval, and knows which way is better', () => {
    const { points, conclusion } = compared(thrice(ONE, device(1000)), thrice(ONE, device(1200)));
    const { iops, mibPerSec, latencyMs, latencyP99Ms } = points[0].changes;
    expect(iops).toMatchObject({ a: 1000, b: 1200, changePct: 20, verdict: 'better' });
    expect(iops.intervalPct.map((end) => end.toFixed(1))).toEqual(['18.6', '21.4']);
    expect([mibPerSec, latencyMs, latencyP99Ms].map(({ verdict }) => verdict)).toEqual(
      Array(3).fill('better'),
    );
    expect(conclusion).toBe(
      `Label new is better than label old: it has 20% higher IOPS. The real change in IOPS is very likely between +19% and +21%. ${NOT_IN_TURNS}`,
    );
  });

  it('calls a small change noise, and a worse tail beside more IOPS mixed', () => {
    const old = thrice(ONE, device(1000));
    expect(compared(old, thrice(ONE, device(1004))).points[0].verdict).toBe('within-noise');
    expect(compared(old, thrice(ONE, device(1200, { tailMs: 90 }))).points[0].verdict).toBe(
      'mixed',
    );
  });

  it('cannot tell from one run each, however many intervals they have', () => {
    const long = ONE.replace('elapsed=3', 'elapsed=100');
    const { points, conclusion } = compared(
      simulated(long, device(1000)),
      simulated(long, device(2000)),
    );
    expect(points[0].changes.iops).toMatchObject({ changePct: 100, verdict: 'cannot-tell' });
    expect(points[0].changes.iops.intervalPct).toBeUndefined();
    expect(conclusion).toBe(
      'The comparison of label old and label new is inconclusive. With only one run on each side, a difference may be random variation. In these runs, label new had 100% higher IOPS. Repeat both sides at least 3 times.',
    );
  });

  it("takes a side's records as repeats, so that the key points of a sweep can be judged", () => {
    const key = `${ONE.replace('rd=r', 'rd=key')},threads=4,xfersize=8k`;
    const week = (iops) => [thrice(key, device(iops)), simulated(SWEEP, device(iops))];
    const { points, conclusion } = compared(week(1000), week(800));
    expect(points.map(({ runs, verdict }) => `${runs.a} ${runs.b} ${verdict}`)).toEqual([
      ...Array(3).fill('1 1 cannot-tell'),
      '4 4 worse',
    ]);
    expect(conclusion).toMatch(
      /^Label new is worse than label old at the point "key.*: it has 20% lower IOPS\. .* 3 of the 4 points are inconclusive, because there is only one run on each side\./,
    );
  });

  it('matches by parameters across names, order, luns, targets and engines, and lists the rest', () => {
    const other = `sd=d,lun=/dev/x,openflags=directio\nwd=v,sd=d,rdpct=70,seekpct=100
rd=q,wd=v,iorate=max,elapsed=4,forxfersize=(16k,8k,4k),forthreads=(4,1)`;
    const byLoops = ({ loops }) => ({ iops: loops.threads * loops.xfersize });
    const there = { engine: 'vdbench', engineVersion: '5.04.07', target: 'lab' };
    const { points, unmatched, differences } = compared(
      simulated(SWEEP, byLoops),
      simulated(other, byLoops, there),
    );
    expect(points.map(({ changes }) => changes.iops.changePct)).toEqual([0, 0, 0, 0]);
    expect(unmatched).toEqual({
      a: [],
      b: ['q xfersize=16k threads=4', 'q xfersize=16k threads=1'],
    });
    expect(differences).toEqual([
      'engine: fio 3.33 → Vdbench 5.04.07',
      'target: local → lab',
      'lun of sd=d: a.dat → /dev/x',
      'size of sd=d: 1g → not set',
      'sds of wd=v: sd1 → d',
      'elapsed: 3 → 4',
    ]);
  });

  it('lists the I/O interface, and never pools across it', () => {
    const by = (ioInterface, iops) => {
      const record = simulated(ONE, device(iops));
      return { ...record, points: record.points.map((point) => ({ ...point, ioInterface })) };
    };
    const [unnamed, threads, queued] = [
      by(undefined, 100),
      by('threads', 100),
      by('io_uring', 150),
    ];
    expect(compared(threads, queued).differences).toEqual(['I/O interface: threads → io_uring']);
    expect(compared(unnamed, threads).differences).toEqual([]);
    const samples = groupSamples(listValidRuns({ records: [queued, threads, unnamed] }));
    expect(samples.map(({ runs }) => runs.length)).toEqual([2, 1]);
  });

  it('says what keeps two workloads apart', () => {
    const [a, b] = [ONE, ONE.replace('70', '50')].map((text) => simulated(text, device(1)));
    expect(() => compared(a, b)).toThrow(
      /most similar points differ in these ways: rdpct of wd=w: 70 → 50/,
    );
  });

  it('takes neither twin rds nor other machines for repeats', () => {
    const twins = `${ONE}\nrd=after,wd=w,iorate=max,elapsed=3`;
    const side = () => ['x', 'y'].map((target) => simulated(twins, device(1000), { target }));
    const { points } = compared(side(), side());
    expect(points.map(({ runs }) => runs)).toEqual(
      Array.from({ length: 4 }, () => ({ a: 1, b: 1 })),
    );
  });

  it('leaves out smoke tests, and points that were cut short', () => {
    const smoke = simulated(ONE, device(9), { request: { smoke: true } });
    const whole = simulated(ONE, device(1000));
    const cut = { ...whole, points: [{ ...whole.points[0], complete: false }] };
    const { points, notes } = compared(whole, [smoke, cut, simulated(ONE, device(1000))]);
    expect([points.length, points[0].runs.b, points[0].changes.iops.changePct]).toEqual([1, 1, 0]);
    expect(notes[0]).toMatch(/figures of label new leave out 2 runs/);
    expect(() => compared(whole, cut)).toThrow(/new has no point that finished/);
  });

  it('takes a p99 from the merged histograms, and not from the mean of percentiles', () => {
    const fickle = thrice(ONE, ({ repeat }) => ({ iops: 1000, tailMs: repeat === 2 ? 100 : 10 }));
    const { latencyP99Ms } = compared(fickle, thrice(ONE, device(1000))).points[0].changes;
    expect(latencyP99Ms.a / 100).toBeCloseTo(1, 1);
  });

  it('gives the least change of a p99 that is known by its bounds, if they lie apart', () => {
    const coarse = (fromMs, toMs) => {
      const record = thrice(ONE, device(1000));
      const points = record.points.map((point) => ({
        ...point,
        metrics: { ...point.metrics, latencyP99Ms: undefined },
        histogram: [{ fromMs, toMs, count: 9000 }],
      }));
      return withQualityWarnings({ ...record, isJudged: undefined, points });
    };
    expect(comparisonText(compared(coarse(1, 2), coarse(2, 4)))).toMatch(
      /no significant difference.*1–2 ms → 2–4 ms/,
    );
    expect(comparisonText(compared(coarse(1, 2), coarse(6, 8)))).toMatch(
      /worse.*at least 200% higher/,
    );
  });
});

describe('The conclusion of a comparison', () => {
  const runs = (text, rates, figures = () => ({})) =>
    simulated(text, (run) => ({ iops: rates[run.repeat - 1], ...figures(run) }), {
      request: { repeat: rates.length },
    });

  it('does not call two sides equal, and gives the change that is still possible', () => {
    expect(compared(thrice(ONE, device(1000)), thrice(ONE, device(1004))).conclusion).toBe(
      'No significant difference was found between label old and label new. The real change in IOPS is very likely between −0.7% and +1.5%.',
    );
  });

  it('says in words that an interval tells nothing, and keeps its numbers', () => {
    const [a, b] = [runs(ONE, [1000, 3000]), runs(ONE, [900, 4000])];
    const comparison = compared(a, b);
    expect(comparison.conclusion).toMatch(
      /^The comparison .* is inconclusive\. There are too few runs, or they vary too much.* Add more repeats/,
    );
    const text = comparisonText(comparison);
    expect(text).toMatch(/^r +inconclusive \(too noisy\) .* \+2[23]% \(too noisy to tell\)/m);
    expect(text).not.toMatch(/\d,\d{3}%/);
    expect(comparison.points[0].verdict).toBe('within-noise');
    expect(comparison.points[0].changes.iops.intervalPct[1]).toBeGreaterThan(1000);

    const sides = [a, b].map((record, at) => ({ name: `v${at}`, records: [record] }));
    const model = buildReport({ sides, profiles: [] });
    expect(model.view.conclusion.tone).toBe('cannot-tell');
    expect(listChecks(sides, model).at(-1)).toMatchObject({ name: 'r', status: 'skipped' });
  });

  it('gives the latency where the rate is fixed', () => {
    const fixed = ONE.replace('iorate=max', 'iorate=1000');
    const [a, b] = [2, 1].map((ms) => runs(fixed, [1000], () => ({ latencyMs: ms })));
    expect(compared(a, b).conclusion).toContain('label new had 50% lower latency.');
  });

  it('names one figure for each direction', () => {
    const { conclusion } = compared(
      thrice(ONE, device(1000)),
      thrice(ONE, device(1200, { tailMs: 90 })),
    );
    expect(conclusion).toMatch(
      /worse in others: it has 20% higher IOPS, but \d+% higher p99 latency\. /,
    );
  });

  it('counts the points by their outcomes, and gives the reason for a quality warning', () => {
    const faster = (run) => device(run.loops.threads === 4 ? 1200 : 1000, { cpuPct: 99 })(run);
    const { conclusion } = compared(thrice(SWEEP, device(1000)), thrice(SWEEP, faster));
    expect(conclusion).toMatch(
      /^Label new is better than label old\. Of the 4 points, it is better at 2 points and shows no significant difference at 2 points\. Its largest gain is \d+% higher IOPS, at the point "[^"]+"\. /,
    );
    expect(conclusion).toMatch(
      / Quality warning: the figures of all 4 points may be misleading, because the target's CPU was very busy\.$/,
    );
  });
});

describe('Runs are neither paired nor pooled', () => {
  const pooled = (...records) =>
    groupSamples(listValidRuns({ records })).map(({ runs }) => runs.length);
  /** As a console log gives it. */
  const logged = (metrics) => {
    const record = simulated(ONE, device(1000));
    const parameters = {
      rd: { run: 'r', iorate: 'max', interval: 1, warmup: 0 },
      wds: [],
      sds: [],
    };
    const points = [{ ...record.points[0], parameters, metrics, reported: metrics }];
    return { ...record, imported: { from: 'log' }, points };
  };
  const small = { iops: 1000.04, mibPerSec: 4, readPct: 100, latencyMs: 1 };

  it('across firmware, under one label', () => {
    const on = (firmware) =>
      thrice(ONE, device(1000), { environment: { devices: [{ name: 'a.dat', firmware }] } });
    expect(pooled(on('1'), on('1'), on('2'))).toEqual([3, 6]);
    expect(() => compared([on('1'), on('2')], on('3'))).toThrow(
      /two firmware versions under one label/,
    );
  });

  it('where logs of one name did different things', () => {
    for (const other of [{ mibPerSec: 20 }, { readPct: 48 }]) {
      const unlike = logged({ ...small, iops: 990, ...other });
      expect(pooled(logged(small), unlike)).toEqual([1, 1]);
      expect(() => compared(logged(small), unlike)).toThrow(/their workloads differ/);
    }
  });

  it('where a log has too few settings to match a profile', () => {
    expect(() => compared(logged(small), simulated(ONE, device(1000)))).toThrow(
      /: one was imported without its profile or job file, so some of its settings are unknown\.$/,
    );
  });

  it('where two files tell of one run', () => {
    expect(pooled(logged(small), logged({ ...small, iops: 1000 }))).toEqual([1]);
    expect(pooled(logged(small), logged({ ...small, iops: 1001 }))).toEqual([2]);
  });
});

describe('Sides took turns', () => {
  it.each([
    ['AABB', false],
    ['AAAABBBBA', false],
    ['ABAB', true],
    ['ABBA', true],
    ['BABAAB', true],
  ])('in the order %s: %s', (order, expected) => {
    const sides = { A: [], B: [] };
    for (const side of order)
      sides[side].unshift(simulated(ONE, device(side === 'A' ? 1000 : 800)));
    const { isInterleaved, conclusion } = compared(sides.A, sides.B);
    expect(isInterleaved).toBe(expected);
    expect(/^Label new is worse .* not measured in turns/.test(conclusion)).toBe(!expected);
  });
});

describe('The gate', () => {
  const runs = (...rates) =>
    simulated(ONE, ({ repeat }) => ({ iops: rates[repeat - 1] }), {
      request: { repeat: rates.length },
    });

  it.each([
    ['pass', [1000, 1005, 995], [990, 995, 985]],
    ['pass', [1000, 1100, 900], [2000, 2200, 1800]],
    ['fail', [1000, 1005, 995], [900, 905, 895]],
    ['inconclusive', [1000, 1500], [400, 950]],
    ['inconclusive', [1000, 1100, 900], [1000, 1100, 900]],
    ['inconclusive', [1000], [1000]],
  ])('gives %s for %j against %j', (expected, a, b) => {
    expect(gated(runs(...a), runs(...b)).gate).toBe(expected);
  });

  it('is inconclusive where B is a part of A', () => {
    const [earlier, later] = [runs(1000, 1005, 995), runs(1000, 1005, 995)];
    expect(gated([later, earlier], later).gate).toBe('inconclusive');
  });

  it('is decided by as many more repeats as it asks for', () => {
    const noisy = (count) =>
      runs(...Array.from({ length: count }, (_, at) => [960, 1000, 1040][at % 3]));
    const { moreRepeats } = gated(noisy(3), noisy(3));
    expect(moreRepeats).toBe(4);
    expect(gated(noisy(3 + moreRepeats), noisy(3 + moreRepeats)).gate).toBe('pass');
  });
});

describe('The gate stays shut', () => {
  const regressions = (a, b) => gated(a, b).regressions;
  const isFirst = ({ loops }) => loops.threads === 1 && loops.xfersize === 4096;
  const twice = (lossOf) =>
    simulated(SWEEP, (run) => ({ iops: (950 + 40 * run.repeat) * lossOf(run) }), {
      request: { repeat: 2 },
    });

  it('on a large loss that too few runs cannot confirm', () => {
    const [a, b] = [twice(() => 1), twice((run) => (isFirst(run) ? 0.7 : 1))];
    expect(regressions(a, b)[0]).toMatch(
      /IOPS −30%.*more repeats? on each side would probably be enough/,
    );
    expect(compared(a, b).conclusion).toMatch(
      /new may be worse at the point "r threads=1 xfersize=4k/,
    );
  });

  it('on a point that did no I/O, however good the others are', () => {
    const [a, b] = [twice(() => 1), twice((run) => (isFirst(run) ? 0 : 2))];
    expect(regressions(a, b)).toEqual([
      'Point "r threads=1 xfersize=4k" had I/O errors, or did no I/O.',
    ]);
    expect(compared(a, b).conclusion).toMatch(
      /^Label new had I.O errors, or did no I.O, at the point "r/,
    );
  });

  it('on a smoke test', () => {
    const smoke = simulated(SWEEP, device(1000), { request: { smoke: true } });
    expect(
      regressions(
        twice(() => 1),
        smoke,
      )[0],
    ).toMatch(/B has only smoke tests/);
  });
});

describe('benchlens compare', () => {
  function storing(labelled) {
    const files = Object.entries(labelled).flatMap(([label, record]) => [
      [`.benchlens/results/${record.id}/result.json`, record],
      [`.benchlens/results/${record.id}/label.txt`, `${label}\r\n`],
    ]);
    return bench(Object.fromEntries(files));
  }

  it('fails on a regression beyond the limit, or one that it cannot rule out', async () => {
    const place = storing({
      A: thrice(ONE, device(1000)),
      B: thrice(ONE, device(900)),
      once: simulated(ONE, device(1000)),
      half: simulated(ONE, device(500)),
      failed: thrice(ONE, device(1000), { status: 'failed' }),
    });
    const gate = (a, b, limit) => place.json('compare', a, b, '--fail-on-regression', limit);
    const outcomes = await Promise.all([
      place.json('compare', 'A', 'B'),
      gate('A', 'B', '5'),
      gate('A', 'B', '15'),
      gate('B', 'A', '5'),
      gate('once', 'half', '5'),
      gate('A', 'failed', '5'),
      gate('A', 'C', '5'),
    ]);
    expect(outcomes.map(({ exitCode }) => exitCode)).toEqual([0, 1, 0, 0, 1, 1, 2]);
    expect(outcomes[1].answer.regressions[0]).toBe('Point "r": IOPS −10% ± 1%.');
    expect(outcomes[4].stderr).toMatch(/inconclusive.* 2 more repeats[^]*variation is unknown/);
    expect(outcomes.slice(0, 6).map(({ answer }) => answer.gate)).toEqual([
      undefined,
      'fail',
      'pass',
      'pass',
      'inconclusive',
      'fail',
    ]);
    expect(outcomes[6].stderr).toMatch(/the label C\. The known labels are: /);
  });

  it('takes ids, and labels that were given afterwards', async () => {
    const [a, b] = [simulated(ONE, device(1000)), simulated(ONE, device(500))];
    const place = storing({ x: a, y: b });
    await place.json('label', 'fw 2', b.id);
    const { stdout } = await place.start(['compare', a.id, 'fw 2']);
    expect(stdout).toMatch(/^r +inconclusive \(not repeated\) +1, 1 +995 +498 +−50%/m);
  });
});

describe('What a comparison cannot show', () => {
  const runsOf = (rates) => rates.map((iops) => simulated(ONE, () => ({ iops })));
  const gateOf = (ofA, ofB, limitPct, sampling) => {
    const a = { name: 'a', records: runsOf(ofA), ...sampling };
    const b = { name: 'b', records: runsOf(ofB), ...sampling };
    return reportGate(compareSides(a, b), { a, b }, limitPct);
  };

  it.each([
    [20, 'within-noise', 'pass', /too few I\/Os\n/],
    [2000, 'worse', 'fail', /p99 latency/],
  ])('lets a p99 decide only with enough I/Os (%i IOPS)', (iops, verdict, gate, text) => {
    const [a, b] = [2, 80].map((tailMs) => thrice(ONE, device(iops, { latencyMs: 1, tailMs })));
    const comparison = compared(a, b);
    expect([comparison.points[0].verdict, gated(a, b).gate]).toEqual([verdict, gate]);
    expect(comparison.conclusion.includes('p99')).toBe(gate === 'fail');
    expect(comparisonText(comparison)).toMatch(text);
  });

  it('explains a range that excludes zero only where it is not significant', () => {
    const texts = [1000, 1130, 2000].map((iops) =>
      comparisonText(compared(runsOf([950, 1000, 1050]), runsOf([0.95 * iops, iops, 1.05 * iops]))),
    );
    expect(texts.map((text) => text.includes(CHANCE_NOTE))).toEqual([false, true, false]);
  });

  it('asks for more earlier results, and not for a higher limit, where there are only two', () => {
    const { gate, summary, regressions } = gateOf([985, 1015], [1000], 15, {
      averagesRepeats: true,
    });
    expect(gate).toBe('inconclusive');
    expect(regressions[0]).toMatch(/2 results cannot show .* at least 4\.$/);
    expect(summary).not.toMatch(/would pass|vary too much/);
  });

  it('gives the limit that would pass, where one result is tested against earlier ones', () => {
    const gateAt = (limitPct) =>
      gateOf([900, 1100, 1000, 950, 1050], [960], limitPct, { averagesRepeats: true });
    const { summary, regressions } = gateAt(10);
    const limitPct = Number(/would pass is (\d+)%/.exec(summary)[1]);
    expect([gateAt(limitPct - 1).gate, gateAt(limitPct).gate]).toEqual(['inconclusive', 'pass']);
    expect(regressions[0]).toContain('varies by 8.3% between results');
    expect([summary, ...regressions].join()).not.toContain('more result');
  });

  it.each([
    [10, 'fail'],
    [40, 'pass'],
  ])('says what more repeats would show at a limit of %i%%', (limitPct, outcome) => {
    const { summary } = gateOf([850, 1000, 1150], [700, 800, 900], limitPct);
    expect(summary).toMatch(new RegExp(`Add about .* will then probably ${outcome}\\.$`));
  });
});

it('A Markdown report gives the knee of a sweep', () => {
  const record = simulated(`${ONE},forthreads=(1,2,4,8,16)`, ({ parameters }) => ({
    iops: 1000 * Math.min(4, parameters.sds[0].threads),
  }));
  const { view } = buildReport({ sides: [{ name: 'a', records: [record] }], profiles: [] });
  expect(renderMarkdown(view)).toMatch(/## Knees\n[^#]*\| 4k at 1 ms \(threads=4\) \|/);
});
