// A real sshd on loopback, behind a relay that a test can cut.
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { saying } from './cli';
import { onPath } from './needs';

export const sshd = {
  isThere: process.platform === 'linux' && !!onPath('sshd') && !!onPath('ssh'),
  what: 'sshd and ssh on Linux',
  install: 'sudo apt-get install openssh-server openssh-client',
};

/** Serves a bench as the host `lab`. `settings` is its entry for benchlens.json. */
export async function serveSsh({ top, env }, { prefix = [], searchPath, lines = [] } = {}) {
  const folder = join(top, 'ssh');
  const path = (name) => join(folder, name);
  mkdirSync(folder);
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  await makeKeys(folder, ['host', 'user', 'stranger']);

  const port = await freePort();
  const own = [...lines, `ListenAddress 127.0.0.1:${port}`, 'DisableForwarding yes'];
  writeFileSync(
    path('sshd_config'),
    `${[...own, ...serverLines(folder, env, searchPath)].join('\n')}\n`,
  );
  const [program, ...words] = [...prefix, onPath('sshd'), '-D', '-e', '-f', path('sshd_config')];
  const server = execa(program, words, { reject: false });
  onTestFinished(() => void server.kill());
  await saying(server, /listening/);

  const relay = await relayTo(port);
  const clientLines = [
    'Host stranger',
    `  IdentityFile ${path('stranger')}`,
    'Host lab unknown',
    `  IdentityFile ${path('user')}`,
    'Host unknown',
    '  HostKeyAlias unknown',
    'Host *',
    '  HostName 127.0.0.1',
    `  Port ${relay.port}`,
    '  HostKeyAlias lab',
    '  IdentitiesOnly yes',
    '  IdentityAgent none',
    `  UserKnownHostsFile ${path('known_hosts')}`,
    '  GlobalKnownHostsFile /dev/null',
  ];
  writeFileSync(path('config'), `${clientLines.join('\n')}\n`);
  writeFileSync(path('known_hosts'), `lab ${readFileSync(path('host.pub'), 'utf8')}`);
  const sshArgs = ['-F', path('config')];
  const settings = { kind: 'ssh', host: 'lab', sshArgs, workDir: join(top, 'work') };
  return { settings, port: relay.port, config: path('config'), cut: relay.cut, mend: relay.mend };
}

export async function makeKeys(folder, names) {
  for (const name of names) {
    await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(folder, name)]);
  }
}

/** For an sshd with the key `host` in this folder, which lets in only the key `user`. */
export function serverLines(folder, env, searchPath = process.env.PATH) {
  const variables = Object.entries({
    ...env,
    BENCHLENS_NO_SMART: 1,
    HOME: folder,
    PATH: searchPath,
  });
  return [
    `HostKey ${join(folder, 'host')}`,
    `AuthorizedKeysFile ${join(folder, 'user.pub')}`,
    `SetEnv ${variables.map(([name, value]) => `"${name}=${String(value)}"`).join(' ')}`,
    'PidFile none',
    'StrictModes no',
    'UsePAM no',
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'PermitRootLogin prohibit-password',
    'PermitUserRC no',
  ];
}

async function relayTo(port) {
  const sockets = new Set();
  let isCut = false;
  const relay = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {}).on('close', () => [near, far].map((end) => end.destroy()));
    }
    return near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    relay.close();
  });
  return { port: relay.address().port, cut, mend: () => (isCut = false) };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
