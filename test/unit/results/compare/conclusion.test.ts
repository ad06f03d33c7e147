import { describe, expect, it } from 'vitest';
import { buildReport } from '#report/model';
import { DIRECT, simulated } from '#test/support/simulated';

const profile = (rd) => `${DIRECT}\nwd=w,sd=sd1,rdpct=70\nrd=r,wd=w,${rd}`;
const view = (...records) =>
  buildReport({
    sides: records.map((record, at) => ({ name: `vol${at}`, records: [record] })),
    profiles: [],
  }).view;

/** A simulated record has no figures of a device. */
const OF_DEVICES = 'I/O reaching the device, other load on the device, request size';

describe('A report on checks', () => {
  it('lists those that passed, and none that does not apply', () => {
    const record = simulated(profile('iorate=max,elapsed=11'), () => ({ iops: 1000, cpuPct: 9 }));
    const { conclusion, noteGroups } = view(record);
    expect(conclusion.remarks[0]).toBe(
      'These checks passed: I/O errors, I/O activity, caching, CPU load, mix, steadiness and queue depth.',
    );
    expect(noteGroups).toMatchObject([
      { title: 'Not checked', items: [expect.stringMatching(/device/)] },
    ]);
  });

  it('lists those that could not be made, with the reason', () => {
    const record = simulated(profile('iorate=1000,elapsed=5'), () => ({ iops: 1000 }));
    const { conclusion, noteGroups } = view(record);
    expect(conclusion.remarks.slice(0, 2)).toEqual([
      'These checks passed: I/O errors, I/O activity, caching, rate and mix.',
      `These were not checked: ${OF_DEVICES}, CPU load and steadiness. See the warnings and notes.`,
    ]);
    expect(noteGroups[0].items.at(-1)).toMatch(
      /steadiness could not be made, because it needs five/,
    );
  });

  it('does not pass a check that a stored result would fail now', () => {
    const record = simulated(profile('iorate=1000,elapsed=11'), () => ({ iops: 1000, cpuPct: 97 }));
    record.points[0].verdicts = [];
    expect(view(record).conclusion.remarks[1]).toContain(
      `These were not checked: ${OF_DEVICES} and CPU load.`,
    );
  });
});

describe('A report on volumes with one workload', () => {
  const VOLUMES = [
    'sd=s#,lun=v#,size=1g,openflags=o_direct',
    'wd=w#,sd=s#',
    'rd=vol#,wd=w#,iorate=max,elapsed=3',
  ].flatMap((line) => ['0', '1', '2', '3'].map((at) => line.replaceAll('#', at)));
  const noisy = (iops, { repeat }) => ({ iops: iops + 20 * (repeat - 2) });
  const inOneRun = (rates, repeat) =>
    view(
      simulated(VOLUMES.join('\n'), (run) => noisy(rates[run.rd.at(-1)], run), {
        request: { repeat },
      }),
    );

  it('gives their spread and names no best one within noise', () => {
    const { conclusion, tables } = inOneRun([990, 1010, 1000, 1000], 3);
    expect(conclusion.text).toBe(
      '4 points with the same workload did 990 to 1,010 IOPS, a spread of 2%. None is ahead of all the others by more than noise.',
    );
    expect(JSON.stringify(conclusion)).not.toMatch(/vol\d/);
    expect(tables[0].rows[2].cells.at(-1)).toMatchObject({ text: '4%', detail: '980 to 1,020' });
  });

  it('names none without repeats', () => {
    expect(inOneRun([990, 1200, 1000, 1000], 1).conclusion.text).toMatch(/none can be called/);
  });

  it('names one that is ahead by more than noise', () => {
    expect(inOneRun([990, 1200, 1000, 1000], 3).conclusion.text).toMatch(/The best is vol1\.$/);
  });

  it('does the same for results, and warns where they did not take turns', () => {
    const results = (...rates) =>
      rates.map((iops) =>
        simulated(profile('iorate=max,elapsed=3'), (run) => noisy(iops, run), {
          request: { repeat: 3 },
        }),
      );
    expect(view(...results(990, 1010, 1000)).conclusion.text).toMatch(/^3 results .* None is/);
    expect(view(...results(990, 1200, 1000)).conclusion.text).toMatch(/best is vol1; but .* drift/);
  });
});
