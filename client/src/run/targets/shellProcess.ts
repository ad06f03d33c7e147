// The local process behind one shell on a target: ssh, a command prefix, or sh itself.
import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type ResultPromise } from 'execa';
import { errorCode } from '#common/errors';
import type { TargetAddress } from './target';

/** A shared connection that logs to standard error keeps that pipe open after its client has ended. */
const LAST_OUTPUT_MS = 2000;

export class ShellProcess {
  /** All that it has printed on standard error. */
  stderr = '';
  /** How long it had printed nothing, if it was closed for that. */
  timedOutAfterMs: number | undefined;
  readonly #child: ResultPromise<{ encoding: 'buffer'; buffer: false; reject: false }>;
  readonly #stdout: AsyncIterator<Uint8Array>;
  readonly #events = new EventEmitter();
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;
  #unread = Buffer.alloc(0);
  #timer: NodeJS.Timeout | undefined;

  constructor(
    [program = 'sh', ...parameters]: readonly string[],
    {
      cwd,
      env,
      signal,
    }: { cwd: string; env?: NodeJS.ProcessEnv; signal?: AbortSignal | undefined },
  ) {
    this.#child = execa(program, parameters, {
      cwd,
      env: { ...env },
      encoding: 'buffer',
      buffer: false,
      reject: false,
      // In its own process group, so that Ctrl-C reaches BenchLens alone, which then cancels the run.
      detached: process.platform !== 'win32',
    });
    this.#stdout = this.#child.stdout[Symbol.asyncIterator]();
    this.#child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr += text;
      this.#events.emit('stderr');
    });
    if (signal?.aborted) this.close();
    signal?.addEventListener('abort', () => this.close(), { signal: this.closed });
  }

  write(text: string): void {
    this.#child.stdin.write(text);
  }

  endInput(): void {
    this.#child.stdin.end();
  }

  /** It is closed once it has printed nothing for this long. Without a time, it may wait for ever. */
  limitSilence(timeoutMs?: number): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (timeoutMs === undefined || this.closed.aborted) return;
    this.#timer = setTimeout(() => {
      this.timedOutAfterMs = timeoutMs;
      this.close();
    }, timeoutMs);
  }

  /** The next piece of standard output, or undefined at its end. */
  async read(): Promise<Buffer | undefined> {
    const unread = this.#unread;
    this.#unread = Buffer.alloc(0);
    if (unread.length > 0) return unread;
    try {
      const next = await this.#stdout.next();
      this.#timer?.refresh();
      return next.done ? undefined : Buffer.from(next.value);
    } catch (error) {
      if (this.closed.aborted || errorCode(error) === 'ERR_STREAM_PREMATURE_CLOSE')
        return undefined;
      throw error;
    }
  }

  /** Drops standard output up to a line that ends in `marker`. False if there is no such line. */
  async skipTo(marker: string): Promise<boolean> {
    const line = `${marker}\n`;
    let seen = Buffer.alloc(0);
    for (let chunk = await this.read(); chunk; chunk = await this.read()) {
      seen = Buffer.concat([seen.subarray(-line.length), chunk]);
      const at = seen.indexOf(line);
      if (at < 0) continue;
      this.#unread = seen.subarray(at + line.length);
      return true;
    }
    return false;
  }

  /** Resolves once standard error holds `marker` so many times, which may be never. */
  async untilPrinted(marker: string, times: number): Promise<void> {
    while (this.stderr.split(marker).length <= times) await once(this.#events, 'stderr');
  }

  /** After the end of standard output, waits for the rest. Gives a code such as `ENOENT`. */
  async finish(): Promise<string | undefined> {
    const waiting = sleep(LAST_OUTPUT_MS, undefined, { signal: this.closed });
    const result = await Promise.race([this.#child, waiting.catch(() => undefined)]);
    this.close();
    return result?.code;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.closed.aborted) return;
    this.#closing.abort();
    // A sudo on this machine takes no signal from its user. Its script ends when the pipes close.
    this.#child.kill();
    for (const stream of this.#child.stdio) stream.destroy();
    this.#child.unref();
  }
}

/**
 * Where the words before `sh` are executed. A run must stay reachable when that folder is renamed or
 * deleted. The root folder is then used, where no other account can plant a file that a relative
 * path in those words would find.
 */
export function startFolder({ home }: TargetAddress): string {
  return home !== undefined && existsSync(home) ? home : sep;
}
