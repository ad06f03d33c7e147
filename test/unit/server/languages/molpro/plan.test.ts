import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { buildPlan } from '#server/languages/molpro/planning/plan';
import { fingerprint } from '#common/plan';
import { analysed, lines, marked, planned } from '#test/support/molproLanguage';

const DEFAULTS = { length: 200 * 2 ** 20, transfer: 2 ** 19, seeks: 10_000, jobs: 1, scratch: '.' };

describe('an I/O test', () => {
  it('gives three runs with the default settings', () => {
    const runs = ['SW', 'SR', 'SL'].map((test) => {
      const rd = { test, ...DEFAULTS, cache: false, interval: 1, warmup: 0 };
      const parameters = { rd, wds: [], sds: [] };
      const timing = { elapsed: null, interval: 1, warmup: 0, pause: 0 };
      const names = { rd: test, definition: 'iotest', kind: 'measure' };
      const rest = { loops: {}, workloads: [], parameters, fingerprint: fingerprint(parameters) };
      return { ...names, ...timing, ...rest };
    });
    const plan = planned('***,t\nmemory,32,m\niotest\n---\n');
    expect(plan.runs).toEqual(runs);
    expect(plan).toMatchObject({ language: 'molpro', totalSeconds: 0, commands: [] });
  });

  const text = lines(
    '!io_test length=1000k, scratch="/a b"',
    'memory,32,m',
    '!io_test jobs=2',
    'iotest !io_test cache=yes',
    '{iotest}',
    '!io_test scratch="/a b"',
    'IOTEST,1',
  );

  it('takes the settings since the previous card, and those on its line', () => {
    const firsts = planned(text).runs.filter(({ rd }) => rd === 'SW');
    expect(firsts.map(({ definition, parameters }) => [definition, parameters.rd])).toMatchObject([
      ['iotest', { length: 2 ** 19, scratch: '/a b', jobs: 2, cache: true }],
      ['iotest 2', { ...DEFAULTS, cache: false }],
      ['iotest 3', { ...DEFAULTS, scratch: '/a b' }],
    ]);
  });

  it('has a place, and a write for each scratch directory', () => {
    const { places, writes } = planned(text);
    expect(places).toMatchObject(['iotest', 'iotest 2', 'iotest 3'].map((name) => ({ name })));
    expect(marked(text, places[1].span)).toContain('{«iotest»}');
    expect(marked(text, places[0].settings.jobs)).toContain('«jobs=2»');
    expect(writes).toMatchObject([
      { kind: 'scratch', path: '/a b', rds: ['iotest', 'iotest 3'], span: { line: 1 } },
      { kind: 'scratch', path: '.', rds: ['iotest 2'], span: { line: 5 } },
    ]);
  });
});

describe('any other input', () => {
  it('is one run, placed on its first card', () => {
    const { runs, places, molpro } = planned('!io_test scratch=/s, jobs=2\nbasis=vdz\nhf');
    expect(runs).toMatchObject([{ rd: 'job', definition: 'job' }]);
    const rd = { input: molpro.digest, scratch: '/s', jobs: 2, interval: 1, warmup: 0 };
    expect(runs[0].parameters.rd).toEqual(rd);
    expect(places).toMatchObject([
      { section: 'job', name: 'job', span: { line: 2, endColumn: 6 } },
    ]);
  });

  it('tells its steps from its other cards', () => {
    const text = 'geometry={He}\n{DF-HF;wf,2,1;pop}\ninclude a\n{novel}\np={mp2}\np';
    const { cards } = planned(text, { a: 'ccsd(t)' }).molpro;
    const steps = cards.filter(({ role }) => role === 'step');
    expect(steps.map(({ word }) => word)).toEqual(['df-hf', 'ccsd(t)', 'novel', 'mp2']);
    expect(cards.slice(0, 3).map(({ word }) => word)).toEqual(['geometry', 'df-hf', 'wf']);
  });

  it('brings the files that it names by a relative path', () => {
    const files = { 'sub/A': 'hf', 'w.xyz': 'He', '/lib/b': 'mp2' };
    const text = 'geometry=w.xyz\ninclude ./sub/A\ninclude ./sub/A\ninclude /lib/b\ninclude gone';
    const { molpro, sources } = planned(text, files);
    expect(molpro.files).toEqual([
      { name: 'w.xyz', text: 'He' },
      { name: './sub/A', text: 'hf' },
    ]);
    expect(sources.map(({ path }) => basename(path))).toEqual(['job.inp', 'w.xyz', 'A', 'b']);
  });
});

describe('the digest', () => {
  const digest = (text, files) => planned(text, files).molpro.digest;

  it('ignores comments, blanks and case', () => {
    const loose = '! a\n R = 1 + 2 ! b\n\n{ HF\n OCC 3, 1 }\n---\nnotes';
    expect(digest(loose)).toBe(digest('r=1+2;{hf;occ,3,1}'));
  });

  it.each([
    ['occ,1 2', 'occ,12'],
    ['occ,7 -2', 'occ,7-2'],
    ["s='A'", "s='a'"],
    ['geometry={He}', 'geometry={Ne}'],
  ])('tells %j from %j', (a, b) => expect(digest(a)).not.toBe(digest(b)));

  it.each(['include a', 'geometry=a'])('follows the file of %j', (text) => {
    expect(digest(text, { a: 'He' })).not.toBe(digest(text, { a: 'Ne' }));
  });
});

describe('the cards that need consent', () => {
  const listed = (text, files) => planned(text, files).commands.map(({ command }) => command);

  it.each([
    "***,Bob's disk (new);\nmemory,32,m;{iotest,1,n=2} ! $x; y\n---\nnotes",
    '***,a ! b; c\niotest\n------',
  ])('are none in %j', (text) => expect(listed(text)).toEqual([]));

  it.each([
    ["iotest;system,'ls' ! why", ["system,'ls'"]],
    ['{iotest;other,1}', ['other,1']],
    ['***,a;system,ls', ['***,a;system,ls']],
    ['***,$x', ['***,$x']],
    ['***,a\\\niotest', ['***,a\\']],
    ["***,a'!';system,ls", ["***,a'!';system,ls"]],
    ['memory,$x,m', ['memory,$x,m']],
    ['iotest,/some/path', ['iotest,/some/path']],
    ['iotest,[\nsystem,ls]', ['iotest,[ system,ls]']],
    ['iotest\u001b[2K', ['iotest\ufffd[2K']],
    ['iotest \\ ! a\nsystem,ls', ['iotest system,ls']],
    ['hf\niotest geometry{system,ls;b}', ['hf', 'system,ls; b']],
    ['!\\\n---\nsystem,ls', ['---; system,ls']],
    ['!\r---\nsystem,ls', ['---; system,ls']],
    ['memory=1;iotest=2', ['memory=1', 'iotest=2']],
    ['iotest={system,ls}', ['iotest=', 'system,ls']],
    ['a: if (x) iotest', ['a:', 'if (x)']],
    ['geometry={O ! a\nH,O,1}', ['geometry={O; H,O,1}']],
    ['basis\nsystem,ls\nend', ['basis; system,ls; end']],
    ['iotest\n----x\nsystem,ls', ['----x; system,ls']],
    ['iotest\n---\n***\nsystem,ls', ['---; ***; system,ls']],
    [`iotest !${' '.repeat(1100)}system,ls`, ['! system,ls']],
  ])('in %j', (text, expected) => expect(listed(text)).toEqual(expected));

  it('include those of an included file', () => {
    expect(planned('include a', { a: 'iotest\nSystem,ls' }).commands).toMatchObject([
      { kind: 'card', keyword: 'include', command: 'include a' },
      { kind: 'card', keyword: 'system', command: 'System,ls', span: { line: 2 } },
    ]);
  });
});

describe('there is no plan', () => {
  it.each([
    ['{iotest ! benchlens-ignore unbalanced-brace', 'unbalanced-brace'],
    ['!io_test jobs=0 ! benchlens-ignore bad-io-setting\niotest', 'bad-io-setting'],
  ])('for %j', (text, code) => {
    expect(buildPlan(analysed(text))).toMatchObject({
      obstacles: [{ code }],
      missingVariables: [],
    });
  });

  it('for a faulty setting after more warnings than are kept', () => {
    const text = `${'iotest !io_test jobs=2\n'.repeat(2)}!io_test jobs=0\niotest`;

    expect(buildPlan({ ...analysed(text), findings: [] }).obstacles).toMatchObject([
      { span: { line: 3 } },
    ]);
  });
});
