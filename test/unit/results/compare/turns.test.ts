import { describe, expect, it } from 'vitest';
import { renderCsv } from '#report/export/csv';
import { renderMarkdown } from '#report/markdown/report';
import { buildReport } from '#report/model';
import { comparisonText } from '#report/text/comparison';
import { compareSides } from '#results/compare';
import { compareTurns } from '#results/compare/turns';
import { defaultRounds, orderTurns } from '#run/procedures/turnOrder';
import { seeded } from '#test/support/drive';
import { planned, recorded } from '#test/support/records';

const profile = (rd = '') =>
  `sd=s,lun=a.dat,size=1g\nwd=w,sd=s\nrd=r,wd=w,iorate=max,elapsed=2${rd}`;
const ONE_POINT = planned(profile());
const THREE_POINTS = planned(profile(',forthreads=(1,2,4)'));

/** `speeds` are the sides' own, and `factorAt` is called for each point in the order of time. */
function takeTurns(
  speeds,
  { rounds = 6, seed = 1, plan = ONE_POINT, factorAt = (_time) => 1, done = rounds },
) {
  const names = Object.keys(speeds);
  const rates = names.map(() => []);
  let time = 0;
  for (const side of orderTurns(names.length, rounds, seed).slice(0, done).flat()) {
    rates[side].push(...plan.runs.map(() => 1e4 * speeds[names[side]] * factorAt(time++)));
  }
  const shown = names.map((name) => ({ name, variables: {}, target: 'local', setup: [] }));
  const turns = { id: 'ab', side: 0, sides: shown, rounds, seed };
  const status = done < rounds ? 'cancelled' : 'completed';
  const sides = names.map((name, side) => ({
    name,
    records: [
      recorded(plan, rates[side], {
        request: { repeat: rounds },
        turns: { ...turns, side },
        status,
      }),
    ],
  }));
  return { ...compareTurns(sides, turns), stored: sides };
}

function noise(seed, size) {
  const random = seeded(seed);
  return () =>
    Math.exp(size * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()));
}

/** Each gives the factor of a machine at each moment. */
const MACHINES = {
  'drifts by 2% a point': (jitter) => (time) => jitter() * 0.98 ** time,
  'has bursts of other load': (jitter, random) => {
    let left = 0;
    return () => {
      left = random() < 0.08 ? 1 + Math.floor(4 * random()) : left - 1;
      return jitter() * (left > 0 ? 0.6 : 1);
    };
  },
  wanders: (jitter) => {
    let level = 1;
    return () => (level *= jitter());
  },
  'is slow at every other moment': (jitter) => (time) => jitter() * (time % 2 ? 0.9 : 1),
};

describe('the order of the turns', () => {
  it.each([2, 3, 4, 5])('gives each of %i sides each place equally often, by its seed', (sides) => {
    const rounds = defaultRounds(sides);
    const orders = Array.from({ length: 20 }, (_, seed) => orderTurns(sides, rounds, seed));
    const everySide = Array.from({ length: sides }, (_, side) => side);
    for (const order of orders) {
      for (const round of order) expect(round.toSorted()).toEqual(everySide);
      for (const place of everySide) {
        expect(order.filter((round) => round[place] === 0)).toHaveLength(rounds / sides);
      }
    }
    expect(orderTurns(sides, rounds, 7)).toEqual(orders[7]);
    expect(new Set(orders.map(String)).size).toBeGreaterThan(8);
  });
});

describe('a comparison in turns', () => {
  it.each(Object.entries(MACHINES))(
    'calls equal sides different at most once in 20 on a machine that %s',
    (_, machine) => {
      const cases = [
        [{ a: 1, b: 1 }, ONE_POINT, 400],
        [{ a: 1, b: 1, c: 1 }, THREE_POINTS, 80],
      ];
      for (const [speeds, plan, times] of cases) {
        const results = Array.from({ length: times }, (__, seed) => {
          const factorAt = machine(noise(seed + 1, 0.02), seeded(seed + 9000));
          return takeTurns(speeds, { seed, plan, factorAt });
        });
        const alarms = results.filter(({ conclusion }) =>
          /Ranking|cannot be ranked|is (better|worse) than/.test(conclusion),
        );
        expect(alarms.length / times).toBeLessThanOrEqual(0.05);
      }
    },
  );

  it('finds a difference of 5% under a drift that is ten times as large', () => {
    const rankings = Array.from({ length: 50 }, (_, seed) => {
      const jitter = noise(seed + 1, 0.01);
      return takeTurns(
        { a: 1, b: 1.05 },
        { seed, rounds: 16, factorAt: (time) => jitter() * 0.98 ** time },
      ).ranking;
    });
    expect(rankings.filter((ranking) => ranking?.[0].name === 'b').length).toBeGreaterThan(47);
  });

  it('ranks sides, with those that cannot be told apart together', () => {
    const { conclusion, ranking, comparisons, stored } = takeTurns(
      { old: 1, twin: 1, new: 1.3 },
      { factorAt: noise(2, 0.01) },
    );
    expect(ranking.map(({ name, rank }) => `${rank} ${name}`)).toEqual([
      '1 new',
      '2 old',
      '2 twin',
    ]);
    expect(conclusion).toMatch(
      /^Ranking, best first: 1\. new; 2\. old and twin\. Side new is better than side old: .* No significant difference was found between side old and side twin\./,
    );
    expect(compareSides(stored[0], stored[2])).toEqual(comparisons[1]);
    expect(comparisons[1].isInterleaved).toBe(true);
  });

  it('gives the paired interval as the bound of equality', () => {
    // The log ratios are ±0.01, so the half-width is t(5) × 0.01095 ÷ √6 = 0.0115.
    const order = orderTurns(2, 6, 1).flat();
    const factorAt = (time) => (order[time] === 1 ? Math.exp(time < 6 ? 0.01 : -0.01) : 1);
    const { conclusion, comparisons } = takeTurns({ a: 1, b: 1 }, { factorAt });
    expect(comparisons[0].paired.boundPct).toBeCloseTo(1.156, 2);
    expect(conclusion).toMatch(
      /^No significant difference was found between side a and side b\. Any real difference is very likely no more than 1\.2%/,
    );
  });

  it('says how many rounds would decide, and that many mostly do', () => {
    const outcomes = Array.from({ length: 40 }, (_, seed) => {
      const first = takeTurns({ a: 1, b: 1 }, { seed, factorAt: noise(seed + 1, 0.05) });
      const rounds = Number(/Compare again with (\d+) rounds/.exec(first.conclusion)?.[1]);
      return rounds
        ? [takeTurns({ a: 1, b: 1 }, { seed, rounds, factorAt: noise(seed + 99, 0.05) })]
        : [];
    }).flat();
    expect(outcomes.length).toBeGreaterThan(25);
    const decided = outcomes.filter(({ conclusion }) =>
      /very likely no more than/.test(conclusion),
    );
    expect(decided.length / outcomes.length).toBeGreaterThan(0.5);
  });

  it('is inconclusive, without a bound, where two rounds vary much', () => {
    const { conclusion, comparisons } = takeTurns(
      { a: 1, b: 1 },
      { rounds: 2, factorAt: (time) => [1, 2, 1, 1][time] },
    );
    expect(conclusion).toMatch(
      /^The comparison of side a and side b is inconclusive\. With 2 rounds [^%]* Compare again with [^%]*$/,
    );
    expect(comparisons[0].paired.boundPct).toBeGreaterThan(1000);
  });

  it('has no answer where a side has no result', () => {
    const [a, b] = takeTurns({ a: 1, b: 1 }, {}).stored;
    const empty = { ...b, records: [{ ...b.records[0], points: [] }] };
    expect(compareTurns([a, empty], a.records[0].turns).conclusion).toMatch(
      /^There is no answer\. Label b has no point/,
    );
  });

  it('has no answer before its last round', () => {
    const { conclusion, ranking, comparisons } = takeTurns(
      { a: 1, b: 1.1 },
      { done: 3, factorAt: noise(1, 0.01) },
    );
    expect(conclusion).toBe(
      'There is no answer yet, because the comparison has finished only 3 of its 6 rounds.',
    );
    expect([ranking, comparisons[0].conclusion]).toEqual([undefined, conclusion]);
  });

  it('says which disk writes faster, and what a job could win', () => {
    const rd = {
      test: 'SW',
      length: 2 ** 30,
      transfer: 4096,
      jobs: 1,
      scratch: '.',
      interval: 1,
      warmup: 0,
    };
    const { stored } = takeTurns({ hdd: 1, ssd: 4 }, {});
    const asMolpro = (all) =>
      all.map(({ name, records: [record] }) => {
        const points = record.points.map((point) => ({
          ...point,
          name: 'SW',
          parameters: { rd, wds: [], sds: [] },
        }));
        return { name, records: [{ ...record, language: 'molpro', points }] };
      });
    const job = { profile: 'ccsd.out', elapsedSec: 553, waitedSec: 11 };
    const turns = { ...stored[0].records[0].turns, job };
    const noisy = takeTurns({ hdd: 1, ssd: 1 }, { factorAt: noise(3, 0.3) }).stored;
    expect(compareTurns(asMolpro(noisy), turns).conclusion).toMatch(
      /^The comparison of side hdd and side ssd is inconclusive\..* The job ccsd/,
    );
    expect(compareTurns(asMolpro(stored), turns).conclusion).toMatch(
      /^Side ssd writes faster: 156 MiB\/s, against 39\.1 MiB\/s for side hdd\. The job ccsd\.out waited 11 s of its 553 s, so a faster disk can save at most 2% of its time\. Side ssd is better than side hdd/,
    );
  });
});

it('says where its means are geometric, and gives a CSV row whose change follows from them', () => {
  const report = (factorAt) => {
    const sides = takeTurns({ a: 1, b: 1.3 }, { factorAt }).stored;
    const model = buildReport({ sides, profiles: [] });
    const texts = [renderMarkdown(model.view), comparisonText(model.comparison)];
    return {
      csv: renderCsv(sides, model),
      notes: texts.map((text) => /geometric means/.test(text)),
    };
  };
  const { csv, notes } = report(noise(3, 0.4));
  const [header, cells] = csv.split('\r\n').map((line) => line.split(','));
  const cell = (name) => Number(cells[header.indexOf(`iops ${name}`)]);
  expect(100 * (cell('b') / cell('a') - 1)).toBeCloseTo(cell('changePct'), 2);
  expect([notes, report(() => 1).notes]).toEqual([
    [true, true],
    [false, false],
  ]);
});
