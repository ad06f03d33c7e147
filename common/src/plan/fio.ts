// What a plan says of a fio job file. Each set of jobs that run together gives one run.
import type { Span } from '../span';
import type { Named } from './plan';

/**
 * A job's effective options under their canonical names, without those that only name or report.
 * An option is left out while it has its default, except for the first six here. Sizes are bytes,
 * times are seconds, and a share is a text such as `50%`. A value for each direction is one number
 * where all agree, and else (read, write, trim). `buffered` is stored as `direct`, and `rwmixwrite`
 * as `rwmixread`.
 */
export interface JobParameters extends Named {
  /** With its suffix, as in `randread:8`. */
  readonly rw: string;
  readonly bs: number | readonly number[];
  readonly ioengine: string;
  readonly iodepth: number;
  readonly numjobs: number;
  readonly direct: boolean;
  /** The data files of all clones. Default names hold the job's name, so no fingerprint has this. */
  readonly paths: readonly string[];
  /** Those of the global sections first, each with its `directory` in front. */
  readonly filename?: readonly string[];
  /** Only where it is not a part of `filename` already. */
  readonly directory?: readonly string[];
  readonly nrfiles?: number;
  readonly size?: number | string;
  /** One size, or (low, high). */
  readonly filesize?: number | readonly number[];
  /** Only in a job that both reads and writes. */
  readonly rwmixread?: number;
  readonly runtime?: number;
  readonly ramp_time?: number;
  readonly time_based?: boolean;
  /** The position in the run, from 1, of the job that it waits for. */
  readonly wait_for?: number;
}

export interface FioPlan {
  /** One for each of the plan's runs, in their order. */
  readonly runs: readonly FioRun[];
}

/** All that fio needs to run one set of jobs alone, and what it then does. It may hold secrets. */
export interface FioRun {
  /** The jobs and the global sections before them. `jobFileText` joins them. */
  readonly sections: readonly FioSection[];
  /** A value for each variable in those lines. */
  readonly environment: Readonly<Record<string, string>>;
  /** In the order of `parameters.jobs`. */
  readonly jobs: readonly FioJob[];
  /** What `jobs` in fio's JSON will hold, in its order. */
  readonly entries: readonly FioEntry[];
  /**
   * The jobs and clones of all earlier sets, each with its first point. The numbers in the names of
   * logs and state files come after these, as they do when fio runs the whole file.
   */
  readonly earlierWorkers: number;
  /** Some jobs start later than others, so their rates do not add up. */
  readonly isStaggered: boolean;
  /** The newest option, value or engine in it, if fio 3.0 lacks that. */
  readonly needs?: { readonly version: string; readonly name: string; readonly span: Span };
}

export interface FioSection {
  /** As it is written between the brackets. */
  readonly header: string;
  /** The name of its job in the plan. Absent for a global section. */
  readonly job?: string | undefined;
  /** As they are written, with includes resolved, with their variables, and without comments. */
  readonly lines: readonly string[];
}

export interface FioJob {
  /** The section's name, with `#2` and so on where that repeats. Its place has this name too. */
  readonly name: string;
  readonly files: readonly FioFile[];
  /**
   * A job that names no file uses its section's name as one, if `lstat` finds anything but a
   * regular file there. `files` is right only if `isSpecial` says what fio will find.
   */
  readonly assumes?: { readonly path: string; readonly isSpecial: boolean } | undefined;
}

/**
 * `layout`: a regular file that is missing or shorter than `bytes` is deleted and made anew, even
 * by a job that only reads. Without `bytes`, that can happen at any length. `create`: made if it is
 * missing. `grow`: it gets longer by an amount that is not known. `overwrite`: its content is lost.
 */
export type FileEffect =
  'read' | 'write' | 'trim' | 'layout' | 'create' | 'grow' | 'overwrite' | 'delete';

export interface FioFile {
  /** A relative one starts in fio's working directory. fio makes a data file's missing folders. */
  readonly path: string;
  /**
   * `tree`: each regular file below this folder. `memory`: it backs the I/O buffers. `state`: the
   * state of a verification. `dump`: blocks that failed one, in files that match this pattern.
   * `output`: what a command prints. `input`: a pattern or a scheme.
   */
  readonly role: 'data' | 'tree' | 'memory' | 'log' | 'state' | 'dump' | 'output' | 'input';
  readonly effects: readonly FileEffect[];
  /** The greatest length that the job needs, with its offset. */
  readonly bytes?: number | undefined;
  /** The option that names it. Empty for a default name. */
  readonly option: string;
  readonly span: Span;
}

export interface FioEntry {
  /** A clone has its section's name, whatever `name=` says. */
  readonly jobname: string;
  readonly groupid: number;
  /** The jobs whose figures it holds: several under `group_reporting`. */
  readonly jobs: readonly string[];
  readonly workers: number;
}

export function jobFileText(sections: readonly FioSection[]): string {
  return sections.map(({ header, lines }) => [`[${header}]`, ...lines, ''].join('\n')).join('\n');
}

export interface IoDirections {
  readonly reads: boolean;
  readonly writes: boolean;
  readonly trims: boolean;
  readonly isRandom: boolean;
}

/** Takes a value of `rw` as `JobParameters` has it. */
export function parseDirections(rw: string): IoDirections {
  const [mode = ''] = rw.split(':');
  return {
    reads: /read|rw/.test(mode),
    writes: /write|rw/.test(mode),
    trims: mode.includes('trim'),
    isRandom: mode.startsWith('rand'),
  };
}

/** The engines that finish each I/O before they take the next, whatever `iodepth` says. */
const SYNCHRONOUS_ENGINES: ReadonlySet<string> = new Set(
  `sync psync vsync pvsync pvsync2 mmap splice net netsplice http gfapi libhdfs dev-dax libpmem
  pmemblk libzbc mtd libcufile ime_psync ime_psyncv falloc ftruncate e4defrag filecreate filestat
  filedelete dircreate dirstat dirdelete`.split(/\s+/),
);

interface QueueSettings {
  readonly ioengine: string;
  readonly iodepth: number;
  readonly io_submit_mode?: unknown;
}

/** The most I/Os that one clone has in flight, as far as its engine decides. */
export function effectiveDepth({ ioengine, iodepth, io_submit_mode }: QueueSettings): number {
  return SYNCHRONOUS_ENGINES.has(ioengine) && io_submit_mode !== 'offload' ? 1 : iodepth;
}
