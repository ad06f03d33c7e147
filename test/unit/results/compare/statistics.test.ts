// Seeded simulations of what a comparison promises.
import { describe, expect, it } from 'vitest';
import { testChanges } from '#results/compare/figures';
import { tTest } from '#results/compare/statistics';
import { noiseFrom } from '#test/support/simulated';

const parameters = { rd: { iorate: 'max' }, wds: [], sds: [] };
const mean = (figures) => figures.reduce((sum, figure) => sum + figure, 0) / figures.length;

/** `luck` is what all the points of one pass share, such as a warm afternoon. */
function sampleOf(level, luck, noise) {
  const runs = luck.map((shared) => {
    const iops = 1000 * level * shared * noise();
    const metrics = { iops, latencyMs: 8000 / iops, latencyP99Ms: 20 * noise() ** 3 };
    return { point: { metrics } };
  });
  const metrics = Object.fromEntries(
    Object.keys(runs[0].point.metrics).map((name) => [
      name,
      mean(runs.map(({ point }) => point.metrics[name])),
    ]),
  );
  return { runs, point: { metrics, parameters, verdicts: [] } };
}

function verdictsOf({ points, runs: [ofA, ofB], drift = 0, gain = 1 }, normal, noise) {
  const luckOf = (runs) => Array.from({ length: runs }, () => Math.exp(drift * normal()));
  const [luckA, luckB] = [luckOf(ofA), luckOf(ofB)];
  const pairs = Array.from({ length: points }, () => ({
    a: sampleOf(1, luckA, noise),
    b: sampleOf(gain, luckB, noise),
  }));
  const { changes, overall } = testChanges(pairs);
  const all = [...changes.values()].flatMap((own) => Object.values(own));
  return { points: all.map(({ verdict }) => verdict), overall: overall?.verdict };
}

describe('Equal systems are called different in at most 1 comparison of 20', () => {
  it.each([
    { points: 1, runs: [3, 3], trials: 2000 },
    { points: 1, runs: [2, 8], trials: 2000 },
    { points: 6, runs: [5, 1], trials: 1000 },
    { points: 6, runs: [2, 2], drift: 0.05, trials: 1000 },
    { points: 6, runs: [3, 3], isSkewed: true, trials: 1000 },
    { points: 126, runs: [3, 3], trials: 200 },
  ])('%j', (design) => {
    const normal = noiseFrom(20_261);
    const skewed = () => 1 / (1 + 0.03 * normal() ** 2);
    const noise = design.isSkewed ? skewed : () => Math.exp(0.03 * normal());
    const alarms = Array.from({ length: design.trials }, () => {
      const { points, overall } = verdictsOf(design, normal, noise);
      return [...points, overall].some((verdict) => verdict === 'better' || verdict === 'worse');
    });
    expect(alarms.filter(Boolean).length / design.trials).toBeLessThanOrEqual(0.05);
  });
});

describe('A real difference', () => {
  const normal = noiseFrom(7);
  const noise = () => Math.exp(0.01 * normal());

  it('of 10% at 1% noise is found with three runs each', () => {
    const found = Array.from({ length: 200 }, () =>
      verdictsOf({ points: 1, runs: [3, 3], gain: 0.9 }, normal, noise).points.includes('worse'),
    );
    expect(found.filter(Boolean).length).toBeGreaterThan(195);
  });

  it('of 3% in each of 126 points is found in them together', () => {
    const design = { points: 126, runs: [3, 3], gain: 1.03 };
    expect(verdictsOf(design, normal, noise).overall).toBe('better');
  });

  it.each([1, 5])('lies within 95% of the intervals, with B %i times as noisy', (factor) => {
    const hits = Array.from({ length: 2000 }, () => {
      const a = [1, 2, 3].map(noise);
      const b = [1, 2, 3].map(() => 1.2 * noise() ** factor);
      const error = Math.abs(Math.log(mean(b) / mean(a) / 1.2));
      return error <= Math.log(tTest(a, b, 0).margin);
    });
    expect(hits.filter(Boolean).length / hits.length).toBeGreaterThan(0.935);
  });
});

describe("Student's test", () => {
  it('gives the tabulated values', () => {
    // The logarithms are 1 2 3 and 4 5 6: t is 3.674 with 4 degrees of freedom.
    const { p, margin } = tTest([1, 2, 3].map(Math.exp), [4, 5, 6].map(Math.exp), 0);
    expect(p).toBeCloseTo(0.02131, 4);
    expect(Math.log(margin)).toBeCloseTo(2.7764 * Math.sqrt(2 / 3), 3);
  });

  it('does not take rounded figures that agree for figures without noise', () => {
    expect(tTest([1, 1, 1], [1.02, 1.02, 1.02], 0.011).p).toBeGreaterThan(0.05);
  });
});
