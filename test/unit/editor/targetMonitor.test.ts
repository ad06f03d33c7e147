import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { TargetError } from '#run/targets/target';
import { TargetMonitor } from '#editor/targets/targetMonitor';

const DOWN = new TargetError('unreachable', 'lab cannot be reached.');

function watch(distance) {
  const target = { probes: 0, error: undefined, isMeasuring: false };
  const monitor = new TargetMonitor({
    distance,
    probe: async () => {
      target.probes++;
      if (target.error) throw target.error;
      return { host: `answer ${target.probes}` };
    },
    isMeasuring: () => target.isMeasuring,
    onChange: () => undefined,
  });
  /** Has an occasion in each of these seconds. */
  const pass = async (seconds, occasion = () => monitor.retryIfDue()) => {
    for (let second = 0; second < seconds; second++) {
      vi.setSystemTime(Date.now() + 1000);
      occasion();
      for (let turn = 0; turn < 3; turn++) await Promise.resolve();
    }
  };
  return { target, monitor, pass };
}

describe('A target', () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  it.each([
    ['local', 'urgent', 600],
    ['remote', 'urgent', 120],
    ['remote', 'routine', 20],
    ['cluster', 'urgent', 2],
  ])(
    'that is %s gets, on %s occasions, %i probes in 20 minutes',
    async (distance, occasion, count) => {
      const { target, monitor, pass } = watch(distance);
      await pass(1200, () => void monitor.update(occasion));
      expect([target.probes, monitor.probe.host]).toEqual([count, `answer ${count}`]);
    },
  );

  it('is left alone without an occasion, and while it measures', async () => {
    const { target, monitor, pass } = watch('remote');
    await monitor.update('routine');
    await pass(600);
    target.isMeasuring = true;
    await pass(600, () => void monitor.update('urgent'));
    expect(target.probes).toBe(1);
  });

  it('that is down is tried ever more rarely, and is available once it is back', async () => {
    const { target, monitor, pass } = watch('remote');
    target.error = DOWN;
    await monitor.update('routine');
    await pass(160);
    expect([target.probes, monitor.error]).toEqual([5, DOWN]);
    target.error = undefined;
    await pass(160);
    expect([target.probes, monitor.error]).toEqual([6, undefined]);
  });

  it('that needs a login is tried only by a command', async () => {
    const { target, monitor, pass } = watch('remote');
    target.error = new TargetError('needs-login', 'Log in.');
    await pass(600, () => [monitor.retryIfDue(), monitor.update('urgent')]);
    expect(target.probes).toBe(1);
    target.error = undefined;
    expect(await monitor.require()).toEqual({ host: 'answer 2' });
  });

  it("has the error of a run's lost connection, and of no other failed call", async () => {
    const { monitor } = watch('remote');
    await monitor.update('routine');
    monitor.noteContact(new TargetError('unsupported', 'It cannot.'));
    expect(monitor.error).toBeUndefined();
    monitor.noteContact(DOWN);
    expect(monitor.error).toBe(DOWN);
    monitor.noteContact();
    expect(monitor.error).toBeUndefined();
  });
});
