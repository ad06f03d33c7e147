import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  createQueueLease,
  deleteQueuedRun,
  findChange,
  queuedRuns,
  storeQueuedRun,
} from '#run/queued';
import { bench } from '#test/support/cli';
import { profile } from '#test/support/profiles';
import { planned } from '#test/support/records';

const SECRET = 'tr0ub4dor-and-3';
const address = { name: 'lab', settings: { kind: 'ssh', host: 'lab' } };
const plan = planned(profile());
const withSecret = { ...plan, variables: { password: SECRET } };

function queue(side) {
  const folder = bench().env.BENCHLENS_STATE_DIR;
  vi.stubEnv('BENCHLENS_STATE_DIR', folder);
  const lease = createQueueLease('a');
  onTestFinished(() => {
    lease.release();
    vi.unstubAllEnvs();
  });
  const sides = [{ name: '', variables: {}, setup: [], plan, address, ...side }];
  storeQueuedRun('a', { uri: 'file:///p.vdb', path: '/p.vdb', request: {}, sides }, lease);
  const readFiles = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
      .join();
  return { kept: queuedRuns.get('a'), readFiles };
}

describe('A queued run', () => {
  it('keeps its plan, belongs to one client, and leaves nothing behind', () => {
    const { kept, readFiles } = queue({});
    expect(kept.sides[0].plan).toEqual(plan);
    expect(createQueueLease('a').take()).toBe(false);
    deleteQueuedRun('a');
    expect(readFiles()).toBe('');
  });

  it.each([
    ['a variable', { plan: withSecret }, 1],
    ['the text', { plan: planned(`# curl --password ${SECRET}\n${profile()}`) }, 1],
    ["a side's value", { plan: withSecret, variables: { password: SECRET } }, undefined],
    ['a set-up command', { setup: [`array-cli --password ${SECRET} cache off`] }, undefined],
  ])('keeps no secret of %s', (_, side, sides) => {
    const { kept, readFiles } = queue(side);
    expect(kept.sides?.length).toBe(sides);
    expect(readFiles()).not.toContain(SECRET);
  });

  it('tells what has changed since', () => {
    const [side] = queue({ plan: withSecret }).kept.sides;
    const moved = (more) => ({ ...address, settings: { ...address.settings, ...more } });
    expect(findChange(side, withSecret, address)).toBeUndefined();
    const edited = { ...planned(profile({ wd: 'rdpct=0' })), variables: withSecret.variables };
    expect(findChange(side, edited, address)).toBe('the profile or a variable');
    for (const more of [{ host: 'prod' }, { workDir: '/data' }, { sudo: true }, { port: 2222 }])
      expect(findChange(side, withSecret, moved(more))).toBe('the target lab');
  });
});
