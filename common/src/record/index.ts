// The stored form of a run. It is a contract: fields are added, and never renamed or reused.
import type { Language, Loops, Parameters } from '../plan';
import type { Span } from '../span';
import type { Answer } from './answers';
import type { Benchmark } from './benchmark';

export const SCHEMA = 1;

export const STATUSES = ['running', 'completed', 'failed', 'cancelled', 'interrupted'] as const;

/** The `engine` of a batch job that has not yet chosen among several on its node. */
export const UNCHOSEN_ENGINE = 'auto';

export type RunStatus = (typeof STATUSES)[number];

/** A figure that was not measured is absent, never zero. */
export interface Metrics {
  readonly iops?: number;
  readonly mibPerSec?: number;
  readonly readPct?: number;
  readonly latencyMs?: number;
  readonly readLatencyMs?: number;
  readonly writeLatencyMs?: number;
  readonly latencyP50Ms?: number;
  readonly latencyP99Ms?: number;
  readonly latencyP999Ms?: number;
  readonly latencyMaxMs?: number;
  /** The share of I/Os that began where the one before them ended. */
  readonly sequentialPct?: number;
  readonly cpuPct?: number;
  readonly elapsedSec?: number;
  /** The operations and bytes that the rates come from. */
  readonly ios?: number;
  readonly bytes?: number;
  /** Of a program's job: its CPU time, the elapsed time beyond that, and its scratch data. */
  readonly cpuSec?: number;
  readonly waitedSec?: number;
  readonly diskBytes?: number;
}

/** What the kernel counted for one block device. Without requests, they have no size or merges. */
export interface DeviceMetrics {
  readonly name: string;
  readonly iops: number;
  readonly mibPerSec: number;
  readonly requestKiB?: number;
  readonly queueDepth: number;
  readonly mergedPct?: number;
  readonly utilPct: number;
  /** The part of its rates that is reads. */
  readonly readIops?: number;
  readonly readMibPerSec?: number;
  /** The hd that has it, in a run on several machines. */
  readonly host?: string | undefined;
  /** The devices that it is stacked on. */
  readonly members?: readonly string[];
  /** Its I/O is counted in another device's too, so a total leaves it out. */
  readonly isMember?: true;
}

/** What the run and other processes did on one machine, between the samples that `devices` rest on. */
export interface MachineLoad {
  readonly host?: string | undefined;
  readonly seconds: number;
  /** Shares of all processors. The others include the kernel's threads, but not interrupts. */
  readonly ownCpuPct: number;
  readonly otherCpuPct: number;
  /** The part of that in user mode, of which the kernel's threads have none. */
  readonly otherUserCpuPct: number;
  /** As the engine counted it. */
  readonly askedIops?: number;
  readonly askedMibPerSec?: number;
  /** As the kernel charged it to the run: reads with their read-ahead, and writes when cached. */
  readonly ownReadMibPerSec?: number;
  readonly ownWriteMibPerSec?: number;
  /** What the run had written earlier that may still have been in the page cache. */
  readonly pendingMib?: number;
}

/** A block device's queue, as sysfs has it when the run starts. */
export interface DeviceSettings {
  readonly disk: string;
  readonly scheduler?: string | undefined;
  readonly queueLength?: number | undefined;
  readonly maxRequestKiB?: number | undefined;
  readonly hardwareMaxRequestKiB?: number | undefined;
  readonly maxSegments?: number | undefined;
  readonly readAheadKiB?: number | undefined;
  readonly writeCache?: string | undefined;
  readonly rotational?: boolean | undefined;
  /** Of the run's cgroup, by `rbps`, `wbps`, `riops` and `wiops`. */
  readonly ioLimits?: Readonly<Record<string, number>> | undefined;
  readonly before?: HealthReading | undefined;
  readonly after?: HealthReading | undefined;
}

export interface HealthReading {
  readonly temperatureC?: number | undefined;
  /** The share of the drive's rated endurance that is used. It can pass 100. */
  readonly wearPct?: number | undefined;
}

/** How an engine keeps I/Os in flight: in a queue of the kernel, or with one thread for each. */
export const IO_INTERFACES = ['io_uring', 'libaio', 'threads'] as const;

export type IoInterface = (typeof IO_INTERFACES)[number];

/** A part of a program's job. */
export interface TimedStep extends Pick<Metrics, 'cpuSec' | 'elapsedSec' | 'waitedSec'> {
  readonly name: string;
}

export interface IntervalMetrics extends Metrics {
  readonly warmup?: true;
  /** The sums over the point's devices, without their members. */
  readonly deviceIops?: number;
  readonly deviceMibPerSec?: number;
  readonly deviceQueueDepth?: number;
}

/** Counts of I/Os, by latency: from `fromMs` up to `toMs`, which the last may lack. */
export interface Bucket {
  readonly fromMs: number;
  readonly toMs?: number;
  readonly count: number;
}

export type Bounds = Omit<Bucket, 'count'>;

export type Direction = 'read' | 'write';

export type Percentile = 'latencyP50Ms' | 'latencyP99Ms' | 'latencyP999Ms';

/** A reason not to rely on a point's figures. */
export interface QualityWarning {
  readonly code: string;
  /** The evidence. */
  readonly message: string;
  readonly remedy?: string;
  /** An engine with which the point is worth running again. */
  readonly engine?: string | undefined;
}

/** What data validation found in a point. */
export interface Validation {
  /** The blocks that were read and had what was written. Absent if the tool did not count them. */
  readonly validatedBlocks?: number | undefined;
  readonly corruption?: Corruption | undefined;
}

/** Output that is cut short may show a corruption without these details. */
export interface Corruption {
  /** The lun or file of the first corrupt block that was found, and its offset there in bytes. */
  readonly path?: string;
  readonly offset?: number;
  /** The hd that read it, in a run that has other hosts. */
  readonly host?: string;
  /** How many corrupt blocks were found. */
  readonly blocks?: number;
}

export const POINT_KINDS = ['measure', 'format', 'preparation', 'round', 'trial'] as const;

export interface Point {
  readonly name: string;
  /** The rd that it comes from. Absent for a pass that fills new files. */
  readonly rd?: string;
  /**
   * Only a `measure` is a result. A `round` is one on the way to a steady state, and a `trial` is
   * a step of a search.
   */
  readonly kind: (typeof POINT_KINDS)[number];
  readonly loops: Loops;
  readonly repeat: number;
  /** Of a `round`: its number, from 1. */
  readonly round?: number | undefined;
  /** Of a steady rd's result: the rounds that it is made of. */
  readonly window?: { readonly from: number; readonly to: number };
  /** It ran to its end. A cancelled or failed run keeps its last point, without this. */
  readonly complete: boolean;
  readonly parameters: Parameters;
  readonly fingerprint: string;
  /** Over the intervals after the warm-up. */
  readonly metrics: Metrics;
  /** The same for each wd or fwd, and each sd or fsd, by name. */
  readonly workloads?: Readonly<Record<string, Metrics>>;
  readonly storage?: Readonly<Record<string, Metrics>>;
  /** The same for each operation of a file system run, and for each hd of a run on many hosts. */
  readonly operations?: Readonly<Record<string, Metrics>>;
  readonly hosts?: Readonly<Record<string, Metrics>>;
  /** Absent for Molpro's own I/O, in imports, and in results of release 0.2.0. */
  readonly ioInterface?: IoInterface | undefined;
  /** The block devices under its luns or anchors. Absent where none could be seen. */
  readonly devices?: readonly DeviceMetrics[] | undefined;
  readonly machines?: readonly MachineLoad[] | undefined;
  /** An engine on the target that could do this point with less work for the processors. */
  readonly leanerEngine?: string | undefined;
  readonly histogram?: readonly Bucket[];
  /** The same for reads alone, and for writes. Absent where there were none, or none were kept. */
  readonly readHistogram?: readonly Bucket[] | undefined;
  readonly writeHistogram?: readonly Bucket[] | undefined;
  /** The bucket that holds each percentile, where buckets are too coarse to give a figure. */
  readonly bounds?: Readonly<Partial<Record<Percentile, Bounds>>>;
  /** What a benchmark other than a profile or an I/O test says of the point. */
  readonly benchmark?: Benchmark;
  /** What the tool itself printed as its average. */
  readonly reported?: Metrics;
  /** Present where the point ran with data validation. */
  readonly validation?: Validation | undefined;
  /** The line above it in the excerpt that it was imported from. */
  readonly title?: string;
  /** Molpro's steps, and the two tables of its time analysis, whose entries overlap. */
  readonly timing?: Readonly<Record<'steps' | 'programs' | 'routines', readonly TimedStep[]>>;
  readonly intervals: readonly IntervalMetrics[];
  /** Its quality warnings. */
  readonly verdicts: readonly QualityWarning[];
}

export const HISTOGRAMS = ['histogram', 'readHistogram', 'writeHistogram'] as const;

export type Histograms = Pick<Point, (typeof HISTOGRAMS)[number]>;

/** Why a run was refused or failed, and the place in the profile that caused it. */
export interface Problem {
  readonly code: string;
  readonly message: string;
  readonly span?: Span | undefined;
}

/** What was asked for, which is all that a Resume needs besides the profile. */
export interface RunRequest {
  readonly rds?: readonly string[] | undefined;
  readonly smoke?: boolean | undefined;
  readonly repeat?: number | undefined;
}

/** A record's place in a comparison in turns. It has one side's points, from all rounds. */
export interface Turns {
  /** The same in all records of the comparison. */
  readonly id: string;
  /** Its position in `sides`. */
  readonly side: number;
  readonly sides: readonly TurnSide[];
  /** `request.repeat` is a multiple of this, and each round has its share of the repeats. */
  readonly rounds: number;
  /** The order of the turns follows from it. */
  readonly seed: number;
  /** The latest job of a program whose timing was known at the start. */
  readonly job?: JobTiming | undefined;
}

export interface TurnSide {
  readonly name: string;
  /** The values that only this side has. */
  readonly variables: Readonly<Record<string, string>>;
  readonly target: string;
  /** The shell commands that come before each of its turns. */
  readonly setup: readonly string[];
}

export interface JobTiming {
  readonly profile: string;
  readonly elapsedSec: number;
  readonly waitedSec: number;
}

export interface Environment {
  readonly host?: string;
  readonly os?: string;
  /** The system under test, as a published report names it. */
  readonly product?: string;
  readonly cpus?: number;
  readonly memory?: number;
  /** A digest that tells the machine from another of the same name. */
  readonly machine?: string | undefined;
  /** What each lun or anchor really was. */
  readonly devices?: readonly object[];
  /** What each hd was, in a run on many hosts. */
  readonly hosts?: readonly object[];
  /** Present where the run was a batch job that has reached its node. */
  readonly job?: BatchJob | undefined;
}

export interface BatchJob {
  readonly id: string;
  /** As the scheduler names it. */
  readonly node: string;
  readonly partition?: string | undefined;
  /** How many of the node's processors the job had. */
  readonly cpus?: number | undefined;
  /** The record's `startedAt` is when the job began on its node. */
  readonly submittedAt: string;
}

export interface RunRecord {
  readonly schema: number;
  readonly id: string;
  readonly status: RunStatus;
  readonly engine: string;
  readonly engineVersion: string;
  readonly target: string;
  /** Changes when the target's name comes to mean another place. */
  readonly route?: string;
  /** The same for its arguments to ssh, which can name another port or account. */
  readonly access?: string;
  readonly environment: Environment;
  readonly startedAt: string;
  readonly finishedAt?: string;
  readonly resumes?: string;
  readonly language?: Language;
  readonly imported?: {
    readonly from: string;
    readonly files?: number;
    /** Where it is `unknown`, `startedAt` is the time of the import. */
    readonly datePrecision?: 'month' | 'unknown';
  };
  /** The profile's path from the folder that holds `.benchlens`, with forward slashes. */
  readonly profile: string;
  readonly variables: Readonly<Record<string, string>>;
  readonly request: RunRequest;
  readonly plannedPoints: number;
  /** Where the engine only approximated what the profile says. */
  readonly approximations: readonly string[];
  /** Quality warnings that were known before the run. */
  readonly warnings: readonly string[];
  /** The code of each of `warnings`. One that a point also has is not shown twice. */
  readonly warningCodes?: readonly string[];
  readonly problems: readonly Problem[];
  /** What the run made that was too large to fetch, and so is still on the target. */
  readonly keptFiles?: readonly { readonly path: string; readonly size?: number | undefined }[];
  /** The quality checks have been made on its points. */
  readonly isJudged?: boolean;
  readonly points: readonly Point[];
  /** Present where the profile has directives, in the order of the file. */
  readonly answers?: readonly Answer[];
  readonly turns?: Turns | undefined;
}

export function newestFirst(a: RunRecord, b: RunRecord): number {
  return Number(a.startedAt < b.startedAt) - Number(a.startedAt > b.startedAt);
}
