import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { bench, saying, until } from './cli';
import { serveSsh } from './sshd';

export const MINE = randomBytes(4 * 1024 ** 2);

const FIRST_POINT = /^start 0\b[^]*^done$|"run":0[^]*"done"|RD=one[^]*avg_/m;

/**
 * A bench whose default target works in the bench's own folder. `systemOf` gives a command prefix or
 * a PATH for the target's shell.
 */
export async function lab(kind, engine, systemOf = () => ({})) {
  const place = bench();
  const system = systemOf(place);
  const { prefix = [], searchPath } = system;
  const command = [...prefix, ...(searchPath ? ['env', `PATH=${searchPath}`] : [])];
  const local = command.length > 0 ? { kind: 'exec', command } : { kind: 'local' };
  const way = kind === 'ssh' ? (await serveSsh(place, { prefix, searchPath })).settings : local;
  const settings = {
    ...way,
    ...(way.kind !== 'local' && { workDir: place.folder }),
    ...(engine === 'vdbench' && { vdbench: join(process.env.VDBENCH_HOME, 'vdbench') }),
  };
  const attach = (more) =>
    place.write('benchlens.json', {
      targets: { it: { ...settings, ...more } },
      defaultTarget: 'it',
    });
  attach();
  const run = (text, ...flags) => {
    place.write('p.vdb', text);
    return place.json('run', 'p.vdb', `--engine=${engine}`, ...flags);
  };
  return { ...place, ...system, settings, attach, run };
}

/** Two points of a second or two, with a pause between them. */
export function twoPoints(sd, { second = 'writes', more = '' } = {}) {
  return `sd=s,${sd}
wd=writes,sd=s,rdpct=0,seekpct=0,xfersize=64k
wd=reads,sd=s
rd=one,wd=writes,iorate=100,elapsed=2,pause=2${more}
rd=two,wd=${second},iorate=100,elapsed=2${more}`;
}

/** Resolves once the first measured point is over, and the guard has noted what it left. */
export async function pauseOf(
  { env },
  { after = FIRST_POINT, guardedIn = env.BENCHLENS_RUN_DIR } = {},
) {
  const filesIn = (runs, name) =>
    (existsSync(runs) ? readdirSync(runs) : [])
      .map((id) => join(runs, id, name))
      .filter(existsSync);
  await until('the pause', () => {
    const logs = filesIn(env.BENCHLENS_RUN_DIR, 'log');
    const notes = () =>
      ['lun1', 'path1'].flatMap((name) => filesIn(guardedIn, `guard/${name}.contents`));
    return (
      logs.some((log) => after.test(readFileSync(log, 'utf8'))) &&
      notes().some((path) => statSync(path, { throwIfNoEntry: false })?.size)
    );
  });
  // File times move in steps of some milliseconds, so a write at this very moment looks no newer.
  await setTimeout(100);
}

/** Another program, which keeps a path open with these flags until the test ends. */
export async function holdOpen(path, flags) {
  const program = `const fs = require('fs');
    fs.openSync(process.argv[1], ${flags.map((flag) => `fs.constants.${flag}`).join('|')});
    process.title = 'qemu-test';
    console.error('open');
    process.stdin.resume();`;
  const holder = execa(process.execPath, ['-e', program, path]);
  onTestFinished(async () => {
    holder.stdin.end();
    await holder;
  });
  await saying(holder, /open/);
}
