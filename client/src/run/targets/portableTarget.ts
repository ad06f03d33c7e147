import * as fs from 'node:fs';
import { cpus, hostname, release, totalmem, type, uptime } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { errorCode } from '#common/errors';
import { removePath } from '#common/files/atomic';
import { listTreeTops, readStamp, walkAnchor } from '#engine/runtime/stamps';
import { stateFolder } from '../state';
import { localWorkDir, TargetError } from './target';
import type { FollowEvent, Inspection, Launch, PathFacts, PathQuery, Probe } from './target';
import type { RunArtifacts, RunFolder, Target, TargetAddress, StampedPath } from './target';
import type { Guard } from '#common/guard';

const POLL_MS = 200;
const NO_BYTES = Buffer.alloc(0);

/**
 * This machine, where it is not Linux. It needs no shell, and runs the built-in engine on plain
 * files and trees. It cannot tell whether a device is in use, so it lists no devices.
 */
export class PortableTarget implements Target {
  readonly address: TargetAddress;
  readonly #runs = join(stateFolder(), 'runs');

  constructor(address: TargetAddress) {
    this.address = address;
  }

  async probe(): Promise<Probe> {
    fs.mkdirSync(this.#runs, { recursive: true });
    const machine = { host: hostname(), platform: process.platform, os: `${type()} ${release()}` };
    const workDir = localWorkDir(this.address);
    if (workDir !== undefined) fs.mkdirSync(workDir, { recursive: true });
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

  async inspect(base: string, queries: readonly PathQuery[]): Promise<Inspection> {
    const facts = queries.map(({ path }) => withStamp(inspectPath(resolve(base, path))));
    return { machine: hostname(), facts };
  }

  async identify(base: string, paths: readonly string[]): Promise<Inspection> {
    return { machine: hostname(), facts: paths.map((path) => inspectPath(resolve(base, path))) };
  }

  async acquireRunLock(
    signal: AbortSignal,
    onQueued: (otherId?: string) => void,
  ): Promise<() => void> {
    const [other] = this.#running();
    if (other !== undefined) onQueued(basename(other));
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
    // The pid is written before the others are read, so of two clients at most one starts its run.
    fs.mkdirSync(folder);
    fs.writeFileSync(join(folder, 'pid'), String(process.pid));
    if (this.#running().some((other) => other !== folder)) {
      removePath(folder);
      throw new TargetError('busy', 'Another run has started.');
    }
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
    fs.writeFileSync(join(folder, 'guard.json'), JSON.stringify(guard));
    fs.writeFileSync(join(folder, 'log'), '');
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
    fs.writeFileSync(join(folder, 'pid'), String(engine.pid));
  }

  async *follow(
    { folder }: RunFolder,
    offset: number,
    signal?: AbortSignal,
  ): AsyncGenerator<FollowEvent> {
    for (;;) {
      const wasAlive = isAlive(folder);
      const log = join(folder, 'log');
      const bytes = await buffer(fs.createReadStream(log, { start: offset })).catch(() => NO_BYTES);
      offset += bytes.length;
      if (bytes.length > 0) yield { type: 'log', bytes };
      if (!wasAlive) break;
      yield { type: 'alive' };
      await sleep(POLL_MS, undefined, { signal });
    }
    const wasCancelled = fs.existsSync(join(folder, 'cancel'));
    yield { type: 'over', exitCode: undefined, wasCancelled };
  }

  async createMarker({ folder }: RunFolder, name: string): Promise<void> {
    if (isAlive(folder)) await fs.promises.writeFile(join(folder, name), '');
  }

  /** Windows has no SIGTERM, so the engine polls for a file. */
  async cancel({ folder }: RunFolder): Promise<void> {
    if (!isAlive(folder)) return;
    fs.writeFileSync(join(folder, 'cancel'), '');
    for (let tries = 0; tries < 25 && isAlive(folder); tries++) await sleep(POLL_MS);
    const message = 'The engine is waiting for its device, and has not ended yet.';
    if (isAlive(folder)) throw new TargetError('stuck', message);
  }

  async collect({ folder }: RunFolder): Promise<RunArtifacts> {
    const log = fs.statSync(join(folder, 'log'), { throwIfNoEntry: false });
    const out = join(folder, 'out');
    const names = fs.existsSync(out) ? fs.readdirSync(out) : [];
    const outputs = new Map(names.map((name) => [name, fs.readFileSync(join(out, name))]));
    const closing = join(folder, 'closing.json');
    const { stamps, fault }: Partial<RunArtifacts> = fs.existsSync(closing)
      ? JSON.parse(fs.readFileSync(closing, 'utf8'))
      : {};
    return { stamps, fault, lastSignAt: log && log.mtimeMs / 1000, outputs };
  }

  async discard({ folder }: RunFolder): Promise<void> {
    removePath(folder);
  }

  async remove(items: readonly StampedPath[]): Promise<(string | undefined)[]> {
    return items.map((item) => this.#removeOne(item));
  }

  #removeOne({ path, stamp }: StampedPath): string | undefined {
    if (stamp === '' || readStamp(path) !== stamp) return 'something else has changed it';
    const isTree = fs.statSync(path).isDirectory();
    for (const entry of isTree ? walkAnchor(path) : []) {
      if (entry.isForeign) return `it holds ${entry.path}, which Vdbench did not create`;
    }
    for (const part of isTree ? listTreeTops(path) : [path]) removePath(part);
    return undefined;
  }

  #running(): string[] {
    const folders = fs.readdirSync(this.#runs).map((name) => join(this.#runs, name));
    return folders.filter(isAlive);
  }
}

function isAlive(folder: string): boolean {
  try {
    const pid = Number(fs.readFileSync(join(folder, 'pid'), 'utf8'));
    // After a restart the number may be another process's.
    const isSinceBoot = Date.now() - fs.statSync(join(folder, 'pid')).mtimeMs < uptime() * 1000;
    return pid > 0 && isSinceBoot && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function inspectPath(path: string): PathFacts {
  const defaults = {
    realPath: path,
    size: 0,
    stamp: '',
    isReadable: false,
    isWritable: false,
    hasParent: true,
    uses: [],
  };
  if (/^\\\\[.?]\\/.test(path)) return { ...defaults, kind: 'unknown' };
  try {
    const exists = fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    const existing = fs.realpathSync.native(exists ? path : dirname(path));
    const stats = fs.statSync(existing, { bigint: true });
    const { bavail, bsize } = fs.statfsSync(existing);
    const place = {
      isReadable: canAccess(existing, fs.constants.R_OK),
      isWritable: canAccess(existing, fs.constants.W_OK),
      fileSystem: String(stats.dev),
      freeBytes: bavail * bsize,
    };
    if (!exists)
      return { ...defaults, ...place, kind: 'missing', realPath: join(existing, basename(path)) };
    if (stats.isDirectory())
      return { ...defaults, ...place, kind: 'directory', realPath: existing };
    if (!stats.isFile()) return { ...defaults, kind: 'unknown' };
    const file = { size: Number(stats.size), inode: String(stats.ino) };
    return { ...defaults, ...place, ...file, kind: 'file', realPath: existing };
  } catch (error) {
    const lacksFolder = errorCode(error) === 'ENOENT' && !fs.existsSync(dirname(path));
    return { ...defaults, kind: lacksFolder ? 'missing' : 'unknown', hasParent: !lacksFolder };
  }
}

/** A tree that cannot be read in full is not touched. */
function withStamp(facts: PathFacts): PathFacts {
  if (facts.kind !== 'file' && facts.kind !== 'directory') return facts;
  try {
    const stamp = readStamp(facts.realPath);
    const [size, , inode] = stamp.split(' ');
    return { ...facts, stamp, size: Number(size), inode };
  } catch {
    return { ...facts, kind: 'unknown' };
  }
}

function canAccess(path: string, mode: number): boolean {
  try {
    fs.accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}
