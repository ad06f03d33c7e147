// When the built-in engine's I/Os are due, whose turn it is, and what it makes of its log.
import { mean, standardDeviation } from 'simple-statistics';
import { describe, expect, it } from 'vitest';
import { builtinEngine } from '#run/engines/builtin';
import { Arrivals } from '#engine/runtime/arrivals';
import { withCurveMix } from '#engine/block/phase';
import { resolveRate } from '#engine/runtime/series';
import { allocateThreads } from '#run/engines/builtin/block/threads';
import { translateBlockJob } from '#run/engines/builtin/block/translate';
import { percent } from '#test/support/trace';
import { iosOf, profileOf, threadsOf } from '#test/support/builtinEngine';
import { MIB, replay, setupFor, underlined } from '#test/support/engines';

const TWO_SDS = 'sd=default,size=16m,threads=1\nsd=sd1,lun=a.dat\nsd=sd2,lun=b.dat\n';

const runsOf = (text) => translateBlockJob(setupFor(text)).runs;

const logOf = (lines) => lines.map((line) => JSON.stringify(line)).join('\n');

function arrivalsOf(rd, horizon) {
  const [{ rate, distribution }] = runsOf(profileOf({ rd }));
  const timetable = { bySecond: rate.bySecond, distribution, horizon };
  return new Arrivals(timetable, Float64Array.from(Arrivals.firstValues(timetable, 0.5)));
}

function dueTimes(rd, seconds, since = 0) {
  const arrivals = arrivalsOf(rd, seconds);
  const times = [];
  for (; arrivals.nextSince(since) < Infinity; arrivals.advance())
    times.push(arrivals.nextSince(since));
  return times;
}

const countsOf = (times, seconds) =>
  Array.from(
    { length: seconds },
    (_, at) => times.filter((time) => Math.floor(time) === at).length,
  );

describe('A fixed rate', () => {
  it.each([
    ['exponential', 1],
    ['uniform', 1 / Math.sqrt(3)],
    ['deterministic', 0],
  ])('is met in every second, with %s gaps', (distribution, spread) => {
    const times = dueTimes(`iorate=5000,distribution=${distribution}`, 6);
    const gaps = times.slice(1).map((time, index) => time - times[index]);
    expect(countsOf(times, 6)).toEqual(Array(6).fill(5000));
    expect(standardDeviation(gaps) / mean(gaps)).toBeCloseTo(spread, 1);
  });

  it('can be a fraction', () => {
    expect(dueTimes('iorate=2.5', 10)).toHaveLength(25);
    expect(
      dueTimes('iorate=0.4,distribution=deterministic', 8).map((time) => +time.toFixed(6)),
    ).toEqual([1.25, 3.75, 6.25]);
  });

  it('varies by its list, spread out or in spikes', () => {
    const list = 'iorate=(100,2,0,1,7,1)';
    const spikes = dueTimes(`${list},distribution=spike`, 6);
    for (const times of [dueTimes(`${list},distribution=variable`, 6), spikes]) {
      expect(countsOf(times, 6)).toEqual([100, 100, 0, 7, 100, 100]);
    }
    expect(new Set(spikes).size).toBe(5);
  });

  it('drops what the warm-up has left undone', () => {
    expect(countsOf(dueTimes('iorate=50', 4, 2), 4)).toEqual([0, 0, 50, 50]);
  });

  it("is split by skew and over the sds, after the workloads' own rates", () => {
    const [{ groups }] = runsOf(`${TWO_SDS}
      wd=log,sd=(sd1,sd2),iorate=100,priority=1
      wd=big,sd=(sd1,sd2),skew=75,priority=2
      wd=rest,sd=sd1,priority=3
      rd=rd1,wd=*,iorate=500`);
    const streams = groups[0].streams.map(({ wd, share, ownRate }) => [wd, ownRate ?? share]);
    expect(streams).toEqual([
      ['log', 50],
      ['big', 0.375],
      ['rest', 0.25],
    ]);
  });
});

describe('The next turn', () => {
  const share = (text, wd) => percent(iosOf(text, 5000), (io) => io.wd === wd);
  const pair = (first, second, rate) =>
    `${TWO_SDS}wd=a,sd=sd1,${first}\nwd=b,sd=sd1,${second}\nrd=rd1,wd=*,iorate=${rate}`;

  it('goes by skew, at any rate', () => {
    expect(share(pair('skew=80', 'skew=20', 'max'), 'a')).toBeCloseTo(80, -1);
    expect(share(pair('skew=80', 'skew=20', 100), 'a')).toBeCloseTo(80, 0);
  });

  it('keeps the skew between sds at full speed, by holding back the one that is ahead', () => {
    const text = `${TWO_SDS}wd=a,sd=sd1,skew=90\nwd=b,sd=sd2,skew=10\nrd=rd1,wd=*,iorate=max`;
    expect(percent(iosOf(text, 20_000), ({ sd }) => sd === 'sd2')).toBeCloseTo(10, 0);
  });

  it('goes to the first in priority among those that are due', () => {
    expect(share(pair('priority=2', 'priority=1', 'max'), 'b')).toBe(100);
    expect(share(pair('priority=1,iorate=25', 'priority=2', 100), 'a')).toBeCloseTo(25, 0);
  });

  it('goes to the others once a single pass is over', () => {
    const text = pair('seekpct=eof,xfersize=1m', 'seekpct=eof,xfersize=64k', 'max');
    const ios = iosOf(text, 400);
    expect(['a', 'b'].map((wd) => ios.filter((io) => io.wd === wd).length)).toEqual([16, 256]);
  });

  it('is not held up by an sd that has finished', () => {
    const [short, long] = threadsOf(`${TWO_SDS}
      wd=a,sd=sd1,skew=50,seekpct=eof,xfersize=4m
      wd=b,sd=sd2,skew=50
      rd=rd1,wd=*,iorate=max`);
    const rounds = Array.from({ length: 500 }, () => [short(), long()]);
    expect([0, 1].map((sd) => rounds.filter((ios) => ios[sd]).length)).toEqual([4, 500]);
  });
});

describe('A rate in percent', () => {
  const base = (iops) => ({ iops, shareOf: (wd) => (wd === 'a' ? 0.7 : 0.3) });
  const curve = (skew) =>
    runsOf(`${TWO_SDS}wd=a,sd=sd*${skew}\nwd=b,sd=sd1\nrd=rd1,wd=*,iorate=curve,curve=(10,50)`);
  const sharesOf = ({ groups }) =>
    groups.flatMap(({ streams }) => streams.map(({ share }) => share));

  it('is rounded up to 10, or above 1,000 to 100', () => {
    const [, ...points] = curve('');
    const rates = points.map(
      (run) => resolveRate(run, { curve: base(4321), previous: base(9) }).rate,
    );
    expect(rates.map(({ bySecond }) => bySecond)).toEqual([[440], [2200]]);
  });

  it("keeps the mix of the curve's top, unless there is a skew", () => {
    expect(sharesOf(withCurveMix(curve('')[1], base(1)))).toEqual([0.35, 0.3, 0.35]);
    expect(sharesOf(withCurveMix(curve(',skew=20')[1], base(1)))).toEqual([0.1, 0.8, 0.1]);
  });
});

it('reads maxdata up to 100 as a percentage of the sds', () => {
  const text = `${TWO_SDS}wd=a,sd=sd*\nrd=rd1,wd=a,iorate=max,maxdata=50,maxdataread=3m`;
  expect(runsOf(text)[0].maxData).toEqual({ total: 16 * MIB, read: 3 * MIB });
});

it.each([
  ['within its warm-up', [0.5], 200],
  ['just after its warm-up', [1, 0.01], 198.0198],
  ['well after its warm-up', [1, 0.5], 200],
])('gives a figure for a single pass that ends %s', (_, lengths, iops) => {
  const streams = [{ wd: 'wd1', sd: 'sd1', ios: 100, bytes: 1, reads: 100, writes: 0, totalMs: 1 }];
  const intervals = lengths.map((seconds, at) => ({
    type: 'interval',
    number: at + 1,
    seconds,
    streams,
  }));
  const log = logOf([{ type: 'start', run: 0 }, ...intervals, { type: 'done' }]);
  const { points } = replay(builtinEngine, setupFor(profileOf({ wd: 'seekpct=eof' })), log);
  expect(points).toMatchObject([{ complete: true, metrics: { iops } }]);
});

it("shows a failure on the rd's own setting while its point runs, and otherwise on the sd", () => {
  const text = profileOf({ sd: 'openflags=o_direct', rd: 'iorate=max,openflags=o_sync' });
  const fault = {
    type: 'fault',
    code: 'c',
    message: 'm',
    section: 'sd',
    name: 'sd1',
    key: 'openflags',
  };
  const shownOn = (...lines) =>
    underlined(replay(builtinEngine, setupFor(text), logOf([...lines, fault])).problems[0], text);
  expect(shownOn({ type: 'start', run: 0 })).toBe('openflags=o_sync');
  expect(shownOn({ type: 'start', run: 0 }, { type: 'done' })).toBe('openflags=o_direct');
});

describe('Many threads', () => {
  const blocking = (cpus, ...counts) =>
    allocateThreads(
      counts.map((threads) => ({ threads })),
      cpus,
    ).map((pool) => pool.blocking);

  it('all block up to 64, and beyond that each sd has its part of those that do', () => {
    expect(blocking(2, 32, 32)).toEqual([32, 32]);
    expect(blocking(2, 256)).toEqual([16]);
    expect(blocking(64, 96, 32)).toEqual([24, 8]);
    expect(blocking(2, ...Array(20).fill(8))).toEqual(Array(20).fill(1));
  });

  it('are an approximation, and a verdict where the queue took a notable part of the latency', () => {
    const setup = setupFor(profileOf({ rd: 'iorate=max,elapsed=2,forthreads=(64,128,256)' }));
    const streams = [
      { wd: 'wd1', sd: 'sd1', ios: 10, bytes: 1, reads: 10, writes: 0, totalMs: 20 },
    ];
    const lines = [0, 1, 2].flatMap((run) => [
      { type: 'start', run },
      ...[1, 2].map((number) => ({ type: 'interval', number, seconds: 1, streams })),
      { type: 'done' },
    ]);
    const outputs = new Map([['queueing.json', '{"1":0.05,"2":0.5}']]);
    const { points } = replay(builtinEngine, setup, logOf(lines), outputs);
    expect(points.map(({ verdicts }) => verdicts.map(({ message }) => message))).toEqual([
      [],
      [],
      [expect.stringMatching(/^About 0.5 ms of the mean latency of 2 ms/)],
    ]);
  });
});
