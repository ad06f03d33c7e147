import { expect, it, onTestFinished, vi } from 'vitest';
import { ProgressDisplay } from '#cli/progress';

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
