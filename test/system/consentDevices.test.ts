import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { execa, execaSync } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { bench, saying } from '#test/support/cli';
import {
  attach,
  loopDevice,
  makeFileSystem,
  mount,
  partitionOf,
  root,
} from '#test/support/devices';
import { describeIf } from '#test/support/needs';
import { digestOf, profile, reasonIn } from '#test/support/profiles';

function run(place, lun, { wd = 'rdpct=0', allows = true } = {}) {
  place.write('p.vdb', profile({ sd: `lun=${lun},openflags=o_direct`, wd }));
  const consent = allows ? ['--allow-write', lun] : [];
  return place.json('run', 'p.vdb', '--engine=builtin', ...consent);
}

async function expectInUse(place, lun, why) {
  const outcome = await run(place, lun);
  expect(outcome.exitCode).toBe(1);
  expect(reasonIn(outcome)).toMatchObject({ code: 'in-use', line: 1 });
  expect(reasonIn(outcome).message).toMatch(why);
}

describeIf(root, 'Consent for block devices', () => {
  it('reads one without asking', async () => {
    const place = bench();
    const { device } = loopDevice(place, 'disk');
    makeFileSystem(device);
    const before = digestOf(device);
    expect((await run(place, device, { wd: 'rdpct=100', allows: false })).exitCode).toBe(0);
    expect(digestOf(device)).toBe(before);
  });

  it('asks before a write, also through a link, and shows what would be lost', async () => {
    const place = bench();
    const { device } = loopDevice(place, 'disk');
    makeFileSystem(device);
    symlinkSync(device, place.path('innocent.dat'));
    const before = digestOf(device);
    for (const lun of [device, 'innocent.dat']) {
      const { code, message } = reasonIn(await run(place, lun, { allows: false }));
      expect(code).toBe('needs-consent');
      expect(message).toContain(`Destroy all data on ${device}`);
      expect(message).toMatch(/Model: .*disk.img[^]*Size: 16 MiB[^]*ext4 "precious data" on loop/);
    }
    expect(digestOf(device)).toBe(before);
  });

  it('writes after consent, but not to the first block, and asks again next time', async () => {
    const place = bench();
    const { device } = loopDevice(place, 'disk', 1);
    const { answer } = await run(place, device, { wd: 'rdpct=0,seekpct=0,xfersize=64k' });
    expect(answer.status).toBe('completed');
    expect(readFileSync(device).findIndex((byte) => byte !== 0) >> 16).toBe(1);
    expect(reasonIn(await run(place, device, { allows: false })).code).toBe('needs-consent');
  });

  it('refuses one that is mounted, behind a link too, and its image', async () => {
    const place = bench();
    const { device, image } = loopDevice(place, 'disk');
    makeFileSystem(device);
    mount([device], place.path('mounted'));
    symlinkSync(device, place.path('link'));
    await expectInUse(place, device, /it is mounted on .*mounted/);
    await expectInUse(place, 'link', /it is mounted on/);
    await expectInUse(place, image, `it is attached to ${device}`);
    await expectInUse(place, attach(image), `its image is attached to ${device}`);
  });

  it('names the process whose mount namespace still has the mount', async () => {
    const place = bench({ 'mounted/.keep': '' });
    const { device } = loopDevice(place, 'disk');
    makeFileSystem(device);
    const script = 'mount "$0" "$1" && echo ready >&2 && exec cat';
    const holder = execa('unshare', ['-m', 'sh', '-c', script, device, place.path('mounted')]);
    try {
      await saying(holder, /ready/);
      const where = `mounted in the mount namespace of cat \\(process ${holder.pid}\\).*nsenter`;
      await expectInUse(place, device, new RegExp(where));
    } finally {
      holder.stdin.end();
      await holder;
    }
  });

  it('refuses one with a mounted partition', async () => {
    const place = bench();
    const { device, name } = loopDevice(place, 'disk');
    const partition = partitionOf(device);
    makeFileSystem(partition);
    mount([partition], place.path('mounted'));
    await expectInUse(place, device, `its partition ${name}p1 is mounted`);
  });

  it('refuses one that the kernel has claimed, where no mount table shows it', async () => {
    const place = bench();
    const { device } = loopDevice(place, 'disk');
    const claim = `const fs = require('fs');
      fs.openSync(process.argv[1], fs.constants.O_EXCL);
      console.error('claimed');
      process.stdin.resume();`;
    const holder = execa(process.execPath, ['-e', claim, device]);
    onTestFinished(async () => {
      holder.stdin.end();
      await holder;
    });
    await saying(holder, /claimed/);
    await expectInUse(place, device, /the kernel has claimed it/);
  });

  it('refuses one that is swap', async ({ skip }) => {
    const place = bench();
    const { device } = loopDevice(place, 'disk');
    execaSync('mkswap', [device]);
    if (execaSync('swapon', [device], { reject: false }).failed) skip('This kernel has no swap.');
    onTestFinished(() => void execaSync('swapoff', [device]));
    await expectInUse(place, device, /in use as swap/);
  });

  it.each([
    ['another device', ({ other, repoint }) => repoint(other.device)],
    ['a new file system', ({ first }) => makeFileSystem(first.device)],
  ])('refuses %s in the place of what was consented to', async (_, swap) => {
    const place = bench({
      'ahead.vdb': profile({ rd: 'elapsed=600' }),
      'p.vdb': profile({ sd: 'lun=disk,openflags=o_direct' }),
    });
    const [first, other] = [loopDevice(place, 'first'), loopDevice(place, 'other')];
    const repoint = (device) => {
      symlinkSync(device, place.path('new'));
      renameSync(place.path('new'), place.path('disk'));
    };
    repoint(first.device);
    await saying(place.start(['run', 'ahead.vdb', '--engine=builtin']), /rd1/);
    const queued = place.start(['run', 'p.vdb', '--engine=builtin', '--allow-write=disk']);
    await saying(queued, /--allow-write covers/);

    swap({ first, other, repoint });
    const before = [first, other].map(({ device }) => digestOf(device));
    await place.start(['cancel']);
    const { exitCode, stderr } = await queued;
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/It has changed since you consented/);
    expect([first, other].map(({ device }) => digestOf(device))).toEqual(before);
  });
});
