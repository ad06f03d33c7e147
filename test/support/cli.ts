// The built command, used as a user would use it, with state and runs in a folder of the test's own.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { ROOT } from './needs';

export const BENCHLENS = join(ROOT, 'dist', 'benchlens.js');

/** /tmp is often in memory, where there is no direct I/O. */
export const ON_DISK = process.platform === 'linux' ? '/var/tmp' : tmpdir();

/** A new folder with these files in it. It is deleted when the test ends. */
export function bench(files = {}) {
  const top = realpathSync(mkdtempSync(join(ON_DISK, 'benchlens-test-')));
  const folder = join(top, 'bench');
  const env = { BENCHLENS_STATE_DIR: join(top, 'state'), BENCHLENS_RUN_DIR: join(top, 'runs') };
  const path = (name) => join(folder, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(path(name), isText ? content : JSON.stringify(content));
  };
  const start = (args, options = {}) =>
    execa(process.execPath, [BENCHLENS, ...args], {
      cwd: folder,
      stdin: 'ignore',
      reject: false,
      ...options,
      env: { ...env, ...options.env },
    });
  const json = async (...args) => {
    const { stdout, stderr, exitCode } = await start([...args, '--format', 'json']);
    return { answer: JSON.parse(stdout), stderr, exitCode };
  };
  /** The ids of the processes of this bench's runs. */
  const processes = () => processesWith('BENCHLENS_RUN=', env.BENCHLENS_RUN_DIR);

  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) write(name, content);
  onTestFinished(async () => {
    // A run can start another process, and write to its folder, while it is being killed.
    await until("the end of the bench's processes", () => {
      const left = processes().map(String);
      if (left.length > 0)
        execaSync('sh', ['-c', 'kill -KILL "$@"', 'sh', ...left], { reject: false });
      return left.length === 0;
    });
    rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  }, 70_000);
  return { top, folder, env, path, write, start, json, processes };
}

/** Resolves once a started command has said something on standard error. */
export function saying(command, pattern) {
  return new Promise((resolve, reject) => {
    let said = '';
    command.stderr.on('data', (chunk) => {
      said += chunk;
      if (pattern.test(said)) resolve(said);
    });
    void command.then(() => reject(new Error(`It ended without saying ${pattern}:\n${said}`)));
  });
}

export async function until(what, look, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const began = Date.now();
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    // A look that starts a process must leave the processors to what it waits for.
    await sleep(Math.max(50, Math.min(1000, 2 * (Date.now() - began))));
  }
}

export function measured(record) {
  return record.points.filter(({ kind }) => kind === 'measure');
}

/** The id of the run that a process belongs to, as a member or as a holder of its guard. */
export function runOf(pid) {
  return /BENCHLENS_(?:RUN|GUARD)=([^\0]+)/.exec(environmentOf(pid))?.[1];
}

export function processesWith(...parts) {
  if (process.platform !== 'linux') return [];
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => parts.every((part) => environmentOf(pid).includes(part)))
    .map(Number);
}

function environmentOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return '';
  }
}
