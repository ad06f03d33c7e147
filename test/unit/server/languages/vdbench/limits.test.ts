// Through the built command, in a heap too small for an answer that grows with what a text asks for.
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { EXTREMES, repeated, soundProfile } from '#test/bench/profiles.mjs';
import { bench } from '#test/support/cli';
import { describeIf } from '#test/support/needs';
import { codes, findings, lines, planned, raw, RD, SD, WD } from '#test/support/vdbenchLanguage';

async function checked(own) {
  const env = { NODE_OPTIONS: '--max-old-space-size=200' };
  const { stdout } = await own.start(['check', 'extreme.vdb', '--format', 'json'], { env });
  return JSON.parse(stdout)[0].diagnostics;
}

describe('beyond a limit there is one clear finding', () => {
  it.each(EXTREMES)('$what', async ({ make, code }) => {
    expect(await checked(bench({ 'extreme.vdb': make() }))).toMatchObject([{ code }]);
  });

  it("also for an editor's buffer", () => {
    expect(codes(`${raw()}#${'x'.repeat(9_000_000)}`)).toEqual(['unreadable-file']);
  });

  it('and a plan with too many pairs is refused', () => {
    const sds = 'sd=s,lun=a,openflags=o_direct,count=(1,1000)';
    const text = lines(sds, 'wd=w,sd=s*', `${RD},forthreads=(1-1000,1)`);
    expect(() => planned(text)).toThrow('at most 250,000 pairs');
  });
});

describeIf({ isThere: process.platform !== 'win32', what: 'Unix' }, 'an include', () => {
  const refusal = { code: 'bad-include', message: expect.stringContaining('a device or a pipe') };

  it('of a named pipe is not waited for', async () => {
    const own = bench({ 'extreme.vdb': raw({ top: 'include=./pipe' }) });
    await execa('mkfifo', [own.path('pipe')]);
    expect(await checked(own)).toMatchObject([refusal]);
  });

  it('of a device is not read', async () => {
    const own = bench({ 'extreme.vdb': raw({ top: 'include=/dev/null' }) });
    expect(await checked(own)).toMatchObject([refusal]);
  });
});

describe('within the limits', () => {
  it('32,768 lines are checked and planned', () => {
    const text = `# Comments do not count.\n${soundProfile(32_768)}`;
    expect(findings(text)).toEqual([]);
    expect(planned(text).runs).toHaveLength(10_924);
  });

  it('thousands of warnings do not crowd out an error', () => {
    const odd = repeated(3000, (n) => `wd=w${n},sd=s,rdpct=150\n`);
    const found = codes(lines(SD, odd, WD, `${RD},elapsed=30s`));
    expect(found.filter((code) => code === 'out-of-range')).toHaveLength(1000);
    expect(found).toContain('invalid-value');
  });
});
