// What the main thread hands a worker. Descriptors and shared memory are the same in all threads.
import type { Fault, WorkFile, WorkIoTest, WorkSd } from '../work';

export const WAITING = 0;
export const RUNNING = 1;
export const STOPPED = 2;

interface Gated {
  /** One Int32 that holds the state above. Workers sleep on it, so a stop wakes them at once. */
  readonly gate: SharedArrayBuffer;
  /** One for each stream. */
  readonly tallies: readonly SharedArrayBuffer[];
}

export interface IoTask extends Gated {
  readonly type: 'io';
  readonly sd: WorkSd;
  readonly descriptor: number;
  /** One BigInt64 for each stream: where its next sequential I/O begins. */
  readonly cursors: SharedArrayBuffer;
  readonly pace: Pace;
}

export type Pace =
  | { readonly type: 'free' }
  /** `due` is one BigInt64: the time of the sd's next I/O, on the process's clock. */
  | { readonly type: 'rate'; readonly perSecond: number; readonly due: SharedArrayBuffer }
  /** `issued` is one BigInt64 for each sd. None may get more than `lead` ahead of its share. */
  | {
      readonly type: 'shares';
      readonly shares: readonly number[];
      readonly own: number;
      readonly lead: number;
      readonly issued: SharedArrayBuffer;
    };

export interface FillTask extends Gated {
  readonly type: 'fill';
  readonly files: readonly {
    readonly file: WorkFile;
    readonly descriptor: number;
    readonly directDescriptor: number;
  }[];
}

export interface IoTestTask extends Gated {
  readonly type: 'ioTest';
  readonly test: WorkIoTest;
  readonly descriptor: number;
}

export type Task = IoTask | FillTask | IoTestTask;

/** A worker says `ready` when it waits at the gate, and then `ended`. */
export interface Reply {
  readonly type: 'ready' | 'ended';
  readonly fault?: Fault;
  /** How long it worked. */
  readonly ms?: number;
}

export class Failure extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.message);
    this.fault = fault;
  }
}
