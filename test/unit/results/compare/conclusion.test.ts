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
      'These quality checks found no problem: I/O errors, I/O activity, caching, CPU load, I/O mix, steadiness and queue depth.',
    );
    expect(noteGroups).toMatchObject([
      { title: 'Not checked', items: [expect.stringMatching(/device/)] },
    ]);
  });

  it('lists those that could not be made, with the reason', () => {
    const record = simulated(profile('iorate=1000,elapsed=5'), () => ({ iops: 1000 }));
    const { conclusion, noteGroups } = view(record);
    expect(conclusion.remarks.slice(0, 2)).toEqual([
      'These quality checks found no problem: I/O errors, I/O activity, caching, rate and I/O mix.',
      `These checks could not be made: ${OF_DEVICES}, CPU load and steadiness. See "Warnings and notes" for details.`,
    ]);
    expect(noteGroups[0].items.at(-1)).toMatch(
      /steadiness could not be made, because it needs five/,
    );
  });

  it('does not pass a check that a stored result would fail now', () => {
    const record = simulated(profile('iorate=1000,elapsed=11'), () => ({ iops: 1000, cpuPct: 97 }));
    record.points[0].verdicts = [];
    expect(view(record).conclusion.remarks[1]).toContain(
      `These checks could not be made: ${OF_DEVICES} and CPU load.`,
    );
  });
});

describe('A report on one point', () => {
  const run = (iops, fields) =>
    simulated(profile('iorate=max,elapsed=3'), () => ({ iops }), fields);

  it('begins with a sentence of its figures', () => {
    expect(view(run(1000)).conclusion.text).toBe(
      'The point "r" measured 1k IOPS and 3.91 MiB/s, with a mean latency of 8 ms.',
    );
  });

  it.each([
    [100, {}, /too few/],
    [100, { request: { repeat: 10 } }, /ms$/],
    [1000, {}, /ms$/],
  ])('shows a p99 only where its table of percentiles does (%i IOPS, %j)', (iops, fields, text) => {
    const {
      tables: [{ columns, rows }],
      points,
    } = view(run(iops, fields));
    const { figures, percentiles } = points[0].measured[0];
    const all = [
      percentiles.rows[0][percentiles.header.indexOf('p99')],
      figures.find(({ title }) => title === 'p99').text,
      rows[0].cells[columns.findIndex(({ title }) => title === 'p99')].text,
    ];
    expect(all).toEqual(Array(3).fill(expect.stringMatching(text)));
  });

  it('speaks of no engine and no profile for an import', () => {
    const imported = run(1000, { imported: { from: 'a.json' }, approximations: ['A note.'] });
    expect(view(imported).noteGroups.at(-1)).toEqual({
      title: 'Notes on the imported files',
      items: ['A note.'],
    });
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
      '4 points with the same workload measured 990 to 1,010 IOPS, a spread of 2%. None is significantly faster than all the others.',
    );
    expect(JSON.stringify(conclusion)).not.toMatch(/vol\d/);
    expect(tables[0].rows[2].cells.at(-1)).toMatchObject({ text: '4%', detail: '980 to 1,020' });
  });

  it('names none without repeats', () => {
    expect(inOneRun([990, 1200, 1000, 1000], 1).conclusion.text).toMatch(/may be random variation/);
  });

  it('names one that is ahead by more than noise', () => {
    expect(inOneRun([990, 1200, 1000, 1000], 3).conclusion.text).toMatch(
      /The fastest is the point "vol1"\.$/,
    );
  });

  it('does the same for results, and warns where they did not take turns', () => {
    const results = (...rates) =>
      rates.map((iops) =>
        simulated(profile('iorate=max,elapsed=3'), (run) => noisy(iops, run), {
          request: { repeat: 3 },
        }),
      );
    expect(view(...results(990, 1010, 1000)).conclusion.text).toMatch(/^3 results .* None is/);
    expect(view(...results(990, 1200, 1000)).conclusion.text).toMatch(
      /fastest is vol1\. They were not measured in turns/,
    );
  });
});
