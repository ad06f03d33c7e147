import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { detectByName } from '#common/languages';
import { looksLikeMolpro } from '#common/languages/molpro';
import { looksLikeProfile } from '#common/languages/vdbench';
import { bench } from '#test/support/cli';
import { CORPUS, corpus, describeIf } from '#test/support/needs';
import { codes, findings, lines, planned } from '#test/support/molproLanguage';

const JOB = lines('***,Größe', 'memory,32,m', '!io_test length=1g', 'iotest', '---');

describe('a file as people save it gives the same runs', () => {
  const utf16 = Buffer.from(`\ufeff${JOB}`, 'utf16le');
  it.each([
    ['with CRLF', JOB.replaceAll('\n', '\r\n'), []],
    ['with CR', JOB.replaceAll('\n', '\r'), []],
    ['with no last line break', JOB.trimEnd(), []],
    ['with tabs and blanks', JOB.replaceAll('\n', ' \n\t'), []],
    ['in capitals', JOB.toUpperCase(), []],
    ['in Latin-1', Buffer.from(JOB, 'latin1'), []],
    ['with a byte-order mark', `\ufeff${JOB}`, ['encoding']],
    ['in UTF-16', utf16, ['encoding']],
  ])('%s', (_, content, expected) => {
    expect(codes(content)).toEqual(expected);
    expect(planned(content)).toMatchObject({ runs: planned(JOB).runs, commands: [] });
  });
});

describe('an included file', () => {
  it('lends its procedures, and may close a block', () => {
    expect(codes('do i=1,2\ninclude,a,echo\nmine', { a: 'mine={hf}\nenddo' })).toEqual([]);
  });

  it('shows its findings on the include line, however deep it lies', () => {
    const found = findings("hf\ninclude 'sub/a'", { 'sub/a': 'include b', b: '\n{mp2' });
    const message = "In b, line 2: This '{' is never closed.";
    expect(found).toMatchObject([{ message, span: { line: 2, column: 9 } }]);
  });

  it('is data inside a basis block', () => {
    expect(codes('basis={\ninclude,a\n}', { a: 's,h,1.0\nc,1.1,1\nh=vdz+' })).toEqual([]);
  });

  it('cannot lead back to itself', () => {
    expect(codes('include a', { a: 'include b', b: 'include a' })).toEqual(['bad-include']);
  });

  it('nests ten deep', () => {
    const chain = (depth) =>
      Object.fromEntries(
        Array.from({ length: depth }, (_, n) => [
          `f${n}`,
          n + 1 < depth ? `include f${n + 1}` : '',
        ]),
      );
    expect(codes('include f0', chain(10))).toEqual([]);
    expect(codes('include f0', chain(11))).toEqual(['bad-include']);
  });
});

describe('detection', () => {
  it('goes by one ending alone', () => {
    expect(['a.MOLPRO', 'a.inp', 'a.com'].map(detectByName)).toEqual([
      'molpro',
      undefined,
      undefined,
    ]);
  });

  it.each([
    JOB,
    'iotest',
    'geometry={He}\nrhf',
    'geometry={\n1\n# hf/sto-3g from a log\nHe 0 0 0}\n$system=he\n{ks b3lyp}',
    '***,one line;memory,8,m;hf',
    'basis=vdz\r\ngeometry=water.xyz\r\n{df-hf}\r\n',
    '!io_test jobs=2\nmemory,8,m\niotset',
    'geometry={He}\nhf\n---\n CPU TIMES  *  0.1',
  ])('accepts %j', (text) => expect(looksLikeMolpro(text)).toBe(true));

  it.each([
    ['Gaussian', '%mem=1GB\n#p hf/sto-3g\n\nhf\n\n0 1\nHe 0 0 0\n\nHe 0\nsto-3g\n****\n'],
    ['ORCA', '! HF def2-SVP\n%basis\nbasis = "x"\nend\n* xyz 0 1\nHe 0 0 0\n*\n'],
    ['Abaqus', '*** a beam\n*HEADING\n*NODE\n1, 0., 0.\n*ELEMENT, TYPE=B21\n'],
    ['GAMESS', ' $CONTRL SCFTYP=RHF $END\n $BASIS GBASIS=STO $END\n $DATA\nhf\nC1\n $END\n'],
    ['CP2K', '&GLOBAL\n PROJECT he\n&END GLOBAL\n&FORCE_EVAL\n BASIS_SET DZVP\n&END\n'],
    ['Quantum ESPRESSO', "&control\n calculation='scf'\n/\nATOMIC_SPECIES\nHf 178.49 hf.upf\n"],
    [
      'NWChem',
      'memory 100 mb\ngeometry\n he 0 0 0\nend\nbasis\n * library sto-3g\nend\nmp2\nend\n',
    ],
    ['Psi4', 'memory 1 gb\nmolecule {\nHe\n}\nset basis cc-pvdz\nenergy("scf")\n'],
    ['DCL', '$! *** build\n$ set default [.src]\n$ if p1 .eqs. "" then exit\n'],
    ['Makefile.in', 'CC = @CC@\nbasis = @basis@\ninclude rules.mk\nall: iotest\n\t$(CC) a.c\n'],
    ['a script that writes an input', `#!/bin/sh\ncat > a.inp <<END\n${JOB}END\n`],
    ["Molpro's output", ` Working directory : /tmp\n Variables initialized (1)\n${JOB}`],
    ['Vdbench', '*** disks\nsd=s,lun=a\nwd=w,sd=s\nrd=r,wd=w,iorate=max\n'],
    ['a word list', 'hf\nmp2\nccsd\n'],
    ['nothing', ''],
  ])('rejects %s', (_, text) => expect(looksLikeMolpro(text)).toBe(false));
});

describe('the command line', () => {
  it('tells the language by name, by content or as it is told', async () => {
    const own = bench({ 'a.molpro': '{hf', 'b.inp': JOB, 'c.inp': 'hf' });
    expect((await own.json('check', 'a.molpro', 'b.inp', 'c.inp')).answer).toMatchObject([
      { language: 'molpro', diagnostics: [{ code: 'unbalanced-brace', line: 1, column: 1 }] },
      { language: 'molpro', diagnostics: [] },
      { language: null, diagnostics: [{ code: 'unknown-language' }] },
    ]);
    const { answer } = await own.json('plan', 'c.inp', '--language', 'molpro');
    expect(answer).toMatchObject({ runs: [{ rd: 'job' }], commands: [{ command: 'hf' }] });
  });
});

describeIf(corpus, 'the public files', () => {
  const textsIn = (...folder) =>
    readdirSync(join(CORPUS, ...folder)).map((name) => ({
      name,
      text: readFileSync(join(CORPUS, ...folder, name), 'utf8'),
    }));

  it.each(textsIn('molpro', 'inputs'))('$name is recognised, quiet and planned', ({ text }) => {
    expect([looksLikeMolpro(text), looksLikeProfile(text)]).toEqual([true, false]);
    expect(findings(text).filter(({ severity }) => /error|warning/.test(severity))).toEqual([]);
    expect(planned(text).molpro.cards.map(({ role }) => role)).toContain('step');
  });

  it.each(textsIn('molpro', 'outputs'))('$name is no input', ({ text }) => {
    expect(looksLikeMolpro(text)).toBe(false);
  });
});
