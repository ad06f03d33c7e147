import { describe, expect, it } from 'vitest';
import { buildHistoryView } from '#report/model/history';
import { buildHistory } from '#results/history';
import { recorded } from '#test/support/records';
import { DIRECT, noiseFrom } from '#test/support/simulated';

const PROFILE = `${DIRECT}\nwd=w,sd=sd1\nrd=one,wd=w,iorate=max,elapsed=2\n`;
const BASE = recorded(PROFILE, [1000]);

/** Newest first, as a store lists them. Each night is its IOPS, or its fields. */
function nights(all) {
  return all
    .map((night, index) => {
      const {
        iops,
        latencyMs = 1,
        ...fields
      } = typeof night === 'number' ? { iops: night } : night;
      const points = [iops]
        .flat()
        .map((own) => ({ ...BASE.points[0], metrics: { iops: own, latencyMs } }));
      const startedAt = new Date(Date.UTC(2026, 0, 1 + index)).toISOString();
      return { ...BASE, id: String(index), startedAt, points, ...fields };
    })
    .toReversed();
}

const changesIn = (all) => buildHistory(nights(all)).series[0].changes;

/** The latency has noise of its own, which gives a false alarm its best chance. */
const simulate = (noise, level, length = 20) =>
  Array.from({ length }, (_, night) => ({
    iops: 1000 * level(night) * (1 + 0.05 * noise()),
    latencyMs: 1 + 0.05 * noise(),
  }));

function share(trials, happens) {
  return (
    Array.from({ length: trials }, (_, trial) => happens(trial)).filter(Boolean).length / trials
  );
}

describe('Finding a change, with 5% of noise', () => {
  it('places a drop of 20% among 20 nights within one night', () => {
    const noise = noiseFrom(18);
    const placed = share(450, (trial) => {
      const at = 3 + (trial % 15);
      return changesIn(simulate(noise, (night) => (night < at ? 1 : 0.8))).some(
        ({ id, figure, changePct }) =>
          figure === 'iops' && Math.abs(id - at) <= 1 && changePct < -10,
      );
    });
    expect(placed).toBeGreaterThan(0.98);
  });

  it.each([
    [5, 500],
    [20, 1000],
    [100, 150],
  ])('flags an unchanged series of %d nights at most once in 20', (length, trials) => {
    const noise = noiseFrom(length);
    const flagged = share(trials, () => changesIn(simulate(noise, () => 1, length)).length > 0);
    expect(flagged).toBeLessThanOrEqual(0.05);
  });

  it('takes one disturbed night for no change', () => {
    const noise = noiseFrom(3);
    const flagged = share(380, (trial) => {
      const level = (night) => (night === trial % 19 ? 0.5 : 1);
      return changesIn(simulate(noise, level)).length > 0;
    });
    expect(flagged).toBeLessThanOrEqual(0.05);
  });

  it('finds both ends of a loss that was repaired', () => {
    const noise = noiseFrom(4);
    const found = share(150, () => {
      const changes = changesIn(simulate(noise, (night) => (night >= 8 && night < 13 ? 0.75 : 1)));
      return [8, 13].every((at) => changes.some(({ id }) => Math.abs(id - at) <= 1));
    });
    expect(found).toBeGreaterThan(0.95);
  });
});

describe('A history', () => {
  it('names the first run at the new level, and says when that is the latest', () => {
    const history = buildHistory(nights([1000, 1000, 1000, 1000, 1000, 1000, 800]));
    expect(history.series[0].changes).toMatchObject([
      { id: '6', figure: 'iops', changePct: -20, outcome: 'worse' },
    ]);
    expect(buildHistoryView('p', history, false).series[0].findings).toEqual([
      expect.stringMatching(/^Worse since .* \(6\): IOPS −20% \(1,000 → 800\)\. Only the latest/),
    ]);
  });

  it('has one run for each result, and none for a smoke test', () => {
    const all = [
      { iops: [900, 1100] },
      { iops: 5, request: { smoke: true } },
      { iops: 700, status: 'cancelled' },
      { iops: 900, resumes: '2' },
    ];
    const history = buildHistory(nights(all));
    expect(history.series[0].runs.map(({ id, metrics }) => [id, metrics.iops])).toEqual([
      ['0', 1000],
      ['3', 800],
    ]);
    expect(buildHistoryView('p', history, false).summary).toMatch(
      /^There are too few runs.* at least 3 runs/,
    );
  });

  it('starts a new series with a new set-up, and pools only hosts that are alike', () => {
    const on = (host, iops, more) => ({ iops, environment: { host, cpus: 2, ...more } });
    const all = nights([
      on('a', 1000),
      on('a', 1000),
      on('b', 500),
      on('c', 500, { cpus: 8 }),
      { ...on('a', 500), engineVersion: '3.41' },
    ]);
    const lengths = ({ series }) => series.map(({ runs }) => runs.length);
    const apart = buildHistory(all);
    expect([lengths(apart), apart.hostsApart]).toEqual([
      [2, 1, 1, 1],
      ['a', 'b'],
    ]);
    expect(apart.series.flatMap(({ changes }) => changes)).toEqual([]);
    expect(apart.series[1].differences).toEqual(['host: a → b']);
    expect(lengths(buildHistory(all, true))).toEqual([3, 1, 1]);
  });
});

it('A history gives the range of runs that vary widely without a change', () => {
  const viewOf = (rates) => buildHistoryView('p', buildHistory(nights(rates)), false);
  const wide = viewOf([10_000, 25_000, 14_000, 21_000, 12_000]);
  expect(wide.summary).toContain('vary widely at the point "one"');
  expect(wide.series[0].findings[0]).toContain('IOPS ranged from 10,000 to 25,000');
  expect(viewOf([1000, 1020, 990]).summary).toBe('No significant change was found.');
});
