import { describe, expect, it } from 'vitest';
import { benchmarkView } from '#report/benchmark';
import { computeAdvantage } from '#results/benchmarks/advantage';
import { recordOf, upTo } from '#test/support/importing';
import {
  abaqusDat,
  abaqusLog,
  ansys,
  fio,
  LOADS,
  nastranF04,
  nastranLog,
} from '#test/support/formatTexts';
import { sfssum, specReport, winsat } from '#test/support/formatTexts';

const side = async (name, texts) => ({
  name,
  records: await Promise.all([texts].flat().map(recordOf)),
});
const advantage = async (a, b) => computeAdvantage(await side('old', a), await side('new', b));
const times = (...all) => all.map((elapsed) => ansys({ elapsed }));

describe('The advantage', () => {
  it.each([
    [
      '1504 s against 1318 s',
      abaqusDat(),
      abaqusDat({ wall: 1318 }),
      0,
      '+14%',
      'A ÷ B − 1 where lower',
    ],
    ['523 s against 314 s', ansys(), ansys({ elapsed: 314 }), 0, '+67%', 'A ÷ B − 1 where lower'],
    ['314 s against 523 s', ansys({ elapsed: 314 }), ansys(), 0, '−40%', 'A ÷ B − 1 where lower'],
    [
      '97.07 against 197.47 MB/s',
      winsat(),
      winsat({ write: '197.47' }),
      1,
      '+103%',
      'B ÷ A − 1 where higher',
    ],
  ])('of %s', async (_, a, b, row, percent, formula) => {
    const found = await advantage(a, b);
    expect(found.table.rows[row][4]).toBe(percent);
    expect(found.points[row].advantagePct).toBeCloseTo(parseInt(percent.replace('−', '-')), 0);
    expect(found.conclusion).toMatch(
      percent.startsWith('+')
        ? /^Label new was faster than label old/
        : /^Label old was faster than label new/,
    );
    expect(found.conclusion).toContain('Without repeats');
    expect(found.formula).toContain(formula);
    expect(found.differences).toEqual([]);
  });

  it('says which side was faster, with its figures', async () => {
    expect((await advantage(winsat(), winsat({ write: '47.5' }))).conclusion).toMatch(
      /^Label old was faster than label new in 1 of the 6 figures and the same in 5\. Label old leads in sequential 64k write: 97\.07 MB\/s against 47\.5 MB\/s\. /,
    );
    expect((await advantage(times(500, 600, 700), times(400, 450, 550))).conclusion).toMatch(
      /450 s against 600 s, an advantage of 33%\. The difference may be random variation/,
    );
  });

  it('is that of the medians, and says whether the runs lie apart', async () => {
    const rowOf = async (a, b) => (await advantage(a, b)).table.rows[0].slice(2);
    expect(await rowOf(times(500, 900, 510), times(250, 255, 260))).toEqual([
      '510 s (3 runs, 500 to 900)',
      '255 s (3 runs, 250 to 260)',
      '+100%',
      'do not overlap',
    ]);
    expect((await rowOf(times(500, 600, 700), times(400, 450, 550)))[3]).toBe('overlap');
    expect((await rowOf(times(500, 600), times(400)))[3]).toBe('too few runs');
  });

  it('pairs solver jobs by model, cores and memory, whatever they are called', async () => {
    const jobs = (job, ...all) => all.map((entry) => ansys({ job, ...entry }));
    const { points, differences, notes } = await advantage(
      jobs('hdd', { cores: 1, elapsed: 900 }, { cores: 8, elapsed: 600 }, { equations: 7e6 }),
      jobs('ssd', { cores: 8, elapsed: 300 }, { cores: 1, elapsed: 800 }),
    );
    expect(points.map(({ name, a, b }) => [name, a, b])).toEqual([
      ['ssd (8 cores, 24 GiB)', 600, 300],
      ['ssd (1 core, 24 GiB)', 900, 800],
    ]);
    expect(differences).toEqual([]);
    expect(notes.join()).toMatch(/no single match.*hdd \(4 cores/);
  });

  it.each([
    [{ cores: 8 }, 'cores: 4 → 8', /differ in cores/],
    [{ memory: 48 }, 'memory: 24 GiB → 48 GiB', /differ in memory/],
    [
      { equations: 3e6 },
      'model: file of 2,000,000 equations → file of 3,000,000 equations',
      /differ in model/,
    ],
    [{ mode: 'in-core' }, undefined, /fitted in memory/],
  ])('says when a job has %j', async (other, difference, caveat) => {
    const { differences, conclusion } = await advantage(ansys(), ansys(other));
    expect(differences[0]).toBe(difference);
    expect(conclusion).toMatch(caveat);
  });

  it('compares the same one of several durations', async () => {
    const { points, notes } = await advantage(
      { 'w.f04': nastranF04, 'w.log': nastranLog },
      nastranLog,
    );
    expect(points).toMatchObject([{ a: 7538.25, b: 7538.25 }]);
    expect(notes.join()).toMatch(/The time is the .log's real time/);
  });

  it("has SPEC's peak from valid points, and the latency at equal load", async () => {
    const better = [
      [20, 2000, 1],
      [50, 5000, 2],
    ];
    const { points } = await advantage(sfssum(), sfssum(better));
    expect(points.map(({ name, advantagePct }) => [name, Math.round(advantagePct)])).toEqual([
      ['Peak load', 25],
      ['File operations at the peak', 25],
      ['Overall response time', 89],
      ['Latency at 20 desktops', 100],
    ]);
  });

  it.each([
    ['file operations and block IOPS', sfssum(), fio(), /file operations.* but .*block IOPS/],
    ['two solvers', ansys(), abaqusDat(), /ANSYS measures .* but Abaqus/],
    ['a label of two kinds', [winsat(), ansys()], winsat(), /WinSAT measures .* but ANSYS/],
    ['two SPEC workloads', sfssum(), sfssum(LOADS, 'EDA'), /workloads VDI and EDA/],
    ['two SPEC releases', specReport(), specReport('SPEC SFS2014'), /releases 2020 and 2014/],
    ['invalid points', sfssum(), sfssum(LOADS.slice(3)), /no valid load point/],
    ['a failed job', ansys(), ansys({ errors: 1 }), /no job that finished/],
    ['a job that was cut short', ansys(), upTo(ansys(), '30.0 GB'), /no job that finished/],
    ['unlike durations', abaqusDat(), abaqusLog(), /no duration above zero in common/],
    ['a time of zero', abaqusDat(), abaqusDat({ wall: 0 }), /no duration above zero/],
    [
      'set-ups that do not pair',
      ansys(),
      [ansys({ cores: 1 }), ansys({ cores: 2 })],
      /no single match/,
    ],
  ])('is refused for %s', async (_, a, b, reason) => {
    await expect(advantage(a, b)).rejects.toThrow(reason);
  });

  it('is absent for block I/O', async () => {
    expect(await advantage(fio(), fio())).toBeUndefined();
    expect(benchmarkView(await recordOf(fio()))).toBeUndefined();
  });

  it.each([winsat(), sfssum(), ansys()])(
    'trusts no facts that were changed on disk (%#)',
    async (text) => {
      const record = await recordOf(text);
      for (const change of [
        null,
        'x',
        { ...record.points[0].benchmark, figure: '1', load: [], durations: 3 },
      ]) {
        const damaged = { ...record, points: [{ ...record.points[0], benchmark: change }] };
        expect(benchmarkView(damaged).headline).toMatch(/damaged/);
        const sides = [record, damaged].map((one) => ({ name: 'x', records: [one] }));
        expect(() => computeAdvantage(...sides)).toThrow(/no figure|no valid|no job/);
      }
    },
  );
});
