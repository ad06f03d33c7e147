import { describe, expect, it } from 'vitest';
import { bareParameters, barePoint } from '#common/record/point';
import { addCounts, IntervalTotals } from '#common/record/counts';
import { Counters } from '#engine/runtime/counters';
import { answerRequirements, judgeCondition, judgeRounds } from '#results/answers';
import { findPercentile } from '#results/percentiles';
import { mergeRuns } from '#results/repeats';
import { planned } from '#test/support/records';
import { DIRECT, noiseFrom, simulated } from '#test/support/simulated';

const profile = (conditions, rd = '') =>
  `${DIRECT}\nwd=w,sd=sd1,rdpct=75,xfersize=4k\n# benchlens-require ${conditions}\nrd=r,wd=w,iorate=max,elapsed=10${rd}`;

function judge(point, text) {
  return judgeCondition(point, planned(profile(text)).rdDirectives[0].require[0]);
}

/** A point of one second, with I/Os of these latencies, as the built-in engine counts them. */
function pointOf(reads, writes = []) {
  const counters = new Counters();
  for (const ms of reads) counters.add(true, 4096, ms, false);
  for (const ms of writes) counters.add(false, 4096, ms, false);
  const totals = new IntervalTotals();
  totals.add({ number: 1, seconds: 1, total: addCounts([counters.snapshot()()]) });
  const { parameters } = planned(profile('iops>1')).runs[0];
  return { ...barePoint('r', parameters), ...totals.toFigures() };
}

const times = (count, ms) => Array.from({ length: count }, () => ms);

describe('a condition', () => {
  const point = pointOf([...times(2970, 1), ...times(30, 8)], times(1000, 4));

  it.each([
    ['iops>=4000', 'pass', 4000, 0],
    ['iops>4000', 'fail', 4000, 0],
    ['iops>=5k', 'fail', 4000, -20],
    ['read.iops>=2k', 'pass', 3000, 50],
    ['write.throughput>=5MiB/s', 'fail', 3.90625, -21.875],
    ['write.mean<=5ms', 'pass', 4, 20],
    ['max<=4ms', 'fail', 8, -100],
  ])('%s is a %s', (text, status, actual, marginPct) => {
    const judged = judge(point, text);
    expect(judged).toMatchObject({ status, actual });
    expect(judged.marginPct).toBeCloseTo(marginPct);
  });

  it.each([
    ['read.p99<=2ms', 'pass'],
    ['p99<=2ms', 'fail'],
    ['write.p99<=5ms', 'pass'],
    ['write.max<=5ms', 'pass'],
    ['read.max<=5ms', 'fail'],
    ['read.p99.5<=5ms', 'fail'],
    ['write.p99<=4ms', 'not-judged'],
    ['write.p99.1<=1s', 'not-judged'],
  ])('%s is %s', (text, status) => expect(judge(point, text).status).toBe(status));

  it('says why it is not judged', () => {
    const reasonOf = (changes, text = 'iops>1') => judge({ ...point, ...changes }, text).reason;
    expect(reasonOf({}, 'p99.9<1s')).toMatch(/needs at least 10,000 I\/Os.* had only 4,000/);
    expect(reasonOf({ complete: false })).toMatch(/cut short/);
    expect(reasonOf({ verdicts: [{ code: 'io-errors' }] })).toMatch(/I\/O errors/);
    expect(reasonOf({ readHistogram: undefined }, 'read.p50<1s')).toMatch(/not recorded/);
    expect(judge(pointOf(times(99, 1)), 'write.p50<1s').reason).toMatch(/did no writes/);
  });

  it('is judged on a coarse bucket only from outside it, and gets no figure', () => {
    const coarse = { ...point, metrics: {}, histogram: [{ fromMs: 2, toMs: 4, count: 1000 }] };
    const judged = ['4ms', '3ms', '2ms'].map((limit) => judge(coarse, `p99<=${limit}`));
    expect(judged.map(({ status }) => status)).toEqual(['pass', 'not-judged', 'fail']);
    expect(judged.map(({ actual }) => actual)).toEqual([undefined, undefined, undefined]);
  });

  it('never contradicts the exact percentile, also over merged repeats', () => {
    const noise = noiseFrom(7);
    const draw = (ms) => times(5000, ms).map((level) => level * Math.exp(noise()));
    const [reads, more] = [draw(1), draw(2)];
    const merged = mergeRuns([pointOf(reads, draw(9)), pointOf(more, draw(9))]);
    const sorted = [...reads, ...more].toSorted((a, b) => a - b);
    for (const figure of [50, 90, 99, 99.9]) {
      const exact = sorted[Math.round(100 * figure) - 1];
      expect(Math.abs(findPercentile(merged, figure, 'read').ms / exact - 1)).toBeLessThan(0.012);
      for (let step = -10; step <= 10; step++) {
        const limit = exact * (1 + step / 300);
        const condition = { direction: 'read', figure, comparison: '<=', limit };
        const { status } = judgeCondition(merged, condition);
        const right = step >= 0 ? 'pass' : 'fail';
        expect(Math.abs(step) < 7 ? [right, 'not-judged'] : [right]).toContain(status);
      }
    }
  });
});

describe('a requirement', () => {
  function answer(text, device, request = {}, keep = () => true) {
    const plan = planned(text);
    const { points } = simulated(plan, device, { request });
    const asked = points.map((point) => ({ ...point, rd: point.name }));
    return answerRequirements(plan.rdDirectives[0], asked, points.filter(keep), request);
  }
  const byRepeat = ({ repeat }) => ({ iops: [1200, 900, 1500][repeat - 1] });

  it('fails with the worst repeat, though the mean would pass', () => {
    expect(answer(profile('iops>=1k'), byRepeat, { repeat: 3 })).toMatchObject([
      { status: 'fail', actual: 900, repeats: 3 },
    ]);
  });

  it('does not pass while a repeat is missing, or in a smoke test', () => {
    const some = answer(profile('iops>=1k'), byRepeat, { repeat: 3 }, ({ repeat }) => repeat !== 2);
    const smoke = answer(profile('iops>=1k'), byRepeat, { smoke: true });
    expect([...some, ...smoke].map(({ status }) => status)).toEqual(['not-judged', 'not-judged']);
  });

  it('leaves out the points that are planned without its direction', () => {
    const answers = answer(profile('read.iops>=1', ',forrdpct=(0,50,100)'), byRepeat);
    expect(answers.map(({ loops, status }) => [loops.rdpct, status])).toEqual([
      [50, 'pass'],
      [100, 'pass'],
    ]);
  });
});

describe('the criteria of a steady state', () => {
  function judgeValues(values, others = values, tracked = []) {
    const rounds = values.map((iops, at) => [
      { loops: { rdpct: 0 }, metrics: { iops } },
      { loops: { rdpct: 100 }, metrics: { iops: others[at] } },
    ]);
    return judgeRounds(rounds, { rounds: 25, tracked, figure: 'iops' });
  }

  it.each([
    ['a range of just 20%', [100, 90, 110, 100, 100], true],
    ['a wider range', [100, 89, 111, 100, 100], false],
    ['a trend of just 10%', [105, 102.5, 100, 97.5, 95], true],
    ['a steeper fall', [106, 103, 100, 97, 94], false],
    ['a steeper rise', [94, 97, 100, 103, 106], false],
    ['four rounds', [100, 100, 100, 100], false],
    ['no I/O', [0, 0, 0, 0, 0], false],
  ])('judge %s', (_, values, reached) => expect(judgeValues(values).reached).toBe(reached));

  it('need every tracked point in the same window, and no other', () => {
    const [early, late] = [times(8, 100), [400, 400, ...times(6, 100)]];
    expect(judgeValues(early, late).rounds).toBe(7);
    expect(judgeValues(early, late, [{ rdpct: 0 }]).rounds).toBe(5);
  });

  it('give the same answer whether or not later rounds ran', () => {
    const noise = noiseFrom(3);
    for (let trial = 0; trial < 200; trial++) {
      const values = times(25, 100).map(
        (level, at) => level * (1 + 3 * 0.6 ** at + 0.05 * noise()),
      );
      const whole = judgeValues(values);
      expect(whole.reached).toBe(true);
      expect(judgeValues(values.slice(0, whole.rounds))).toEqual(whole);
      expect(judgeValues(values.slice(0, whole.rounds - 1)).reached).toBe(false);
    }
  });
});

it('gives no percentile of repeats above their slowest I/O', () => {
  const run = {
    ...barePoint('r', bareParameters({})),
    metrics: { iops: 100, latencyP999Ms: 63.2, latencyMaxMs: 63.2 },
    histogram: [{ fromMs: 63, toMs: 64.4, count: 100 }],
  };
  expect(mergeRuns([run, run]).metrics.latencyP999Ms).toBe(63.2);
});
