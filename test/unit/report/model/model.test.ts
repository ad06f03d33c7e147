import { describe, expect, it } from 'vitest';
import * as fc from 'fast-check';
import { buildReport } from '#report/model';
import { limitText } from '#report/model/sweepText';
import { buildTimeSeries } from '#report/model/pointViews';
import { KEY_POINTS, driveRecord, firmwareB, sweep } from '#test/support/drive';

const ONE = 'sd=s,lun=a,size=1g,openflags=o_direct\nwd=w,sd=s\nrd=one,wd=w,iorate=max,elapsed=6\n';
const SMALL = sweep('4k,64k', '1-32,d', '100,70,0');

/** Each side is a name and its records, oldest first. */
function view(...sides) {
  const named = sides.map(([name, ...records]) => ({ name, records: records.toReversed() }));
  return buildReport({ sides: named, profiles: [] }, { latencyLimitMs: 0.1 }).view;
}

function withPoints(record, change) {
  return {
    ...record,
    points: record.points.map((point, at) => ({ ...point, ...change(point, at) })),
  };
}

function column({ columns, rows }, title) {
  const at = columns.findIndex((candidate) => candidate.title === title);
  return rows.map(({ cells }) => cells[at]?.text);
}

describe('The view of one side', () => {
  it('lays a sweep out by depth and size, with its other loop left to choose', () => {
    const record = driveRecord(SMALL);
    const [{ axes, maps, curves }] = view(['A', record]).sweeps;
    expect(axes.map(({ name }) => name)).toEqual(['threads', 'rdpct', 'xfersize']);
    const { iops } = record.points.find(
      ({ loops }) => loops.xfersize === 65536 && loops.threads === 4 && loops.rdpct === 70,
    ).metrics;
    const cell = maps[0].cells.find(({ at }) => Object.values(at).join() === '4,70,64k');
    expect(cell.value).toBe(iops);
    const best = maps[0].cells.filter(({ isBest }) => isBest).map(({ value }) => value);
    expect(best).toEqual([Math.max(...record.points.map(({ metrics }) => metrics.iops))]);
    expect(curves).toHaveLength(6);
    expect(curves[0].steps[curves[0].knee].label).toBe('threads=16');
    expect(limitText(curves[0], 0.1).load).toBe('threads=16');
    expect(limitText(curves[0], 0.01).text).toBe('–');
  });

  it('names the knee in the conclusion, where there is a single curve', () => {
    const remarksOf = (text) => view(['A', driveRecord(text)]).conclusion.remarks.join(' ');
    expect(remarksOf(sweep('4k', '1-32,d', '100'))).toMatch(/^The knee is at threads=16: \S+ IOPS/);
    expect(
      remarksOf(
        `${sweep('4k', '1-32,d', '100')}\nrd=other,wd=mix,iorate=max,elapsed=5,threads=4\n`,
      ),
    ).toMatch(/^The knee of "rd=sweep" is at threads=16/);
    expect(remarksOf(SMALL)).not.toContain('knee');
  });

  it('takes a percentile of repeats from their merged histograms', () => {
    const histograms = [
      [{ fromMs: 1, toMs: 1.02, count: 995 }],
      [{ fromMs: 9, toMs: 9.2, count: 5 }],
    ];
    const record = withPoints(driveRecord(ONE, { request: { repeat: 2 } }), ({ metrics }, at) => ({
      histogram: histograms[at],
      metrics: { ...metrics, latencyP99Ms: [1.01, 9.1][at] },
    }));
    const { tables } = view(['A', record]);
    expect([column(tables[0], 'p99'), column(tables[0], 'Runs')]).toEqual([['1.01 ms'], ['2']]);
  });

  it('shows bounds where a point has no percentile, and no figure that was not measured', () => {
    const record = withPoints(driveRecord(ONE), () => ({
      metrics: { iops: 500 },
      bounds: { latencyP99Ms: { fromMs: 2, toMs: 4 } },
    }));
    const { tables, conclusion } = view(['A', record]);
    expect(tables[0].rows[0].cells.map(({ text }) => text)).toEqual(['one', '500', '2–4 ms']);
    expect(conclusion.text).toBe('The point "one" measured 500 IOPS.');
  });

  it('has a table for each kind of part that its points have', () => {
    const plain = driveRecord(ONE);
    const parts = {
      operations: { open: { iops: 5 } },
      hosts: { h1: { iops: 3 }, h2: { iops: 2 } },
    };
    const { tables } = view(['A', withPoints(plain, () => parts)]);
    expect(tables.map(({ title }) => title)).toEqual(['point', 'wd', 'sd', 'operation', 'host']);
    expect([column(tables[4], 'host'), column(tables[4], 'IOPS')]).toEqual([
      ['h1', 'h2'],
      ['3', '2'],
    ]);
    expect(view(['A', plain]).tables).toHaveLength(3);
  });

  it('marks a point that was cut short, and makes it neither peak nor knee', () => {
    const whole = driveRecord(sweep('4k', '1-8,d', '100'), { status: 'cancelled' });
    const record = withPoints(whole, (_, at) => ({ complete: at < 3 }));
    const { conclusion, tables, sweeps } = view(['A', record]);
    expect(conclusion.text).toMatch(/threads=4 rdpct=100" has the highest rate/);
    expect(conclusion.remarks).toContain('The run was cancelled, with 3 of 4 points done.');
    expect(column(tables[0], 'Warnings')).toEqual(['', '', '', 'cut short']);
    expect(limitText(sweeps[0].curves[0], 100).load).toBe('threads=4');
  });

  it('marks a smoke test, and leaves it out beside a full run', () => {
    const smoke = driveRecord(ONE, { request: { smoke: true } });
    expect(column(view(['A', smoke]).tables[0], 'Warnings')).toEqual(['smoke test']);
    expect(view(['A', smoke]).conclusion.remarks[0]).toMatch(/^This is a smoke test/);
    const both = view(['A', driveRecord(ONE), smoke]);
    expect(both.points).toHaveLength(1);
    expect(both.noteGroups[0].items).toEqual(['The figures leave out 1 smoke test.']);
  });

  it('never joins the points of two targets', () => {
    const text = sweep('4k', '1-4,d', '100');
    const { sweeps, tables } = view([
      'A',
      driveRecord(text),
      driveRecord(text, { target: 'lab2' }),
    ]);
    expect(sweeps.map(({ title }) => title)).toEqual([
      'rd=sweep by fio 3.33 on lab1',
      'rd=sweep by fio 3.33 on lab2',
    ]);
    expect(new Set(column(tables[0], 'Measured by')).size).toBe(2);
  });

  it('draws the latest 50 runs of a point, and averages all', () => {
    const [{ measured }] = view(['A', driveRecord(ONE, { request: { repeat: 52 } })]).points;
    expect(measured[0]).toMatchObject({ runs: 52, firstDrawnRun: 3, series: { length: 50 } });
  });

  it('says why a run measured nothing', () => {
    const problems = [{ code: 'engine-failed', message: 'The disk went away.' }];
    const { conclusion, noteGroups } = view([
      'A',
      driveRecord(ONE, { status: 'failed', problems, points: [] }),
    ]);
    expect(conclusion.text).toBe('There are no figures.');
    expect(noteGroups[0].items).toEqual(['The disk went away.']);
  });
});

describe('The view of two sides', () => {
  const request = { repeat: 3 };
  const key = KEY_POINTS.replace('rd=sweep', 'rd=key');
  const a = ['A', driveRecord(SMALL), driveRecord(key, { request, seed: 2 })];
  const b = [
    'B',
    ...[SMALL, key].map((text, at) =>
      driveRecord(text, { factor: firmwareB, seed: 3 + at, request: at ? request : {} }),
    ),
  ];

  it('keeps the sweep whole where its key points were repeated as another rd', () => {
    const { sweeps, conclusion } = view(a, b);
    expect(sweeps.map(({ title }) => title)).toEqual(['rd=sweep']);
    const [{ cells }] = sweeps[0].maps;
    expect(cells).toHaveLength(36);
    expect(cells.filter(({ tone }) => tone !== 'cannot-tell')).toHaveLength(12);
    expect(conclusion.tally.reduce((sum, { count }) => sum + count, 0)).toBe(36);
  });

  it('begins with the worst regression, and keeps unconfirmed drops apart', () => {
    const { comparison, first, points } = view(a, b);
    expect(column(comparison.regressions, 'Point')).toEqual([
      'key xfersize=64k threads=32 rdpct=100',
    ]);
    expect(column(comparison.suspects, 'Point')).toEqual([
      'sweep xfersize=64k threads=16 rdpct=100',
    ]);
    const { measured } = points.find(({ key: own }) => own === first);
    expect(measured.map(({ side, series }) => [side, series.length])).toEqual([
      [0, 4],
      [1, 4],
    ]);
  });

  it('says in its conclusion that B had errors, though such a run is not compared', () => {
    const verdicts = [{ code: 'io-errors', message: '3 I/Os failed.' }];
    const broken = withPoints(driveRecord(SMALL), (_, at) => (at === 0 ? { verdicts } : {}));
    const { conclusion, points } = view(['A', driveRecord(SMALL)], ['B', broken]);
    expect(conclusion.remarks).toEqual(['Label B had I/O errors at 1 point.']);
    expect(points[0].measured[1].warnings[0].evidence).toBe('3 I/Os failed.');
  });

  it('shows them together where they cannot be compared, and so it does with three', () => {
    const unlike = view(['A', driveRecord(sweep('2k', '1', '50'))], b);
    expect(unlike.conclusion.text).toMatch(
      /^The results are shown side by side, without an outcome\. Label A and label B cannot/,
    );
    const three = view(a, b, ['C', driveRecord(SMALL)]);
    expect(three.comparison).toBeUndefined();
    expect(three.points.map(({ measured }) => measured.length)).toEqual(Array(36).fill(3));
  });
});

describe('A trace', () => {
  it('ends its warm-up with the last such interval, and leaves a gap for a faulty one', () => {
    const intervals = [{ iops: 1, elapsedSec: 2, warmup: true }, null, { iops: 'x' }, { iops: 0 }];
    expect(buildTimeSeries(intervals, { intervalSec: 5, most: 10 })).toMatchObject({
      seconds: [2, 7, 12, 17],
      iops: [1, null, null, 0],
      warmupSec: 2,
    });
  });

  it('keeps every extreme when it is thinned', () => {
    const lists = fc.array(fc.nat(9999), { minLength: 61, maxLength: 900, size: 'max' });
    const property = fc.property(lists, (rates) => {
      const { iops, seconds } = buildTimeSeries(
        rates.map((rate) => ({ iops: rate })),
        { intervalSec: 1, most: 60 },
      );
      expect(iops.length).toBeLessThanOrEqual(62);
      expect(iops).toEqual(seconds.map((second) => rates[second - 1]));
      expect(iops).toEqual(expect.arrayContaining([Math.min(...rates), Math.max(...rates)]));
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});
