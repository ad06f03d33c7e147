import { describe, expect, it } from 'vitest';
import { withQualityWarnings, warningText } from '#results/quality';
import { DIRECT, simulated } from '#test/support/simulated';

const profile = (rd = 'iorate=max', sd = DIRECT, wd = 'rdpct=70') =>
  `${sd}\nwd=wd1,sd=sd*,${wd}\nrd=rd1,wd=wd1,elapsed=11,${rd}`;

function verdictsOn(text, device, fields) {
  const figures = typeof device === 'function' ? device : () => device;
  const { verdicts } = simulated(text, figures, fields).points.at(-1);
  expect(verdicts.filter(({ remedy }) => !remedy)).toEqual([]);
  return Object.fromEntries(verdicts.map((verdict) => [verdict.code, warningText(verdict)]));
}

/** After the warm-up, each of these rates for two intervals. */
const windows = (rates) => (_, number) => ({ iops: rates[Math.floor((number - 2) / 2)] ?? 1 });
const only = (code, evidence) => ({ [code]: expect.stringMatching(evidence) });

describe('A point is not steady', () => {
  it.each([
    [[1000, 1000, 1000, 1000, 1000], {}],
    [[1000, 905, 1095, 1000, 980], {}],
    [[1000, 890, 1110, 1000, 960], only('not-steady', /not steady.*2 s.*890 to 1.11k.*22%/)],
    [[1048, 1024, 1000, 976, 952], {}],
    [[1054, 1027, 1000, 973, 946], only('not-steady', /IOPS fell by 11%/)],
    [[500, 750, 1000, 1250, 1500], only('not-steady', /100% of the mean.*rose by 100%/)],
  ])('by its range or its drift: %j', (rates, verdicts) => {
    expect(verdictsOn(profile(), windows(rates))).toEqual(verdicts);
  });

  it('only by what random arrivals cannot explain, at a fixed rate', () => {
    expect(verdictsOn(profile('iorate=20'), windows([17, 24, 20, 16, 23]))).toEqual({});
    expect(verdictsOn(profile('iorate=2000'), windows([1700, 2400, 2000, 1600, 2300]))).toEqual(
      only('not-steady', /40%/),
    );
  });

  it('not for the interval in which its work ran out', () => {
    const device = (_, number) => ({ iops: number === 11 ? 100 : 1000 });
    expect(verdictsOn(profile('iorate=max', DIRECT, 'seekpct=eof'), device)).toEqual({});
  });
});

describe('A point probably measured a cache', () => {
  const buffered = 'sd=sd1,lun=a.dat,size=1g';
  const memory = (gibibytes) => ({ environment: { memory: gibibytes * 1024 ** 3 } });

  it('where buffered data fit in memory', () => {
    const text = profile('iorate=max', buffered);
    expect(verdictsOn(text, { iops: 1000 }, memory(8))).toEqual(
      only('page-cache', /1 GiB of buffered data fit in 8 GiB.*o_direct/),
    );
    expect(verdictsOn(text, { iops: 1000 }, memory(0.5))).toEqual({});
    expect(verdictsOn(profile(), { iops: 1000 }, memory(8))).toEqual({});
  });

  it('but not where every I/O is a synchronous write', () => {
    const text = profile('iorate=max', `${buffered},openflags=o_sync`, 'rdpct=0');
    expect(verdictsOn(text, { iops: 1000 }, memory(8))).toEqual({});
  });

  it('where it was faster than any disk, or lay in memory', () => {
    expect(verdictsOn(profile(), { iops: 4e6 })).toEqual(only('page-cache', /a read took 2 µs/));
    const environment = { devices: [{ name: 'a.dat', fileSystemType: 'tmpfs' }] };
    expect(verdictsOn(profile(), { iops: 1000 }, { environment })).toEqual(
      only('page-cache', /a.dat is on tmpfs/),
    );
  });

  it('where a buffered tree fits in memory', () => {
    const text = `fsd=f,anchor=t,depth=1,width=2,files=4,sizes=1m\nfwd=w,fsd=f\nrd=r,fwd=w,fwdrate=max,elapsed=3`;
    expect(verdictsOn(text, { iops: 1000 }, memory(1))).toEqual(only('page-cache', /8 MiB/));
  });
});

describe('A point missed', () => {
  it('its rate, beyond chance', () => {
    expect(verdictsOn(profile('iorate=5000'), { iops: 4800 })).toEqual({});
    expect(verdictsOn(profile('iorate=10'), { iops: 8 })).toEqual({});
    expect(verdictsOn(profile('iorate=5000'), { iops: 4000 })).toEqual(
      only('rate-missed', /4k IOPS is 20% below the requested 5k. Raise threads/),
    );
  });

  it("its share of a curve's maximum", () => {
    const text = profile('iorate=curve,curve=(90)');
    const device = (rate) => (run) => ({ iops: run.rd === 'rd1' ? 10_000 : rate });
    expect(verdictsOn(text, device(9100))).toEqual({});
    expect(verdictsOn(text, device(7000))).toEqual(only('rate-missed', /below the requested 9k/));
  });

  it('its share of reads', () => {
    expect(verdictsOn(profile(), { iops: 1000, readPct: 68 })).toEqual({});
    expect(verdictsOn(profile(), { iops: 1000, readPct: 50 })).toEqual(
      only('mix-missed', /50% of the I.Os were reads, not 70%/),
    );
  });

  it('its skew', () => {
    const text = `${DIRECT}\nwd=a,sd=sd1,skew=80\nwd=b,sd=sd1\nrd=r,wd=*,iorate=max,elapsed=3`;
    const device = (a) => ({ iops: 1000, workloads: { a: { iops: a }, b: { iops: 1000 - a } } });
    expect(verdictsOn(text, device(790))).toEqual({});
    expect(verdictsOn(text, device(600))).toEqual(only('mix-missed', /a did 60%.*not 80%/));
  });
});

describe('The client held a point back', () => {
  it('by its CPU, which adds to the latency even where the rate was met', () => {
    expect(verdictsOn(profile(), { iops: 1000, cpuPct: 97 })).toEqual(only('client-cpu', /97%/));
    expect(verdictsOn(profile(), { iops: 1000, cpuPct: 60 })).toEqual({});
    expect(verdictsOn(profile('iorate=1000'), { iops: 1000, cpuPct: 97 })).toEqual(
      only('client-cpu', /97% busy, so the latency/),
    );
  });

  it('by leaving threads idle at full speed', () => {
    const figures = { iops: 2000, latencyMs: 1 };
    expect(verdictsOn(profile(), figures)).toEqual(
      only('idle-threads', /average 2 I.Os.*8 threads/),
    );
    expect(verdictsOn(profile('iorate=2000'), figures)).toEqual({});
  });
});

describe('A point failed', () => {
  it('where it did no I/O', () => {
    expect(verdictsOn(profile(), { iops: 0 })).toEqual(only('no-io', /No I.O was done at all/));
  });

  it('where its run ended with I/O errors, which the points before it did not have', () => {
    const problems = [{ code: 'io-error', message: 'A read failed: EIO.' }];
    const { points } = simulated(profile('iorate=max,forthreads=(1,2)'), () => ({ iops: 99 }), {
      status: 'failed',
      problems,
    });
    expect(points.map(({ verdicts }) => verdicts.map(({ code }) => code))).toEqual([
      [],
      ['io-errors'],
    ]);
  });
});

describe('A host lags', () => {
  const hosts = (threads) =>
    ['a', 'b', 'c']
      .map((name) => `hd=${name},system=${name}`)
      .concat(
        threads.map(
          (own, at) => `sd=sd${at},host=${'abc'[at]},lun=x,openflags=o_direct,threads=${own}`,
        ),
      )
      .join('\n');
  const device = { iops: 2400, hosts: { a: { iops: 1000 }, b: { iops: 400 }, c: { iops: 1000 } } };

  it('behind those with the same work, and only those', () => {
    expect(verdictsOn(profile('iorate=max', hosts([4, 4, 4])), device)).toEqual(
      only('lagging-host', /: b did 400 IOPS while the others did 1k\./),
    );
    expect(verdictsOn(profile('iorate=max', hosts([4, 1, 4])), device)).toEqual({});
  });
});

describe('Coarse buckets', () => {
  it('give the bounds of a percentile, and no figure', () => {
    const record = simulated(profile(), () => ({ iops: 1000 }));
    const histogram = [
      { fromMs: 0, toMs: 0.2, count: 980 },
      { fromMs: 0.2, toMs: 0.4, count: 15 },
      { fromMs: 2000, count: 5 },
    ];
    const points = [{ ...record.points[0], metrics: { iops: 1000 }, histogram }];
    expect(
      withQualityWarnings({ ...record, isJudged: undefined, points }).points[0].bounds,
    ).toEqual({
      latencyP50Ms: { fromMs: 0, toMs: 0.2 },
      latencyP99Ms: { fromMs: 0.2, toMs: 0.4 },
      latencyP999Ms: { fromMs: 2000 },
    });
  });
});
