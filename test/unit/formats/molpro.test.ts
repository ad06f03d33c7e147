import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { importSource, ImportError } from '#results/import';
import { matchSteps } from '#languages/molpro/match';
import { pastedSource } from '#results/import/source';
import { parseOutput } from '#formats/molpro/output';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { CORPUS, corpus, describeIf, ROOT } from '#test/support/needs';

const output = (name) => readFileSync(join(ROOT, 'test', 'data', 'molpro', name), 'utf8');

async function imported(content) {
  const { folder } = bench();
  const source = pastedSource(join(folder, 'a.out'), Buffer.from(content));
  const importing = { store: new Store(folder), plan: async () => undefined };
  const { records, failure } = await importSource(source, importing);
  if (failure) throw failure;
  return records[0];
}

const figuresOf = ({ points }) => points.map(({ name, metrics }) => ({ name, ...metrics }));
const collapsed = (text) => text.replace(/[^\S\n]+/g, ' ');

describe("Molpro's output", () => {
  it('gives MiB/s for SW and SR, and seeks per second for SL', async () => {
    const record = await imported(output('io-test.out'));
    expect(record).toMatchObject({
      status: 'completed',
      engine: 'molpro',
      engineVersion: '2015.1',
    });
    const sizes = { ios: 200, bytes: 100 * 1024 ** 2 };
    expect(figuresOf(record)).toEqual([
      { name: 'SW', mibPerSec: 200, iops: 400, elapsedSec: 0.5, ...sizes },
      { name: 'SR', mibPerSec: 2000, iops: 4000, elapsedSec: 0.05, ...sizes },
      { name: 'SL', iops: 100_000, elapsedSec: 0.1, ios: 10_000 },
      { name: 'job', cpuSec: 0.15, elapsedSec: 0.8, waitedSec: 0.65, diskBytes: 104_860_000 },
    ]);
    expect(record.points.map(({ verdicts }) => verdicts.length)).toEqual([0, 1, 1, 0]);
  });

  it('does not blame the cache for rates that a disk can have', async () => {
    const text = output('io-test.out').replace('2000.00', '250.00').replace('100000.00', '900.00');
    expect((await imported(text)).points.flatMap(({ verdicts }) => verdicts)).toEqual([]);
  });

  it('has no rate for a time of zero or a field of stars', async () => {
    const text = output('io-test.out').replace('0.05 ', '0.00 ').replace('100000.00', '*********');
    const [, read, seek] = figuresOf(await imported(text));
    expect([read.mibPerSec, read.iops, seek.iops, seek.elapsedSec]).toEqual([
      undefined,
      undefined,
      undefined,
      0.1,
    ]);
  });

  it("gives each step's CPU time and wait, also where names touch", () => {
    expect(parseOutput(output('steps.out')).jobs[0].steps).toEqual([
      { name: 'INT', cpuSec: 1, elapsedSec: 2, waitedSec: 0.9 },
      { name: 'RHF-SCF', cpuSec: 2, elapsedSec: 2.5, waitedSec: 0.5 },
      { name: 'UCCSD(T)-F', cpuSec: 40, elapsedSec: 60, waitedSec: 20 },
    ]);
  });

  it.each([
    ['is renamed', 'KS KS KS', '9.00 1.00 6.00 2.00'],
    ['is split up', 'KS KS KS KS', '9.00 1.00 3.00 3.00 2.00'],
  ])('counts a step once that %s in a later block', (_, names, times) => {
    const blocks = [
      ['KS', '2.00 2.00'],
      ['OPTG KS', '8.00 6.00 2.00'],
      [names, times],
    ].map(([steps, cpu]) => `PROGRAMS * TOTAL ${steps}\nCPU TIMES * ${cpu}\n`);
    const { jobs } = parseOutput(output('steps.out').replace(/^ *PROGRAMS[^]*/m, blocks.join('')));
    expect(jobs.map(({ steps }) => steps.map(({ name, cpuSec }) => `${name} ${cpuSec}`))).toEqual([
      ['KS 2', 'OPTG 6', 'KS 1'],
    ]);
  });

  it('keeps the steps that have dropped out of the last block', () => {
    const blocks = Array.from({ length: 25 }, (_, index) => {
      const shown = Math.min(index + 1, 10);
      const times = `CPU TIMES * ${index + 1}.00${' 1.00'.repeat(shown)}`;
      return `PROGRAMS * TOTAL${' HF'.repeat(shown)}\n${times}\nREAL TIME * ${2 * index + 2}.00 SEC`;
    });
    const { jobs } = parseOutput(blocks.join('\n'));
    expect(jobs.map(({ steps }) => steps.map(({ waitedSec }) => waitedSec))).toEqual([
      Array(25).fill(1),
    ]);
  });

  it.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\ufeff${text}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['colour codes', (text) => text.replaceAll('Test I/O', '\u001b[32mTest I/O\u001b[0m')],
    ['collapsed blanks', collapsed],
    ['quoting in a mail', (text) => collapsed(text).replace(/^/gm, '> > ')],
    ['no-break spaces', (text) => text.replaceAll('  ', ' \u00a0')],
  ])('reads the same with %s', async (_, saved) => {
    for (const text of [output('io-test.out'), output('steps.out')]) {
      expect((await imported(saved(text))).points).toEqual((await imported(text)).points);
    }
  });

  it.each([
    ['warnings, and an error in its echo', output('steps.out'), 'completed'],
    ['an input error', output('input-error.out'), 'failed'],
    ['no end', output('steps.out').replace(/ Molpro calc.*/, ''), 'interrupted'],
    [
      'no error marker',
      output('steps.out').replace(/Molpro calc.*/, 'insufficient memory available - require 9'),
      'failed',
    ],
  ])('has its status with %s', async (_, text, status) => {
    expect((await imported(text)).status).toBe(status);
  });

  it('is never mistaken for any other text, nor crashes on a damaged one', async () => {
    await expect(imported('hello\n')).rejects.toThrow(ImportError);
    await expect(imported('')).rejects.toThrow(/is empty. BenchLens can import: .*Molpro's output/);
    const lines = ['io-test.out', 'steps.out'].flatMap((name) => output(name).split('\n'));
    const cut = fc
      .tuple(fc.constantFrom(...lines), fc.nat(90))
      .map(([line, end]) => line.slice(0, end));
    const property = fc.property(fc.array(fc.oneof(cut, fc.constantFrom(...lines))), (picked) => {
      expect(JSON.stringify(parseOutput(picked.join('\n')))).not.toContain('null');
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('keeps the id under which it may be stored already', async () => {
    const odd = Buffer.from(`Träger ${'x'.repeat(5000)}\r\n${output('io-test.out')}`, 'latin1');
    expect((await imported(output('io-test.out'))).id).toBe('import-b213f059b4a3');
    expect((await imported(odd)).id).toBe('import-390655106a58');
  });

  it('is one record, however often it is imported', async () => {
    const place = bench({ 'a.out': output('io-test.out'), 'notes.txt': 'hello' });
    const first = await place.json('import', 'a.out');
    expect((await place.json('import', '.')).answer).toEqual(first.answer);
    expect((await place.json('results')).answer).toEqual(first.answer);
    expect((await place.json('import', 'notes.txt')).exitCode).toBe(1);
    expect((await place.json('import', 'missing.out')).exitCode).toBe(2);
  });
});

describe('A step', () => {
  it.each([
    [
      ['hf', 'ccsd(t)-f12', 'force'],
      ['INT', 'RHF-SCF', 'UCCSD(T)-F', 'FORCE'],
      [1, 1, 1],
    ],
    [
      ['df-ks', 'optg'],
      ['INT', 'KS', 'OPTG'],
      [1, 1],
    ],
    [
      ['hf', 'multi', 'hf'],
      ['HF', 'CASSCF', 'HF-SCF', 'INT', 'HF', 'MULTI'],
      [2, 2, 1],
    ],
    [['mp2'], ['INT', 'CCSD'], [0]],
  ])('goes to its card in %j', (words, names, counts) => {
    const cards = words.map((word) => ({ word, role: 'step' }));
    const found = matchSteps(
      cards,
      names.map((name) => ({ name })),
    );
    expect(cards.map((card) => found.get(card)?.length ?? 0)).toEqual(counts);
  });
});

describeIf(corpus, 'Public Molpro outputs', () => {
  const read = (name) => imported(readFileSync(join(CORPUS, 'molpro', 'outputs', name)));

  it.each([
    ['ok_2006.1_mp2.out', 'completed', 0.34, 0.24],
    ['ok_2010.1_f12_fused_columns.out', 'completed', 9.67, 4.4],
    ['ok_2012.1_optimization.out', 'completed', 71.42, 41.57],
    ['ok_2019.2_ccsd_gradient.out', 'completed', 2.17, 1.33],
    ['ok_2024.1_parallel.out', 'completed', 694.41, 665.3],
    ['cut_2022.2_still_running.out', 'interrupted', 141_879.59, 126_970.18],
    ['fail_2022.2_memory.out', 'failed', 2224.25, 2049.45],
    ['fail_2022.2_error_detected.out', 'failed', 0.66, 0.34],
    ['fail_2022.2_input_check.out', 'failed', undefined, undefined],
    ['fail_2015.1_basis_not_found.out', 'failed', undefined, undefined],
  ])('%s is %s', async (name, status, elapsedSec, cpuSec) => {
    const record = await read(name);
    const { metrics } = record.points[0] ?? {};
    expect([record.status, metrics?.elapsedSec, metrics?.cpuSec]).toEqual([
      status,
      elapsedSec,
      cpuSec,
    ]);
  });

  it('the mail has five tables, and the timing of a CCSD(T) job', async () => {
    const record = await read('iotest-2011-mailing-list.txt');
    const all = (name, key) =>
      figuresOf(record).flatMap((entry) => (entry.name === name ? entry[key] : []));
    expect(all('SW', 'mibPerSec')).toEqual([149.27, 174.71, 86.24, 269.08, 309.44]);
    expect(all('SL', 'iops')).toEqual([125_000.12, 124_999.75, 125_000.12, 66_666.73, 66_666.73]);
    expect(all('job', 'elapsedSec')).toEqual([3.77, 124.01, 247.99, 553.09]);
    expect(record.points).toHaveLength(19);
    const { programs, routines } = record.points.at(-1).timing;
    expect(programs[1]).toEqual({
      name: 'AOSORT',
      cpuSec: 4.73,
      elapsedSec: 10.75,
      waitedSec: 6.02,
    });
    expect(routines).toHaveLength(15);
  });
});
