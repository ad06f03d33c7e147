// The rulings that need no real device.
import { describe, expect, it } from 'vitest';
import { decideAccess, isPartlyGuarded, grantCovers } from '#run/preflight/rules';
import { lastingIdentity } from '#run/preflight/knownData';
import { findUnsafeOpenFlags } from '#run/preflight/openFlags';
import { listPathUses } from '#run/preflight/uses';
import { createJob } from '#run/job';
import { planned } from '#test/support/records';

const TREES = `fsd=default,depth=1,width=2,files=4,size=1m
fsd=from,anchor=/a
fsd=to,anchor=/b
fwd=reader,fsd=from,operation=read
fwd=copier,fsd=from,operation=copy,target=to
rd=default,fwdrate=max,elapsed=2
rd=read,fwd=reader
rd=format,fwd=reader,format=yes
rd=copy,fwd=copier`;

const TREE = {
  kind: 'directory',
  size: 9,
  stamp: 'x',
  isReadable: true,
  isWritable: true,
  uses: [],
};
const DISK = { serial: 'S1', model: 'M', size: 9, signatures: 'sdb TYPE=xfs UUID=1' };
const disk = (changes = {}) => {
  const device = { ...DISK, ...changes };
  return {
    kind: 'block',
    realPath: '/dev/sdb',
    device,
    generation: device.serial,
    stamp: JSON.stringify(device),
  };
};

describe('An existing tree', () => {
  it.each([
    ['read', { '/a': 'reads' }],
    ['format', { '/a': 'overwrites' }],
    ['copy', { '/b': 'overwrites' }],
  ])('in rd=%s', (rd, verdicts) => {
    const uses = listPathUses(createJob(planned(TREES), { rds: [rd] }));
    const ruled = uses.map((use) => [
      use.path,
      decideAccess(use, { ...TREE, realPath: use.path }, false).verdict,
    ]);
    expect(Object.fromEntries(ruled)).toMatchObject(verdicts);
    expect(uses.every(({ role, size }) => role === 'anchor' && size === 8 * 1024 ** 2)).toBe(true);
  });

  it.each([
    ['a format', 'files=500001', 'format', 'xfs', true],
    ['a million files', 'files=500000', 'format', 'xfs', false],
    ['a small totalsize', 'files=500001,totalsize=1g', 'format', 'xfs', false],
    ['a run of one point', 'files=500001', 'copy', 'xfs', false],
    ['a network file system', 'files=500001', 'format', 'nfs', false],
  ])('needs consent for a partial search or not: %s', (_, files, rd, fileSystemType, expected) => {
    const job = createJob(planned(TREES.replace('files=4', files)), { rds: [rd] });
    const facts = { ...TREE, fileSystemType };
    expect(listPathUses(job).some((use) => isPartlyGuarded(use, facts))).toBe(expected);
  });

  it('that a copy goes to is part of the fingerprint', () => {
    const last = (text) => planned(text).runs.at(-1).fingerprint;
    expect(last(TREES.replace('/b', '/c'))).not.toBe(last(TREES));
  });
});

describe('Consent for a device', () => {
  it('lasts while its serial, partition, size and signatures do', () => {
    const changes = [{}, { serial: 'S2' }, { partition: '2' }, { size: 1 }, { signatures: '' }];
    expect(new Set(changes.map((change) => lastingIdentity(disk(change)))).size).toBe(5);
    expect(lastingIdentity(disk({ serial: undefined }))).toBeUndefined();
  });

  it.each([{ readers: ['qemu (process 9)'] }, { unchecked: ['Some processes are hidden.'] }])(
    'is neither remembered nor recalled with %j',
    (doubt) => expect(lastingIdentity({ ...disk(), ...doubt })).toBeUndefined(),
  );

  it('does not cover a check that has failed since the question', () => {
    const grant = { machine: 'm', facts: disk(), isBeingWritten: false };
    expect(grantCovers(grant, 'm', { ...disk(), unchecked: ['It did not finish.'] })).toBe(false);
  });

  it('outlasts the run ahead wiping it, but not a new file system or another disk', () => {
    const holds = (isBeingWritten, change) =>
      grantCovers({ machine: 'm', facts: disk(), isBeingWritten }, 'm', disk(change));
    expect([holds(false, {}), holds(true, { signatures: '' })]).toEqual([true, true]);
    expect(holds(false, { signatures: '' })).toBe(false);
    expect(holds(true, { signatures: 'sdb TYPE=ext4 UUID=2' })).toBe(false);
    expect(holds(true, { signatures: '', serial: 'S2' })).toBe(false);
  });
});

describe('A number in openflags', () => {
  const reason = (sd, processor, rd = '') => {
    const text = `sd=s,lun=a,openflags=${sd}\nwd=w,sd=s\nrd=r,wd=w,iorate=9${rd}`;
    const probe = { platform: 'linux', os: `Linux 6.8.0 ${processor}` };
    return findUnsafeOpenFlags(createJob(planned(text), {}), probe)[0]?.message ?? 'accepted';
  };

  it.each([
    ['0x4000', 'x86_64', /^accepted/],
    ['(o_direct,0x101000)', 'aarch64', /^accepted/],
    ['0x20000', 'ppc64le', /^accepted/],
    ['0x4000', 'aarch64', /includes O_DIRECTORY/],
    ['0x200', 'x86_64', /O_TRUNC/],
    ['(o_direct,0X4200)', 'x86_64', /O_TRUNC/],
    ['0x402', 'x86_64', /O_RDWR and O_APPEND/],
    ['0x400000', 'x86_64', /cannot tell what it means/],
    ['0x100000000', 'x86_64', /cannot tell/],
    ['512', 'x86_64', /cannot tell/],
    ['0x4000', 'sparc64', /cannot tell what it means on Linux 6.8.0 sparc64/],
  ])('such as %s, on %s', (flags, processor, expected) => {
    expect(reason(flags, processor)).toMatch(expected);
  });

  it('counts also where the rd replaces it', () => {
    expect(reason('0x200', 'x86_64', ',openflags=o_direct')).toMatch(/O_TRUNC/);
  });
});
