import { expect, it, onTestFinished, vi } from 'vitest';
import { ProgressDisplay } from '#cli/progress';
import { updateText } from '#report/text/progress';
import { setupFor } from '#test/support/engines';

it('logs the title of a step once, where standard error is not a terminal', () => {
  vi.stubEnv('TERM', 'dumb');
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => {
    write.mockRestore();
    vi.unstubAllEnvs();
  });
  const display = new ProgressDisplay({});
  const show = (title, wait) => display.show({ finished: [], wait, step: { active: {}, title } });
  show('round 1');
  show('round 1');
  show('round 1', 'waiting');
  show('round 1');
  show('round 2');
  display.close();
  expect(write.mock.calls.flat()).toEqual(['Round 1\n', 'Round 1: waiting\n', 'Round 2\n']);
});

it('numbers a point within the whole run, and says which time is that of one step', () => {
  const setup = setupFor(
    'sd=s,lun=d,size=64m\nwd=w,sd=s\nrd=r,wd=w,iorate=max,elapsed=10,forthreads=(1,2,3)',
  );
  const [first, second, third] = setup.job.runs;
  const started = { setup, record: {} };
  const active = { ...started, setup: { ...setup, job: { ...setup.job, runs: [first, second] } } };
  const live = { run: second, index: 1, seconds: 9, upcoming: [] };
  const text = (laterRuns) => updateText(started, { live, step: { active, laterRuns } });
  expect(text(undefined)).toBe('r threads=2 (2 of 3) · starting · 1 s left in this step');
  expect(text([third])).toBe('r threads=2 (2 of 3) · starting · 11 s left');
});
