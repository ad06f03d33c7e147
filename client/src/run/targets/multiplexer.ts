// Several shells over one login, for an ssh that cannot share its connection, as that of Windows.
import { PassThrough, Writable } from 'node:stream';
import script from './scripts/multiplexer.sh';
import type { ShellProcess, ShellStreams } from './shellProcess';

interface Channel {
  readonly out: PassThrough;
  readonly err: PassThrough;
}

export const MULTIPLEXER_SCRIPT = `{\n${script}\nexit\n}\n`;
export const MULTIPLEXER_MARKER = 'benchlens-multiplexes';

export class Multiplexer {
  readonly #login: ShellProcess;
  readonly #channels = new Map<string, Channel>();
  readonly #idleMs: number;
  #idleTimer: NodeJS.Timeout | undefined;
  #count = 0;

  /** `login` has printed the marker. It ends with this process, or after `idleMs` without a shell. */
  constructor(login: ShellProcess, idleMs: number) {
    this.#login = login;
    this.#idleMs = idleMs;
    login.limitSilence();
    login.unref();
    void this.#dispatch()
      .catch(() => undefined)
      .then(() => this.#endAll());
  }

  get isAlive(): boolean {
    return !this.#login.closed.aborted;
  }

  /** A new `sh`. What is written to it must be whole lines. */
  open(): ShellStreams {
    const number = String(++this.#count);
    const channel = { out: new PassThrough(), err: new PassThrough() };
    const send = (request: string, text = ''): void =>
      this.#login.write(`${request} ${number} ${text}\n`);
    const stdin = new Writable({
      write(text: Buffer, _encoding, done) {
        // The colons keep blanks at either end of a line.
        for (const line of text.toString().split('\n').slice(0, -1)) send('in', `:${line}:`);
        done();
      },
      final(done) {
        send('eof');
        done();
      },
    });
    clearTimeout(this.#idleTimer);
    this.#channels.set(number, channel);
    send('open');
    return {
      stdin,
      stdout: channel.out,
      stderr: channel.err,
      ended: new Promise((resolve) => void channel.err.on('close', () => resolve(undefined))),
      kill: () => {
        send('close');
        this.#channels.delete(number);
        if (this.#channels.size > 0) return;
        this.#idleTimer = setTimeout(() => this.#login.close(), this.#idleMs).unref();
      },
    };
  }

  async #dispatch(): Promise<void> {
    let rest = '';
    for (let chunk = await this.#login.read(); chunk; chunk = await this.#login.read()) {
      const lines = (rest + chunk.toString()).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) {
        const [name, number = '', piece] = line.split(' ');
        const stream = this.#channels.get(number)?.[name === 'out' ? 'out' : 'err'];
        if (piece) stream?.write(Buffer.from(piece, 'base64'));
        else stream?.end();
      }
    }
  }

  /** Each shell gets ssh's last words, from which its failure is explained. */
  async #endAll(): Promise<void> {
    await this.#login.finish();
    for (const { out, err } of this.#channels.values()) {
      if (!err.writableEnded) err.end(this.#login.stderr);
      out.end();
    }
  }
}
