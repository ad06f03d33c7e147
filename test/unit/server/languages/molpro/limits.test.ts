import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { describeIf } from '#test/support/needs';
import { EXTREMES } from '#test/support/molproExtremes';
import { codes, findings, planned } from '#test/support/molproLanguage';

/** Through the built command, in a heap too small for an answer that grows with the text. */
async function checked(own, ...names) {
  const env = { NODE_OPTIONS: '--max-old-space-size=200' };
  const { stdout } = await own.start(['check', ...names, '--format', 'json'], { env });
  return JSON.parse(stdout).map(({ diagnostics }) => diagnostics.map(({ code }) => code));
}

describe('beyond a limit there is one clear finding', () => {
  it('for each extreme text', async () => {
    const files = Object.fromEntries(
      EXTREMES.map(({ what, make }) => [`${String(what)}.molpro`, make()]),
    );
    const found = await checked(bench(files), ...Object.keys(files));
    expect(EXTREMES.map(({ what }, index) => [what, found[index]])).toEqual(
      EXTREMES.map(({ what, code }) => [what, [code]]),
    );
  });

  it('for includes that multiply', () => {
    const names = 'abcdefgh'.split('');
    const files = names.map((name, index) => [name, `include ${names[index + 1]}\n`.repeat(20)]);
    expect(codes('include a', Object.fromEntries(files))).toEqual(['limit-exceeded']);
  });
});

describeIf({ isThere: process.platform !== 'win32', what: 'Unix' }, 'a named pipe', () => {
  it('is not waited for', async () => {
    const own = bench({ 'a.molpro': 'include pipe\ngeometry=pipe' });
    await execa('mkfifo', [own.path('pipe')]);
    expect(await checked(own, 'a.molpro')).toEqual([['bad-include', 'bad-include']]);
  });
});

describe('within the limits', () => {
  it('32,768 lines are checked and planned', () => {
    const text = 'r=r+0.1 ! stretch\n{hf;wf,10,1,0}\nccsd(t)\ne(1)=energy*toev\n'.repeat(8_192);
    expect(findings(text)).toEqual([]);
    expect(planned(text).commands).toHaveLength(5 * 8_192);
  });

  it('advice does not crowd out an error', () => {
    const found = codes(`${'mymethod\n'.repeat(5_000)}x=(1`);
    expect([found.length, found.at(-1)]).toEqual([1_001, 'bad-expression']);
  });
});
