// A machine that the user's own ssh logs in to.
import * as z from 'zod/mini';
import { described, text } from '../configuration/fields';
import { sharedSettings, type TargetKind } from './kind';

/** What a kind of target that logs in with ssh has besides its `host`. */
export const loginSettings = {
  sshArgs: described(
    z.array(z.string()),
    "Further arguments for ssh. Relative paths start at this file's folder.",
  ),
};

const schema = z.looseObject({
  kind: z.literal('ssh'),
  host: text,
  ...loginSettings,
  ...sharedSettings,
});

/** In batch mode ssh never prompts, so it cannot hang on a question. */
const DEFAULT_OPTIONS = [
  'BatchMode=yes',
  'ConnectTimeout=10',
  'ServerAliveInterval=5',
  'ServerAliveCountMax=3',
].flatMap((option) => ['-o', option]);

export const ssh = {
  schema,
  connection: ({ host, sshArgs = [], workDir }) => ({
    description: `ssh ${host}`,
    // Of two values for an option, ssh takes the first.
    prefix: (options = []) => ['ssh', ...options, ...sshArgs, ...DEFAULT_OPTIONS, '-T', '--', host],
    isLocal: false,
    host,
    sshArgs,
    route: { workDir },
    explain: (stderr) => knownFailures(host).find(({ pattern }) => pattern.test(stderr)),
  }),
  attach: {
    label: '$(add) Another SSH Host…',
    question: 'The host, as you would give it to ssh',
    example: 'user@lab1',
    parse: (host) => ({ name: host.replace(/^.*@/, ''), settings: { kind: 'ssh', host } }),
  },
} satisfies TargetKind<z.infer<typeof schema>>;

function knownFailures(host: string): { pattern: RegExp; code: string; message: string }[] {
  return [
    {
      pattern: /REMOTE HOST IDENTIFICATION HAS CHANGED/,
      code: 'changed-host-key',
      message: `The host key of ${host} is not the one on record. Find out why before you remove the old one with ssh-keygen -R.`,
    },
    {
      pattern: /Host key verification failed/,
      code: 'unknown-host-key',
      message: `The host key of ${host} is unknown. Run "ssh ${host}" once in a terminal, and check and accept the key.`,
    },
    {
      pattern: /Permission denied \(|Too many authentication failures/,
      code: 'refused-key',
      message: `${host} accepts none of your keys, and BenchLens uses no password. Load the key with ssh-add, or install it with "ssh-copy-id ${host}".`,
    },
    {
      pattern: /Could not resolve hostname/,
      code: 'unknown-host',
      message: `The name ${host} is unknown. Correct it, or add it to your SSH configuration.`,
    },
    {
      pattern:
        /Connection (refused|timed out|closed|reset)|No route to host|unreachable|not responding/,
      code: 'unreachable',
      message: `${host} cannot be reached. Check that it is up, that sshd runs there, and that "ssh ${host}" works.`,
    },
  ];
}
