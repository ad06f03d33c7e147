import { describe, expect, test } from 'vitest';
import { getFolds, getOutline } from '#server/languages/vdbench/features/structure';
import { getHighlights } from '#server/languages/vdbench/features/highlights';
import { listLinks } from '#server/languages/shared/analysis';
import { open, pathOf, textAt } from '#test/support/fixture';

/** The feature is asked about the file with the cursor, or else about the profile. */
function answer(fixture, feature, options) {
  const opened = open(fixture, options);
  const entries = feature(opened.profile, opened.cursor?.file ?? opened.file);
  return { entries, textOf: (span) => textAt(opened, span) };
}

describe('the outline', () => {
  // prettier-ignore
  test.each([
    ['general parameters and definitions', 'compratio=2\nsd=a,lun=x\nrd=default', [
      ['general parameters', 'compratio=2', 'compratio=2'],
      ['sd=a', 'lun=x', 'sd=a,lun=x'],
      ['rd=default', '', 'rd=default'],
    ]],
    ['several lines, without their remarks', 'wd=w,sd=(a, # first\n  b)', [['wd=w', 'sd=(a,b)', 'wd=w,sd=(a, # first\n  b)']]],
    ['two on one line', 'sd=a,wd=w,sd=a', [['sd=a', '', 'sd=a'], ['wd=w', 'sd=a', 'wd=w,sd=a']]],
    ['a line that hosts repeat, once', 'hd=a,clients=2\nsd=s$host', [['hd=a', 'clients=2', 'hd=a,clients=2'], ['sd=s$host', '', 'sd=s$host']]],
    ['a nameless one', 'sd=', [['sd=', '', 'sd=']]],
    ['no password', 'fsd=f,cloud=(u,me,secret),files=2', [['fsd=f', 'files=2', 'fsd=f,cloud=(u,me,secret),files=2']]],
    ['only this file', 'sd=a\ninclude=./more\n--- more\nsize=1g\nsd=b', [['sd=a', 'size=1g', 'sd=a']]],
    ['or only the included one', 'sd=a\ninclude=./more\n--- more\nsize=1g\n|sd=b', [['sd=b', '', 'sd=b']]],
  ])('%s', (_, fixture, expected) => {
    const { entries, textOf } = answer(fixture, getOutline);
    expect(entries.map(({ label, detail, span }) => [label, detail, textOf(span)])).toEqual(expected);
  });
});

describe('folding', () => {
  test.each([
    ['nothing of one line', '# a\nsd=a\nwd=w', []],
    ['each section', 'sd=a\n\nsd=b\nwd=w\nwd=v', ['1-3', '4-5']],
    ['a definition inside its section', 'sd=a\nsd=b,\n lun=x\nsd=c', ['1-4', '2-3']],
    ['a list', 'rd=r,forth=(1,\n 2)', ['1-2']],
    ['comments of any sign', '# a\n* b\n/ c\n\n# d\nsd=a', ['1-3 comment']],
    ['all after eof', 'sd=a\neof\nsd=b\n# a\n# b\n', ['2-5 comment']],
  ])('%s', (_, fixture, expected) => {
    const shown = answer(fixture, getFolds).entries.map(
      ({ line, endLine, isComment }) => `${line}-${endLine}${isComment ? ' comment' : ''}`,
    );
    expect(shown).toEqual(expected);
  });
});

describe('links', () => {
  test.each([
    ['a path', '  include=parts/my sds \n--- parts/my sds\n', [['parts/my sds', 'parts/my sds']]],
    ['to where Vdbench looks first', 'include=sds\n--- sds\n--- ../sds\n', [['sds', '../sds']]],
    ['through a variable', 'include=$dir/sds\n--- parts/sds\n', [['$dir/sds', 'parts/sds']]],
    ['none to a missing file', 'include=sds', []],
    ['none in a comment', '#include=sds\n--- sds\n', []],
  ])('%s', (_, fixture, expected) => {
    const opened = open(fixture, { variables: { dir: 'parts' } });
    const links = listLinks(opened.analysis, opened.file).map(({ span, path }) => [
      textAt(opened, span),
      path,
    ]);
    expect(links).toEqual(expected.map(([text, name]) => [text, pathOf(name)]));
  });
});

describe('semantic tokens', () => {
  // prettier-ignore
  test.each([
    ['a definition and a reference', 'sd=a\nwd=w\nsd=a', 'sd:keyword a:class! wd:keyword w:class! sd:property a:class'],
    ['a template', 'rd=default,el=5', 'rd:keyword default:keyword el:property'],
    ['only known keywords', 'sd=a,rdpct=5,lun=x', 'sd:keyword a:class! lun:property'],
    ['only names that exist', 'wd=w1\nrd=r,wd=(w1-w2,\n w*,v*)', 'wd:keyword w1:class! rd:keyword r:class! wd:property w1:class w*:class'],
    ['variables', 'sd=a,lun=$dir/x,size=!size', 'sd:keyword a:class! lun:property $dir:variable size:property !size:variable'],
    ['a variable with no value in a name', 'sd=a$n', 'sd:keyword $n:variable'],
    ['a line that hosts repeat, once', 'hd=a,clients=2\nsd=s$host,lun=x', 'hd:keyword a:class! clients:property sd:keyword lun:property'],
    ['an included file', 'sd=a\ninclude=./more\n--- more\n|size=1g', 'size:property'],
    ['nothing that is not read', '# sd=a\neof\nsd=b', ''],
  ])('%s', (_, fixture, expected) => {
    const { entries, textOf } = answer(fixture, getHighlights, { variables: { dir: '/long/path' } });
    const shown = entries.map(({ span, type, isDeclaration }) => `${textOf(span)}:${type}${isDeclaration ? '!' : ''}`);
    expect(shown.join(' ')).toBe(expected);
  });
});
