// Made-up machines, through the sampler's file, the record and the quality checks.
import { describe, expect, it } from 'vitest';
import { deviceSentence, listDeviceLines } from '#report/devices';
import { maskInput } from '#report/export/mask';
import { findCoverage, withQualityWarnings } from '#results/quality';
import { mergeRuns, setupKey } from '#results/repeats';
import { withLeanerEngine } from '#run/engines/leaner';
import { createJob } from '#run/job';
import { withDeviceEvidence } from '#run/sampler/evidence';
import { parseHealth, parseTrace } from '#run/sampler/trace';
import { planned } from '#test/support/records';
import { simulated } from '#test/support/simulated';

const [BEGIN, SECONDS, IOPS] = [100.4, 10, 1000];
const profile = ({
  flags = ',openflags=o_direct',
  wd = 'rdpct=100,xfersize=4k',
  rd = 'iorate=max,threads=8',
} = {}) => `sd=s,lun=a,size=1g${flags}\nwd=w,sd=s,${wd}\nrd=r,wd=w,elapsed=${SECONDS},${rd}`;

/** Rates are `[reads a second, their KiB, writes a second, their KiB]`, while the point runs. */
function traceOf({ disks, own, cpu = [20, 5], head = [], ahead = 0, boot = 'b', isBatch = false }) {
  const lines = [`boot\t${boot}`, 'path\t/a', `top\t${Object.keys(disks)[0]}`, ...head];
  lines.push(...Object.keys(disks).map((name) => `device\t${name}`));
  for (let now = 100; now < 112; now += 0.253) {
    const busy = Math.min(SECONDS, Math.max(0, now - BEGIN));
    const count = (rate = 0) => Math.round(rate * busy);
    const bytes = ([r = 0, rk = 0, w = 0, wk = 0]) => [count(r * rk * 1024), count(w * wk * 1024)];
    const stats = Object.values(disks).map((rates) => {
      const [read, written] = bytes(rates).map((amount) => Math.round(amount / 512));
      return [
        count(rates[0]),
        0,
        read,
        0,
        count(rates[2]),
        0,
        written,
        0,
        0,
        count(900),
        count(8000),
      ];
    });
    const used = count(cpu[0] + cpu[1]);
    const ticks = [
      used - count(cpu[2]),
      0,
      count(cpu[2]),
      Math.round(100 * now) - used,
      0,
      0,
      0,
      0,
      count(cpu[0]),
      0,
    ];
    const reported = Math.floor(Math.min(SECONDS, now - BEGIN - 0.05));
    const size =
      now < BEGIN - 0.1 ? 0 : 1 + (isBatch && reported < SECONDS ? 0 : Math.max(0, reported));
    const time = (now + ahead).toFixed(2);
    const figures = [time, time, ticks, bytes(own ?? Object.values(disks)[0]), stats];
    lines.push(`log\t${size}`, `beat\t${now} ${time}`, `sample\t${figures.flat(2).join(' ')}`);
  }
  return `${lines.join('\n')}\nsample\t112.1 112.1 5`;
}

const positions = [
  {
    start: 1,
    intervals: Array.from({ length: SECONDS }, (_, at) => at + 2),
    skippedSeconds: 0,
    isWhole: true,
  },
];

function measure(machine, { text = profile(), kind = 'block', cpuPct, ...more } = {}) {
  const environment = { memory: 2 ** 33, devices: [{ name: 'a', path: '/a', kind }] };
  const bare = simulated(text, () => ({ iops: IOPS, cpuPct }), { environment, isJudged: true });
  const outputs = [{ text: traceOf(machine), hds: [], isOnTarget: true }];
  const points = bare.points.map((point) => ({ ...point, ...more }));
  const record = withQualityWarnings(
    withDeviceEvidence({ ...bare, points, isJudged: false }, positions, outputs),
  );
  return { record, point: record.points[0] };
}

const codesOf = ({ point }) => point.verdicts.map(({ code }) => code);
const queue = (name, limit, hardware) => [
  `setting\t${name} max_sectors_kb ${limit}`,
  `setting\t${name} max_hw_sectors_kb ${hardware}`,
  `setting\t${name} max_segments 128`,
];
const EXT4 = ['mount\text4 rw,relatime'];
const onFile = (settings) => ({ kind: 'file', text: profile(settings) });

describe("A device's figures", () => {
  it.each([false, true])(
    'leave out the idle time around a point (reported at its end: %s)',
    (isBatch) => {
      const { point } = measure({ disks: { sda: [IOPS, 4] }, isBatch });
      const near = (figure) => expect.toSatisfy((actual) => Math.abs(actual / figure - 1) < 0.015);
      expect(point.devices).toMatchObject([
        { iops: near(IOPS), queueDepth: near(8), utilPct: near(90) },
      ]);
      for (const { deviceIops } of point.intervals) expect(deviceIops).toEqual(near(IOPS));
    },
  );

  it('count a volume once, also where the point uses its disk too', () => {
    const disks = { 'dm-0': [500, 4], sda: [IOPS, 4] };
    const stacked = measure({ disks, head: ['under dm-0\tsda'] }).point;
    expect(stacked.intervals[5].deviceIops).toBeCloseTo(500, -1.5);
    const both = measure({ disks, head: ['under dm-0\tsda', 'top\tsda'] }).point;
    expect(both.intervals[5].deviceIops).toBeCloseTo(IOPS, -1.5);
  });

  it('are found on a host by its own clock, and name the host that is not alone', () => {
    const devices = [{ name: 'a', path: '/a', kind: 'block' }];
    const environment = { hosts: ['alpha7', 'beta7'].map((name) => ({ name, devices })) };
    const hosts = { alpha7: { iops: 500 }, beta7: { iops: 500 } };
    const bare = simulated(profile(), () => ({ iops: IOPS, hosts }), {
      environment,
      isJudged: true,
    });
    const onHost = (hd, iops, ahead) => ({
      text: traceOf({ disks: { sda: [iops, 4] }, own: [500, 4], boot: hd, ahead }),
      hds: [hd],
      isOnTarget: false,
    });
    const target = { text: traceOf({ disks: { vda: [] } }), hds: [], isOnTarget: true };
    const outputs = [target, onHost('alpha7', 500, 5000), onHost('beta7', 2000, -60)];
    const record = withQualityWarnings(
      withDeviceEvidence({ ...bare, isJudged: false }, positions, outputs),
    );
    const [{ verdicts }] = record.points;
    expect(verdicts).toMatchObject([
      { message: expect.stringMatching(/sda on beta7 did 2k IOPS.* 500 IOPS/) },
    ]);
    const masked = maskInput({ sides: [{ name: 'a', records: [record] }], profiles: [] });
    expect(JSON.stringify(masked)).not.toMatch(/alpha7|beta7/);
  });

  it('are averaged over repeats, which a setting keeps apart and a temperature does not', () => {
    const runs = [
      [1000, 'health\tbefore sda hwmon 30000'],
      [1200, 'health\tbefore sda hwmon 60000'],
      [1000, 'setting\tsda scheduler none [bfq]'],
    ].map(([iops, line]) => measure({ disks: { sda: [iops, 4] }, head: [line] }));
    const [cool, hot, other] = runs.map(({ record, point }) => setupKey(record, point));
    expect([cool === hot, cool === other]).toEqual([true, false]);
    expect(mergeRuns([runs[0].point, runs[1].point]).devices[0].iops).toBeCloseTo(1100, -1);
  });

  it('are said to be missing only for the points that lack them', () => {
    const { point, record } = measure({ disks: { sda: [1000, 4] } });
    const short = { ...point, name: 'short', devices: undefined };
    expect(listDeviceLines([short, point], record)).toEqual([
      expect.stringMatching(/^The device was not checked in short\b.*, because/),
      expect.stringMatching(/^Device sda in /),
    ]);
  });

  it('are absent where the counters are off, and no check passes', () => {
    const run = measure({ disks: { sda: [] }, head: ['setting\tsda iostats 0'] });
    expect([run.point.devices, codesOf(run)]).toEqual([undefined, []]);
    expect(deviceSentence(run)).toMatch(/not checked.*counters of sda are turned off/);
    expect(findCoverage([run]).passed.join()).not.toMatch(/device|request/);
  });
});

describe('The warnings', () => {
  const large = { text: profile({ wd: 'rdpct=100,xfersize=1m' }) };
  const writes = { wd: 'rdpct=0,xfersize=4k' };
  const synced = onFile({ ...writes, flags: ',openflags=(o_direct,o_dsync)' });
  const raid = ['under md0\tsda', 'under md0\tsdb'];

  it.each([
    [
      'a journal',
      { disks: { sda: [0, 0, 1100, 5] }, own: [0, 0, IOPS, 4], head: EXT4 },
      onFile(writes),
    ],
    [
      'a commit for each write',
      { disks: { sda: [0, 0, 3000, 8] }, own: [0, 0, IOPS, 4], head: EXT4 },
      synced,
    ],
    ['read-ahead', { disks: { sda: [500, 128] }, head: EXT4 }, onFile({ flags: '' })],
    [
      'buffered writes that reach the disk',
      { disks: { sda: [0, 0, 8, 500] }, head: EXT4 },
      onFile({ ...writes, flags: '' }),
    ],
    ['merges', { disks: { sda: [250, 16] } }, {}],
    [
      'an ordinary largest request',
      { disks: { sda: [8000, 128] }, head: queue('sda', 128, 2048) },
      large,
    ],
    [
      'chunks of a stripe',
      { disks: { md0: [32_000, 32], sda: [16_000, 32], sdb: [16_000, 32] }, head: raid },
      large,
    ],
    [
      'parity',
      {
        disks: { md0: [0, 0, IOPS, 4], sda: [IOPS, 4, IOPS, 4], sdb: [IOPS, 4, IOPS, 4] },
        head: raid,
      },
      { text: profile(writes) },
    ],
    [
      'a trickle of logs',
      { disks: { sda: [IOPS, 4, 10, 16] }, own: [IOPS, 4], head: EXT4 },
      onFile(),
    ],
  ])('are not given for %s', (_, machine, options) => {
    expect(codesOf(measure(machine, options))).toEqual([]);
  });

  it.each([
    ['another reader', 'other-load', { disks: { sda: [2000, 4] }, own: [IOPS, 4] }, {}],
    [
      'another writer',
      'other-load',
      { disks: { sda: [IOPS, 4, 50, 512] }, own: [IOPS, 4], head: EXT4 },
      onFile(),
    ],
    [
      'another volume',
      'other-load',
      { disks: { 'dm-0': [IOPS, 4], sda: [3000, 4] }, head: ['under dm-0\tsda'] },
      {},
    ],
    [
      'small reads beside large',
      'other-load',
      { disks: { sda: [22_000, 50] }, own: [IOPS, 1024], head: queue('sda', 1280, 1280) },
      large,
    ],
    ['a hole', 'not-from-device', { disks: { sda: [100, 4] }, head: EXT4 }, onFile()],
    [
      "a hole beside another's reads",
      'not-from-device',
      { disks: { sda: [IOPS, 4] }, own: [], head: EXT4 },
      onFile(),
    ],
    [
      'a low limit',
      'split-requests',
      { disks: { sda: [256_000, 4] }, head: queue('sda', 4, 1280) },
      large,
    ],
    [
      'fragments',
      'split-requests',
      { disks: { sda: [64_000, 16] }, head: EXT4 },
      { ...large, kind: 'file' },
    ],
  ])('name %s', (_, code, machine, options) => {
    expect(codesOf(measure(machine, options))).toEqual([code]);
  });

  it('count writes that cannot be judged as not checked', () => {
    const { unchecked } = findCoverage([
      measure({ disks: { sda: [0, 0, IOPS, 4] }, head: EXT4 }, synced),
    ]);
    expect(unchecked.map(({ subject }) => subject)).toContain('other load on the device');
  });

  it("tell whose work has kept the CPU busy, and offer fio only for the run's own", () => {
    const warningAt = (cpu) =>
      measure({ disks: { sda: [IOPS, 4] }, cpu }, { cpuPct: 95, leanerEngine: 'fio' }).point
        .verdicts[0];
    expect(warningAt([90, 5])).toMatchObject({
      message: expect.stringMatching(/This run used 90%/),
      engine: 'fio',
    });
    expect(warningAt([20, 75]).message).toMatch(/Other processes used 75%, and this run used 20%/);
    expect(warningAt([20, 75]).engine).toBeUndefined();
    expect(warningAt([55, 40, 39]).message).toMatch(
      /This run used 55%, and .* kernel threads used 40%/,
    );
    // A loop device's kernel thread, and an editor that follows the run.
    expect(warningAt([41, 39, 28]).engine).toBe('fio');
  });
});

it.each([
  ['fio', {}, '3.33'],
  [undefined, {}, undefined],
  [undefined, { flags: '' }, '3.33'],
  [undefined, { rd: 'iorate=max,threads=1' }, '3.33'],
  [undefined, { rd: 'iorate=500,threads=8' }, '3.33'],
  [undefined, { wd: 'rdpct=100,hotband=(10,20)' }, '3.33'],
])('The leaner engine is %s for %j, with fio %s', (engine, settings, version) => {
  const text = profile(settings);
  const probe = {
    platform: 'linux',
    os: 'Linux 6.1.0 x86_64',
    programs: { fio: version && { path: 'fio', version } },
  };
  const { points } = simulated(text, () => ({ iops: IOPS }));
  const setup = { job: createJob(planned(text), {}), probe };
  expect(withLeanerEngine(points, 'vdbench', setup)[0].leanerEngine).toBe(engine);
});

it("keeps the lowest of the cgroups' limits, and no mount option that names anything", () => {
  const head = [
    'mount\tnfs4 rw,relatime,rw,vers=4.2,clientaddr=10.0.0.1,addr=10.0.0.2,username=me,logdev=/dev/x',
    'setting\tsda dev 8:0',
    'limit\t8:0 rbps=max wbps=2000 riops=500 wiops=max',
    'limit\t8:0 rbps=max wbps=1000 riops=900 wiops=max',
    'limit\t8:16 rbps=1 wbps=1 riops=1 wiops=1',
  ];
  const { paths, devices } = parseTrace(traceOf({ disks: { sda: [] }, head }));
  expect(paths.get('/a').mountOptions).toBe('rw,relatime,vers=4.2');
  expect(devices.get('sda').settings.ioLimits).toEqual({ wbps: 1000, riops: 500 });
});

it.each([
  [['"temperature":308,', '"percent_used":3,', '"temperature_sensor_1":320,'], 35, 3],
  [
    ['Temperature:                        41 Celsius', 'Percentage Used:                    104%'],
    41,
    104,
  ],
  [['Percentage used endurance indicator: 0%', 'Current Drive Temperature:     30 C'], 30, 0],
  [
    [
      '194 Temperature_Celsius     0x0022   064   045   000    Old_age   Always       -       36 (Min/Max 20/55)',
    ],
    36,
    undefined,
  ],
  [
    [
      '0x05  0x008  1              33  ---  Current Temperature',
      '0x07  0x008  1               7  N--  Percentage Used Endurance Indicator',
    ],
    33,
    7,
  ],
  [['Current Drive Temperature:     0 C'], undefined, undefined],
])('reads the health of a drive from %j', (lines, temperatureC, wearPct) => {
  expect({ ...parseHealth(lines) }).toEqual({ temperatureC, wearPct });
});
