// Node.js for Windows, under Wine. It proves paths, processes and renames, but not speed or direct I/O.
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { BENCHLENS, ON_DISK } from './cli';
import { onPath } from './needs';

const NODE_FOLDER = join(homedir(), '.cache', 'benchlens', 'node-windows-22');

export const wine = {
  isThere: onPath('wine') !== undefined && existsSync(join(NODE_FOLDER, 'node.exe')),
  what: 'Wine and Node.js for Windows',
  install: `sudo apt-get install wine wine64 && micromamba create -p ${NODE_FOLDER} --platform win-64 -c conda-forge nodejs=22`,
};

/** A new Windows 10, whose processes share a network namespace that has only loopback. */
export async function startWindows() {
  const top = mkdtempSync(join(ON_DISK, 'benchlens-wine-'));
  const prefix = join(top, 'prefix');
  const env = {
    PATH: process.env.PATH,
    HOME: top,
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
  const namespace = spawn('unshare', ['-rn', 'sh', '-c', 'ip link set lo up && echo && exec cat']);
  await once(namespace.stdout, 'data');

  let calls = 0;
  /** Wine cannot give a program a Unix pipe, so the output goes through files. */
  const start = (words, cwd = top) => {
    const paths = ['out', 'err'].map((name) => join(top, `${name}-${calls++}`));
    const files = paths.map((path) => openSync(path, 'w'));
    const enter = ['-t', String(namespace.pid), '-U', '-n', '--preserve-credentials'];
    const child = spawn('nsenter', [...enter, ...words], { cwd, env, stdio: ['ignore', ...files] });
    for (const file of files) closeSync(file);
    const read = () => {
      const [stdout, stderr] = paths.map((path) => readFileSync(path, 'utf8'));
      return { stdout, stderr };
    };
    const ended = once(child, 'exit').then(([exitCode]) => ({ ...read(), exitCode }));
    return Object.assign(ended, { read });
  };

  mkdirSync(prefix);
  await start(['wineserver', '--persistent']);
  await start(['wine', 'winecfg', '-v', 'win10']);

  return {
    /** A new folder on drive C. `name` has backslashes. */
    folder(name, files = {}) {
      const folder = join(prefix, 'drive_c', name.replaceAll('\\', '/'));
      const path = (file) => join(folder, file);
      const write = (file, content) => {
        mkdirSync(dirname(path(file)), { recursive: true });
        writeFileSync(path(file), content);
      };
      mkdirSync(folder, { recursive: true });
      for (const [file, content] of Object.entries(files)) write(file, content);
      const node = (...args) => start(['wine', join(NODE_FOLDER, 'node.exe'), ...args], folder);
      const benchlens = (...args) => node(windowsPath(BENCHLENS), ...args);
      const json = async (...args) => {
        const { stdout, stderr, exitCode } = await benchlens(...args, '--format', 'json');
        if (stdout === '') throw new Error(stderr);
        return { answer: JSON.parse(stdout), stderr, exitCode };
      };
      return { path, write, node, benchlens, json };
    },
    async stop() {
      await start(['wineserver', '--kill']);
      await start(['wineserver', '--wait']);
      namespace.stdin.end();
      rmSync(top, { recursive: true, force: true });
    },
  };
}

/** Wine shows the machine's files as drive Z. */
export function windowsPath(path) {
  return `Z:${path.replaceAll('/', '\\')}`;
}
