import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { listLinks } from '#server/languages/shared/analysis';
import { adapter as features } from '#server/languages/molpro';
import { analysed, applied, INPUT, lines, marked, withCursor } from '#test/support/molproLanguage';

const JOB = lines(
  '***,water',
  '! one',
  '! two',
  'geometry={O',
  '  H,O,r',
  '}',
  'basis',
  'default=vdz',
  'end',
  'proc scf',
  '  hf',
  'endproc',
  'do i=1,3',
  '  r=i;scf',
  '  {ccsd(t),maxit=9',
  '   core,1}',
  'enddo',
);

describe('the structure', () => {
  const tree = (entries) =>
    entries.flatMap(({ section, label, span, children }) => [
      `${section} ${label} ${span.line}-${span.endLine}`,
      ...tree(children).map((child) => `  ${child}`),
    ]);

  it('is outlined', () => {
    expect(tree(features.getOutline(analysed(JOB).model, INPUT))).toEqual([
      'title water 1-1',
      'data geometry 4-6',
      'data basis 7-9',
      'procedure scf 10-12',
      '  step hf 11-11',
      'block do 13-17',
      '  step scf 14-14',
      '  step ccsd(t) 15-16',
    ]);
  });

  it('of a procedure in braces holds its steps', () => {
    const { model: input } = analysed('p={hf\n{mp2}}\nproc q{\nuhf}');
    expect(tree(features.getOutline(input, INPUT))).toEqual([
      'procedure p 1-2',
      '  step hf 1-1',
      '  step mp2 2-2',
      'procedure q 3-4',
      '  step uhf 4-4',
    ]);
  });

  it('folds, with closing lines left in view', () => {
    const folds = features.getFolds(analysed(JOB).model, INPUT);
    const shown = folds.map(
      ({ line, endLine, isComment }) => `${line}-${endLine}${isComment ? '!' : ''}`,
    );
    expect(shown).toEqual(['2-3!', '4-5', '7-8', '10-11', '13-16', '15-16']);
  });
});

describe('go to definition', () => {
  it.each([
    ['geometry={H;H,1,R¦}\na=1, r=2', ['a=1, «r»=2']],
    ['do i=1,2\ne(¦i)=1\nenddo', ['do «i»=1']],
    ['e(1)=1;e(2)=2;show,¦e', ['«e»(1)', '«e»(2)']],
    ['$m=hf\ntext,$¦m', ['$«m»=hf']],
    ['set,charge=1\nx=char¦ge', ['«charge»=1']],
    ['run-¦it\nproc run-it\nendproc', ['proc «run-it»']],
    ['optg,procedure=¦p\np={hf}', ['«p»={']],
    ['m=1\ntext,the ¦m', []],
    ['gthresh,energy=1\nx=ener¦gy', []],
  ])('in %j', (markedText, expected) => {
    const { text, at, input } = withCursor(markedText);
    const targets = features.findDefinitions(input, at).map((span) => marked(text, span));
    expect(targets).toEqual(expected.map((part) => expect.stringContaining(part)));
  });

  it.each(['include ¦a', 'include a\ninclude a\nx=¦r'])('leads to another file in %j', (text) => {
    const { at, input } = withCursor(text, { a: 'r=1' });
    expect(features.findDefinitions(input, at).map(({ file }) => basename(file))).toEqual(['a']);
  });

  it('has links for the files that are there', () => {
    const analysis = analysed('include a\ninclude b\ngeometry=c', { a: '', c: '' });
    expect(listLinks(analysis, INPUT).map(({ path }) => basename(path))).toEqual(['a', 'c']);
  });
});

describe('hover', () => {
  const hover = (text) => {
    const { input, at } = withCursor(text);
    return features.getHover(input, at)?.markdown;
  };

  it.each([
    ['memory,5¦00,m', '500,000,000 words are **4 GB** (3.73 GiB, 4,000,000,000 bytes) for each'],
    ['¦memory,total=1.5G', 'total: 1,500,000,000 words are **12 GB**'],
    ['mem¦ory,500', 'words or megawords'],
    ['{DF-CC¦SD(T)-F12}', 'coupled cluster'],
    ['{hf;w¦f,2,1}', 'wf,electrons,symmetry,spin'],
    ['do i=1,2\nend d¦o', 'Ends a loop'],
    ['*¦**,a', 'title'],
    ['p={hf}\n¦p', 'defined on line 1'],
    ['r=2*a\nx=¦r', 'line 1: r\\=2\\*a'],
    ['!io_test length=1g\nio¦test', '| length | 1 GiB |'],
    ['io¦test', 'arguments are not published'],
    ['!io_t¦est jobs=2\niotest', 'With Molpro, only `jobs` and `scratch` apply'],
    ['!io_test len¦gth=1100k\niotest', '**length**: 1 MiB'],
    ['!io_test cache=n¦o\niotest', 'For the built-in engine and fio. With Molpro, only'],
    ['!io_test scratch="[a](b)¦"\niotest', '\\[a\\]\\(b\\)'],
  ])('in %j', (text, expected) => expect(hover(text)).toContain(expected));

  it.each(['! h¦f', 'geometry={H¦f}', '***,h¦f', 'unkn¦own', 'hf\n---\nh¦f'])(
    'has nothing in %j',
    (text) => expect(hover(text)).toBeUndefined(),
  );
});

describe('completion', () => {
  const completions = (markedText) => {
    const { text, input, at } = withCursor(markedText);
    return { text, ...features.getCompletions(input, at) };
  };

  it.each([
    ['¦', 'iotest', 'iotest'],
    ['hf; io¦', 'iotest', 'hf; iotest'],
    ['{¦}', 'multi', '{multi}'],
    ['{hf}\n¦', 'mp2', '{hf}\nmp2'],
    ['df-m¦', 'mp2', 'df-mp2'],
    ['if (a) ex¦', 'exit', 'if (a) exit'],
    ['mine={hf}\nmi¦', 'mine', 'mine={hf}\nmine'],
    ['{multi\n  ¦\n}', 'occ', '{multi\n  occ\n}'],
    ['gprint, ¦', 'cpu', 'gprint, cpu'],
    ['{hf;wf,sp¦}', 'spin=', '{hf;wf,spin=}'],
    ['memory,32,¦', 'm', 'memory,32,m'],
    ['file,2,a,¦', 'new', 'file,2,a,new'],
    ['basis=cc-¦', 'cc-pVTZ', 'basis=cc-pVTZ'],
    ['Bond=1\nx=2*b¦', 'Bond', 'Bond=1\nx=2*Bond'],
    ['r=1\ntext,$¦', 'r', 'r=1\ntext,$r'],
    ['!io¦', 'io_test', '!io_test '],
    ['!io_test ¦', 'length', '!io_test length='],
    ['!io_test jobs=2,ca¦', 'cache', '!io_test jobs=2,cache='],
    ['!io_test cache=¦', 'yes', '!io_test cache=yes'],
  ])('in %j offers %s', (markedText, label, expected) => {
    const { text, span, entries } = completions(markedText);
    const entry = entries.find((candidate) => candidate.label === label);
    expect(applied(text, { edits: [{ span, text: entry.text ?? entry.label }] })).toBe(expected);
  });

  it.each([
    ['{multi;¦}', 'ccsd'],
    ['!io_test jobs=2\n!io_test ¦\niotest', 'jobs'],
    ['memory,¦', 'm'],
  ])('in %j leaves out %s', (text, label) => {
    const labels = completions(text).entries.map((entry) => entry.label);
    expect(labels).not.toEqual([]);
    expect(labels).not.toContain(label);
  });

  it.each([
    'iotest,¦',
    '{iotest;¦}',
    '***,a ¦',
    '!x¦',
    '! io¦',
    'r=1\nocc,1,¦',
    'geometry={\n¦\n}',
    'basis\ns,h,1\n¦\nend',
    '---\n¦',
  ])('offers nothing in %j', (text) => expect(completions(text).entries).toEqual([]));
});

describe('the action that adds settings', () => {
  const SETTINGS = '!io_test length=200m, transfer=512k, seeks=10000, jobs=1, scratch=., cache=no';
  const results = (markedText) => {
    const { text, input, at } = withCursor(markedText);
    const span = { ...at, endLine: at.line, endColumn: at.column };
    return features
      .getRewrites(input, span)
      .filter(({ title }) => title.includes('!io_test'))
      .map((fix) => applied(text, fix));
  };

  it('writes out the defaults above a bare card', () => {
    const [result] = results('hf\n  iot¦est');
    expect(result).toBe(`hf\n  ${SETTINGS}\n  iotest`);
    expect(analysed(result).model.jobs[0].settings).toEqual(
      analysed('iotest').model.jobs[0].settings,
    );
  });

  it('keeps them from an earlier card on the line', () => {
    expect(results('!io_test jobs=2\niotest;iot¦est')).toEqual([
      `!io_test jobs=2\niotest;\n${SETTINGS}\niotest`,
    ]);
  });

  it.each(['!io_test jobs=2\niot¦est', 'h¦f\niotest'])('is not offered in %j', (text) => {
    expect(results(text)).toEqual([]);
  });
});
