// Targets that differ from this machine: one with only BusyBox, and one with a sysfs of the test's
// own, in which the test's loop devices stand in for multipath and NVMe disks.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { onPath } from './needs';

/** A folder for the PATH, with BusyBox's tools and these other programs. */
export function busyBoxTools({ top }, others = []) {
  const tools = join(top, 'tools');
  mkdirSync(tools);
  const applets = execaSync('busybox', ['--list']).stdout.split('\n');
  for (const name of applets) symlinkSync(onPath('busybox'), join(tools, name));
  for (const name of ['flock', ...others].filter((other) => !applets.includes(other))) {
    symlinkSync(onPath(name), join(tools, name));
  }
  return tools;
}

/** `prefix` runs a command in a mount namespace that has this sysfs. */
export function mockSysfs({ top }) {
  const sys = join(top, 'sys');
  const write = (name, text) => {
    mkdirSync(dirname(join(sys, name)), { recursive: true });
    writeFileSync(join(sys, name), `${text}\n`);
  };
  /** Without `device`, it is a hidden path, which has no number. */
  const addDisk = (name, files = {}, device) => {
    const real = (file) => readFileSync(`/sys/block/${name}/${file}`, 'utf8').trim();
    const own = device ? { dev: real('dev'), size: real('size'), stat: real('stat') } : {};
    for (const [file, text] of Object.entries({ ...own, ...files })) {
      write(`devices/${name}/${file}`, text);
    }
    const numbered = device ? [`dev/block/${own.dev}`] : [];
    for (const link of [`block/${name}`, `class/block/${name}`, ...numbered]) {
      mkdirSync(dirname(join(sys, link)), { recursive: true });
      symlinkSync(`/sys/devices/${name}`, join(sys, link));
    }
  };
  mkdirSync(sys);
  const prefix = ['unshare', '--mount', 'sh', '-c', 'mount --bind "$0" /sys && exec "$@"', sys];
  return { write, addDisk, prefix };
}
