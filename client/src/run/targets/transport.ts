// Runs a shell script on a target, or on a host behind it, and streams its output.
import { hideSecrets } from '#common/secrets';
import { connectionTo } from '#common/targets';
import { shortened } from '#common/words';
import { commandLine, quoted } from './quote';
import { spawnShell, startFolder, startShell } from './shellProcess';
import type { ShellProcess, ShellStarter } from './shellProcess';
import { readSshConfiguration, type SshConfiguration } from './sshConfiguration';
import { openOverSsh } from './sshLogin';
import { openAsRoot } from './sudo';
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

/** The target's shell prints this first. What a login shell prints before it is skipped. */
const OPEN_MARKER = 'benchlens-opens';
/** The first line of each script's output. */
const START_MARKER = 'benchlens-says';
const END_MARKER = 'ended';
/** The target prints this on standard error before it calls ssh, so later errors are the host's. */
const HOP_MARKER = 'benchlens-hops';

/** The script travels on standard input, so a login shell or a command prefix sees only `sh`. */
export async function* runScript(
  address: TargetAddress,
  script: string,
  options: ScriptOptions,
): AsyncGenerator<ScriptOutputField> {
  const { signal, keepsInputOpen } = options;
  signal?.throwIfAborted();
  const target = address.via ?? address;
  const ssh =
    connectionTo(target).host === undefined ? undefined : await readSshConfiguration(target);
  const call = { ...options, address, ssh };
  // The braces make the shell read the whole script before it executes any of it.
  const input = keepsInputOpen ? '' : ' </dev/null';
  const whole = `{\necho ${START_MARKER}\ntrap '[ $? = 0 ] && echo ${END_MARKER}' EXIT\n${script}\nexit 0\n}${input}\n`;
  const shell = await (connectionTo(address).usesSudo ? openRootShell : openShell)(call, whole);
  try {
    if (!keepsInputOpen) shell.endInput();
    if (await shell.skipTo(START_MARKER)) {
      for await (const frame of parseFrames(shell)) {
        if (frame.key === END_MARKER) return;
        yield frame;
      }
    }
    throw await explainEnd(call, shell);
  } finally {
    shell.close();
  }
}

interface Call extends ScriptOptions {
  readonly address: TargetAddress;
  /** Present where the target is reached with ssh. */
  readonly ssh: SshConfiguration | undefined;
}

/** Sends a script to the account's shell, and returns once the target's own shell runs. */
async function openShell(call: Call, script: string): Promise<ShellProcess> {
  const { address, ssh, signal, timeoutMs } = call;
  const target = address.via ?? address;
  const starter: ShellStarter = {
    signal,
    timeoutMs,
    input: `echo ${OPEN_MARKER}\n${address.via ? forwardToHost(script, address) : script}`,
    marker: OPEN_MARKER,
    spawn: (sshOptions, env) =>
      spawnShell([...connectionTo(target).prefix(sshOptions), 'sh'], startFolder(target), env),
    explain: (shell) => explainEnd(call, shell),
  };
  return ssh ? openOverSsh(target, ssh, starter) : startShell(starter.spawn([]), starter);
}

async function openRootShell(call: Call, script: string): Promise<ShellProcess> {
  const { address, ssh, signal, timeoutMs } = call;
  const target = ssh?.key ?? JSON.stringify(connectionTo(address.via ?? address).prefix());
  const own = address.via ? JSON.stringify([target, connectionTo(address).prefix()]) : target;
  const shell = await openAsRoot(
    address,
    { own, target },
    {
      signal,
      timeoutMs,
      open: (first) => openShell(call, first),
      explain: (ended) => explainEnd(call, ended),
    },
  );
  shell.write(script);
  return shell;
}

/** The error for a shell whose output has ended too early. */
async function explainEnd({ address, ssh, signal }: Call, shell: ShellProcess): Promise<unknown> {
  const code = await shell.finish();
  if (signal?.aborted) return signal.reason;
  if (shell.timedOutAfterMs !== undefined) {
    const message = `${targetTitle(address)} has not answered for ${shell.timedOutAfterMs / 1000} s. Check that it is up and reachable.`;
    return new TargetError('unreachable', message);
  }
  const target = address.via ?? address;
  if (code === 'ENOENT') {
    const [program = 'sh'] = connectionTo(target).prefix();
    const message = `${target.name} is reached with ${program}, which was not found on this machine. Install it, or add it to the PATH.`;
    return new TargetError('no-transport', message);
  }
  const [ofTarget = '', ofHost] = shell.stderr.split(HOP_MARKER);
  return ofHost === undefined
    ? explainFailure(target, ofTarget, ssh?.overrides)
    : explainFailure(address, ofHost);
}

async function* parseFrames(shell: ShellProcess): AsyncGenerator<ScriptOutputField> {
  let pending: Buffer[] = [];
  let length = 0;
  let byteCount: number | undefined;
  for (let chunk = await shell.read(); chunk; chunk = await shell.read()) {
    pending.push(chunk);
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
      if (key === 'bytes') byteCount = Number(value[0]);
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
    connectionTo(target).isLocal && target.home !== undefined ? quoted(target.home) : ACCOUNT_HOME;
  const [program = 'ssh', ...parameters] = connectionTo(host).prefix(sshOptions);
  const asAccount = connectionTo(target).usesSudo ? [AS_ACCOUNT] : [];
  const login = [...asAccount, program, NO_REMOTE_COMMAND, commandLine(parameters)].join(' ');
  return `(cd ${folder} 2>/dev/null; exec ${login} ${remote})`;
}

const ACCOUNT_HOME = '"${BENCHLENS_ACCOUNT_HOME:-$HOME}"';
/** In root's run, ssh is still the account's, with its keys. sudo.sh sets these variables. */
const AS_ACCOUNT = `\${BENCHLENS_ACCOUNT:+$BENCHLENS_AS_ACCOUNT env BENCHLENS_RUN="$BENCHLENS_RUN" HOME=${ACCOUNT_HOME} PATH="$BENCHLENS_ACCOUNT_PATH" SSH_AUTH_SOCK="$BENCHLENS_ACCOUNT_AGENT"}`;
/** Before OpenSSH 7.6 there is no such option, and ssh would refuse it. */
const NO_REMOTE_COMMAND =
  '$(ssh -G -F /dev/null -oRemoteCommand=none host </dev/null >/dev/null 2>&1 && echo -oRemoteCommand=none)';

/** The host's standard input stays open for as long as the target's does. */
function forwardToHost(script: string, host: TargetAddress): string {
  const feed = `{ printf %s ${quoted(script)}; cat <&3 & } 2>/dev/null`;
  return `{\necho ${HOP_MARKER} >&2\n${feed} | ${commandOnHost(host, 'sh')}\nexit\n} 3<&0\n`;
}

function explainFailure(
  address: TargetAddress,
  stderr: string,
  sshOptions?: readonly string[],
): TargetError {
  const { via } = address;
  if (via && /\bssh: (command )?not found/.test(stderr)) {
    const message = `${via.name} reaches other hosts with ssh, which is not installed there. Install the OpenSSH client on it.`;
    return new TargetError('no-transport', message);
  }
  const connection = connectionTo(address);
  const lastLine = stderr.trim().split(/\r?\n/).at(-1);
  const output = lastLine && `It said: ${shortened(lastLine, 200).replace(/\.?$/, '.')}`;
  const known = connection.explain?.(stderr);
  const sentences = known
    ? [via && `From ${via.name}:`, known.message]
    : [`The shell on ${targetTitle(address)} ended unexpectedly.`, connection.hint];
  const message = [...sentences, output, byHandText(address, sshOptions)].filter(Boolean).join(' ');
  return new TargetError(known?.code ?? 'unreachable', message);
}

function byHandText(address: TargetAddress, sshOptions?: readonly string[]): string | undefined {
  const { via, home } = address;
  const connection = connectionTo(address);
  const words = connection.byHand?.(sshOptions);
  if (!words) return undefined;
  const line = words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(' ');
  const folder = connection.sshArgs?.length && home !== undefined ? ` in ${home}` : '';
  return `To try it by hand, run this${via ? ` on ${via.name}` : folder}: "${hideSecrets(line)} true".`;
}
