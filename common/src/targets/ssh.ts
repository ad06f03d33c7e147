// A machine that the user's own ssh logs in to.
import * as z from 'zod/mini';
import { described, text } from '../configuration/fields';
import { sharedSettings, sudoSetting, type TargetKind } from './kind';

/** What a kind of target that logs in with ssh has besides its `host`. */
export const loginSettings = {
  user: described(text, 'The account to log in to. It overrides a user name in "host".'),
  port: described(
    z.int().check(z.minimum(1), z.maximum(65_535)),
    'The SSH port. It overrides a port in "host".',
  ),
  sshArgs: described(
    z.array(z.string()),
    'Extra arguments for ssh, such as ["-i", "my-key"]. Relative paths start at this file\'s folder.',
  ),
};

const schema = z.looseObject({
  kind: z.literal('ssh'),
  host: z.string().check(z.minLength(1)).register(z.globalRegistry, {
    description: 'The machine to log in to: host, user@host or user@host:port.',
  }),
  ...loginSettings,
  ...sudoSetting,
  ...sharedSettings,
});

/** As in scp, these switch off what the user's configuration asks of an interactive session. */
const BINDING_OPTIONS = ['ControlMaster=no', 'ClearAllForwardings=yes', 'PermitLocalCommand=no'];
const DEFAULT_OPTIONS = ['ConnectTimeout=10', 'ServerAliveInterval=5', 'ServerAliveCountMax=3'];
/** In batch mode ssh never prompts, so it cannot hang on a question. */
const BATCH_MODE = 'BatchMode=yes';

export const ssh = {
  schema,
  connection(settings) {
    const { sshArgs = [], workDir, sudo } = settings;
    const { destination, port, name } = parseHost(settings);
    const portArgs = port === undefined ? [] : ['-p', String(port)];
    const userArgs = settings.user === undefined ? [] : ['-l', settings.user];
    // Of two values for an option, ssh takes the first.
    const command = (options: readonly string[], defaults: readonly string[]): string[] => [
      'ssh',
      ...options,
      ...toSshArgs(BINDING_OPTIONS),
      ...userArgs,
      ...portArgs,
      ...sshArgs,
      ...toSshArgs(defaults),
      '-x',
      '-T',
      '--',
      destination,
    ];
    const account = settings.user === undefined ? destination : `${settings.user}@${destination}`;
    const failures = knownFailures(name, ['ssh-copy-id', ...portArgs, account].join(' '));
    return {
      description: `ssh ${name}`,
      prefix: (options = []) => command(options, [BATCH_MODE, ...DEFAULT_OPTIONS]),
      byHand: (options = []) => command(options, DEFAULT_OPTIONS),
      isLocal: false,
      usesSudo: sudo,
      host: destination,
      sshArgs,
      route: { host: name, workDir },
      explain: (stderr) => failures.find(({ pattern }) => pattern.test(stderr)),
    };
  },
  attach: {
    label: '$(add) Another SSH Host…',
    question: 'The host, as host, user@host or user@host:port',
    example: 'user@lab1',
    // Of a pasted "ssh user@host", ssh would take "ssh user" for the account, and ask for its password.
    findProblem: (host) =>
      /\s/.test(host)
        ? 'Give only the host, as in user@lab1 or user@lab1:2222, without "ssh" and its options.'
        : undefined,
    parse: (host) => ({
      name: parseHost({ host }).destination.replace(/^.*@/, ''),
      settings: { kind: 'ssh', host },
    }),
  },
} satisfies TargetKind<z.infer<typeof schema>>;

export function toSshArgs(options: readonly string[]): string[] {
  return options.flatMap((option) => ['-o', option]);
}

interface ParsedHost {
  /** As ssh takes it: without a port, and without a user where the setting `user` names one. */
  readonly destination: string;
  readonly port: number | undefined;
  /** `user@host:port`, as far as they are given. For a `host` alone it is that text. */
  readonly name: string;
}

/** An IPv6 address has a port only if it stands in brackets. ssh reads an `ssh://` address itself. */
function parseHost(settings: Pick<z.infer<typeof schema>, 'host' | 'user' | 'port'>): ParsedHost {
  const [, account = '', rest = ''] = /^((?!ssh:\/\/).*@)?(.*)$/s.exec(settings.host) ?? [];
  const [, bracketed, plain, digits] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(rest) ?? [];
  const host = bracketed ?? plain ?? rest;
  const port = settings.port ?? (digits === undefined ? undefined : Number(digits));
  const withPort = host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
  const place = port === undefined ? rest : withPort;
  return settings.user === undefined
    ? { destination: account + host, port, name: account + place }
    : { destination: host, port, name: `${settings.user}@${place}` };
}

function knownFailures(
  host: string,
  copyKey: string,
): { pattern: RegExp; code: string; message: string }[] {
  const useKey = `Load your key with ssh-add, or install it with "${copyKey}".`;
  return [
    {
      pattern: /REMOTE HOST IDENTIFICATION HAS CHANGED/,
      code: 'changed-host-key',
      message: `The host key of ${host} has changed. Find out why before you remove the old key with ssh-keygen -R.`,
    },
    {
      pattern: /Host key verification failed/,
      code: 'unknown-host-key',
      message: `The host key of ${host} is unknown. You must check and accept its fingerprint once.`,
    },
    {
      pattern: /Permission denied \(.*(password|keyboard-interactive)/,
      code: 'refused-key',
      message: `${host} did not accept your SSH keys alone, and asks for a password or a code. ${useKey}`,
    },
    {
      pattern: /Permission denied \(|Too many authentication failures/,
      code: 'refused-key',
      message: `${host} did not accept any of your SSH keys. ${useKey}`,
    },
    {
      pattern: /Could not resolve hostname/,
      code: 'unknown-host',
      message: `The host name ${host} was not found. Correct it, or add it to your SSH configuration.`,
    },
    {
      pattern:
        /Connection (refused|timed out|closed|reset)|No route to host|unreachable|not responding/,
      code: 'unreachable',
      message: `${host} cannot be reached. Check that it is up, and that sshd runs there.`,
    },
  ];
}
