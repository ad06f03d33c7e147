import { closeSync, constants, createReadStream, existsSync, openSync } from 'node:fs';
import { readdirSync, rmSync, statSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { findSecrets } from '#common/plan/secrets';
import { makeFolder } from '#common/files/atomic';
import { Store } from '#results/store';
import { activeRuns, type ActiveRun } from './active';
import { PointCollector } from '../collector';
import { findEngine } from '../engines';
import type { RunEvent } from '../engines/engine';
import { stateFolder } from '../state';
import { createTarget } from '../targets';

/**
 * The client's copy of the run's log. Each byte goes to its own offset, so neither a new
 * connection nor a second client can lose or double a line. The file may fall behind, on a full
 * disk or when its folder is moved, but it never has a gap.
 *
 * It is the record's `engine.log`, unless the run may print a secret. Then it is a private file in
 * the state folder, so that every reader gets the engine's own bytes, and the record gets a copy
 * without the secrets when the run is over.
 */
export class LogCopy {
  readonly collector: PointCollector;
  length = 0;
  readonly #path: string;
  readonly #read: (line: string) => readonly RunEvent[];
  readonly #decoder = new StringDecoder();
  #partial = '';

  private constructor(active: ActiveRun) {
    const { setup, record } = active;
    this.collector = new PointCollector(setup);
    this.#path = logPath(active);
    this.#read = findEngine(record.engine, setup.job.plan.language).reader(setup);
  }

  static async replay(active: ActiveRun): Promise<LogCopy> {
    const copy = new LogCopy(active);
    const path = findLog(active);
    if (path === undefined) return copy;
    const chunks: AsyncIterable<Buffer> = createReadStream(path);
    for await (const chunk of chunks) copy.#take(chunk);
    return copy;
  }

  append(bytes: Buffer): void {
    try {
      if (fileSize(this.#path) >= this.length) write(this.#path, bytes, this.length);
    } catch {
      // The target keeps the log until the file has caught up.
    }
    this.#take(bytes);
  }

  /** Fetches what the file lacks, once the run is over. */
  async catchUp(active: ActiveRun): Promise<void> {
    const path = logPath(active);
    let offset = fileSize(path);
    if (offset >= this.length) return;
    for await (const event of createTarget(active.address).follow(active.run, offset)) {
      if (event.type !== 'log') continue;
      if (path === recordedLogPath(active))
        new Store(active.storeRoot).makeRecordFolder(active.run.id);
      write(path, event.bytes, offset);
      offset += event.bytes.length;
    }
  }

  #take(bytes: Buffer): void {
    this.length += bytes.length;
    const lines = (this.#partial + this.#decoder.write(bytes)).split(/\r?\n/);
    this.#partial = lines.pop() ?? '';
    for (const event of lines.flatMap((line) => this.#read(line))) this.collector.take(event);
  }
}

export function recordedLogPath({ storeRoot, run }: ActiveRun): string {
  return join(new Store(storeRoot).folderOf(run.id), 'engine.log');
}

/** A command can print a secret that the profile does not hold, such as a session's token. */
export function mayPrintSecrets({ setup: { job, molproArgs }, record }: ActiveRun): boolean {
  const hasArguments = record.engine === 'molpro' && molproArgs !== undefined;
  return hasArguments || job.plan.commands.length > 0 || findSecrets(job.plan).values.length > 0;
}

/** The file that has the run's log, if any of it has been received. */
export function findLog(active: ActiveRun): string | undefined {
  return [logPath(active), recordedLogPath(active)].find((path) => existsSync(path));
}

/** Deletes the private log of each run that is closed, also one that a dead client left. */
export function removeClosedLogs(): void {
  try {
    for (const id of readdirSync(privateFolder())) {
      if (!activeRuns.get(id)) rmSync(join(privateFolder(), id), { force: true });
    }
  } catch {
    // There is no such folder, or the end of the next run tries again.
  }
}

function logPath(active: ActiveRun): string {
  return mayPrintSecrets(active) ? join(privateFolder(), active.run.id) : recordedLogPath(active);
}

function privateFolder(): string {
  return join(stateFolder(), 'logs');
}

function fileSize(path: string): number {
  return existsSync(path) ? statSync(path).size : 0;
}

function write(path: string, bytes: Buffer, offset: number): void {
  const isPrivate = dirname(path) === privateFolder();
  if (isPrivate) makeFolder(privateFolder(), 0o700);
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT, isPrivate ? 0o600 : 0o666);
  try {
    for (let done = 0; done < bytes.length;) {
      done += writeSync(file, bytes, done, bytes.length - done, offset + done);
    }
  } finally {
    closeSync(file);
  }
}
