// What is found before any engine starts, locally and over SSH.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, it } from 'vitest';
import { saying } from '#test/support/cli';
import { loopDevice, makeFileSystem, mount, root } from '#test/support/devices';
import { allTests, describeIf, describeNeeding, program } from '#test/support/needs';
import { digestOf, profile, reasonIn } from '#test/support/profiles';
import { sshd } from '#test/support/sshd';
import { busyBoxTools, mockSysfs } from '#test/support/system';
import { holdOpen, lab, MINE, pauseOf, twoPoints } from '#test/support/guard';

const writing = (lun) => profile({ sd: `lun=${lun},openflags=o_direct`, wd: 'rdpct=0' });

/** The code and the message with which a write is turned down. The lun must stay as it was. */
async function refusalOf(place, lun, ...flags) {
  const before = digestOf(lun);
  const { code, message } = reasonIn(await place.run(writing(lun), ...flags));
  expect(digestOf(lun)).toBe(before);
  return `${code}: ${message}`;
}

function onFiles(kind) {
  it('refuses a file that a program writes, and names one that reads', async () => {
    const place = await lab(kind, 'builtin');
    const lun = place.path('vm é.img');
    writeFileSync(lun, MINE);
    const refusal = async (...flags) => reasonIn(await place.run(writing(`"${lun}"`), ...flags));
    await holdOpen(lun, ['O_RDONLY']);
    expect((await refusal()).message).toMatch(/open for reading in qemu-test \(process \d+\)/);
    await holdOpen(lun, ['O_RDWR']);
    expect(await refusal(`--allow-write=${lun}`)).toMatchObject({ code: 'in-use' });
    expect(readFileSync(lun).equals(MINE)).toBe(true);
  });

  it.each(['auto', 'builtin', 'fio', 'vdbench'])(
    'refuses O_TRUNC with --engine %s',
    async (engine) => {
      const place = await lab(kind, 'builtin');
      place.write('a.dat', MINE);
      const text = profile({ sd: 'lun=a.dat,openflags=0x200', wd: 'rdpct=100' });
      const { message, line } = reasonIn(await place.run(text, `--engine=${engine}`));
      expect([line, message]).toEqual([
        1,
        expect.stringMatching(/O_TRUNC, which empties each file/),
      ]);
      expect(message).not.toContain('Vdbench');
      expect(readFileSync(place.path('a.dat')).equals(MINE)).toBe(true);
    },
  );
}

function onDevices(kind) {
  it('refuses a device that a program writes, and names one that reads', async () => {
    const place = await lab(kind, 'builtin');
    const { device } = loopDevice(place, 'disk');
    await holdOpen(device, ['O_RDONLY']);
    expect(await refusalOf(place, device)).toMatch(/^needs-consent: [^]*reading in qemu-test/);
    await holdOpen(device, ['O_RDWR']);
    expect(await refusalOf(place, device, `--allow-write=${device}`)).toMatch(
      /^in-use: .* it is open for writing in qemu-test \(process \d+\)/,
    );
    const { devices } = (await place.json('doctor')).answer;
    expect(devices.find(({ path }) => path === device).uses.join()).toMatch(/qemu-test/);
  });

  it('names both of two signatures', async () => {
    const place = await lab(kind, 'builtin');
    const { device, name } = loopDevice(place, 'disk');
    makeFileSystem(device);
    const iso = [`of=${device}`, 'bs=1', 'seek=32768', 'conv=fsync'];
    execaSync('dd', iso, { input: '\u0001CD001\u0001' });
    expect(await refusalOf(place, device)).toContain(
      `Contents: several signatures (ext4 and iso9660) on ${name}`,
    );
  });

  it('waits for a run of its own that writes the device', async () => {
    const place = await lab(kind, 'builtin');
    const { device } = loopDevice(place, 'disk');
    place.write('long.vdb', `${writing(device)},elapsed=600`);
    place.write('p.vdb', writing(device));
    const start = (file) =>
      place.start(['run', file, '--engine=builtin', `--allow-write=${device}`]);
    await saying(start('long.vdb'), /warming up/);
    const queued = start('p.vdb');
    await saying(queued, /--allow-write covers/);
    await place.start(['cancel']);
    expect((await queued).exitCode).toBe(0);
  });

  describe('with a sysfs of its own', () => {
    /** Two loop devices, of which the second is mounted. */
    async function twoDisks(filesOf) {
      const place = await lab(kind, 'builtin', (own) => {
        const disks = ['one', 'two'].map((name) => loopDevice(own, name));
        makeFileSystem(disks[1].device);
        mount([disks[1].device], own.path('mounted'));
        const sys = mockSysfs(own);
        return { disks, sys, prefix: sys.prefix };
      });
      for (const disk of place.disks) place.sys.addDisk(disk.name, filesOf(disk), disk.device);
      return place;
    }

    it('refuses a second path to a mounted LUN, and no other disk', async () => {
      const place = await twoDisks(() => ({ 'device/wwid': 'naa.600a' }));
      const [free, mounted] = place.disks;
      expect(await refusalOf(place, free.device, `--allow-write=${free.device}`)).toMatch(
        new RegExp(`^in-use: .*its second path ${mounted.device} is mounted on`),
      );
      place.sys.write(`devices/${mounted.name}/device/wwid`, 'naa.600b');
      expect(await refusalOf(place, free.device)).toMatch(/^needs-consent/);
    });

    it('refuses what the kernel exports, and says when it cannot see that', async () => {
      const place = await twoDisks(() => ({}));
      const { sys, disks } = place;
      const [{ device }] = disks;
      sys.write('module/nvmet/refcnt', 1);
      expect(await refusalOf(place, device)).toMatch(/Not checked: The kernel can export devices/);
      const namespace = 'kernel/config/nvmet/subsystems/nqn.test/namespaces/1';
      sys.write(`${namespace}/device_path`, device);
      sys.write(`${namespace}/enable`, 1);
      expect(await refusalOf(place, device)).toMatch(/^in-use: .*exported over NVMe-oF/);

      const lun = place.path('lun.img');
      writeFileSync(lun, MINE);
      const info = `TCM FILEIO ID: 0        File: ${lun}  Size: 4194304  Mode: O_DSYNC`;
      sys.write('kernel/config/target/core/fileio_0/disk01/info', info);
      expect(await refusalOf(place, lun)).toMatch(/^in-use: .*exported by LIO as disk01/);
    });

    it('does not list a hidden NVMe path', async () => {
      const place = await twoDisks(() => ({}));
      place.sys.addDisk('nvme0c0n1', { size: 4096, hidden: 1 });
      const { devices } = (await place.json('doctor')).answer;
      const uses = Object.fromEntries(devices.map((entry) => [entry.path, entry.uses.length]));
      expect(uses).toEqual({ [place.disks[0].device]: 0, [place.disks[1].device]: 1 });
    });
  });

  describeNeeding(program('busybox'), 'with only BusyBox and fio', () => {
    async function minimal() {
      const place = await lab(kind, 'fio', (own) => ({ searchPath: busyBoxTools(own, ['fio']) }));
      return { ...place, ...loopDevice(place, 'disk') };
    }

    it('refuses a claimed device, and says so where it cannot ask', async () => {
      const place = await minimal();
      await holdOpen(place.device, ['O_EXCL']);
      expect(await refusalOf(place, place.device)).toMatch(/^in-use: .*the kernel has claimed it/);
      // blockdev fails for any account but root. BusyBox's own shell would not look on the PATH.
      for (const [name, other] of Object.entries({ blockdev: '/bin/false', sh: '/bin/sh' })) {
        execaSync('ln', ['-sf', other, join(place.top, 'tools', name)]);
      }
      expect(await refusalOf(place, place.device)).toMatch(
        /^needs-consent: [^]*Not checked: The kernel could not be asked/,
      );
    });

    it('writes to a free device, and stops once that is mounted', async () => {
      const place = await minimal();
      const { device } = place;
      makeFileSystem(device);
      const text = twoPoints(`lun=${device},offset=15m,openflags=o_direct`);
      const running = place.run(text, `--allow-write=${device}`);
      await pauseOf(place);
      mount(['-o', 'ro', device], place.path('mounted'));
      const before = digestOf(device);
      const { code, message } = reasonIn(await running);
      expect(`${code}: ${message}`).toMatch(/^in-use: .*it is mounted on/);
      expect(digestOf(device)).toBe(before);
    });
  });

  it.each([
    ['a device', 'lun=disk,openflags=o_direct'],
    ['a file', 'lun=mounted/a.dat,size=1m'],
  ])('does not resume on another disk behind %s', async (what, sd) => {
    const place = await lab(kind, 'builtin');
    const [first, other] = ['first', 'other'].map((name) => loopDevice(place, name));
    const link = place.path('disk');
    const put = ({ device }) => {
      if (what === 'a device') return execaSync('ln', ['-sfn', device, link]);
      makeFileSystem(device);
      return mount([device], place.path('mounted'));
    };
    put(first);
    const text = twoPoints(sd).replace('pause=2', 'pause=600');
    const running = place.run(text, '--allow-write=disk');
    await pauseOf(place);
    await place.start(['cancel']);
    put(other);
    const before = digestOf(other.device);
    const outcome = await place.json('resume', (await running).answer.id, '--allow-write=disk');
    expect(reasonIn(outcome).message).toMatch(/has changed: the storage behind (disk|mounted)/);
    expect(existsSync(place.path('mounted/a.dat'))).toBe(false);
    if (what === 'a device') expect(digestOf(other.device)).toBe(before);
  });
}

describeNeeding(sshd, 'Before a run', () => {
  describe.each(allTests ? ['local', 'ssh'] : ['ssh'])('on a target of kind %s', (kind) => {
    onFiles(kind);
    describeIf(root, 'a device', () => onDevices(kind));
  });

  it('Resume refuses other sshArgs, and goes on with the same', async () => {
    const place = await lab('ssh', 'builtin');
    const running = place.run(twoPoints('lun=a.dat,size=1m').replace('pause=2', 'pause=600'));
    await pauseOf(place);
    await place.start(['cancel']);
    const { id } = (await running).answer;
    place.attach({ sshArgs: [...place.settings.sshArgs, '-p', '1'] });
    expect(reasonIn(await place.json('resume', id)).message).toMatch(/changed: the sshArgs/);
    place.attach();
    expect((await place.json('resume', id)).answer.status).toBe('completed');
  });
});
