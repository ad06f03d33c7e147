import type { TargetSettings } from '../../../../server/src/files/configurationSchema';
import type { Problem } from '../../results/record';

/** All that is needed to reach a target again. */
export interface TargetAddress {
  readonly name: string;
  readonly settings: TargetSettings;
  /** The folder of the `benchlens.json` that names it. */
  readonly home?: string | undefined;
  /** For a host that a profile names: the target whose `ssh` reaches it. */
  readonly via?: TargetAddress | undefined;
}

/** How messages call a target, or a host behind one. */
export function titleOf({ name, settings, via }: TargetAddress): string {
  if (!via || settings.kind !== 'ssh') return name;
  const system = settings.host === name ? '' : ` (${settings.host})`;
  return `${name}${system} via ${via.name}`;
}

/** A machine that runs can be started on. Each call stands alone, so any client can make any. */
export interface Target {
  readonly address: TargetAddress;
  /** Looks at the machine and its programs. It opens no device. */
  probe(): Promise<Probe>;
  /** Says what each path really is. Relative ones start at `base`. */
  inspect(base: string, paths: readonly PathQuestion[]): Promise<Inspection>;
  /** Waits until no run is going, and keeps later comers waiting until the turn is given up. */
  takeTurn(signal: AbortSignal, onQueued: () => void): Promise<() => void>;
  /** Starts a process that outlives this client. `watched` are stamped when it ends. */
  start(run: RunFolder, launch: Launch, watched: readonly string[]): Promise<void>;
  /** Gives the log from `offset` on, until the run is over. Throws if the connection is lost. */
  follow(run: RunFolder, offset: number, signal: AbortSignal): AsyncIterable<Progress>;
  /** Returns once none of the run's processes is left. */
  cancel(run: RunFolder): Promise<void>;
  collect(run: RunFolder): Promise<Leftovers>;
  discard(run: RunFolder): Promise<void>;
  /** Deletes a file, or Vdbench's tree in a folder, if it still has this stamp. Gives why not. */
  remove(path: string, stamp: string): Promise<string | undefined>;
}

export interface RunFolder {
  readonly id: string;
  readonly folder: string;
  readonly base: string;
  /** Another part of the same run has the turn on this machine. */
  readonly sharesTurn?: boolean | undefined;
  /** Its parts on the hosts of its profile, which are cancelled with it. */
  readonly parts?: readonly Part[] | undefined;
}

export interface Part {
  readonly address: TargetAddress;
  readonly run: RunFolder;
}

export interface Launch {
  /** Text files to put in the run's folder, by name. */
  readonly files: Readonly<Record<string, string>>;
  /**
   * What to start in the base folder: a POSIX shell script, whose output is the log, or one
   * program that appends to the run's `log` itself and so needs no shell.
   * Whatever it leaves in the run's `out` folder is kept with the record, as are the smaller
   * files anywhere in its `jobs` folder.
   * On a cancel, all its processes get SIGTERM, and a second later SIGKILL.
   */
  readonly command:
    | { readonly script: string }
    | { readonly argv: readonly string[]; readonly env: Readonly<Record<string, string>> };
}

export type Progress =
  | { readonly type: 'log'; readonly bytes: Buffer }
  /** Sent now and then, so that silence means a lost connection. */
  | { readonly type: 'alive' }
  /** `exitCode` is absent where the process died unseen, as in a reboot. */
  | {
      readonly type: 'over';
      readonly exitCode: number | undefined;
      readonly wasCancelled: boolean;
    };

export interface Leftovers {
  /** The stamps of the watched paths as the run left them, in their order. */
  readonly stamps: readonly string[] | undefined;
  /** When the run ended, or else when its log last grew, by the target's clock. */
  readonly lastSignAt: number | undefined;
  readonly outputs: ReadonlyMap<string, Buffer>;
}

export const PROGRAMS = ['vdbench', 'java', 'fio', 'node', 'molpro'] as const;

export interface Program {
  readonly path: string;
  readonly version: string | undefined;
  /** What it printed, where that gave no version. */
  readonly complaint?: string | undefined;
}

export interface Probe {
  readonly host: string;
  /** `linux`, `darwin` or `win32`. */
  readonly platform: string;
  readonly os: string;
  readonly cpus: number | undefined;
  readonly memory: number | undefined;
  /** The folder that holds each run's own folder. */
  readonly runsFolder: string;
  /** The same for two probes only if they have found the very same folder for runs. */
  readonly runsKey?: string | undefined;
  /** Its own IPv4 addresses, but for those of loopback. */
  readonly addresses?: readonly string[] | undefined;
  /** The address that its sshd sees the connection come from. */
  readonly caller?: string | undefined;
  /** How far its clock is ahead of this machine's, less the time that its answer took. */
  readonly clockOffsetMs?: number | undefined;
  /** Where relative paths start on a remote target. */
  readonly workDir: string | undefined;
  readonly freeBytes: number | undefined;
  readonly programs: Readonly<Partial<Record<(typeof PROGRAMS)[number], Program>>>;
  readonly devices: readonly Device[];
}

export interface Device {
  readonly path: string;
  readonly size: number;
  readonly model: string | undefined;
  /** Its WWID or serial number: what stays the same when its name does not. */
  readonly serial: string | undefined;
  readonly firmware?: string | undefined;
  readonly partition: string | undefined;
  /** Why it must not be written to. Empty for a device that nothing uses. */
  readonly uses: readonly string[];
}

export interface PathQuestion {
  readonly path: string;
  /** Only then is a device opened, to see whether it is busy and what is on it. */
  readonly willWrite: boolean;
}

export interface Inspection {
  /** Tells this machine from another that later answers to the same name. */
  readonly machine: string;
  /** The target's clock, in seconds. */
  readonly now: number;
  readonly facts: readonly PathFacts[];
}

export interface PathFacts {
  /** Absolute, with links followed. */
  readonly realPath: string;
  readonly kind: 'missing' | 'file' | 'directory' | 'block' | 'character' | 'other' | 'unknown';
  /** For a directory, the bytes in Vdbench's tree inside it. */
  readonly size: number;
  /** Changes when anything replaces or modifies it. Empty for a directory without a tree. */
  readonly stamp: string;
  readonly inode?: string | undefined;
  /** For a block device: its numbers, and how many media the kernel had seen before it. */
  readonly generation?: string | undefined;
  readonly modifiedAt?: number | undefined;
  readonly isReadable: boolean;
  /** For a missing path: whether it can be created in its nearest existing folder. */
  readonly isWritable: boolean;
  readonly hasParent: boolean;
  readonly fileSystem?: string | undefined;
  readonly fileSystemType?: string | undefined;
  readonly freeBytes?: number | undefined;
  /** Why it must not be written to. */
  readonly uses: readonly string[];
  readonly device?: (Device & { readonly signatures: string | undefined }) | undefined;
}

/** A stamp of a file or tree begins with its size, its modification time and its inode. */
export function inodeIn(stamp: string): string | undefined {
  return stamp.split(' ')[2];
}

/** The target could not be reached or used. The message says what to do about it. */
export class TargetError extends Error {
  readonly code: string;
  readonly problems: readonly Problem[];

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
    this.problems = [{ code, message }];
  }
}
