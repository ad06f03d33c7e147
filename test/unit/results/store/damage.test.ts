// A record that is still JSON, but not as it was written: it is reported, or every view can show it.
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { rdHover } from '#report/markdown/hover';
import { renderCsv } from '#report/export/csv';
import { maskInput } from '#report/export/mask';
import { rdInline } from '#report/text/inline';
import { listingText, recordText } from '#report/text/record';
import { runDetails, runOutline } from '#report/runEntry';
import { buildReport } from '#report/model';
import { compareWithBaseline } from '#results/compare/baseline';
import { matchResults } from '#results/match';
import { parseRecord } from '#results/store/schema';
import { withQualityWarnings } from '#results/quality';
import { profile } from '#test/support/profiles';
import { simulated } from '#test/support/simulated';
import { planned } from '#test/support/records';

/** `SEED` and `RUNS` in the environment make a wider search. */
const SEARCH = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) };

const plan = planned(profile({ rd: 'elapsed=3,forthreads=(1,2)' }));
const sound = simulated(plan, () => ({ iops: 200 }), {
  finishedAt: '2026-01-02T00:00:00.000Z',
  language: 'vdbench',
  route: 'abc',
  resumes: 'earlier',
  environment: { host: 'lab1', memory: 1e9, devices: [{ path: '/a.dat', size: 1 }], hosts: [] },
});
const other = simulated(plan, () => ({ iops: 190 }));

function pathsIn(value, path = []) {
  const own = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return own.flatMap(([key, inner]) => [[...path, key], ...pathsIn(inner, [...path, key])]);
}

function damaged(path, value) {
  const copy = structuredClone(sound);
  path.slice(0, -1).reduce((object, key) => object[key], copy)[path.at(-1)] = value;
  return JSON.stringify(copy);
}

function show(record) {
  const records = [record, other];
  const [a, b] = records.map((one) => ({ name: one.id, records: [one] }));
  const results = matchResults(plan, records, { profile: 'p.vdb', target: undefined });
  const alone = matchResults(plan, [record], { profile: 'p.vdb', target: undefined });
  const standings = [...results, ...alone].flatMap((result) =>
    [a, b].map((side) => [result, compareWithBaseline(result, side, records)]),
  );
  return [
    recordText(record),
    listingText(records, 0),
    runOutline(record),
    runDetails(record),
    ...standings.flatMap(([result, standing]) => [
      rdInline(result, standing)?.text,
      rdHover(result, 0, standing),
    ]),
    ...[[a], [a, b]].map((sides) =>
      renderCsv(sides, buildReport(maskInput({ sides, profiles: [] }))),
    ),
  ].join('\n');
}

it('a damaged record is reported, or else can be shown', () => {
  expect(show(sound)).toContain('200');
  const places = fc.constantFrom(...pathsIn(sound));
  const values = fc.constantFrom(undefined, null, 'x', -1, true, [], [null], {});
  const holds = (path, value) => {
    const read = parseRecord(damaged(path, value));
    if (typeof read === 'string') expect(read).toMatch(/^is damaged/);
    else expect(show(withQualityWarnings(read))).not.toContain('[object');
  };
  fc.assert(fc.property(places, values, holds), SEARCH);
});

it.each([undefined, null, 'true', 1])('a point whose `complete` is %s is damaged', (value) => {
  expect(parseRecord(damaged(['points', 1, 'complete'], value))).toBe(
    'is damaged: points.1.complete is missing or not valid',
  );
});
