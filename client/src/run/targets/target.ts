import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { connectionTo, type TargetSettings } from '#common/targets';
import type { StorageIdentity } from '#results/match/identity';
import type { Problem, RunStatus } from '#common/record';
import type { Guard } from '#common/guard';

/** All that is needed to reach a target again. */
export interface TargetAddress {
  readonly name: string;
  readonly settings: TargetSettings;
  /** The folder of the `benchlens.json` that names it. */
  readonly home?: string | undefined;
  /** For a host that a profile names: the target whose `ssh` reaches it. */
  readonly via?: TargetAddress | undefined;
}

/** The name in messages of a target, or of a host behind one. */
export function targetTitle(address: TargetAddress): string {
  const { name, via } = address;
  if (!via) return name;
  const { host } = connectionTo(address);
  return `${name}${host === name ? '' : ` (${host})`} via ${via.name}`;
}

/** A machine that runs can be started on. It keeps no state, so any client can make any call. */
export interface Target {
  readonly address: TargetAddress;
  /** Present where runs are batch jobs, which it submits in place of `start`. */
  readonly scheduler?: Scheduler;
  /** Reports the machine, its programs and its devices. It opens no device. */
  probe(): Promise<Probe>;
  /** Reports what each path really is. Relative ones start at `base`. */
  inspect(base: string, paths: readonly PathQuery[]): Promise<Inspection>;
  /** Reports only which storage each path is on, which is quick also for a large tree. */
  identify(base: string, paths: readonly string[]): Promise<Inspection>;
  /** Waits until no run is active, and blocks other callers until the returned function is called. */
  acquireRunLock(signal: AbortSignal, onQueued: (otherId?: string) => void): Promise<() => void>;
  /** Starts a process that outlives this client. */
  start(run: RunFolder, launch: Launch, guard: Guard, sampling: SamplerSettings): Promise<void>;
  /** Gives the log from `offset` on, until the run is over. Throws if the connection is lost. */
  follow(run: RunFolder, offset: number, signal?: AbortSignal): AsyncIterable<FollowEvent>;
  /** Puts an empty file into the folder of a run that is still there, for its engine to find. */
  createMarker(run: RunFolder, name: string): Promise<void>;
  /** Returns once none of the run's processes is left. */
  cancel(run: RunFolder): Promise<void>;
  collect(run: RunFolder): Promise<RunArtifacts>;
  discard(run: RunFolder): Promise<void>;
  /** Deletes each file or tree that still has its stamp. Gives the reason for each that is kept. */
  remove(items: readonly StampedPath[]): Promise<(string | undefined)[]>;
}

export interface StampedPath {
  readonly path: string;
  readonly stamp: string;
}

export interface Scheduler {
  /** Throws a `Refusal` for settings with which no run can work. */
  allocate(needs: BatchNeeds, cluster: Probe): Allocation;
  /** Puts the files into the run's folder, and submits `job.sh`. A refusal is how the run then ends. */
  submit(
    run: RunFolder,
    files: Readonly<Record<string, string>>,
    allocation: Allocation,
  ): Promise<void>;
}

export interface BatchNeeds {
  /** With a margin. Absent where it is not known. */
  readonly seconds: number | undefined;
  readonly tasks: number;
  readonly cpusPerTask: number;
  /** The only node that will do. */
  readonly node?: string | undefined;
}

export interface Allocation {
  /** What asks the scheduler for it. */
  readonly args: readonly string[];
  readonly cpus: number;
  /** What the user should know of it. */
  readonly notes: readonly string[];
}

export interface RunFolder {
  readonly id: string;
  readonly folder: string;
  readonly base: string;
  /** Another part of the same run holds the run lock on this machine. */
  readonly sharesTurn?: boolean | undefined;
  /** Its parts on the hosts of its profile, which are cancelled with it. */
  readonly parts?: readonly RunLocation[] | undefined;
  /** For a batch job, in milliseconds since 1970. */
  readonly submittedAt?: number | undefined;
}

export interface RunLocation {
  readonly address: TargetAddress;
  readonly run: RunFolder;
}

export interface Launch {
  /** Text files to put in the run's folder, by name. */
  readonly files: Readonly<Record<string, string>>;
  /**
   * What to start in the base folder: a POSIX shell script, whose output is the log, or one
   * program that appends to the run's `log` itself and so needs no shell.
   * It must call the run's guard before and after each point, and open luns by the guard's links.
   * What it leaves in the run's `out` and `jobs` folders goes to the record, or if large stays on
   * the target.
   * On a cancel, all its processes get SIGTERM, and a second later SIGKILL.
   */
  readonly command:
    | { readonly script: string }
    | { readonly argv: readonly string[]; readonly env: Readonly<Record<string, string>> };
}

/** What the sampler of a run watches. Only Linux has one. */
export interface SamplerSettings {
  /** Real paths, which need not exist yet. */
  readonly paths: readonly string[];
  readonly periodMs: number;
  /** It belongs to a run's part on a host. */
  readonly isPart?: boolean;
  /** A file on the target with one more path on each line. */
  readonly pathsFile?: string;
}

export type FollowEvent =
  | { readonly type: 'log'; readonly bytes: Buffer }
  /** A heartbeat, so that silence means a lost connection. `wait` is why a batch job is not measuring. */
  | { readonly type: 'alive'; readonly wait?: string | undefined }
  /** What a batch job has found on its node. It comes before any of the log. */
  | { readonly type: 'placed'; readonly report: readonly { key: string; value: string }[] }
  | ({ readonly type: 'over' } & RunExit);

export interface RunExit {
  /** Absent if the supervisor died too, as in a reboot. */
  readonly exitCode: number | undefined;
  readonly wasCancelled: boolean;
  /** Why a batch job ended, where neither its engine nor a client ended it. */
  readonly cause?: (Problem & { readonly status: RunStatus }) | undefined;
  /** The data that a batch job could not remove. Absent if the job did not live to tell. */
  readonly leftPaths?: readonly string[] | undefined;
}

export interface RunArtifacts {
  /** Those of the guard's `stamped`, in their order. One is empty if the data is not the run's own. */
  readonly stamps: readonly string[] | undefined;
  /** If the supervisor died: when each stamped path last changed, in seconds. */
  readonly changedAt?: readonly number[];
  /** Why the guard stopped the run. */
  readonly fault?: string | undefined;
  /** What the sampler has written. */
  readonly counters?: string | undefined;
  /** The files that stay on the target, since they are too large to fetch. */
  readonly kept?: readonly { readonly path: string; readonly stamp: string }[];
  /** Some of those could not be moved out of the run's folder, which must therefore stay. */
  readonly needsFolder?: boolean;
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
  /** Why it would not run, or must not, as whole sentences. It then has no version. */
  readonly obstacle?: string | undefined;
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
  /** Its own IPv4 addresses, except those of loopback. */
  readonly addresses?: readonly string[] | undefined;
  /** The address that its sshd sees the connection come from. */
  readonly caller?: string | undefined;
  /** How far its clock is ahead of this machine's, less the time that its answer took. */
  readonly clockOffsetMs?: number | undefined;
  /** Where relative paths start on a remote target. */
  readonly workDir: string | undefined;
  readonly freeBytes: number | undefined;
  readonly programs: Readonly<Partial<Record<(typeof PROGRAMS)[number], Program>>>;
  readonly devices: readonly BlockDevice[];
  /** Why a device may have more uses than were found. */
  readonly unchecked?: readonly string[] | undefined;
  /** Present for a cluster. `host` is then its login node, and nothing is known of what a job finds. */
  readonly scheduler?: SchedulerFacts | undefined;
}

export interface SchedulerFacts {
  readonly name: string;
  readonly version: string | undefined;
  readonly partitions: readonly Partition[];
  /** Why it did not list them. */
  readonly problem: string | undefined;
}

export interface Partition {
  readonly name: string;
  readonly isDefault: boolean;
  /** Of its smallest node. */
  readonly cpus: number | undefined;
  readonly limitSec: number | undefined;
}

export interface BlockDevice {
  readonly path: string;
  readonly size: number;
  readonly model: string | undefined;
  /** Its WWID or serial number: what stays the same when its name does not. */
  readonly serial: string | undefined;
  readonly firmware?: string | undefined;
  readonly partition: string | undefined;
  /** The name of the disk that it is, or is a partition of. */
  readonly disk?: string | undefined;
  /** Why it must not be written to, as far as could be seen. */
  readonly uses: readonly string[];
}

export interface PathQuery {
  readonly path: string;
  /** Only then is a device opened, to see whether it is busy and what is on it. */
  readonly willWrite: boolean;
  /** It may be changed if it is a file or a tree, though never if it is a device. */
  readonly mayFill?: boolean;
}

export interface Inspection {
  /** Tells this machine from another that later answers to the same name. */
  readonly machine: string;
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
  /** For a block device: changes when another medium takes its place. */
  readonly generation?: string | undefined;
  readonly isReadable: boolean;
  /** For a missing path: whether it can be created in its nearest existing folder. */
  readonly isWritable: boolean;
  readonly hasParent: boolean;
  readonly fileSystem?: string | undefined;
  readonly fileSystemType?: string | undefined;
  readonly freeBytes?: number | undefined;
  /** Why it must not be written to. */
  readonly uses: readonly string[];
  /** The processes that have it open for reading. */
  readonly readers?: readonly string[] | undefined;
  /** Why it may have more uses than were found. */
  readonly unchecked?: readonly string[] | undefined;
  readonly storage?: StorageIdentity | undefined;
  /** For a directory: a folder that Vdbench's format would clear, and a link that it would follow. */
  readonly strayFolder?: string | undefined;
  readonly linkInTree?: string | undefined;
  readonly device?: InspectedDevice | undefined;
}

export interface InspectedDevice extends BlockDevice {
  /** Absent where they could not all be read. */
  readonly signatures: string | undefined;
  /** What a question says that it holds, where the signatures cannot. */
  readonly unclearContent?: string | undefined;
  /** Whether the target can hold it open exclusively, or only test whether something else does. */
  readonly claim?: 'holdable' | 'checkable' | undefined;
}

/** A stamp of a file or tree begins with its size, its modification time and its inode. */
export function parseInode(stamp: string): string | undefined {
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

/** A local target's `workDir` as an absolute path. Without one, paths start at the profile. */
export function localWorkDir({ settings, home = '' }: TargetAddress): string | undefined {
  const { workDir } = settings;
  if (workDir === undefined) return undefined;
  return /^~(\/|$)/.test(workDir) ? join(homedir(), workDir.slice(2)) : resolve(home, workDir);
}
