// Runs a shell script on a target, or on a host behind it, and streams its output.
import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { execa } from 'execa';
import { errorCode } from '#common/errors';
import { connectionTo } from '#common/targets';
import { shortened } from '#common/words';
import { commandLine, quoted } from './quote';
import { TargetError, targetTitle, type TargetAddress } from './target';

export interface ScriptOptions {
  /** The call fails once the target has printed nothing for this long. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
  /** Leaves standard input open, for a script that waits for it to close. */
  readonly keepsInputOpen?: true;
}

/** One `key<TAB>value` line of a script's output. With the key `bytes`, so many raw bytes follow. */
export interface ScriptOutputField {
  readonly key: string;
  readonly value: string;
  readonly bytes?: Buffer;
  /** When a line arrived, in milliseconds since 1970. */
  readonly receivedAt?: number;
}

/** The first line of each script's output. What a login shell prints before it is skipped. */
const START_MARKER = 'benchlens-says';
const END_MARKER = 'ended';
/** The target prints this on standard error before it calls ssh, so later errors are the host's. */
const HOP_MARKER = 'benchlens-hops';

/** The script travels on standard input, so a login shell or a command prefix sees only `sh`. */
export async function* runScript(
  address: TargetAddress,
  script: string,
  { timeoutMs, signal, keepsInputOpen }: ScriptOptions,
): AsyncGenerator<ScriptOutputField> {
  signal?.throwIfAborted();
  const target = address.via ?? address;
  const [program, ...parameters] = [...connectionTo(target).prefix(), 'sh'];
  const shell = execa(program, parameters, {
    // A run must stay reachable when that folder is renamed or deleted. The root folder is then
    // used, where no other account can plant a file that a relative path in the prefix would find.
    cwd: target.home !== undefined && existsSync(target.home) ? target.home : sep,
    encoding: 'buffer',
    buffer: { stdout: false, stderr: true },
    reject: false,
    // In its own process group, so that Ctrl-C reaches BenchLens alone, which then cancels the run.
    detached: process.platform !== 'win32',
  });
  // The braces make the shell read the whole script before it executes any of it.
  const input = keepsInputOpen ? '' : ' </dev/null';
  const whole = `{\necho ${START_MARKER}\ntrap '[ $? = 0 ] && echo ${END_MARKER}' EXIT\n${script}\nexit 0\n}${input}\n`;
  shell.stdin.write(address.via ? forwardToHost(whole, address) : whole);
  if (!keepsInputOpen) shell.stdin.end();

  let hasTimedOut = false;
  const disconnect = (): void => {
    shell.stdin.destroy();
    shell.stdout.destroy();
    shell.kill();
  };
  const timer = setTimeout(() => {
    hasTimedOut = true;
    disconnect();
  }, timeoutMs);
  signal?.addEventListener('abort', disconnect);
  try {
    for await (const frame of parseFrames(shell.stdout, () => timer.refresh())) {
      if (frame.key === END_MARKER) return;
      yield frame;
    }
  } catch (error) {
    if (!hasTimedOut && !signal?.aborted && errorCode(error) !== 'ERR_STREAM_PREMATURE_CLOSE')
      throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', disconnect);
    disconnect();
  }
  signal?.throwIfAborted();
  if (hasTimedOut) {
    const message = `${targetTitle(address)} has not answered for ${timeoutMs / 1000} s.`;
    throw new TargetError('unreachable', message);
  }
  const { stderr, code } = await shell;
  if (code === 'ENOENT') {
    const message = `${target.name} is reached with ${program}, which is not installed here or not on the PATH.`;
    throw new TargetError('no-transport', message);
  }
  const printed = Buffer.from(stderr ?? []).toString();
  const [ofTarget = '', ofHost] = printed.split(HOP_MARKER);
  throw ofHost === undefined ? explainFailure(target, ofTarget) : explainFailure(address, ofHost);
}

async function* parseFrames(
  chunks: AsyncIterable<Uint8Array>,
  onChunk: () => void,
): AsyncGenerator<ScriptOutputField> {
  let pending: Buffer[] = [];
  let length = 0;
  let byteCount: number | undefined;
  let hasStarted = false;
  for await (const chunk of chunks) {
    onChunk();
    pending.push(Buffer.from(chunk));
    length += chunk.length;
    if (byteCount !== undefined && length < byteCount) continue;

    let rest = Buffer.concat(pending);
    for (;;) {
      const end = byteCount ?? rest.indexOf('\n');
      if (end < 0 || end > rest.length) break;
      const piece = rest.subarray(0, end);
      if (byteCount !== undefined) {
        rest = rest.subarray(end);
        byteCount = undefined;
        yield { key: 'bytes', value: '', bytes: piece };
        continue;
      }
      rest = rest.subarray(end + 1);
      const [key = '', ...value] = piece.toString().split('\t');
      if (!hasStarted) hasStarted = key.endsWith(START_MARKER);
      else if (key === 'bytes') byteCount = Number(value[0]);
      else yield { key, value: value.join('\t'), receivedAt: Date.now() };
    }
    pending = [rest];
    length = rest.length;
  }
}

/**
 * A command for the target's shell that runs `remote` on a host behind it. `remote` is not quoted, so
 * it must be plain words. Relative paths in `sshArgs` start in the folder of `benchlens.json` on the
 * local target, and in the home folder on any other.
 */
export function commandOnHost(
  host: TargetAddress,
  remote: string,
  sshOptions?: readonly string[],
): string {
  const target = host.via ?? host;
  const folder =
    connectionTo(target).isLocal && target.home !== undefined ? quoted(target.home) : '"$HOME"';
  const login = commandLine(connectionTo(host).prefix(sshOptions));
  return `(cd ${folder} 2>/dev/null; exec ${login} ${remote})`;
}

/** The host's standard input stays open for as long as the target's does. */
function forwardToHost(script: string, host: TargetAddress): string {
  const feed = `{ printf %s ${quoted(script)}; cat <&3 & } 2>/dev/null`;
  return `{\necho ${HOP_MARKER} >&2\n${feed} | ${commandOnHost(host, 'sh')}\nexit\n} 3<&0\n`;
}

function explainFailure(address: TargetAddress, stderr: string): TargetError {
  const { via } = address;
  if (via && /\bssh: (command )?not found/.test(stderr)) {
    const message = `${via.name} reaches other hosts with ssh, which is not installed there.`;
    return new TargetError('no-transport', message);
  }
  const connection = connectionTo(address);
  const lastLine = stderr.trim().split(/\r?\n/).at(-1);
  const output = lastLine && `It said: ${shortened(lastLine, 200)}`;
  const known = connection.explain?.(stderr);
  const sentences = known
    ? [via && `From ${via.name}:`, known.message]
    : [`The shell on ${targetTitle(address)} ended before its work was done.`, connection.hint];
  const message = [...sentences, output].filter(Boolean).join(' ');
  return new TargetError(known?.code ?? 'unreachable', message);
}
