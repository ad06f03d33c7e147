import { describe, expect, it } from 'vitest';
import { detectByName } from '#common/languages';
import { looksLikeProfile } from '#common/languages/vdbench';
import { findings, lines, planned, raw, SD, tree } from '#test/support/vdbenchLanguage';

describe('a file as people save it', () => {
  const text = raw({ top: '# Größe: 1 GiB', wd: 'rdpct=150' });
  const utf16 = (content) => Buffer.from(content, 'utf16le');
  const ownFinding = { code: 'out-of-range', span: { line: 3, column: 17, endColumn: 20 } };

  it.each([
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['with CR', text.replaceAll('\n', '\r')],
    ['without a last line break', text.trimEnd()],
    ['in GBK', Buffer.from(text.replace('Größe', '\xb2\xe2\xca\xd4\x85\x5c'), 'latin1')],
    ['in Latin-1', Buffer.from(text, 'latin1')],
  ])('%s reads like any other', (_how, saved) => {
    expect(findings(saved)).toMatchObject([ownFinding]);
    expect(planned(saved).runs).toEqual(planned(text).runs);
  });

  it.each([
    ['with a byte-order mark', `\ufeff${text}`],
    ['in UTF-16 LE', utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['in UTF-16 BE', utf16(`\ufeff${text}`).swap16()],
  ])('%s is read, with a warning that Vdbench cannot', (_how, saved) => {
    const warning = { code: 'encoding', severity: 'warning', span: { line: 1, column: 1 } };
    expect(findings(saved)).toMatchObject([warning, ownFinding]);
    expect(planned(saved).runs).toEqual(planned(text).runs);
  });
});

describe('a profile is known', () => {
  it.each(['a.vdb', 'A.VDB', 'a.vdbench'])('by the name %s', (name) => {
    expect(detectByName(name)).toBe('vdbench');
  });

  it.each(['vdb', 'a.vdb.bak', 'a.txt'])('not by the name %s', (name) => {
    expect(detectByName(name)).toBeUndefined();
  });

  it.each([
    ['a raw one', raw()],
    ['a file system one', tree()],
    ['one of sds alone', SD],
    ['one under a long header', '* a header line\n'.repeat(500) + raw()],
    ['one with an item on each line', raw().replaceAll(',', '\n  ')],
    ['one with CRLF', raw().replaceAll('\n', '\r\n')],
    ['one with mistakes', raw({ sd: 'threds=4', rd: ' elapsed=30s' })],
    ['one with notes after eof', `${raw()}eof\n${'Some words on the results.\n'.repeat(20)}`],
  ])('by its content: %s', (_what, text) => {
    expect(looksLikeProfile(text)).toBe(true);
  });
});

describe('what is no profile is left alone', () => {
  it.each([
    ['nothing', ''],
    ['prose', 'The sd=1 in our data is small.\nSo is the size of the sample.\n'],
    ['a fio job', '[global]\nsize=1g\nbs=4k\n[job]\nrw=randread\nfilename=a.dat\n'],
    ['properties', 'host=db1\nport=5432\nthreads=8\nsize=10\n'],
    ['kernel arguments', 'rd.lvm.lv=vg/root\nrd.luks=0\nsize=10\n'],
    ['a script that writes a profile', `#!/bin/sh\ncat > p <<END\n${raw()}END\n`],
    ['a manual that quotes one', `${'Write the file as follows, and run it.\n'.repeat(5)}${raw()}`],
    ['an R script', lines('x <- rnorm(10,', 'sd=2)', 'y <- sample(x,', 'size=3)', 'plot(x, y)')],
    ['JSON', JSON.stringify({ profile: raw() }, undefined, 2)],
    ['a Molpro input', '***,water\nmemory,32,m\nbasis=vdz\nrd=1.0\nhf\n'],
    ['binary data', `\0\0${raw()}`],
  ])('%s', (_what, text) => {
    expect(looksLikeProfile(text)).toBe(false);
  });
});
