// A Slurm cluster. Runs are batch jobs, which are submitted from this machine or from a login node.
import * as z from 'zod/mini';
import { described, text } from '../configuration/fields';
import { sharedSettings, type Connection, type TargetKind } from './kind';
import { loginSettings, ssh } from './ssh';

const schema = z.looseObject({
  kind: z.literal('slurm'),
  host: described(text, 'The login node. Without it, jobs are submitted from this machine.'),
  ...loginSettings,
  sbatchArgs: described(
    z.array(z.string()),
    'Extra arguments for sbatch, such as ["-p", "short"]. They override the time limit and the processors that BenchLens requests.',
  ),
  setup: described(
    z.array(z.string()),
    'Shell commands that the job runs first, in a login shell, such as "module load molpro".',
  ),
  sudo: described(
    z.literal(false, 'must be removed, because a batch job cannot use sudo'),
    'Must be false: a batch job always runs with your own permissions.',
  ),
  ...sharedSettings,
  workDir: described(
    text,
    'A folder that the compute nodes share with the login node. Relative paths start there. The default is ~/benchlens.',
  ),
});

type Settings = z.infer<typeof schema>;

export const slurm = {
  schema,
  connection(settings) {
    const { sbatchArgs: args = [], setup = [] } = settings;
    const login = connectToLoginNode(settings);
    return { ...login, description: `Slurm on ${login.description}`, batch: { args, setup } };
  },
  attach: {
    label: '$(server-environment) A Slurm Cluster…',
    question: 'The cluster\'s login node, or "localhost" if this machine has sbatch',
    example: 'user@login1',
    findProblem: ssh.attach.findProblem,
    parse(host) {
      if (host === 'localhost') return { name: 'slurm', settings: { kind: 'slurm' } };
      return { name: ssh.attach.parse(host).name, settings: { kind: 'slurm', host } };
    },
  },
} satisfies TargetKind<Settings>;

function connectToLoginNode(settings: Settings): Connection {
  const { host, workDir } = settings;
  if (host === undefined)
    return { description: 'this machine', prefix: () => [], isLocal: false, route: { workDir } };
  const login = ssh.connection({ ...settings, kind: 'ssh', host });
  return { ...login, description: login.description.replace(/^ssh /, '') };
}
