// What a kind of target must say about itself, and the settings that all kinds share.
import * as z from 'zod/mini';
import { described, text } from '../configuration/fields';

/** One value of `kind` in `benchlens.json`. */
export interface TargetKind<Settings> {
  readonly schema: z.ZodMiniObject<{ kind: z.ZodMiniLiteral<string> }>;
  connection(settings: Settings): Connection;
  /** Absent for a kind that the editor's Attach Target does not offer. */
  readonly attach?: AttachPrompt<Settings>;
}

/** How one target is reached. Code outside the kinds asks this, and never tests `kind`. */
export interface Connection {
  /** As in `ssh lab1`. Two targets with the same description are taken to be one. */
  readonly description: string;
  /** The words before `sh`. If they call ssh, `sshOptions` override the user's own options. */
  prefix(sshOptions?: readonly string[]): string[];
  /** The same for a user to try at a terminal, where ssh may ask. */
  byHand?(sshOptions?: readonly string[]): string[];
  /** Runs take place on this machine, so its files and its Node.js are BenchLens's own. */
  readonly isLocal: boolean;
  /** Its scripts and runs are root's, through sudo. */
  readonly usesSudo?: boolean | undefined;
  /** The name by which ssh reaches it. */
  readonly host?: string;
  readonly sshArgs?: readonly string[] | undefined;
  /**
   * With `kind`, these decide which machine and folder a run goes to. Records store a
   * digest of them, so a change to their form makes every stored result stale.
   */
  readonly route: {
    /** With the user and the port, where the settings give them. */
    readonly host?: string;
    readonly command?: readonly string[];
    readonly workDir: string | readonly string[] | undefined;
  };
  /** The cause and the remedy, if the prefix's standard error shows a known failure. */
  explain?(stderr: string): { readonly code: string; readonly message: string } | undefined;
  /** What to check when the shell ends early for no known reason. */
  readonly hint?: string;
  /** Present where runs are batch jobs. The prefix then leads only to a login node. */
  readonly batch?: BatchSettings;
}

export interface BatchSettings {
  /** The user's arguments for the command that submits a job. */
  readonly args: readonly string[];
  /** The user's shell commands, which each job runs first. */
  readonly setup: readonly string[];
}

export interface AttachPrompt<Settings> {
  /** The entry in the list, which may begin with an icon such as `$(add)`. */
  readonly label: string;
  readonly question: string;
  readonly example: string;
  /** Why an answer cannot be used. */
  findProblem?(answer: string): string | undefined;
  /** The settings that an answer stands for, with a name for the new target. */
  parse(answer: string): { readonly name: string; readonly settings: Settings } | undefined;
}

const programs = {
  vdbench: described(
    text,
    "The path of Vdbench's launcher script. By default, it is found on the PATH.",
  ),
  java: described(text, 'The path of the java program that runs Vdbench.'),
  fio: described(text, 'The path of the fio program.'),
};

export const sudoSetting = {
  sudo: described(
    z.boolean(),
    'Run as root through sudo, which raw devices usually need. Linux only.',
  ),
};

export const hostSettings = z.looseObject({
  sudo: described(
    z.boolean(),
    "Run as root on this host, through sudo. The default is the target's setting.",
  ),
  sshArgs: described(
    z.array(z.string()),
    'Extra arguments for the ssh command that connects from the target to this host.',
  ),
  workDir: described(
    text,
    'The folder on the host where relative paths start. It is created if it is missing.',
  ),
  ...programs,
});

export type HostSettings = z.infer<typeof hostSettings>;

export const sharedSettings = {
  workDir: described(
    text,
    'The folder on the target where relative paths start. It is created if it is missing.',
  ),
  ...programs,
  node: described(text, 'The path of the Node.js program that runs the built-in engine.'),
  molpro: described(text, 'The path of the Molpro program.'),
  molproArgs: described(z.array(z.string()), 'Extra arguments for Molpro, such as ["-n", "4"].'),
  engine: described(
    z.enum(['auto', 'vdbench', 'fio', 'builtin', 'molpro']),
    'The engine to use when you do not choose one. It applies only to the kinds of profile that this engine can run.',
  ),
  fioInterface: described(
    z.enum(['auto', 'libaio', 'threads']),
    'How fio keeps several direct I/Os outstanding. "auto" uses the first of io_uring, libaio and threads that works.',
  ),
  hosts: described(
    z.record(z.string(), hostSettings),
    'Settings for the hosts that a profile names with hd=. Each key is a host\'s label or system, or "*" for all hosts.',
  ),
  hostTimeout: described(
    z.int().check(z.minimum(5)),
    'The seconds without contact after which a host is treated as lost and stops its part of the run. The default is 15.',
  ),
};
