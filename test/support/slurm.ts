// A real Slurm cluster of one node. Its daemons listen on every interface, so they get a network
// namespace of their own. The node has its own host name, and its own folder at `scratch`.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { ON_DISK, until } from './cli';
import { onPath } from './needs';

const COMMANDS = ['sbatch', 'squeue', 'scancel', 'sinfo', 'scontrol'];

export const slurm = {
  isThere:
    process.platform === 'linux' &&
    process.getuid() === 0 &&
    ['slurmctld', 'slurmd', 'munged', 'ip', 'fio', ...COMMANDS].every(onPath),
  what: 'root, Slurm, munge, ip and fio',
  install: 'sudo apt-get install slurmctld slurmd slurm-client munge iproute2 fio',
};

/** `bin` holds Slurm's commands for this cluster, each of which notes its call in `calls`. */
export async function startSlurm() {
  const top = mkdtempSync(join(ON_DISK, 'benchlens-slurm-'));
  const path = (...names) => join(top, ...names);
  const space = `benchlens-${randomBytes(3).toString('hex')}-slurm`;
  const ip = (line) => execaSync(onPath('ip'), line.split(' '));
  const stop = () => {
    const left = ip(`netns pids ${space}`).stdout.split('\n');
    execaSync('sh', ['-c', 'kill -KILL "$@"', 'sh', ...left], { reject: false });
    ip(`netns delete ${space}`);
    rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  };
  for (const name of ['bin', 'state', 'spool', 'scratch', 'node-disk']) mkdirSync(path(name));
  writeFileSync(path('munge.key'), randomBytes(64), { mode: 0o600 });
  writeFileSync(path('cgroup.conf'), 'CgroupPlugin=cgroup/v1\n');
  writeFileSync(path('slurm.conf'), configuration(path));

  ip(`netns add ${space}`);
  ip(`-n ${space} link set lo up`);
  // Slurm resolves no name on a machine whose only address is 127.0.0.1.
  ip(`-n ${space} address add 127.0.0.2/8 dev lo`);
  const entering = `nsenter --net=/run/netns/${space}`;
  for (const name of COMMANDS) {
    const lines = [
      '#!/bin/sh',
      `echo "${name} $*" >>${path('calls')}`,
      `SLURM_CONF=${path('slurm.conf')} exec ${entering} ${onPath(name)} "$@"`,
    ];
    writeFileSync(path('bin', name), `${lines.join('\n')}\n`, { mode: 0o755 });
  }
  const serve = (host, script) => {
    const [program, ...words] = `${entering} unshare --uts --mount sh -c`.split(' ');
    const env = { SLURM_CONF: path('slurm.conf') };
    const whole = `echo ${host} >/proc/sys/kernel/hostname && ${script}`;
    void execa(program, [...words, whole], { env, reject: false, stdio: 'ignore' });
  };
  const call = (name, ...words) => execaSync(path('bin', name), words, { reject: false }).stdout;
  try {
    const files = `--socket=${path('munge')} --key-file=${path('munge.key')} --pid-file=${path('munge.pid')} --seed-file=${path('seed')}`;
    serve('head', `exec ${onPath('munged')} -F -f ${files}`);
    await until('munge', () => existsSync(path('munge')));
    serve('head', `exec ${onPath('slurmctld')} -D`);
    serve(
      'n1',
      `mount --bind ${path('node-disk')} ${path('scratch')} && exec ${onPath('slurmd')} -D -N n1`,
    );
    await until(
      'the node',
      () => call('sinfo', '-h', '-p', 'short', '-o', '%T') === 'idle',
      30_000,
    );
  } catch (error) {
    const logs = ['slurmctld.log', 'slurmd.log'].map((name) => path(name)).filter(existsSync);
    const ends = logs.map((log) => readFileSync(log, 'utf8').slice(-1000)).join('\n');
    stop();
    throw new Error(`Slurm did not start:\n${ends}`, { cause: error });
  }
  return {
    stop,
    call,
    /** Kills all of the node's processes at once, as a crash does. The node stays down. */
    failNode() {
      const isOnNode = (pid) =>
        execaSync('nsenter', ['-t', pid, '--uts', 'uname', '-n'], { reject: false }).stdout ===
        'n1';
      const pids = ip(`netns pids ${space}`).stdout.split('\n').filter(isOnNode);
      execaSync('sh', ['-c', 'kill -STOP "$@"; kill -KILL "$@"', 'sh', ...pids], { reject: false });
      call('scontrol', 'update', 'node=n1', 'state=down', 'reason=test');
    },
    bin: path('bin'),
    scratch: path('scratch'),
    /** Where the node's `scratch` is on this machine. */
    nodeDisk: path('node-disk'),
    calls: () => readFileSync(path('calls'), 'utf8').split('\n'),
  };
}

function configuration(path) {
  return `ClusterName=test
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
AuthInfo=socket=${path('munge')}
StateSaveLocation=${path('state')}
SlurmdSpoolDir=${path('spool')}
SlurmctldPidFile=${path('slurmctld.pid')}
SlurmdPidFile=${path('slurmd.pid')}
SlurmctldLogFile=${path('slurmctld.log')}
SlurmdLogFile=${path('slurmd.log')}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
NodeName=n1 NodeAddr=127.0.0.1 CPUs=16
PartitionName=short Nodes=n1 Default=YES MaxTime=30 State=UP
PartitionName=closed Nodes=n1 State=DOWN
`;
}
