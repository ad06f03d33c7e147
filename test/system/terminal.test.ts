// What the command shows on a real pseudo-terminal.
import { expect, it } from 'vitest';
import { atTerminal } from '#test/support/account';
import { bench, BENCHLENS } from '#test/support/cli';
import { loopDevice, root } from '#test/support/devices';
import { describeIf, linux, onPath } from '#test/support/needs';
import { screenAfter } from '#test/support/screen';

const script = { isThere: linux.isThere && onPath('script'), what: "util-linux's script" };
const RUN = ['run', 'p.vdb', '--engine=builtin'];

const profile = (rd, sd = 'lun=a.dat,size=1m') =>
  `sd=s,${sd}\nwd=w,sd=s,rdpct=0\nrd=a_long_name_for_a_small_terminal,wd=w,iorate=50,interval=1,${rd}`;

function start(place, args, { columns = 40, term = 'xterm' } = {}) {
  const shell = `stty cols ${columns} rows 24; TERM=${term} exec "$@"`;
  return atTerminal(place, args, ['sh', '-c', shell, 'sh', process.execPath, BENCHLENS]);
}

const BAR = /[█░]|s left|time left|finishing|\^C/;

describeIf(script, 'On a terminal', () => {
  it('a run shows a bar that fits, and leaves only its notes and its result', async () => {
    const terminal = start(bench({ 'p.vdb': profile('elapsed=2') }), [...RUN, '--format=json']);
    const { shown, exitCode } = await terminal.ended;
    expect(exitCode).toBe(0);
    const frames = [...shown.matchAll(/\[\?7l([^]*?)\p{Cc}\[\?7h/gu)].map(([, frame]) => frame);
    expect(frames.join()).toMatch(/a_long_name.*…\r\n[█░]{10} about \d s left/);
    expect(
      frames.flatMap((frame) => frame.split('\r\n')).filter((line) => line.length > 39),
    ).toEqual([]);
    const [, before, json] = /^([^]*?)^(\{[^]*)/m.exec(screenAfter(shown));
    expect(before).toMatch(/^(Note: .*\n)+Run \S+: 1 point.*\n$/);
    expect(JSON.parse(json).status).toBe('completed');
  });

  it('Ctrl-C removes the bar', async () => {
    const terminal = start(bench({ 'p.vdb': profile('elapsed=600') }), RUN);
    await terminal.sees(/about \d+ min.* left/);
    terminal.press('\x03');
    const { shown, exitCode } = await terminal.ended;
    expect(exitCode).toBe(130);
    expect(screenAfter(shown)).toMatch(/^Run .*\nCancelling the run/m);
    expect(screenAfter(shown)).not.toMatch(BAR);
    expect(screenAfter(shown).match(/^Note: .*(page cache|not storage)/gm)).toHaveLength(1);
  });

  it('one that cannot move its cursor gets plain lines', async () => {
    const terminal = start(bench({ 'p.vdb': profile('elapsed=600') }), RUN, { term: 'dumb' });
    await terminal.sees(/^a_long_name.* left\r$/m);
    terminal.press('\x03');
    expect((await terminal.ended).shown).not.toMatch(/\[J|[█░]/);
  });
});

describeIf(
  { isThere: script.isThere && root.isThere, what: `${script.what} and ${root.what}` },
  'The question about a device',
  () => {
    it('takes its name as it is shown, and nothing else', async () => {
      const place = bench();
      const { device } = loopDevice(place, 'disk');
      place.write('p.vdb', profile('elapsed=2', `lun=${device},openflags=o_direct`));
      const prompt = new RegExp(`data on ${device} [^]*Type ${device} to continue: `);
      const declined = start(place, RUN);
      await declined.answer(prompt, 'yes');
      expect((await declined.ended).shown).toMatch(/counts as no[^]*You did not consent/);
      const accepted = start(place, RUN);
      await accepted.answer(prompt, device);
      expect((await accepted.ended).exitCode).toBe(0);
    });
  },
);
