import { basename } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compact } from '#common/numberText';
import { listingText } from '#report/text/record';
import { nameSides, runOutline } from '#report/runEntry';
import { buildReport } from '#report/model';
import { compareSides } from '#results/compare';
import { findResumeChain, selectSides, resolveSide } from '#results/compare/sides';
import { matchResults } from '#results/match';
import { DIRECT, simulated } from '#test/support/simulated';
import { planned } from '#test/support/records';

const ONE = planned(`${DIRECT}\nwd=w,sd=sd1\nrd=r,wd=w,iorate=max,elapsed=3`);

const run = (iops, fields) => simulated(ONE, () => ({ iops }), fields);
const viewed = (sides) => buildReport({ sides, profiles: [] });
const ratesIn = (sides) =>
  viewed(sides).entries.flatMap(({ measured }) => measured.map(({ point }) => point.metrics.iops));
const storeOf = (records) => ({
  get: (id) => records.find((record) => record.id === id),
});

describe('A selection', () => {
  const all = ['A', 'B', 'C']
    .flatMap((label, at) => [990, 1010].map((iops) => run(iops + 1000 * at, { label })))
    .toReversed();

  it('has a side for each label, with all the runs that the command line takes', () => {
    const sides = selectSides([all[5], all[3], all[2], all[0]], all);
    expect(sides).toEqual(['A', 'B', 'C'].map((label) => resolveSide(storeOf(all), label, all)));
    expect(ratesIn(sides)).toEqual([1000, 2000, 3000]);
    expect(viewed(sides).view.title).toBe('A, B and C');
  });

  it('of one result does not pass for its label', () => {
    const sides = selectSides([all[0]], all);
    expect([ratesIn(sides), viewed(sides).view.title]).toEqual([[3010], 'One result of C: p.vdb']);
  });

  it('of the only result of a label is that label', () => {
    const titleOf = (stored) => viewed(nameSides(selectSides([all[0]], stored), stored)).view.title;
    expect([titleOf([all[0]]), titleOf(all)]).toEqual(['C: p.vdb', 'One result of C: p.vdb']);
  });

  it('keeps results without a label apart, under names that differ', () => {
    const imports = [100, 110].map((iops) => run(iops, { imported: { from: 'out.json' } }));
    const sides = nameSides(selectSides(imports, imports), imports);
    expect(ratesIn(sides)).toEqual([100, 110]);
    expect(sides.map(({ name }) => name)).toEqual(imports.map(({ id }) => `out.json (${id})`));
  });
});

describe('A label', () => {
  it('covers all of a resumed run', () => {
    const begun = run(1, { label: 'A', status: 'cancelled' });
    const all = [run(2, { resumes: begun.id }), begun];
    expect(resolveSide(storeOf(all), 'A', all).records).toEqual(all);
  });

  const imports = (rates) =>
    Object.entries(rates)
      .map(([profile, iops]) => run(iops, { profile, imported: { from: basename(profile) } }))
      .toReversed();

  it.each([
    [{ 'hdd.json': 100, 'ssd.json': 102 }, [100, 102]],
    [{ 'hdd/out.json': 100, 'ssd/out.json': 102 }, [100, 102]],
    [{ 'hdd-1.json': 100, 'ssd-1.json': 104, 'hdd-2.json': 102 }, [101, 104]],
    [{ 'run9/output': 100, 'run10/output': 900 }, [500]],
    [{ output: 100, output001: 102, 'output.2026-01-02': 104 }, [102]],
  ])('makes repeats of the imports %j by their paths alone', (rates, expected) => {
    const sides = [{ name: 'disks', records: imports(rates) }];
    expect(ratesIn(sides)).toEqual(expected);
    for (const { title } of viewed(sides).entries) expect(title).not.toContain('#');
  });

  it('keeps numbered imports apart that name different hosts', () => {
    const records = imports({ 'lab1.log': 100, 'lab2.log': 102 });
    for (const record of records) record.environment = { host: record.profile };
    expect(ratesIn([{ name: 'labs', records }])).toEqual([100, 102]);
  });

  it('pairs imports by their names, and says why they are no repeats', () => {
    const a = { name: 'A', records: imports({ 'a/hdd.json': 100, 'a/ssd.json': 900 }) };
    const b = { name: 'B', records: imports({ 'b/ssd.json': 901, 'b/hdd.json': 101 }) };
    const { points, notes } = compareSides(a, b);
    expect(points.map(({ changes: { iops } }) => iops.b - iops.a)).toEqual([1, 1]);
    expect(notes[0]).toContain('In label A, a/hdd.json and a/ssd.json are not averaged.');
    expect(() => compareSides(a, { name: 'C', records: imports({ 'c.json': 1 }) })).toThrow(
      'differ only in numbers',
    );
  });
});

describe('One result', () => {
  /** The repeats are cut into records, each of which resumes the one before. Newest first. */
  function resumed(parts) {
    const records = [];
    for (const [at, rates] of parts.entries()) {
      const record = simulated(ONE, ({ repeat }) => ({ iops: rates[repeat - 1] }), {
        request: { repeat: rates.length },
        status: at < parts.length - 1 ? 'cancelled' : 'completed',
        resumes: records[0]?.id,
      });
      records.unshift(record);
    }
    return records;
  }

  it('has the mean of its repeats in every view, however often it was resumed', () => {
    const rates = fc.array(fc.integer({ min: 100, max: 999 }), { minLength: 1, maxLength: 3 });
    const property = fc.property(fc.array(rates, { minLength: 1, maxLength: 3 }), (parts) => {
      const older = run(5);
      const all = [...resumed(parts), older];
      const sides = selectSides([all[0]], all);
      const [panel] = ratesIn(sides);
      expect(panel).toBeCloseTo(parts.flat().reduce((a, b) => a + b) / parts.flat().length, 2);

      const [{ measurements }] = matchResults(ONE, all, { profile: 'p.vdb', target: undefined });
      const [{ point, repeats, trend }] = measurements;
      expect([point.metrics.iops, repeats, trend.length]).toEqual([panel, parts.flat().length, 2]);
      expect(compareSides(sides[0], sides[0]).points[0].changes.iops.b).toBe(panel);
      for (const record of sides[0].records) {
        expect(runOutline(record, findResumeChain(record, all))).toContain(
          `${compact(panel)} IOPS ·`,
        );
      }
      expect(listingText(all, 0).split('\n')[1].split(' ').at(-1)).toBe(compact(panel));
    });
    fc.assert(property, { seed: 15, numRuns: 40 });
  });

  it('leaves a repeat with errors out of its mean, and keeps the warning', () => {
    const [record] = resumed([[100, 200, 900]]);
    record.points[2].verdicts.push({ code: 'io-errors', message: 'I/Os failed.' });
    const [{ lead }] = matchResults(ONE, [record], { profile: 'p.vdb', target: undefined });
    expect(lead.point).toMatchObject({ metrics: { iops: 150 }, verdicts: [{ code: 'io-errors' }] });
    expect(ratesIn([{ name: 'A', records: [record] }])).toEqual([150]);
  });

  it('does not average two rds that do the same, across a Resume', () => {
    const named = (name, iops, fields) =>
      simulated(
        `${DIRECT}\nwd=w,sd=sd1\nrd=${name},wd=w,iorate=max,elapsed=3`,
        () => ({ iops }),
        fields,
      );
    const before = named('before', 100);
    const records = [named('after', 200, { resumes: before.id }), before];
    expect(ratesIn([{ name: 'A', records }])).toEqual([100, 200]);
  });
});

describe('A report on two labels', () => {
  function countReads(count) {
    let reads = 0;
    const model = run(1000);
    const sides = ['A', 'B'].map((name) => ({
      name,
      records: Array.from({ length: count }, (_, at) => {
        const get = (record, key) => (reads++, record[key]);
        return new Proxy({ ...model, id: `${name}${at}` }, { get });
      }),
    }));
    viewed(sides);
    return reads;
  }

  it('reads each record equally often, however many there are', () => {
    expect(countReads(200) / countReads(100)).toBeLessThan(2.1);
  });
});
