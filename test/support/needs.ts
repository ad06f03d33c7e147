import { accessSync, constants, existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { describe, it } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '..', '..');

/** Other people's files, which are never part of the project. */
export const CORPUS = resolve(ROOT, '..', 'shared', 'corpus');

export function onPath(name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/**
 * A suite that needs something installed. Without it the suite is skipped by name, with the line
 * that installs it. Where BENCHLENS_NO_SKIPS is set, as in CI, that is a failure.
 */
export function describeNeeding({ isThere, what, install }, name, suite) {
  if (isThere) return describe(name, suite);
  const reason = `${name} needs ${what}. Install it with: ${install}`;
  if (process.env.BENCHLENS_NO_SKIPS) {
    return it(name, () => {
      throw new Error(reason);
    });
  }
  return skip(name, reason);
}

/** A suite that needs something which no script can install, and so may always be skipped. */
export function describeIf({ isThere, what }, name, suite) {
  return isThere ? describe(name, suite) : skip(name, `${name} needs ${what}.`);
}

export function program(name, install = `sudo apt-get install ${name}`) {
  return { isThere: onPath(name) !== undefined, what: name, install };
}

export const linux = { isThere: process.platform === 'linux', what: 'Linux' };

/** For the drive of `queueDrive.ts`. */
export const fuse = {
  isThere:
    ['/dev/fuse', '/usr/include/fuse3/fuse_lowlevel.h'].every(existsSync) &&
    ['cc', 'fusermount3'].every(onPath),
  what: '/dev/fuse, a C compiler and libfuse 3',
  install: 'sudo apt-get install gcc libc6-dev libfuse3-dev fuse3',
};

export const corpus = { isThere: existsSync(CORPUS), what: 'the public corpus beside the project' };

export const vdbench = { isThere: !!process.env.VDBENCH_HOME, what: 'VDBENCH_HOME' };

// Vdbench listens on every interface, and has no setting for that.
export const isolatedVdbench = {
  isThere:
    vdbench.isThere &&
    Object.values(networkInterfaces())
      .flat()
      .every(({ internal }) => internal),
  what: `${vdbench.what}, and a network namespace with only loopback (see docs/contributing.md)`,
};

function skip(name, reason) {
  process.stderr.write(`Skipped: ${reason}\n`);
  return it.skip(name, () => {});
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Slow tests that repeat others by another route. They would take CI past its 15 minutes. */
export const allTests = Boolean(process.env.BENCHLENS_ALL_TESTS);
