import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { LANGUAGES } from '#languages';
import { customHover, customInline } from '#report/customResults';
import { findCustomResult } from '#results/match/custom';
import { molproEngine } from '#run/engines/molpro';
import { createJob } from '#run/job';
import { disk } from '#common/files/disk';
import { analyse } from '#server/languages/molpro/analyse';
import { buildPlan } from '#server/languages/molpro/planning/plan';
import { ROOT } from '#test/support/needs';
import { recorded } from '#test/support/records';

const TEXT = '***,t\nmemory,32,m\n!io_test length=200m, transfer=4k\niotest\n';
const OUTPUT = readFileSync(join(ROOT, 'test', 'data', 'molpro', 'io-test.out'), 'utf8');

const { customResults } = LANGUAGES.molpro;
const planned = (text) => buildPlan(analyse({ path: '/bench/p.vdb', text }, { files: disk })).plan;

function builtin(text, rates, fields = {}) {
  return recorded(planned(text), rates, { engine: 'builtin', language: 'molpro', ...fields });
}

function molpro(text, output = OUTPUT) {
  const job = molproEngine.effectiveJob(createJob(planned(text), {}));
  const outputs = new Map([1, 2].map((number) => [`pass-1-job-${number}.out`, output]));
  const { points } = molproEngine.readReports({ outputs }, { job });
  return builtin(text, [], { engine: 'molpro', points });
}

function shown(text, ...records) {
  const all = records.toReversed();
  const result = findCustomResult(planned(text), 'iotest', all, {
    profile: 'p.vdb',
    target: undefined,
  });
  const hover = customHover(customResults, result, Date.now()).replaceAll('\\', '');
  return { inline: customInline(customResults, result).text, changes: result.changes, hover };
}

it("shows the start-up's CPU time, so that the times of a step add up", () => {
  const record = molpro(
    '***,t\nhf\n',
    readFileSync(join(ROOT, 'test', 'data', 'molpro', 'steps.out'), 'utf8'),
  );
  const blocks = customResults.details({ record, points: record.points });
  expect(blocks[1].header).toEqual(['Step', 'CPU', 'Other CPU', 'Elapsed', 'Waited']);
  expect(blocks[1].rows[0]).toEqual(['INT', '1.00 s', '0.10 s', '2.00 s', '0.90 s']);
  expect(blocks.at(-1)).toContain('"Other CPU" is');
});

describe("An iotest card's result", () => {
  const RATES = [38_144, 435_200, 125_000];

  it('gives the three rates, and says what measured them', () => {
    expect(shown(`! a new remark\n${TEXT}`, builtin(TEXT, RATES)).inline).toBe(
      'SW 149 MiB/s · SR 1.66 GiB/s · SL 125k seeks/s · built-in',
    );
  });

  it('is stale when a setting changes, and is not replaced by a smoke test', () => {
    const smoke = () => builtin(TEXT, [1, 1, 1], { request: { smoke: true } });
    const records = [smoke(), builtin(TEXT, RATES)];
    expect(shown(TEXT, ...records, smoke()).inline).toMatch(/^SW 149/);
    expect(shown(TEXT.replace('200m', '1g'), ...records).changes).toEqual(['length: 200m → 1g']);
  });

  it("from Molpro follows the cards, scratch and jobs, and not BenchLens's sizes", () => {
    const record = molpro(TEXT);
    const { inline, hover, changes } = shown(TEXT.replace('200m', '1g'), record);
    expect([inline, changes]).toEqual([
      '⚠ SW 200 MiB/s · SR 1.95 GiB/s · SL 100k seeks/s · reads from the page cache · Molpro',
      [],
    ]);
    expect(hover).toMatch(/100 MiB for each job[^]*only the !io_test settings scratch and jobs/);
    expect(shown(TEXT.replace('32,m', '64,m'), record).changes).toEqual(["the input's cards"]);
    expect(shown(TEXT.replace('4k', '4k, scratch=/x'), record).changes).toEqual([
      'scratch: . → /x',
    ]);
  });

  it('holds simultaneous jobs against the last single one of the same engine', () => {
    const two = TEXT.replace('4k', '4k, jobs=2');
    const together = molpro(two, OUTPUT.replace('200.00', ' 80.00'));
    expect(shown(two, molpro(TEXT), builtin(TEXT, RATES), together).inline).toMatch(
      /SW 160 MiB\/s .* 2 jobs in all · SW takes 2.5× as long as one job alone/,
    );
    expect(shown(two, builtin(TEXT, RATES), together).inline).not.toContain('×');
  });
});
