// Finds out why Vdbench failed. It gives its reason in a Java exception, often after the real cause.
import type { Problem } from '#common/record';
import { hostLostProblem, parseHostProblem } from '#run/hosts/links';
import type { JobRun } from '#run/job';
import type { Setup } from '../engine';
import { Blame } from './blame';
import { hasOtherHosts } from './hosts';

const STAMPS = /^(?:\d\d:\d\d:\d\d[.,]\d{3} ?|\S+-\d+: )+/;
/** Vdbench draws a box of stars round some messages. */
const BOX = /^[\s*]+|(?<![\s*])[\s*]+$/g;
const PATTERNS = {
  ioError: /\bop: (\w+)\s+lun: (.*?)\s+lba:.*?\bxfer:\s*(\d+)\s+errno: (.*)/,
  corruption: /Data Validation error|Time of first corruption/,
  earlyStop: /^User requested early/,
  lostWorker: /^Slave \S+ terminated unexpectedly/,
  silentWorker: /unexpected \w+ from slave/,
  workerAborting: /^Slave \S+ aborting: (.+)/,
  workerAborted: /Abort message received/,
  wrongJava: /Minimum required Java/,
  exception: /^java\.lang\.RuntimeException: ?(.*)/,
  /** What Vdbench says while all is well. */
  routine:
    /^(input argument|Created output|Starting slave|All slaves|Vdbench dist|Copyright|For doc|Anchor size|Adjusted|at )|exec sh \$GUARD_HOOK/,
  own: /^benchlens: (fault|exit) (\S+) ?(\d*)/,
};

/** A worker is called by its hd's label and a number. */
const FAILING_WORKER =
  /Slave (\S+)-\d+ (?:aborting|terminated un|prematurely)|from slave: (\S+)-\d+|(\S+)-\d+: .*\berrno: /;

/** Vdbench's status for every failure. Any other from 128 up comes from a signal. */
const FAILED = 157;
const MOST_CONTEXT = 30;

export class Failures {
  /** The figures of the run under way are not those of the planned point. */
  spoilsRun = false;
  readonly #setup: Setup;
  readonly #hasOtherHosts: boolean;
  readonly #blame: Blame;
  #run: JobRun | undefined;
  #hasFailed = false;
  /** The first failed I/O or corruption. Vdbench may go on for a while after it. */
  #dataProblem: Problem | undefined;
  /** The latest messages that may tell a cause. */
  #said: string[] = [];
  /** Why a worker gave up. It is empty while the line that says so is still to come. */
  #abort: string | undefined;
  /** The hd of the first worker that failed, in a run that has other hosts. */
  #hd: string | undefined;
  #hasLostWorker = false;

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#hasOtherHosts = hasOtherHosts(setup);
    this.#blame = new Blame(setup);
  }

  enter(run: JobRun | undefined): void {
    this.#run = run;
    this.spoilsRun = false;
    this.#said = [];
  }

  /** Gives at most one problem in all: the first, since the others follow from it. */
  take(line: string): Problem[] {
    if (this.#hasOtherHosts) this.#hd ??= FAILING_WORKER.exec(line)?.slice(1).find(Boolean);
    const problem = parseHostProblem(line, this.#setup, this.#run) ?? this.#onItsHost(line);
    if (!problem || this.#hasFailed) return [];
    this.#hasFailed = true;
    this.spoilsRun ||= problem.code === 'host-lost';
    return [problem];
  }

  #onItsHost(line: string): Problem | undefined {
    const problem = this.#problemIn(line.replace(STAMPS, '').replace(BOX, ''));
    if (!problem || this.#hd === undefined || problem.code === 'host-lost') return problem;
    return { ...problem, message: `On ${this.#hd}: ${problem.message}` };
  }

  #problemIn(text: string): Problem | undefined {
    const [, word, value = '', location] = PATTERNS.own.exec(text) ?? [];
    if (word === 'fault') return this.#blame.ofFault(value, Number(location));
    if (word === 'exit') return this.#problemAtExit(Number(value));
    if (text === '' || this.#notesDataProblem(text)) return undefined;

    if (PATTERNS.earlyStop.test(text)) {
      this.spoilsRun = true;
      return this.#blame.ofEarlyStop();
    }
    if (PATTERNS.wrongJava.test(text)) {
      const message = `This Vdbench does not run on the target's Java. Install Java 8, or name its program as "java" in benchlens.json.`;
      return { code: 'wrong-java', message };
    }
    this.#hasLostWorker ||= PATTERNS.silentWorker.test(text);
    if (PATTERNS.lostWorker.test(text) && this.#abort === undefined) {
      if (this.#hd !== undefined) return this.#lossOfWorker(this.#hd);
      const message = "One of Vdbench's workers died. The target may have run out of memory.";
      return { code: 'engine-failed', message, span: this.#blame.spanOfRun(this.#run) };
    }
    const [, reason] = PATTERNS.exception.exec(text) ?? [];
    if (reason !== undefined) return this.#failure(reason);

    const [, cause] = PATTERNS.workerAborting.exec(text) ?? [];
    if (cause !== undefined || this.#abort === '') this.#abort ||= cause ?? text;
    else if (PATTERNS.workerAborted.test(text)) this.#abort ??= '';
    else if (!PATTERNS.routine.test(text)) this.#said = [...this.#said, text].slice(-MOST_CONTEXT);
    return undefined;
  }

  #notesDataProblem(text: string): boolean {
    const [, operation = '', path, size, error = ''] = PATTERNS.ioError.exec(text) ?? [];
    if (path !== undefined) {
      const failed = { operation, path, size: Number(size), error };
      this.#dataProblem ??= this.#blame.ofIoError(failed, this.#run);
    } else if (PATTERNS.corruption.test(text)) {
      this.#dataProblem ??= this.#blame.ofCorruption(this.#run);
    } else {
      return false;
    }
    this.spoilsRun = true;
    return true;
  }

  #problemAtExit(status: number): Problem | undefined {
    if (status === 0) return this.#dataProblem;
    return status < 128 || status === FAILED ? this.#failure('') : undefined;
  }

  #lossOfWorker(hd: string): Problem {
    return hostLostProblem([hd], "Vdbench's worker there died", this.#setup, this.#run);
  }

  #failure(reason: string): Problem {
    if (this.#dataProblem) return this.#dataProblem;
    if (this.#hasLostWorker && !this.#abort && this.#hd !== undefined)
      return this.#lossOfWorker(this.#hd);
    // After a worker's abort, the exception only says that a worker has aborted.
    const cause = this.#abort || reason || (this.#said.at(-1) ?? 'It gave no reason');
    return this.#blame.ofMessage(cause, this.#said, this.#run);
  }
}
