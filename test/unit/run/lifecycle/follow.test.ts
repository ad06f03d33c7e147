import { expect, it, onTestFinished, vi } from 'vitest';
import { Store } from '#results/store';
import { followRun, refreshRun } from '#run/lifecycle/follow';
import { ShellTarget } from '#run/targets/shellTarget';
import { TargetError } from '#run/targets/target';
import { bench } from '#test/support/cli';
import { setupFor } from '#test/support/engines';
import { describeIf, linux } from '#test/support/needs';
import { DIRECT, simulated } from '#test/support/simulated';

const PROFILE = `${DIRECT}\nwd=w,sd=sd1\nrd=one,wd=w,iorate=max,elapsed=2\n`;

describeIf(linux, 'A run that another client finishes', () => {
  it.each([
    ['followRun', (active, onUpdate) => followRun(active, new AbortController().signal, onUpdate)],
    ['refreshRun', (active) => refreshRun(active)],
  ])('%s reports no outage when its folder is deleted', async (_, follow) => {
    const { folder, env } = bench();
    vi.stubEnv('BENCHLENS_STATE_DIR', env.BENCHLENS_STATE_DIR);
    onTestFinished(() => {
      vi.restoreAllMocks();
      vi.unstubAllEnvs();
    });
    const store = new Store(folder);
    const final = simulated(PROFILE, () => ({ iops: 1000 }), { id: 'r' });
    const record = { ...final, engine: 'builtin', status: 'running', points: [] };
    store.create(record, { sources: [] });
    vi.spyOn(ShellTarget.prototype, 'follow').mockImplementation(async function* () {
      yield { type: 'over', exitCode: 0 };
    });
    vi.spyOn(ShellTarget.prototype, 'collect').mockImplementation(async () => {
      store.save(final);
      throw new TargetError('unreachable', 'tail: cannot open');
    });
    const address = { name: 'local', settings: { kind: 'local' } };
    const active = {
      run: { id: 'r' },
      address,
      storeRoot: folder,
      record,
      setup: setupFor(PROFILE),
    };
    const outages = [];
    const result = await follow(active, ({ outage }) => outage && outages.push(outage));
    expect([result.status, result.points.length, outages]).toEqual(['completed', 1, []]);
  });
});
