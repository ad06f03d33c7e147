import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
} from 'node:fs';
import { realpathSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { cpus, hostname, release, totalmem, type, uptime } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { errorCode } from '#common/errors';
import { stampOf } from '#engine/runtime/guard';
import { stateFolder } from '../state';
import { localWorkDir, TargetError } from './target';
import type {
  Inspection,
  Launch,
  RunArtifacts,
  PathFacts,
  PathQuery,
  Probe,
  FollowEvent,
  RunFolder,
  Target,
  TargetAddress,
} from './target';
import type { Guard } from '#common/guard';

const POLL_MS = 200;

/**
 * This machine, where it is not Linux. It needs no shell, and runs the built-in engine on plain
 * files. It cannot tell whether a device is in use, so it knows none.
 */
export class PortableTarget implements Target {
  readonly address: TargetAddress;
  readonly #runs = join(stateFolder(), 'runs');

  constructor(address: TargetAddress) {
    this.address = address;
  }

  async probe(): Promise<Probe> {
    mkdirSync(this.#runs, { recursive: true });
    const machine = { host: hostname(), platform: process.platform, os: `${type()} ${release()}` };
    const workDir = localWorkDir(this.address);
    if (workDir !== undefined) mkdirSync(workDir, { recursive: true });
    const folders = { runsFolder: this.#runs, workDir, freeBytes: undefined };
    return {
      ...machine,
      ...folders,
      cpus: cpus().length,
      memory: totalmem(),
      programs: {},
      devices: [],
    };
  }

  async inspect(base: string, paths: readonly PathQuery[]): Promise<Inspection> {
    return {
      machine: hostname(),
      now: Date.now() / 1000,
      facts: paths.map(({ path }) => inspectPath(resolve(base, path))),
    };
  }

  identify(base: string, paths: readonly string[]): Promise<Inspection> {
    return this.inspect(
      base,
      paths.map((path) => ({ path, willWrite: false })),
    );
  }

  async acquireRunLock(signal: AbortSignal, onQueued: () => void): Promise<() => void> {
    if (this.#running().length > 0) onQueued();
    while (this.#running().length > 0) await sleep(POLL_MS, undefined, { signal });
    return () => undefined;
  }

  async start(
    { folder, base }: RunFolder,
    { files, command }: Launch,
    guard: Guard,
  ): Promise<void> {
    if (!('argv' in command))
      throw new TargetError('unsupported', 'This engine needs a Linux target.');
    // Claiming first and looking second means that of two starters, at most one goes on.
    mkdirSync(folder);
    writeFileSync(join(folder, 'pid'), String(process.pid));
    if (this.#running().some((other) => other !== folder)) {
      rmSync(folder, { recursive: true });
      throw new TargetError('busy', 'Another run has started.');
    }
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    writeFileSync(join(folder, 'guard.json'), JSON.stringify(guard));
    writeFileSync(join(folder, 'log'), '');
    const [program = '', ...parameters] = command.argv;
    const engine = execa(program, parameters, {
      cwd: base,
      env: command.env,
      stdio: 'ignore',
      detached: true,
      cleanup: false,
      reject: false,
    });
    engine.unref();
    writeFileSync(join(folder, 'pid'), String(engine.pid));
  }

  async *follow(
    { folder }: RunFolder,
    from: number,
    signal: AbortSignal,
  ): AsyncGenerator<FollowEvent> {
    let offset = from;
    for (;;) {
      const wasAlive = isAlive(folder);
      const bytes = await readFrom(join(folder, 'log'), offset);
      offset += bytes.length;
      if (bytes.length > 0) yield { type: 'log', bytes };
      if (!wasAlive) break;
      yield { type: 'alive' };
      await sleep(POLL_MS, undefined, { signal });
    }
    yield { type: 'over', exitCode: undefined, wasCancelled: existsSync(join(folder, 'cancel')) };
  }

  /** Windows has no signal to ask with, so the engine looks for a file. */
  async cancel({ folder }: RunFolder): Promise<void> {
    if (!isAlive(folder)) return;
    writeFileSync(join(folder, 'cancel'), '');
    for (let tries = 0; tries < 25 && isAlive(folder); tries++) await sleep(POLL_MS);
    if (isAlive(folder))
      throw new TargetError(
        'stuck',
        'The engine is waiting for its device, and has not ended yet.',
      );
  }

  async collect({ folder }: RunFolder): Promise<RunArtifacts> {
    const log = statSync(join(folder, 'log'), { throwIfNoEntry: false });
    const out = join(folder, 'out');
    const names = existsSync(out) ? readdirSync(out) : [];
    const outputs = new Map(names.map((name) => [name, readFileSync(join(out, name))]));
    const closing = join(folder, 'closing.json');
    const { stamps, fault }: Partial<RunArtifacts> = existsSync(closing)
      ? JSON.parse(readFileSync(closing, 'utf8'))
      : {};
    return { stamps, fault, lastSignAt: log && log.mtimeMs / 1000, outputs };
  }

  async discard({ folder }: RunFolder): Promise<void> {
    rmSync(folder, { recursive: true, force: true });
  }

  async remove(path: string, stamp: string): Promise<string | undefined> {
    const facts = inspectPath(path);
    if (facts.kind !== 'file' || facts.stamp !== stamp) return 'something else has changed it';
    rmSync(path);
    return undefined;
  }

  #running(): string[] {
    return readdirSync(this.#runs)
      .map((name) => join(this.#runs, name))
      .filter(isAlive);
  }
}

function isAlive(folder: string): boolean {
  try {
    const pid = Number(readFileSync(join(folder, 'pid'), 'utf8'));
    // After a restart the number may be another process's.
    const isSinceBoot = Date.now() - statSync(join(folder, 'pid')).mtimeMs < uptime() * 1000;
    return pid > 0 && isSinceBoot && process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function readFrom(path: string, offset: number): Promise<Buffer> {
  const file = await open(path).catch(() => undefined);
  if (!file) return Buffer.alloc(0);
  try {
    const buffer = Buffer.alloc(Math.max(0, (await file.stat()).size - offset));
    return buffer.subarray(0, (await file.read(buffer, 0, buffer.length, offset)).bytesRead);
  } finally {
    await file.close();
  }
}

function inspectPath(path: string): PathFacts {
  const nothing = {
    realPath: path,
    size: 0,
    stamp: '',
    isReadable: false,
    isWritable: false,
    hasParent: true,
    uses: [],
  };
  if (/^\\\\[.?]\\/.test(path)) return { ...nothing, kind: 'unknown' };
  try {
    const exists = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    const near = realpathSync(exists ? path : dirname(path));
    const stats = statSync(near, { bigint: true });
    const { bavail, bsize } = statfsSync(near);
    const place = {
      isReadable: canAccess(near, constants.R_OK),
      isWritable: canAccess(near, constants.W_OK),
      fileSystem: String(stats.dev),
      freeBytes: bavail * bsize,
    };
    if (!exists)
      return { ...nothing, ...place, kind: 'missing', realPath: join(near, basename(path)) };
    if (stats.isDirectory()) return { ...nothing, ...place, kind: 'directory', realPath: near };
    if (!stats.isFile()) return { ...nothing, kind: 'unknown' };
    const file = {
      size: Number(stats.size),
      stamp: stampOf(stats),
      inode: String(stats.ino),
    };
    return { ...nothing, ...place, ...file, kind: 'file', realPath: near };
  } catch (error) {
    const lacksFolder = errorCode(error) === 'ENOENT' && !existsSync(dirname(path));
    return { ...nothing, kind: lacksFolder ? 'missing' : 'unknown', hasParent: !lacksFolder };
  }
}

function canAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}
