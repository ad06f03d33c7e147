import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { lines, raw, RD, SD, WD } from '#test/support/vdbenchLanguage';

const codesIn = ({ diagnostics }) => diagnostics.map(({ code }) => code);

describe('benchlens check', () => {
  it('answers for each file in order, with positions from 1, and fails on an error', async () => {
    const own = bench({ 'b.vdb': raw({ sd: 'threds=4' }), profile: raw() });
    const { answer, exitCode } = await own.json('check', 'b.vdb', 'profile');
    const diagnostic = {
      severity: 'error',
      code: 'unknown-keyword',
      message: expect.stringContaining('Did you mean threads?'),
      line: 1,
      column: 43,
      endLine: 1,
      endColumn: 49,
    };
    expect(answer).toEqual([
      { file: 'b.vdb', language: 'vdbench', diagnostics: [diagnostic] },
      { file: 'profile', language: 'vdbench', diagnostics: [] },
    ]);
    expect(exitCode).toBe(1);
  });

  it('prints text for people, and succeeds with warnings', async () => {
    const own = bench({ 'a.vdb': raw({ wd: 'rdpct=70%' }) });
    const { stdout, exitCode } = await own.start(['check', 'a.vdb']);
    expect(stdout).toMatch(/a\.vdb:2:17: warning.*every I\/O is a write/);
    expect(stdout).toContain('1 file checked: 0 errors, 1 warning.');
    expect(exitCode).toBe(0);
  });

  it('shows a finding of an included file on the include line', async () => {
    const own = bench({ 'a.vdb': lines('#', 'include=./sds', WD, RD), sds: `${SD},threds=4` });
    const { answer } = await own.json('check', 'a.vdb');
    expect(answer[0].diagnostics).toMatchObject([{ code: 'unknown-keyword', line: 2 }]);
  });

  it('exits with 2 for a file that it cannot read, and still checks the others', async () => {
    const { answer, exitCode } = await bench({ 'a.vdb': raw() }).json('check', 'b.vdb', 'a.vdb');
    expect(answer.map(codesIn)).toEqual([['unreadable-file'], []]);
    expect(exitCode).toBe(2);
  });

  it.each([[[]], [['a.vdb', '--var', 'size']], [['a.vdb', '--format', 'xml']]])(
    'exits with 2 for the usage %j',
    async (args) => {
      const { exitCode } = await bench({ 'a.vdb': raw() }).start(['check', ...args]);
      expect(exitCode).toBe(2);
    },
  );

  it('takes a file of unknown content only with --language', async () => {
    const own = bench({ notes: 'validate=yes\n' });
    const guessed = await own.json('check', 'notes');
    const told = await own.json('check', 'notes', '--language', 'vdbench');
    expect([guessed.exitCode, ...codesIn(guessed.answer[0])]).toEqual([2, 'unknown-language']);
    expect([told.exitCode, ...codesIn(told.answer[0])]).toEqual([0, 'no-run']);
  });

  it('refuses an unused --var, but no unused variable of benchlens.json', async () => {
    const own = bench({ 'a.vdb': raw(), 'benchlens.json': { variables: { spare: '1' } } });
    const { answer } = await own.json('check', 'a.vdb', '--var', 'extra=1');
    expect(answer[0].diagnostics).toMatchObject([
      { code: 'unused-variable', message: expect.stringContaining('extra') },
    ]);
  });

  it('takes the version and the disabled findings from benchlens.json and from options', async () => {
    const own = bench({
      'deep/a.vdb': raw({ top: 'timeout=30', wd: 'rdpct=150', rd: 'elapsed=2' }),
      'benchlens.json': { vdbenchVersion: '5.04.06', disabledFindings: ['short-run'] },
    });
    const options = ['--vdbench-version', '5.04.07', '--disable', 'out-of-range'];
    const configured = await own.json('check', 'deep/a.vdb');
    const overridden = await own.json('check', 'deep/a.vdb', ...options);
    expect(codesIn(configured.answer[0])).toEqual(['too-new', 'out-of-range']);
    expect(codesIn(overridden.answer[0])).toEqual([]);
  });

  it('reports a damaged benchlens.json', async () => {
    const own = bench({ 'a.vdb': raw(), 'benchlens.json': '{ "variables": ' });
    const { answer, exitCode } = await own.json('check', 'a.vdb');
    expect([exitCode, ...codesIn(answer[0])]).toEqual([2, 'bad-configuration']);
  });

  it.each([
    [{ defaulttarget: 'lab' }, 'bad-configuration', 'Did you mean "defaultTarget"?'],
    [{ targets: { a: { kind: 'local', workdir: 'x' } } }, 'bad-configuration', '"workDir"?'],
    [
      { targets: { a: { kind: 'local', hosts: { '*': { sshargs: [] } } } } },
      'bad-configuration',
      '"sshArgs"?',
    ],
    [{ $schema: 'x', colour: 'red' }, 'unknown-setting', '"colour" is not a setting'],
    [
      { targets: { a: { kind: 'local', fio: 'a', _fio: 'b' } } },
      'unknown-setting',
      '"_fio" in targets.a',
    ],
  ])('judges the unknown key of %j', async (configuration, code, words) => {
    const own = bench({ 'a.vdb': raw(), 'benchlens.json': configuration });
    const { answer, exitCode } = await own.json('check', 'a.vdb');
    expect(answer[0].diagnostics).toMatchObject([
      { code, message: expect.stringContaining(words) },
    ]);
    expect(exitCode).toBe(code === 'unknown-setting' ? 0 : 2);
  });

  it('refuses two values for one variable, without showing them', async () => {
    const own = bench({ 'a.vdb': raw() });
    const { stderr, exitCode } = await own.start(['check', 'a.vdb', '--var=a=one', '--var=a=two']);
    expect([exitCode, stderr.split('\n')[0]]).toEqual([
      2,
      'error: --var gives a twice. Give each variable one value.',
    ]);
  });
});

describe('benchlens plan', () => {
  it('gives the runs, their time, the writes and the commands, and does none of it', async () => {
    const text = raw({
      top: 'startcmd="touch started"',
      wd: 'rdpct=$share,xfersize=$block',
      rd: 'elapsed=1m,interval=5,warmup=10,forthreads=(1,2)',
    });
    const own = bench({
      'a.vdb': text,
      'benchlens.json': { variables: { share: 1, block: '8k' } },
    });
    const { answer, exitCode } = await own.json('plan', 'a.vdb', '--var', 'share=70');
    const workloads = [{ wd: 'w', sds: ['s'], rdpct: 70, seekpct: 100, xfersize: 8192 }];
    const run = { rd: 'r', elapsed: 60, interval: 5, warmup: 10, workloads };
    expect(answer).toMatchObject({
      runs: [1, 2].map((threads) => ({ ...run, loops: { threads } })),
      totalSeconds: 140,
      writes: ['create', 'data'].map((kind) => ({ path: 'a.dat', kind })),
      commands: [{ command: 'touch started' }],
    });
    expect(exitCode).toBe(0);
    expect(['started', 'a.dat'].filter((name) => existsSync(own.path(name)))).toEqual([]);
  });

  it('prints text for people', async () => {
    const own = bench({ 'a.vdb': raw({ rd: 'forthreads=(1,2)' }) });
    const { stdout } = await own.start(['plan', 'a.vdb']);
    expect(stdout).toMatch(/threads=1[^]*threads=2[^]*a\.dat/);
  });

  it.each([
    [
      'an error, though it is switched off',
      `# benchlens-ignore-file invalid-value\n${raw({ rd: 'el=x' })}`,
      'invalid-value',
    ],
    ['a variable without a value', raw({ wd: 'rdpct=$share' }), 'undefined-variable'],
    ['a file without an rd', lines(SD, WD), 'no-run'],
  ])('refuses %s', async (_what, text, code) => {
    const { answer, exitCode } = await bench({ 'a.vdb': text }).json('plan', 'a.vdb');
    expect(answer.diagnostics).toMatchObject([{ code }]);
    expect(exitCode).toBe(1);
  });
});
