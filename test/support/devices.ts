// Loop devices and mounts of a test's own. Each is taken down when the test ends.
import { existsSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';

export const root = {
  isThere: process.getuid?.() === 0 && existsSync('/dev/loop-control'),
  what: 'root and loop devices',
};

export function loopDevice({ top }, name, mebibytes = 16) {
  const image = join(top, `${name}.img`);
  writeFileSync(image, '');
  truncateSync(image, mebibytes * 1024 ** 2);
  const device = attach(image);
  return { device, image, name: device.replace('/dev/', '') };
}

export function attach(image) {
  const device = execaSync('losetup', ['--find', '--show', image]).stdout;
  onTestFinished(() => {
    // Once a test has detached it, the device may be another test's.
    const { stdout } = execaSync('losetup', ['--associated', image]);
    if (stdout.includes(`${device}:`)) execaSync('losetup', ['--detach', device]);
  });
  return device;
}

/** Adds a partition by hand, which also works where the kernel reads no partition tables. */
export function partitionOf(device) {
  execaSync('addpart', [device, '1', '2048', '16384']);
  onTestFinished(() => void execaSync('delpart', [device, '1']));
  return `${device}p1`;
}

export function makeFileSystem(device) {
  execaSync('mkfs.ext4', ['-q', '-F', '-L', 'precious data', device]);
}

export function mount(parameters, folder) {
  mkdirSync(folder, { recursive: true });
  execaSync('mount', [...parameters, folder]);
  onTestFinished(() => void execaSync('umount', [folder]));
}
