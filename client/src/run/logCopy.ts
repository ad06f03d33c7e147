import { closeSync, constants, createReadStream, existsSync, openSync } from 'node:fs';
import { statSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { makeFolder } from '../results/atomic';
import { Store } from '../results/store';
import type { ActiveRun } from './active';
import { Collector } from './collector';
import { engineNamed } from './engines';
import type { RunEvent } from './engines/engine';
import { targetAt } from './targets';

/**
 * The log as far as it has been heard, kept in the record's folder. Each byte goes to its own
 * offset, so neither a new connection nor a second client can lose or double a line. The file may
 * fall behind, on a full disk or when its folder is moved, but it never has a gap.
 */
export class LogCopy {
  readonly collector: Collector;
  length = 0;
  readonly #path: string;
  readonly #read: (line: string) => readonly RunEvent[];
  readonly #decoder = new StringDecoder();
  #partial = '';

  private constructor(active: ActiveRun) {
    const { setup, record } = active;
    this.collector = new Collector(setup);
    this.#path = pathOf(active);
    this.#read = engineNamed(record.engine, setup.job.plan.language).reader(setup);
  }

  static async replayed(active: ActiveRun): Promise<LogCopy> {
    const copy = new LogCopy(active);
    if (sizeOf(copy.#path) === 0) return copy;
    const chunks: AsyncIterable<Buffer> = createReadStream(copy.#path);
    for await (const chunk of chunks) copy.#take(chunk);
    return copy;
  }

  append(bytes: Buffer): void {
    try {
      if (sizeOf(this.#path) >= this.length) write(this.#path, bytes, this.length);
    } catch {
      // The target keeps the log until the file has caught up.
    }
    this.#take(bytes);
  }

  /** Fetches what the file lacks, once the run is over. */
  async catchUp(active: ActiveRun): Promise<void> {
    const path = pathOf(active);
    let offset = sizeOf(path);
    if (offset >= this.length) return;
    const never = new AbortController().signal;
    for await (const progress of targetAt(active.address).follow(active.run, offset, never)) {
      if (progress.type !== 'log') continue;
      makeFolder(dirname(path));
      write(path, progress.bytes, offset);
      offset += progress.bytes.length;
    }
  }

  #take(bytes: Buffer): void {
    this.length += bytes.length;
    const lines = (this.#partial + this.#decoder.write(bytes)).split(/\r?\n/);
    this.#partial = lines.pop() ?? '';
    for (const event of lines.flatMap((line) => this.#read(line))) this.collector.take(event);
  }
}

function pathOf({ storeRoot, run }: ActiveRun): string {
  return join(new Store(storeRoot).folderOf(run.id), 'engine.log');
}

function sizeOf(path: string): number {
  return existsSync(path) ? statSync(path).size : 0;
}

function write(path: string, bytes: Buffer, offset: number): void {
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
  try {
    for (let done = 0; done < bytes.length;) {
      done += writeSync(file, bytes, done, bytes.length - done, offset + done);
    }
  } finally {
    closeSync(file);
  }
}
