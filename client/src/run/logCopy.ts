import {
  closeSync,
  constants,
  createReadStream,
  existsSync,
  mkdirSync,
  openSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { Store } from '../results/store';
import type { ActiveRun } from './active';
import { Collector } from './collector';
import { engineNamed } from './engines';
import type { RunEvent } from './engines/engine';

/**
 * The log as far as it has been heard, kept in the record's folder. Each byte goes to its own
 * offset, so neither a new connection nor a second client can lose or double a line.
 */
export class LogCopy {
  readonly collector: Collector;
  length = 0;
  readonly #path: string;
  readonly #read: (line: string) => readonly RunEvent[];
  readonly #decoder = new StringDecoder();
  #partial = '';

  private constructor({ setup, record, storeRoot, run }: ActiveRun) {
    this.collector = new Collector(setup);
    this.#path = join(new Store(storeRoot).folderOf(run.id), 'engine.log');
    this.#read = engineNamed(record.engine, setup.job.plan.language).reader(setup);
  }

  static async replayed(active: ActiveRun): Promise<LogCopy> {
    const copy = new LogCopy(active);
    if (!existsSync(copy.#path)) return copy;
    const chunks: AsyncIterable<Buffer> = createReadStream(copy.#path);
    for await (const chunk of chunks) copy.#take(chunk);
    return copy;
  }

  append(bytes: Buffer): void {
    // A record that was deleted while its run went on comes back, rather than lose the run.
    mkdirSync(dirname(this.#path), { recursive: true });
    const file = openSync(this.#path, constants.O_WRONLY | constants.O_CREAT);
    try {
      for (let done = 0; done < bytes.length;) {
        done += writeSync(file, bytes, done, bytes.length - done, this.length + done);
      }
    } finally {
      closeSync(file);
    }
    this.#take(bytes);
  }

  #take(bytes: Buffer): void {
    this.length += bytes.length;
    const lines = (this.#partial + this.#decoder.write(bytes)).split(/\r?\n/);
    this.#partial = lines.pop() ?? '';
    for (const event of lines.flatMap((line) => this.#read(line))) this.collector.take(event);
  }
}
