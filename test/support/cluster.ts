// Hosts of a test's own: network namespaces with an sshd each, on a bridge in a further namespace,
// which is the target's. None of them has a way to this machine's network.
import { randomBytes } from 'node:crypto';
import { chownSync, mkdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { UID } from './account';
import { saying } from './cli';
import { onPath } from './needs';
import { makeKeys, serverLines, sshd } from './sshd';

export const namespaces = {
  isThere: sshd.isThere && process.getuid() === 0 && ['ip', 'fio'].every(onPath),
  what: 'root, ip, sshd and fio',
  install: 'sudo apt-get install iproute2 openssh-server fio',
};

export const HOSTS = ['one', 'two', 'three'];

/**
 * Gives a bench the default target `lab`, from which `node-one`, `node-two` and `node-three` can be
 * reached. The path `own` is another folder on each of them, and `shared` is the same on all. With an
 * `account` of account.ts, the target's shell is that account's, and the hosts have it too.
 */
export async function serveCluster({ top, env, write, processes }, settings = {}, account) {
  const folder = join(top, 'cluster');
  const path = (...names) => join(folder, ...names);
  const [own, shared] = [path('own'), path('shared')];
  const unique = randomBytes(3).toString('hex');
  const spaceOf = (host) => `benchlens-${unique}-${host}`;
  const portOf = (host) => `bl${unique}${host}`;
  const addressOf = (host) => `192.0.2.${HOSTS.indexOf(host) + 2}`;
  const ip = (host, line) => execaSync(onPath('ip'), ['-n', spaceOf(host), ...line.split(' ')]);

  for (const name of ['own', 'shared', 'lab', ...HOSTS]) mkdirSync(path(name), { recursive: true });
  mkdirSync('/run/sshd', { recursive: true });
  await makeKeys(folder, ['host', 'user']);
  if (account) chownSync(path('user'), UID, UID);
  // As on Debian, the target's own name is one of loopback.
  const names = HOSTS.map((host) => `${addressOf(host)} node-${host}`);
  writeFileSync(path('hosts'), lines(['127.0.0.1 localhost', '127.0.1.1 node-lab', ...names]));
  writeFileSync(path('known_hosts'), `* ${readFileSync(path('host.pub'), 'utf8')}`);
  const clientLines = [
    `IdentityFile ${path('user')}`,
    'IdentitiesOnly yes',
    'IdentityAgent none',
    `UserKnownHostsFile ${path('known_hosts')}`,
    'GlobalKnownHostsFile /dev/null',
    // The default takes ten times as long.
    'KexAlgorithms curve25519-sha256',
  ];
  writeFileSync(path('config'), lines(clientLines));

  for (const host of ['lab', ...HOSTS]) {
    execaSync(onPath('ip'), ['netns', 'add', spaceOf(host)]);
    onTestFinished(() => {
      // An sshd that was cut off still waits for its client.
      const left = execaSync(onPath('ip'), ['netns', 'pids', spaceOf(host)]).stdout.split('\n');
      execaSync('sh', ['-c', 'kill -KILL "$@"', 'sh', ...left], { reject: false });
      execaSync(onPath('ip'), ['netns', 'delete', spaceOf(host)]);
    });
    ip(host, 'link set lo up');
  }
  ip('lab', `link add ${portOf('lab')} up type bridge`);
  ip('lab', `address add 192.0.2.1/24 dev ${portOf('lab')}`);
  for (const host of HOSTS) {
    const peer = `peer name ${portOf(host)} netns ${spaceOf(host)}`;
    ip('lab', `link add ${portOf(host)} up master ${portOf('lab')} type veth ${peer}`);
    ip(host, `address add ${addressOf(host)}/24 dev ${portOf(host)}`);
    ip(host, `link set ${portOf(host)} up`);
  }

  const entering = `echo "$1" >/proc/sys/kernel/hostname && mount --bind "$2" /etc/hosts &&
    mount --bind "$3" "$4" && shift 4 && exec "$@"`;
  const on = (host) => {
    const apart = ['nsenter', `--net=/run/netns/${spaceOf(host)}`, 'unshare', '--uts', '--mount'];
    return [...apart, 'sh', '-c', entering, 'sh', `node-${host}`, path('hosts'), path(host), own];
  };
  const runsOn = (host) => `${env.BENCHLENS_RUN_DIR}-${host}`;
  await Promise.all(
    HOSTS.map((host) => {
      account?.own(runsOn(host));
      const variables = { BENCHLENS_RUN_DIR: runsOn(host) };
      const config = [`ListenAddress ${addressOf(host)}`, ...serverLines(folder, variables)];
      writeFileSync(path(`sshd-${host}`), lines(config));
      const [program, ...words] = [
        ...on(host),
        ...(account?.prefix ?? []),
        onPath('sshd'),
        '-D',
        '-e',
      ];
      const server = execa(program, [...words, '-f', path(`sshd-${host}`)], { reject: false });
      return saying(server, /listening/);
    }),
  );

  const attach = (more = {}) => {
    const hosts = {
      '*': { sshArgs: ['-F', path('config'), '-o', 'ConnectTimeout=5'] },
      ...more.hosts,
    };
    const command = [...on('lab'), ...(account?.asAccount ?? [])];
    const lab = { kind: 'exec', command, workDir: own, ...settings, ...more, hosts };
    write('benchlens.json', { targets: { lab }, defaultTarget: 'lab' });
  };
  attach();
  const netOf = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/ns/net`);
    } catch {
      return undefined;
    }
  };
  const inside = (host, ...words) =>
    execaSync(on(host)[0], [...on(host).slice(1), ...words]).stdout;
  return {
    own,
    shared,
    attach,
    runsOn,
    inside,
    /** Where a file of a host's `own` folder is on this machine. */
    fileOn: (host, name) => path(host, name),
    cut: (host) => ip('lab', `link set ${portOf(host)} down`),
    mend: (host) => ip('lab', `link set ${portOf(host)} up`),
    processesOn: (host) => {
      const net = inside(host, 'readlink', '/proc/self/ns/net');
      return processes().filter((pid) => netOf(pid) === net);
    },
  };
}

function lines(texts) {
  return `${texts.join('\n')}\n`;
}
