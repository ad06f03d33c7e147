import { expect, it } from 'vitest';
import { isSameRunsFolder } from '#run/hosts/parts';

it.each([
  ['/var/tmp/benchlens-1000', '/var/tmp/benchlens-0', true],
  ['/data/runs/', '/data/runs-root', true],
  ['/var/tmp/benchlens-1000', '/var/tmp/benchlens-1001', false],
  ['/data/runs', '/var/tmp/benchlens-0', false],
])('takes the runs in %s and in %s for one queue: %s', (one, other, expected) => {
  const at = (runsFolder, host = 'lab') => ({ host, runsFolder });
  expect(isSameRunsFolder(at(one), at(other))).toBe(expected);
  expect(isSameRunsFolder(at(other), at(one))).toBe(expected);
  expect(isSameRunsFolder(at(one, 'two'), at(other))).toBe(false);
});
