// Only one client drives a procedure, or waits with a queued run. The holder is whoever created the
// file with the highest number, so taking over from a dead client is one atomic step.
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { errorCode } from '#common/errors';

const NAME = /^driver-(\d+)$/;
const RENEW_MS = 2000;

/** A holder that is suspended, or on another machine that shares the folder, loses it after this. */
const EXPIRY_MS = 30_000;

export class Lease {
  readonly #folder: string;
  #number: number | undefined;
  #renewal: NodeJS.Timeout | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get isHeld(): boolean {
    return (
      this.#number !== undefined &&
      existsSync(this.#path(this.#number)) &&
      !existsSync(this.#path(this.#number + 1))
    );
  }

  /** When its last holder was last alive, in milliseconds since 1970. */
  get renewedAt(): number {
    try {
      return statSync(this.#path(this.#findLast())).mtimeMs;
    } catch {
      return 0;
    }
  }

  /** Whether this client holds it now. */
  take(): boolean {
    if (this.isHeld) return true;
    this.release();
    try {
      const last = this.#findLast();
      if (last > 0 && isAlive(this.#path(last))) return false;
      writeFileSync(this.#path(last + 1), `${process.pid} ${hostname()}`, { flag: 'wx' });
      this.#number = last + 1;
    } catch (error) {
      // Another client was quicker, or has ended the procedure.
      if (errorCode(error) === 'EEXIST' || errorCode(error) === 'ENOENT') return false;
      throw error;
    }
    this.#renewal = setInterval(() => this.#touch(new Date()), RENEW_MS).unref();
    return true;
  }

  /** It expires at once, and `renewedAt` still tells roughly when its holder left. */
  release(): void {
    clearInterval(this.#renewal);
    this.#touch(new Date(Date.now() - 2 * EXPIRY_MS));
    this.#number = undefined;
  }

  #findLast(): number {
    const numbers = readdirSync(this.#folder).map((name) => Number(NAME.exec(name)?.[1] ?? 0));
    return Math.max(0, ...numbers);
  }

  #touch(time: Date): void {
    try {
      if (this.#number !== undefined) utimesSync(this.#path(this.#number), time, time);
    } catch {
      // The procedure is over.
    }
  }

  #path(number: number): string {
    return join(this.#folder, `driver-${number}`);
  }
}

function isAlive(path: string): boolean {
  if (Date.now() - statSync(path).mtimeMs > EXPIRY_MS) return false;
  const [pid, ...host] = readFileSync(path, 'utf8').split(' ');
  if (host.join(' ') !== hostname()) return true;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
