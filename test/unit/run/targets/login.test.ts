import { expect, it, onTestFinished, vi } from 'vitest';
import { Login } from '#run/targets/login';
import { TargetError } from '#run/targets/target';

it('tries a refused login less and less often, until one succeeds', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const login = new Login();
  const refuse = () => login.refuse({ name: 'lab' }, new TargetError('refused-key', 'No.'), 60_000);
  const isRefused = () => {
    try {
      login.throwIfRefused();
      return false;
    } catch {
      return true;
    }
  };
  const measurePauseMinutes = () => {
    let minutes = 0;
    for (refuse(); isRefused(); minutes++) vi.advanceTimersByTime(60_000);
    return minutes;
  };
  expect(Array.from({ length: 8 }, measurePauseMinutes)).toEqual([1, 2, 4, 8, 16, 32, 64, 64]);
  login.accept(new Map(), 'nothing');
  expect(measurePauseMinutes()).toBe(1);
});
