// What the client asks of the engine's process, and what that process answers in its log.
import type { IoTest } from '../../../../../server/src/plan';
import type { Counts } from '../../../results/counts';

export interface Work {
  readonly files: readonly WorkFile[];
  readonly runs: readonly WorkRun[];
  readonly ioTests?: readonly WorkIoTest[];
}

/** Its `scratch` is a real path. */
export interface WorkIoTest extends IoTest {
  readonly card: string;
}

export interface WorkFile {
  readonly path: string;
  /** An sd that uses it, to put a failure on. */
  readonly sd: string;
  readonly size: number;
  readonly isDevice: boolean;
  readonly isDirect: boolean;
  readonly fillFrom: number | undefined;
  /** What the pre-flight saw. Absent for a file that the engine must create itself. */
  readonly inode: string | undefined;
}

export interface WorkRun {
  readonly intervals: number;
  readonly intervalSeconds: number;
  readonly pauseSeconds: number;
  /** I/Os per second over all sds. Absent for as many as possible. */
  readonly rate: number | undefined;
  /** Even at full speed, the sds keep to their shares. */
  readonly keepsShares: boolean;
  readonly sds: readonly WorkSd[];
}

export interface WorkSd {
  readonly name: string;
  readonly path: string;
  readonly flags: readonly string[];
  readonly threads: number;
  readonly start: number;
  readonly end: number;
  readonly streams: readonly Stream[];
}

/** One workload on one sd. It has one cursor, whichever threads serve it. */
export interface Stream {
  readonly wd: string;
  /** Of the whole run's I/Os, from 0 to 1. */
  readonly share: number;
  readonly readShare: number;
  readonly seekShare: number;
  readonly sizes: readonly { readonly size: number; readonly share: number }[];
}

export interface Fault {
  readonly code: string;
  readonly message: string;
  readonly section: 'sd' | 'wd' | 'iotest';
  readonly name: string;
  readonly key: string;
}

export type LogLine =
  | { readonly type: 'start'; readonly run?: number }
  | {
      readonly type: 'interval';
      readonly number: number;
      readonly seconds: number;
      readonly streams: readonly StreamCounts[];
    }
  | { readonly type: 'done'; readonly workloadSeconds?: Readonly<Record<string, number>> }
  | ({ readonly type: 'fault' } & Fault);

export interface StreamCounts extends Counts {
  readonly wd: string;
  readonly sd: string;
}
