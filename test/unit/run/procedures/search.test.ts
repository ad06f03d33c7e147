import { mean, median } from 'simple-statistics';
import { describe, expect, it } from 'vitest';
import { BRACKET, decideNextTrial, MOST_TRIALS } from '#run/procedures/search';
import { seeded } from '../../../support/drive';

const MAXIMUM = 40_000;

/** `drive` gives a trial's outcome from its request and its position. */
function search(drive, leastRate?) {
  const trials = [];
  for (;;) {
    const { status, ...step } = decideNextTrial(trials, leastRate);
    if (status !== 'next') return { status, ...step, trials };
    trials.push({ ...step, ...drive(step, trials.length) });
  }
}

/** A drive without noise, on which the rates that `passes` accepts meet the conditions. */
function exact(passes) {
  return ({ askedIops = MAXIMUM, isFullLength }) => ({
    iops: Math.min(askedIops, MAXIMUM),
    passed: askedIops <= MAXIMUM && passes(askedIops, isFullLength),
  });
}

const upTo = (limit) => exact((rate) => rate <= limit);

const DISTURBANCES = {
  'fails at a quarter of the speed': ({ iops }) => ({ iops: iops / 4, passed: false }),
  'is slow, with the same outcome': ({ iops, passed }) => ({ iops: iops / 4, passed }),
  'passes, as if from a cache': ({ iops }, { askedIops }) => ({
    iops: askedIops ?? iops * 3,
    passed: true,
  }),
};

function disturbed(drive, position, disturb) {
  return (request, index) =>
    index === position ? disturb(drive(request), request) : drive(request);
}

function expectBracket(answer, limit) {
  expect(answer.status).toBe('found');
  expect(answer.passing.isFullLength).toBe(true);
  expect(answer.passing.askedIops).toBeLessThanOrEqual(limit);
  expect(answer.failsAt).toBeGreaterThan(limit);
  expect(answer.failsAt / answer.passing.askedIops).toBeLessThanOrEqual(BRACKET);
}

/** An M/D/c queue with a service time of 1 ms. The mean latency must be within `limitMs`. */
function queue(servers, limitMs, random, fullIos = 40_000) {
  return ({ askedIops, isFullLength }) => {
    if (askedIops === undefined) return { iops: servers * 1000, passed: false };
    const ios = isFullLength ? fullIos : fullIos / 4;
    const freeAt = new Float64Array(servers);
    let [arrival, total] = [0, 0];
    for (let io = 0; io < ios; io++) {
      arrival -= (1000 * Math.log(random())) / askedIops;
      freeAt[io % servers] = Math.max(arrival, freeAt[io % servers]) + 1;
      total += freeAt[io % servers] - arrival;
    }
    return { iops: (1000 * ios) / arrival, passed: total / ios <= limitMs };
  };
}

/** Half of Erlang's wait, with the correction of Cosmetatos. It is exact for one server. */
function theoreticalMs(servers, load) {
  let blocked = 1;
  for (let n = 1; n <= servers; n++)
    blocked = (servers * load * blocked) / (n + servers * load * blocked);
  const wait = blocked / (1 - load + load * blocked) / (servers * (1 - load));
  const correction =
    ((1 - load) * (servers - 1) * (Math.sqrt(4 + 5 * servers) - 2)) / (16 * load * servers);
  return 1 + (wait / 2) * (1 + correction);
}

describe('the search for the highest rate', () => {
  const limits = Array.from({ length: 48 }, (_, index) => (MAXIMUM * (index + 2)) / 50 + 7);

  it('brackets any limit within 3%, in about 10 trials', () => {
    const answers = limits.map((limit) => search(upTo(limit)));
    answers.forEach((answer, index) => expectBracket(answer, limits[index]));
    expect(Math.max(...answers.map(({ trials }) => trials.length))).toBeLessThanOrEqual(14);
    expect(mean(answers.map(({ trials }) => trials.length))).toBeLessThan(10.5);
    const fullLength = answers.map(({ trials }) => trials.filter((t) => t.isFullLength).length);
    expect(median(fullLength)).toBe(2);
  });

  it.each(Object.entries(DISTURBANCES))('is not misled by any one trial that %s', (_, disturb) => {
    for (const limit of limits) {
      for (let position = 0; position < 14; position++) {
        expectBracket(search(disturbed(upTo(limit), position, disturb)), limit);
      }
    }
    for (let position = 0; position < 10; position++) {
      const all = search(disturbed(upTo(Infinity), position, disturb));
      expect(all).toMatchObject({ status: 'maximum-passes', passing: { iops: MAXIMUM } });
      expect(search(disturbed(upTo(0), position, disturb)).status).toBe('none-passes');
    }
  });

  it.each([
    [1, 0.5],
    [1, 0.8],
    [4, 0.8],
    [16, 0.9],
  ])('agrees with queueing theory for %i servers at a load of %f', (servers, load) => {
    const answers = Array.from({ length: 30 }, (_, seed) =>
      search(queue(servers, theoreticalMs(servers, load), seeded(seed + 1))),
    );
    for (const { passing } of answers) {
      expect(Math.abs(passing.askedIops / (servers * 1000 * load) - 1)).toBeLessThan(0.05);
    }
    expect(mean(answers.map(({ trials }) => trials.length))).toBeLessThan(14);
  });

  it('has trials to spare where one is disturbed and the others have few I/Os', () => {
    const disturb = DISTURBANCES['fails at a quarter of the speed'];
    const answers = Array.from({ length: 300 }, (_, seed) =>
      search(disturbed(queue(1, theoreticalMs(1, 0.8), seeded(seed + 1), 4000), 1, disturb)),
    );
    expect(answers.filter(({ status }) => status !== 'found')).toHaveLength(0);
    for (const { passing } of answers)
      expect(Math.abs(passing.askedIops / 800 - 1)).toBeLessThan(0.08);
    expect(mean(answers.map(({ trials }) => trials.length))).toBeLessThan(18);
  });

  it('settles near the limit where that moves by some percent from trial to trial', () => {
    const random = seeded(5);
    const noisy = exact((rate) => rate <= 25_000 * (0.95 + 0.1 * random()));
    const answers = Array.from({ length: 200 }, () => search(noisy));
    const found = answers.filter(({ status }) => status === 'found');
    expect(found.length).toBeGreaterThan(195);
    for (const { passing } of found)
      expect(Math.abs(passing.askedIops / 25_000 - 1)).toBeLessThan(0.08);
  });

  it('goes by trials of full length where short ones flatter the drive', () => {
    const answer = search(exact((rate, isFullLength) => rate <= (isFullLength ? 9000 : 30_000)));
    expectBracket(answer, 9000);
  });

  it('finds the rates that pass where low ones fail too', () => {
    expectBracket(search(exact((rate) => rate > 25_000 && rate <= 33_000)), 33_000);
    expectBracket(search(exact((rate) => rate > 8000 && rate <= 15_000)), 15_000);
  });

  it('confirms that the maximum passes, and that the lowest rate fails', () => {
    expect(search(upTo(Infinity)).trials.map((t) => t.isFullLength)).toEqual([false, true]);
    const none = search(upTo(0));
    expect(none).toMatchObject({ status: 'none-passes', failsAt: 400 });
    expect(none.trials.at(-1)).toMatchObject({ askedIops: 400, isFullLength: true });
  });

  it('tries no rate that has too few I/Os to be judged', () => {
    expect(search(upTo(0), 5000)).toMatchObject({ status: 'none-passes', failsAt: 5000 });
    expect(search(upTo(0), 50_000).status).toBe('too-few-ios');
  });

  it('ends on a drive that does a few I/Os a second, and on one that answers at random', () => {
    const slow = search(({ askedIops = 9 }) => ({ iops: askedIops, passed: askedIops <= 5 }));
    expect(slow).toMatchObject({ passing: { askedIops: 5 }, failsAt: 6 });
    const random = seeded(3);
    for (let time = 0; time < 200; time++) {
      expect(search(exact(() => random() < 0.5)).trials.length).toBeLessThanOrEqual(MOST_TRIALS);
    }
  });
});
