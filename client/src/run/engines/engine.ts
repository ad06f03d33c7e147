import type { Interval } from '#common/record/counts';
import type { Histograms, IoInterface, Metrics, Point, Problem, Validation } from '#common/record';
import type { TargetSettings } from '#common/targets';
import type { TouchedPath } from '../preflight/uses';
import type { GuardedPath } from '#common/guard';
import type { Job } from '../job';
import type { Launch, RunLocation, Probe } from '../targets/target';

/** Turns a job into a process, and that process's output into events. It touches nothing itself. */
export interface Engine {
  readonly name: string;
  /** Its version on a target, or why it cannot run there and what to do about that. */
  availability(probe: Probe): { readonly version: string } | { readonly problem: string };
  /** Each thing in the job that it cannot do. A parameter is never dropped in silence. */
  findUnsupported(job: Job, probe: Probe): Problem[];
  /**
   * Only an engine that has this runs a profile with other hosts. It says why a host, on which the
   * engine is available, cannot work with the target.
   */
  findHostProblem?(host: Probe, target: Probe): string | undefined;
  /** What it would destroy at these paths, beyond what the plan lists. */
  findPathProblems?(touched: readonly TouchedPath[]): Problem[];
  /** The job as this engine does it, where that is less than the plan says. Consent is for this. */
  effectiveJob?(job: Job): Job;
  /** Throws a `Refusal` for what only the real sizes of the luns show to be impossible. */
  prepare(setup: Setup): PreparedLaunch;
  /**
   * Gives the function that is fed each line of the log, from its first, without the line break.
   * It runs again whenever a client attaches, so it depends on nothing but the set-up and the log.
   */
  reader(setup: Setup): (line: string) => readonly RunEvent[];
  /** Adds what only the engine's report files tell, once its process has ended. */
  readReports?(ending: RunOutput, setup: Setup): ReportedOutput;
}

/** A job with all that is settled just before it starts. It is plain data, and kept with the run. */
export interface Setup {
  readonly job: Job;
  readonly probe: Probe;
  /** The run's own new folder on the target. */
  readonly folder: string;
  /** Where relative paths start, and where the engine is started. */
  readonly base: string;
  /** By the `lun` of each sd that the job uses. */
  readonly luns: Readonly<Record<string, Lun>>;
  /** The real path of each scratch directory, by its name in the input. */
  readonly directories?: Readonly<Record<string, string>>;
  /** What the run's guard holds. */
  readonly guarded?: readonly GuardedPath[] | undefined;
  readonly molproArgs?: readonly string[] | undefined;
  readonly fioInterface?: TargetSettings['fioInterface'];
  /** Where the profile has hds. `luns` then has those of other hosts as `LABEL:LUN`. */
  readonly hosts?: readonly HostSetup[] | undefined;
}

/** One account on one machine, with the hds that stand for it. */
export interface HostSetup extends RunLocation, Pick<Setup, 'probe' | 'luns' | 'guarded'> {
  readonly hds: readonly string[];
  readonly machine: string;
}

export interface Lun {
  /** Absolute, with links followed. */
  readonly path: string;
  readonly kind: 'file' | 'block' | 'character';
  /** Its size once it is filled. */
  readonly size: number;
  /** Whether some workload of the job writes to it. If none does, it is opened read-only. */
  readonly isWritten: boolean;
  /** Present for a file that is missing or short: it is filled from here up to `size` first. */
  readonly fillFrom?: number | undefined;
}

export interface PreparedLaunch extends Launch {
  readonly approximations: readonly string[];
  /** What to start on each of the set-up's hosts first, where the engine works through them. */
  readonly hosts?: readonly Launch[] | undefined;
}

export interface RunOutput {
  readonly points: readonly Point[];
  readonly problems: readonly Problem[];
  /** The files in the run's `out` folder, by name. */
  readonly outputs: ReadonlyMap<string, string>;
}

export interface ReportedOutput extends Pick<RunOutput, 'points' | 'problems'> {
  /** Whether it ran to its end, where the points cannot tell. */
  readonly isWhole?: boolean;
  /** As the output gives it. */
  readonly version?: string | undefined;
}

export type FinalFigures = Histograms &
  Pick<Point, 'metrics' | 'workloads' | 'operations' | 'bounds' | 'verdicts'>;

export type RunEvent =
  /** `run` is a position in `job.runs`. Without it, this is the pass that fills new files. */
  | {
      readonly type: 'start';
      readonly run?: number | undefined;
      readonly ioInterface?: IoInterface | undefined;
    }
  | ({ readonly type: 'interval' } & Interval)
  /** The point ran to its end. `reported` stands in for its figures where it lacks intervals. */
  | {
      readonly type: 'done';
      readonly reported?: Metrics | undefined;
      readonly lacksIntervals?: boolean | undefined;
      /** The tool's own figures of the whole point, where it is they that are to be quoted. */
      readonly figures?: FinalFigures | undefined;
      /** How long each workload took, where they end one by one. */
      readonly workloadSeconds?: Readonly<Record<string, number>> | undefined;
    }
  /** The point under way is a needless round that the engine could only cut short. It is dropped. */
  | { readonly type: 'skipped' }
  /** A program has begun a step of its job, or a point that gives no figures yet is `seconds` old. */
  | { readonly type: 'step'; readonly name: string; readonly seconds?: number | undefined }
  /** What data validation has found so far in the latest point, which may have ended. */
  | { readonly type: 'validation'; readonly validation: Validation }
  /** The run has failed. */
  | ({ readonly type: 'problem' } & Problem);
