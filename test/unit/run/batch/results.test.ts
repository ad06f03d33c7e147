import { expect, it } from 'vitest';
import { clientCpu } from '#results/quality/clientCpu';
import { setupKey } from '#results/repeats';
import { profile } from '#test/support/profiles';
import { recorded } from '#test/support/records';

function onNode(host, identity, path) {
  const job = { id: '1', node: host, cpus: 2 };
  const environment = { host, cpus: 64, job, devices: [{ name: 'a.dat', path, identity }] };
  return recorded(profile(), [1000], { environment });
}

it('batch jobs are repeats only on one node and one storage, whatever their paths', () => {
  const keyOf = (...words) => setupKey(onNode(...words), onNode(...words).points[0]);
  expect(keyOf('n1', 'ssd', '/tmp/11')).toBe(keyOf('n1', 'ssd', '/tmp/12'));
  expect(keyOf('n1', 'ssd', '/tmp/11')).not.toBe(keyOf('n1', 'hdd', '/tmp/11'));
  expect(keyOf('n1', 'ssd', '/tmp/11')).not.toBe(keyOf('n2', 'ssd', '/tmp/11'));
});

it.each([
  [1.5, false],
  [3, true],
  [10, false],
])('a job with 2 of 64 processors that uses %d%% of all is CPU-bound: %s', (ownCpuPct, isBound) => {
  const record = onNode('n1');
  const point = { ...record.points[0], machines: [{ ownCpuPct }] };
  expect(clientCpu.findWarning(point, record) !== undefined).toBe(isBound);
});
