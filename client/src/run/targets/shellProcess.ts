// This end of one shell on a target: ssh, a command prefix, or sh itself.
import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { Socket } from 'node:net';
import { sep } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { errorCode } from '#common/errors';
import type { TargetAddress } from './target';

/** A shared connection that logs to standard error keeps that pipe open after its client has ended. */
const LAST_OUTPUT_MS = 2000;

export interface ShellStreams {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Gives a code such as `ENOENT` if it could not be started. */
  readonly ended: Promise<string | undefined>;
  kill(): void;
  /** Lets this process end before it. */
  unref?(): void;
}

/** What a call needs to start its shell, whichever connection that takes. */
export interface ShellStarter {
  readonly signal: AbortSignal | undefined;
  readonly timeoutMs: number;
  /** The shell's first input, on which it prints `marker`. */
  readonly input: string;
  readonly marker: string;
  spawn(sshOptions: readonly string[], env?: NodeJS.ProcessEnv): ShellStreams;
  /** The error for a shell whose output has ended too early. */
  explain(shell: ShellProcess): Promise<unknown>;
}

/** Resolves once the shell has printed the marker, or throws the reason why it has not. */
export async function startShell(
  streams: ShellStreams,
  starter: ShellStarter,
): Promise<ShellProcess> {
  const shell = new ShellProcess(streams);
  shell.closeOn(starter.signal);
  shell.limitSilence(starter.timeoutMs);
  shell.write(starter.input);
  if (await shell.skipTo(starter.marker)) return shell;
  throw await starter.explain(shell);
}

export function spawnShell(
  [program = 'sh', ...parameters]: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv = {},
): ShellStreams {
  const child = execa(program, parameters, {
    cwd,
    env,
    encoding: 'buffer',
    buffer: false,
    reject: false,
    // In its own process group, so that Ctrl-C reaches BenchLens alone, which then cancels the run.
    detached: process.platform !== 'win32',
  });
  const { stdin, stdout, stderr } = child;
  return {
    stdin,
    stdout,
    stderr,
    ended: child.then(({ code }) => code),
    // A sudo on this machine takes no signal from its user. Its script ends when the pipes close.
    kill: () => void child.kill(),
    unref() {
      child.unref();
      for (const stream of child.stdio) if (stream instanceof Socket) stream.unref();
    },
  };
}

export class ShellProcess {
  /** All that it has printed on standard error. */
  stderr = '';
  /** How long it had printed nothing, if it was closed for that. */
  timedOutAfterMs: number | undefined;
  /** Its standard output has ended. */
  hasEnded = false;
  readonly #child: ShellStreams;
  readonly #stdout: AsyncIterator<Uint8Array>;
  readonly #events = new EventEmitter();
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;
  #unread = Buffer.alloc(0);
  #timer: NodeJS.Timeout | undefined;

  constructor(child: ShellStreams) {
    this.#child = child;
    this.#stdout = this.#child.stdout[Symbol.asyncIterator]();
    this.#child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr += text;
      this.#events.emit('stderr');
    });
  }

  /** Closes it when `signal` aborts, until the function that this gives is called. */
  closeOn(signal: AbortSignal | undefined): () => void {
    const close = (): void => this.close();
    if (signal?.aborted) close();
    signal?.addEventListener('abort', close, { signal: this.closed });
    return () => signal?.removeEventListener('abort', close);
  }

  unref(): void {
    this.#child.unref?.();
  }

  write(text: string): void {
    if (!this.closed.aborted) this.#child.stdin.write(text);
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
      this.hasEnded = next.done === true;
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
    const code = await Promise.race([this.#child.ended, waiting.catch(() => undefined)]);
    this.close();
    return code;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.closed.aborted) return;
    this.#closing.abort();
    const { stdin, stdout, stderr } = this.#child;
    this.#child.kill();
    this.unref();
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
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
