import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { execa } from 'execa';
import { errorCode } from '#common/errors';
import { shortened } from '#common/words';
import { parseFrames, START_MARKER, type Frame } from './frames';
import { commandLine, quoted } from './quote';
import { TargetError, targetTitle, type TargetAddress } from './target';

export interface ScriptOptions {
  /** Gives up when the target says nothing for so long. */
  readonly silenceTimeoutMs: number;
  readonly signal?: AbortSignal | undefined;
  /** Leaves standard input open, for a script that waits for it to close. */
  readonly keepsInputOpen?: true;
}

const ENDED = 'ended';
/** Said on standard error once a target has been reached, so what fails after it is the host behind. */
const FORWARDING = 'benchlens-hops';

/** ssh never asks anything, so it cannot hang on a question. The user's own options come first. */
const SSH_OPTIONS = [
  'BatchMode=yes',
  'ConnectTimeout=10',
  'ServerAliveInterval=5',
  'ServerAliveCountMax=3',
];

/**
 * Runs a script on a target and gives what it says. The script travels on standard input, so the
 * only word that a login shell or a command prefix ever sees is `sh`.
 */
export async function* runScript(
  address: TargetAddress,
  script: string,
  conversation: ScriptOptions,
): AsyncGenerator<Frame> {
  const { silenceTimeoutMs: patienceMs, signal, keepsInputOpen: holdsInput } = conversation;
  signal?.throwIfAborted();
  const first = address.via ?? address;
  const [program = '', ...parameters] = shellCommand(first);
  const shell = execa(program, parameters, {
    // A run must stay within reach when that folder is renamed or deleted. A relative path among
    // the words must then find nothing that another account could have put there.
    cwd: first.home !== undefined && existsSync(first.home) ? first.home : sep,
    encoding: 'buffer',
    buffer: { stdout: false, stderr: true },
    reject: false,
    // In a group of its own, so that Ctrl-C reaches BenchLens alone, which then cancels the run.
    detached: process.platform !== 'win32',
  });
  // The braces make the shell read all of the script before it does any of it.
  const input = holdsInput ? '' : ' </dev/null';
  const whole = `{\necho ${START_MARKER}\ntrap '[ $? = 0 ] && echo ${ENDED}' EXIT\n${script}\nexit 0\n}${input}\n`;
  shell.stdin.write(address.via ? forwardToHost(whole, address) : whole);
  if (!holdsInput) shell.stdin.end();

  let isSilent = false;
  const hangUp = (): void => {
    shell.stdin.destroy();
    shell.stdout.destroy();
    shell.kill();
  };
  const timer = setTimeout(() => {
    isSilent = true;
    hangUp();
  }, patienceMs);
  signal?.addEventListener('abort', hangUp);
  try {
    for await (const frame of parseFrames(onEachChunk(shell.stdout, () => timer.refresh()))) {
      if (frame.key === ENDED) return;
      yield frame;
    }
  } catch (error) {
    if (!isSilent && !signal?.aborted && errorCode(error) !== 'ERR_STREAM_PREMATURE_CLOSE')
      throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
  signal?.throwIfAborted();
  if (isSilent)
    throw new TargetError(
      'unreachable',
      `${targetTitle(address)} has not answered for ${patienceMs / 1000} s.`,
    );
  const { stderr, code } = await shell;
  const [before = '', after] = Buffer.from(stderr ?? [])
    .toString()
    .split(FORWARDING);
  throw after === undefined
    ? explainFailure(first, code, before)
    : explainFailure(address, code, after);
}

/**
 * A command for the target's shell that has the host behind it do `remote`, which must be words that
 * any login shell takes as they are. Relative paths in `sshArgs` start in the folder of
 * `benchlens.json` on the local target, and in the home folder on any other.
 */
export function commandOnHost(
  host: TargetAddress,
  remote: string,
  options: readonly string[],
): string {
  const { settings, home } = host.via ?? host;
  const folder = settings.kind === 'local' && home !== undefined ? quoted(home) : '"$HOME"';
  return `(cd ${folder} 2>/dev/null; exec ${commandLine(sshCommand(host, options))} ${remote})`;
}

/** The host's standard input stays open for as long as the target's does. */
function forwardToHost(script: string, host: TargetAddress): string {
  const feed = `{ printf %s ${quoted(script)}; cat <&3 & } 2>/dev/null`;
  return `{\necho ${FORWARDING} >&2\n${feed} | ${commandOnHost(host, 'sh', [])}\nexit\n} 3<&0\n`;
}

async function* onEachChunk(
  chunks: AsyncIterable<Uint8Array>,
  onChunk: () => void,
): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) {
    onChunk();
    yield chunk;
  }
}

function shellCommand(address: TargetAddress): string[] {
  const { settings } = address;
  if (settings.kind === 'local') return ['sh'];
  if (settings.kind === 'exec') return [...settings.command, 'sh'];
  return [...sshCommand(address, []), 'sh'];
}

/** Of two values for an option ssh takes the first, so `binding` wins over the user's own. */
function sshCommand({ name, settings }: TargetAddress, binding: readonly string[]): string[] {
  if (settings.kind !== 'ssh') throw new Error(`${name} is not reached with ssh.`);
  const options = SSH_OPTIONS.flatMap((option) => ['-o', option]);
  return ['ssh', ...binding, ...(settings.sshArgs ?? []), ...options, '-T', '--', settings.host];
}

const SSH_FAILURES: readonly { pattern: RegExp; code: string; say: (host: string) => string }[] = [
  {
    pattern: /REMOTE HOST IDENTIFICATION HAS CHANGED/,
    code: 'changed-host-key',
    say: (host) =>
      `The host key of ${host} is not the one on record. Find out why before you remove the old one with ssh-keygen -R.`,
  },
  {
    pattern: /Host key verification failed/,
    code: 'unknown-host-key',
    say: (host) =>
      `The host key of ${host} is unknown. Run "ssh ${host}" once in a terminal, and check and accept the key.`,
  },
  {
    pattern: /Permission denied \(|Too many authentication failures/,
    code: 'refused-key',
    say: (host) =>
      `${host} accepts none of your keys, and BenchLens uses no password. Load the key with ssh-add, or install it with "ssh-copy-id ${host}".`,
  },
  {
    pattern: /Could not resolve hostname/,
    code: 'unknown-host',
    say: (host) => `The name ${host} is unknown. Correct it, or add it to your SSH configuration.`,
  },
  {
    pattern:
      /Connection (refused|timed out|closed|reset)|No route to host|unreachable|not responding/,
    code: 'unreachable',
    say: (host) =>
      `${host} cannot be reached. Check that it is up, that sshd runs there, and that "ssh ${host}" works.`,
  },
];

function explainFailure(
  address: TargetAddress,
  startError: string | undefined,
  stderr: string,
): TargetError {
  const { settings, via } = address;
  const name = targetTitle(address);
  if (via && /\bssh: (command )?not found/.test(stderr)) {
    const message = `${via.name} reaches other hosts with ssh, which is not installed there.`;
    return new TargetError('no-transport', message);
  }
  if (startError === 'ENOENT') {
    const [program] = shellCommand(address);
    return new TargetError(
      'no-transport',
      `${name} is reached with ${program}, which is not installed here or not on the PATH.`,
    );
  }
  const lastLine = stderr.trim().split(/\r?\n/).at(-1) ?? '';
  const said = lastLine === '' ? '' : ` It said: ${shortened(lastLine, 200)}`;
  const known =
    settings.kind === 'ssh' ? SSH_FAILURES.find(({ pattern }) => pattern.test(stderr)) : undefined;
  if (known && settings.kind === 'ssh') {
    const where = via ? `From ${via.name}: ` : '';
    return new TargetError(known.code, where + known.say(settings.host) + said);
  }
  const advice =
    settings.kind === 'exec'
      ? ' Its command must pass standard input on, as "docker exec -i" does.'
      : '';
  return new TargetError(
    'unreachable',
    `The shell on ${name} ended before its work was done.${advice}${said}`,
  );
}
