// Finds out why Vdbench failed. It gives its reason in a Java exception, often after the real cause.
import { shortened } from '../../../../../server/src/common/words';
import type { Problem } from '../../../results/record';
import type { JobRun } from '../../job';
import type { Setup } from '../engine';
import { Blame } from './blame';

const STAMPS = /^(?:\d\d:\d\d:\d\d[.,]\d{3} ?|\S+-\d+: )+/;
const PATTERNS = {
  ioError: /\bop: (\w+)\s+lun: (.*?)\s+lba:.*?\bxfer:\s*(\d+)\s+errno: (.*)/,
  corruption: /Data Validation error|Time of first corruption/,
  earlyStop: /^User requested early/,
  lostWorker: /^Slave \S+ terminated unexpectedly/,
  workerAborted: /Abort message received/,
  wrongJava: /Minimum required Java/,
  exception: /^java\.lang\.RuntimeException: ?(.*)/,
  /** What Vdbench says while all is well. */
  routine:
    /^(input argument|Created output|Starting slave|All slaves|Vdbench dist|Copyright|For doc|\*)/,
  own: /^benchlens: (fault|exit) (\S+) ?(\d*)/,
};

/** Vdbench's status for every failure. Any other from 128 up comes from a signal. */
const FAILED = 157;
const MOST_CAUSES = 3;

export class Failures {
  /** The figures of the run under way are not those of the planned point. */
  spoilsRun = false;
  readonly #blame: Blame;
  readonly #setup: Setup;
  #run: JobRun | undefined;
  #hasFailed = false;
  /** The first failed I/O or corruption. Vdbench may go on for a while after it. */
  #dataProblem: Problem | undefined;
  /** The latest messages that may tell a cause. */
  #said: string[] = [];
  #awaitsCause = false;

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#blame = new Blame(setup);
  }

  enter(run: number | undefined): void {
    this.#run = run === undefined ? undefined : this.#setup.job.runs[run];
    this.spoilsRun = false;
    this.#said = [];
  }

  /** Gives at most one problem in all: the first, since the others follow from it. */
  take(line: string): Problem[] {
    const problem = this.#problemIn(line.replace(STAMPS, '').trim());
    if (!problem || this.#hasFailed) return [];
    this.#hasFailed = true;
    return [problem];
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
    if (PATTERNS.lostWorker.test(text) && !this.#awaitsCause) {
      const message = "One of Vdbench's workers died. The target may have run out of memory.";
      return { code: 'engine-failed', message, span: this.#blame.spanOfRun(this.#run) };
    }
    const [, reason] = PATTERNS.exception.exec(text) ?? [];
    if (reason !== undefined) return this.#failure(reason);

    if (PATTERNS.workerAborted.test(text)) {
      this.#awaitsCause = true;
      this.#said = [];
    } else if (!PATTERNS.routine.test(text) && !text.startsWith('at ')) {
      const all = [...this.#said, text];
      this.#said = this.#awaitsCause ? all.slice(0, MOST_CAUSES) : all.slice(-MOST_CAUSES);
    }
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

  #failure(reason: string): Problem {
    if (this.#dataProblem) return this.#dataProblem;
    // After a worker's abort, the exception only says that a worker has aborted.
    const words = this.#awaitsCause ? this.#said : [...new Set([...this.#said, reason])];
    const text = words.filter((entry) => entry !== '').join(' ');
    return this.#blame.ofMessage(shortened(text || 'It gave no reason.', 600), this.#run);
  }
}
