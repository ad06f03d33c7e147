// What the user's ssh would do for a target, and which shared connections to it there are.
import { once } from 'node:events';
import { lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { shortDigest } from '#common/plan/fingerprint';
import { connectionTo } from '#common/targets';
import { toSshArgs } from '#common/targets/ssh';
import { stateFolder } from '../state';
import { startFolder } from './shellProcess';
import type { TargetAddress } from './target';

export interface SshConfiguration {
  /** It changes with any setting, so a connection or a password never serves an alias that has moved. */
  readonly key: string;
  /** They undo the settings that would keep `sh` from running. */
  readonly overrides: readonly string[];
  readonly hasProxy: boolean;
  readonly hasControlPath: boolean;
  /** Where BenchLens keeps the sockets of its own shared connections, if it can have any. */
  readonly socketFolder: string | undefined;
}

/** Each is given only where it is needed, since an older ssh refuses an option that it does not know. */
const OVERRIDES = {
  'RemoteCommand=none': /^remotecommand /m,
  'SessionType=default': /^sessiontype (none|subsystem)/m,
  'StdinNull=no': /^stdinnull yes/m,
  'ForkAfterAuthentication=no': /^forkafterauthentication yes/m,
};

const LOCAL_TIMEOUT_MS = 15_000;

export async function readSshConfiguration(target: TargetAddress): Promise<SshConfiguration> {
  const { stdout, failed } = await runSsh(target, ['-G']);
  const connection = connectionTo(target);
  // -S would replace the path of BenchLens's own connection, and make that the user's master.
  const mayShare = !failed && !connection.sshArgs?.some((word) => word.startsWith('-S'));
  const folder = connection.sshArgs?.length ? target.home : undefined;
  return {
    key: shortDigest(JSON.stringify([stdout, connection.prefix(), folder, stateFolder()])),
    overrides: toSshArgs(
      Object.entries(OVERRIDES).flatMap(([option, pattern]) =>
        pattern.test(stdout) ? option : [],
      ),
    ),
    hasProxy: /^proxy(jump|command) /m.test(stdout),
    hasControlPath: /^controlpath /m.test(stdout),
    socketFolder: mayShare ? openSocketFolder() : undefined,
  };
}

/** Asks the socket of the user's own ControlPath, and does not reach the network. */
export async function hasUsersMaster(target: TargetAddress): Promise<boolean> {
  return !(await runSsh(target, ['-O', 'check'])).failed;
}

/** The sockets of BenchLens's shared connections that are alive, and the path for a further one. */
export async function listOwnMasters({
  key,
  socketFolder,
}: SshConfiguration): Promise<{ alive: string[]; free: string | undefined }> {
  if (socketFolder === undefined) return { alive: [], free: undefined };
  const paths = readdirSync(socketFolder)
    .filter((name) => name.startsWith(key) && !name.includes('.'))
    .map((name) => join(socketFolder, name));
  const states = await Promise.all(paths.map(isListening));
  const alive = paths.filter((_, index) => states[index]);
  for (let number = 1; ; number++) {
    const free = join(socketFolder, `${key}-${number}`);
    if (!alive.includes(free)) return { alive, free };
  }
}

/**
 * Since 8.5, ssh puts `(user@host)` before a prompt of the server. Without that, a prompt could be an
 * option for the Node.js that answers on Windows.
 */
export async function canAsk(): Promise<boolean> {
  if (process.platform !== 'win32') return true;
  const { stderr } = await execa('ssh', ['-V'], { reject: false });
  const [, major = 0, minor = 0] = /OpenSSH\D*(\d+)\.(\d+)/.exec(stderr)?.map(Number) ?? [];
  return major * 100 + minor >= 805;
}

async function runSsh(
  target: TargetAddress,
  options: readonly string[],
): Promise<{ stdout: string; failed: boolean }> {
  const [program = 'ssh', ...parameters] = connectionTo(target).prefix(options);
  const cwd = startFolder(target);
  return execa(program, parameters, {
    cwd,
    stdin: 'ignore',
    reject: false,
    timeout: LOCAL_TIMEOUT_MS,
    detached: process.platform !== 'win32',
  });
}

/** The path is short, as a socket's must be, and the same for the editor and the command line. */
function openSocketFolder(): string | undefined {
  const uid = process.getuid?.();
  // The ssh of Windows has no shared connections.
  if (uid === undefined) return undefined;
  const folder = `/tmp/benchlens-ssh-${uid}`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const found = lstatSync(folder);
    const isPrivate = found.isDirectory() && found.uid === uid && found.mode % 0o100 === 0;
    return isPrivate ? folder : undefined;
  } catch {
    return undefined;
  }
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
