// Completion as a typist meets it, in every language and over all the samples.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withoutPlaceholders } from '#server/languages/shared/completion';
import { adapter as fio } from '#server/languages/fio';
import { adapter as molpro } from '#server/languages/molpro';
import { adapter as vdbench } from '#server/languages/vdbench';
import { withCursor as inJobFile } from '#test/support/fioLanguage';
import { codes as molproCodes, withCursor } from '#test/support/molproLanguage';
import { ROOT } from '#test/support/needs';
import { codesOf, open, pathOf } from '#test/support/fixture';

// `npm start` leaves its scratch file among the samples.
const SAMPLES = readdirSync(join(ROOT, 'samples'))
  .filter((name) => /\.(vdb|fio|inp)$/.test(name))
  .map((name) => ({
    name,
    text: readFileSync(join(ROOT, 'samples', name), 'utf8').replaceAll('|', '/'),
  }));

/** What is offered between two parts of a text, each entry with the text that it would make. */
function offersIn(name, before, after = '') {
  const { span, entries } = completionsIn(name, before, after);
  const lineStart = before.lastIndexOf('\n') + 1;
  const whole = before + after;
  const [start, end] = [span.column, span.endColumn].map((column) => lineStart + column - 1);
  const offers = entries.map(({ label, kind, text = label, suffix = '' }) => {
    const inserted = withoutPlaceholders(text) + suffix;
    return { label, kind, inserted, result: whole.slice(0, start) + inserted + whole.slice(end) };
  });
  return { offers, start, end };
}

function completionsIn(name, before, after) {
  if (name.endsWith('.inp')) {
    const { input, at } = withCursor(`${before}¦${after}`);
    return molpro.getCompletions(input, at);
  }
  if (name.endsWith('.fio')) {
    const { model, at } = inJobFile(`${before}¦${after}`);
    return fio.getCompletions(model, at);
  }
  const { profile, cursor } = open(`${before}|${after}`);
  return vdbench.getCompletions(profile, cursor);
}

describe('At the end of a typed line, the first offer changes nothing', () => {
  const firstResult = (name, text) => offersIn(name, text).offers[0]?.result ?? text;

  test.each(SAMPLES)('in $name', ({ name, text }) => {
    // After a comma or on an empty line, only the editor's own command opens a list.
    const ends = [...text.matchAll(/[^,\n](?=\n)/g)].map(({ index }) => text.slice(0, index + 1));
    expect(ends.filter((typed) => firstResult(name, typed) !== typed)).toEqual([]);
  });

  test.each([
    ['p.vdb', 'sd=s,lun=a,size=2m'],
    ['p.vdb', 'sd=s,lun=d1'],
    ['p.vdb', 'sd=sd1,lun=a\nsd=sd10,lun=b\nwd=w,sd=sd1'],
    ['p.vdb', 'sd=s,lun=a\nwd=w,sd=s*'],
    ['p.vdb', 'sd=s,lun=a\nwd=d'],
    ['p.vdb', 'sd=s,lun=a\nwd=w,rdpct=10'],
    ['p.vdb', 'sd=s,lun=a\nwd=w,sd=s\nrd=r,elapsed=5'],
    ['p.vdb', 'sd=s,lun=a\nwd=w,sd=s\nrd=r,iorate=100'],
    ['p.vdb', 'fsd=f,anchor=t\nfwd=w,operation=read'],
    ['p.vdb', 'sd=s,lun=a\neof'],
    ['t.inp', '!io_test seeks=100'],
    ['t.inp', '!io_test scratch=/scr'],
    ['t.inp', 'basis=vdz'],
    ['t.inp', 'ccsd'],
    ['t.inp', 'memory,32,m'],
  ])('in %s, after %j', (name, typed) => expect(firstResult(name, typed)).toBe(typed));
});

test('an offer replaces the whole word at the cursor, and nothing else', () => {
  const places = fc
    .constantFrom(...SAMPLES)
    .chain((sample) => fc.tuple(fc.constant(sample), fc.nat(9999)));
  let applied = 0;
  const property = fc.property(places, ([{ name, text }, pick]) => {
    const inCode = [...text.matchAll(/^(?![#*]|! ).*/gm)].flatMap(({ 0: line, index }) =>
      Array.from({ length: line.length + 1 }, (_, column) => index + column),
    );
    const at = inCode[pick % inCode.length];
    const { offers, start, end } = offersIn(name, text.slice(0, at), text.slice(at));
    const [head, word, tail] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
    for (const { inserted, result } of offers) {
      const place = `${head.slice(-20)}«${word}→${inserted}»${tail.slice(0, 20)}`;
      expect(start <= at && at <= end, place).toBe(true);
      expect(word, place).not.toMatch(/[\s,=]/);
      expect(head, place).not.toMatch(/\w$/);
      // Only a new item, which brings its own comma, may have a word right behind it.
      if (!inserted.endsWith('=,')) expect(tail, place).not.toMatch(/^[\w("]/);
      expect(result.slice(start), place).not.toMatch(/^[^,\n]*==/);
      applied++;
    }
  });
  fc.assert(property, { seed: 14, numRuns: 1500 });
  expect(applied).toBeGreaterThan(5000);
});

describe('The first offers, accepted one after another, give a sound profile', () => {
  const accept = (text, label) => {
    const { offers } = offersIn('p.vdb', text);
    return (label ? offers.find((offer) => offer.label === label) : offers[0]).result;
  };
  /** A definition, its name, and so many items. */
  const line = (text, items, kind) => {
    let result = accept(accept(text, kind));
    for (let count = 0; count < items; count++) result = accept(accept(`${result},`));
    return `${result}\n`;
  };

  test.each([
    [undefined, [3, 1, 2]],
    [undefined, [4, 4, 6]],
    ['fsd', [6, 2, 3]],
    ['fsd', [6, 6, 7]],
  ])('from %s, with %j items', (kind, [first, ...others]) => {
    const text = others.reduce((sofar, items) => line(sofar, items), line('', first, kind));
    expect(text).toMatch(kind ? /^fsd=.*\nfwd=.*\nrd=.*format=restart/ : /^sd=.*\nwd=.*\nrd=/);
    // Only the profile's own folder exists.
    const opened = open(text, { files: { exists: (path) => path === pathOf('.') } });
    expect(codesOf(opened, 'error', 'warning', 'info', 'hint'), text).toEqual([]);
  });

  test('and a sound Molpro input', () => {
    const { result } = offersIn('t.inp', '').offers[0];
    expect([result, molproCodes(result)]).toEqual([expect.stringMatching(/^iotest$/m), []]);
  });
});

describe('A snippet is offered', () => {
  const labels = (name, before, after) =>
    offersIn(name, before, after).offers.flatMap(({ kind, label }) =>
      kind === 'snippet' ? label : [],
    );

  test('on a line of its own, where its definition may stand', () => {
    expect(labels('p.vdb', 'profile-')).toContain('profile-oltp');
    expect(labels('p.vdb', 'sd=s,lun=a\nwd-')).toEqual(['sd-scratch', 'wd-workload', 'rd-run']);
    expect(labels('t.inp', 'hf\nio')).toEqual(['io-test']);
  });

  test.each([
    ['p.vdb', 'sd=s,lun=a\nwd=oltp'],
    ['p.vdb', 'fsd=f,anchor=a\nfwd=w,operation=rea'],
    ['p.vdb', 'sd=s,\n  s'],
    ['p.vdb', 's', 'd=s,lun=a'],
    ['t.inp', '{multi\n  ', '\n}'],
    ['t.inp', 'hf; io'],
  ])('and not in %s after %j', (...row) => expect(labels(...row)).toEqual([]));
});

test("Molpro's settings lose their old value", () => {
  const { offers } = offersIn('t.inp', '!io_test jobs=', '1, seeks=9\niotest');
  expect(offers.find(({ label }) => label === '2').result).toBe('!io_test jobs=2, seeks=9\niotest');
});
