import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { benchmarkView } from '#report/benchmark';
import { pastedSource } from '#results/import/source';
import { readFolder } from '#results/import/importers';
import { read, recordOf, tools } from '#test/support/importing';
import { TEXTS } from '#test/support/formatTexts';

const FORMS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a byte-order mark': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'a code page': (text) => Buffer.from(`Träger\n${text}`, 'latin1'),
  'colour codes': (text) => text.replace(/\S.*/g, '\u001b[32m$&\u001b[0m'),
  'collapsed blanks': (text) => text.replace(/[ \t]+/g, ' '),
  'no last line break': (text) => text.trimEnd(),
};

describe.each(Object.entries(TEXTS))('%s', (name, text) => {
  it('is the same record however it is saved', async () => {
    const clean = await recordOf({ [name]: text });
    for (const [form, saved] of Object.entries(FORMS)) {
      const { points, identity } = await recordOf({ [name]: saved(text) });
      expect({ form, points, identity }).toEqual({
        form,
        points: clean.points,
        identity: clean.identity,
      });
    }
  });

  it('gives no other figure when it is cut', async () => {
    const whole = await recordOf({ [name]: text });
    const known = whole.points.flatMap(({ metrics, benchmark }) => [
      ...Object.values(metrics),
      ...(benchmark?.durations ?? []).flatMap(({ seconds, cpuSec }) => [seconds, cpuSec]),
    ]);
    const property = fc.asyncProperty(fc.nat(text.length), async (lost) => {
      const { records } = await read({ [name]: text.slice(0, text.length - lost) });
      const figures = records.flatMap(({ points }) =>
        points.flatMap(({ metrics }) => Object.values(metrics)),
      );
      expect(figures.filter((figure) => !known.includes(figure))).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('gives a sound record or none when it is mangled', async () => {
    const junk = fc.constantFrom(
      '',
      '\n',
      ' ',
      '0',
      '-',
      '.',
      ',',
      '"',
      '}',
      '<',
      '*****',
      'NaN',
      '1e999',
      '9'.repeat(320),
    );
    const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(12), junk), {
      minLength: 1,
      maxLength: 5,
    });
    const property = fc.asyncProperty(edits, async (all) => {
      const mangled = all.reduce(
        (soFar, [at, length, added]) => soFar.slice(0, at) + added + soFar.slice(at + length),
        text,
      );
      const { runs: results } = await readFolder([pastedSource(name, Buffer.from(mangled))], tools);
      for (const result of results) {
        // JSON has null for a number that is none.
        expect(JSON.stringify(result.points)).not.toMatch(/null|:-\d/);
        expect(JSON.stringify(benchmarkView(result) ?? '')).not.toMatch(/null|undefined|damaged/);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});
