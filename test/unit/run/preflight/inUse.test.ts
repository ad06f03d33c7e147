import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { explainFault } from '#run/guard';
import { inUseRemedy } from '#run/preflight/inUse';

describe('The next step for storage that is in use', () => {
  it.each([
    ['its partition sdb1 is mounted on /home', /^unmount it$/],
    ['it is part of a mounted btrfs file system', /^unmount it$/],
    ['it is in use as swap', /swapoff/],
    ['its image is attached to /dev/loop3', /losetup -d/],
    ['it is held by md0', /mdadm --stop/],
    ['it is held by dm-2', /LVM volume/],
    ['it is held by bcache0', /device that is built on it/],
    ['it is open for writing in dd (process 7)', /stop the program/],
    ['it is exported over NVMe-oF', /remove the export/],
    ['it belongs to a ZFS pool, which may be imported', /zpool export/],
    ['the kernel has claimed it for a mount in a container', /what has claimed it/],
  ])('fits "%s"', (use, remedy) => expect(inUseRemedy([use])).toMatch(remedy));

  it('exists for every use that the script reports', () => {
    const script = readFileSync('client/src/run/targets/scripts/uses.sh', 'utf8');
    const uses = [...script.matchAll(/emit use "(.*)"/g)].map(([, use]) => use);
    expect(uses.length).toBeGreaterThan(7);
    expect(uses.filter((use) => inUseRemedy([use]) === inUseRemedy(['?']))).toEqual([]);
  });

  it('names each step once', () => {
    const uses = ['sdb1 is mounted on /a', 'sdb2 is mounted on /b', 'sdb3 is in use as swap'];
    expect(inUseRemedy(uses)).toBe('unmount it and turn the swap off (swapoff)');
  });

  it('is also given where the guard stops a run', () => {
    const [{ message }] = explainFault('l0 in-use it is mounted on /a', [
      { name: 'l0', path: '/dev/sdb' },
    ]);
    expect(message).toMatch(/mounted on \/a\. To continue, unmount it, and then resume the run\.$/);
  });
});
