import { describe, expect, it } from 'vitest';
import { parseConfiguration } from '#common/configuration/schema';
import { looksLikeProfile } from '#common/languages/vdbench';
import * as molpro from '#test/support/molproLanguage';
import { applied, lines, problems } from '#test/support/vdbenchLanguage';

const SD = 'sd=s,lun="a b.dat",size=1g,openflags=o_direct';
const WD = 'wd=w,sd=s,rdpct=70';
const RD = 'rd=r,wd=w,iorate=max,elapsed=9,forthreads=(1-4,1)';
const PROFILE = lines(SD, WD, RD);

describe('a pasted character in a profile is named, and one fix mends the file', () => {
  it.each([
    ['before each line', PROFILE.replace(/^(?=.)/gm, '\u00a0\u00a0'), 'no-break space'],
    ['after each line', PROFILE.replaceAll('\n', '\u00a0\n'), 'no-break space'],
    ['on an empty line', lines(SD, '\u00a0', WD, RD), 'no-break space'],
    ['before a remark', lines(SD, `${WD}\u00a0#mix`, RD), 'no-break space'],
    ['before a comment', lines('\u3000# mix', SD, WD, RD), 'special space character'],
    ['for quotes', PROFILE.replace('"a b.dat"', '“a.dat”'), 'curly quote'],
    ['for a dash', PROFILE.replace('1-4', '1–4'), 'typographic dash'],
    ['for a comma', PROFILE.replace(',rdpct', '，rdpct'), 'full-width character'],
    ['where two files were joined', lines(SD, `\ufeff${WD}`, RD), 'invisible character'],
  ])('%s', (_where, text, name) => {
    expect(looksLikeProfile(text) || !text.startsWith('\u00a0')).toBe(true);
    const named = problems(text).find(({ message }) => message.includes(name));
    expect(problems(applied(text, named.fixes[0]))).toEqual([]);
  });

  it('but not in a comment', () => {
    expect(problems(lines('# “mix”\u00a0– 70', `${SD} # it’s`, WD, RD))).toEqual([]);
  });
});

describe('a pasted character in a Molpro input', () => {
  it.each([
    ['\u00a0memory,32,m\niotest\n', 'no-break space'],
    ['memory,32,m\nname=‘water’\niotest\n', 'curly quote'],
    ['memory,32,m\nr=–1\niotest\n', 'typographic dash'],
    ['memory,32,m\n!io_test scratch=“/tmp”\niotest\n', 'curly quote'],
  ])('is named in %j', (text, name) => {
    const named = molpro.findings(text).find(({ message }) => message.includes(name));
    expect(molpro.codes(applied(text, named.fixes[0]))).toEqual([]);
  });

  it('is left alone in a title, a comment and a string', () => {
    const text = lines('***,Anna’s job', 'memory,32,m ! 32\u00a0MW', "a='1–2'", 'iotest');
    expect(molpro.codes(text)).toEqual([]);
  });
});

it.each([
  ['{\r\u00a0\u00a0"defaultTarget": "a"\r}', /^line 2 .* no-break space/],
  ['{\n“defaultTarget”: "a"\n}', /^line 2 .* curly quote/],
  ['{"defaultTarget": "C:\\vdb"}', /each backslash of a path twice/],
  ['{"targets": {"a": {"kind": "ssh"}}}', /^"host" in targets.a is missing/],
  ['{"variables": {"n": null}}', /^"n" in variables must be text/],
])('benchlens.json says what is wrong with %j', (text, message) => {
  expect(parseConfiguration(text).message).toMatch(message);
});
