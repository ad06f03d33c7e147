// How an execution ended, from the messages between its rows.
import { shortened } from '#common/words';
import type { Problem } from '#common/record';

const STAMPS = /^(?:\d\d:\d\d:\d\d[.,]\d{3} ?|\d\d\/\d\d\/\d{4}-\S+\s+|\S+-\d+ ?: )+/;
const PATTERNS = {
  completed: /^Vdbench (?:execution completed successfully|complete$)/,
  simulated: /^Simulating RD=/,
  started: /^(?:Vdbench distribution:|input argument scanned:|Vdbench summary report)/,
  cancelled: /^(?:CTRL-C requested|Ctrl-C found)/,
  ioError: /\bop: (\w+) +lun: (.*?) +lba:.*?\bxfer: *(\d+) +errno: (.*)/,
  corruption: /Data Validation error|Time of first corruption/,
  wrongJava: /Minimum required Java/,
  lostWorker: /^Slave \S+ (?:terminated unexpectedly|prematurely terminated)/,
  workerAborting: /^Slave \S+ aborting: (.+)/,
  workerAborted: /Abort message received/,
  exception: /^(?:java\.lang\.RuntimeException|Abort requested): ?(.+)/,
};
const LONGEST = 400;

export class MessageLog {
  /** It has the opening of a whole log, so a closing line is due as well. */
  isWhole = false;
  hasCompleted = false;
  isSimulation = false;
  wasCancelled = false;
  /** The first failed I/O or corruption. Vdbench counts such I/Os, and may go on for a while. */
  dataProblem: Problem | undefined;
  /** What went wrong first. After a worker's abort, the exception only says that one aborted. */
  cause: string | undefined;
  /** Vdbench's last words. On standard output they stand alone between two empty messages. */
  lastWords: string | undefined;
  #isCauseDue = false;
  #sinceEmpty: string[] | undefined;

  /** A run goes on, so nothing before this was the end. */
  takeRow(): void {
    this.hasCompleted = false;
    this.lastWords = undefined;
    this.#sinceEmpty = undefined;
  }

  take(line: string): void {
    const text = line.replace(STAMPS, '').trim();
    if (text === '') {
      if (line !== '') this.#takeEmptyMessage();
      return;
    }
    if (this.#sinceEmpty?.push(text) === 2) this.#sinceEmpty = undefined;
    this.isWhole ||= PATTERNS.started.test(text);
    this.hasCompleted ||= PATTERNS.completed.test(text);
    this.isSimulation ||= PATTERNS.simulated.test(text);
    this.wasCancelled ||= PATTERNS.cancelled.test(text);
    this.dataProblem ??= dataProblemIn(text);
    this.cause ??= this.#isCauseDue ? text : causeIn(text);
    this.#isCauseDue = PATTERNS.workerAborted.test(text);
  }

  #takeEmptyMessage(): void {
    this.lastWords = this.#sinceEmpty?.[0] ?? this.lastWords;
    this.#sinceEmpty = [];
  }
}

/** Why an execution failed, by all of its files together. Nothing, where none tells of a failure. */
export function findFailure(endings: readonly MessageLog[]): Problem | undefined {
  const first = <T>(pick: (ending: MessageLog) => T | undefined): T | undefined =>
    endings.map(pick).find((value) => value !== undefined);
  const dataProblem = first((messages) => messages.dataProblem);
  if (dataProblem) return dataProblem;
  const hasCompleted = endings.some((messages) => messages.hasCompleted || messages.isSimulation);
  // After Ctrl-C, the workers' end is reported as a fault.
  const wasCancelled = endings.some((messages) => messages.wasCancelled);
  const lastWords = hasCompleted || wasCancelled ? undefined : first((messages) => messages.lastWords);
  const cause = first((messages) => messages.cause) ?? lastWords;
  if (cause !== undefined) {
    return { code: 'engine-failed', message: `Vdbench failed: ${sentence(cause)}` };
  }
  if (!wasCancelled || hasCompleted) return undefined;
  return { code: 'stopped', message: 'Vdbench was stopped by Ctrl-C or another signal.' };
}

function dataProblemIn(text: string): Problem | undefined {
  const [, operation, path, size, error] = PATTERNS.ioError.exec(text) ?? [];
  if (error !== undefined) {
    const message = sentence(`A ${operation} of ${size} bytes failed on ${path}: ${error}`);
    return { code: error.includes('ENOSPC') ? 'no-room' : 'io-error', message };
  }
  if (!PATTERNS.corruption.test(text)) return undefined;
  const message = 'Vdbench read data that is not what it wrote. errorlog.html lists each block.';
  return { code: 'corruption', message };
}

function causeIn(text: string): string | undefined {
  if (PATTERNS.wrongJava.test(text)) return 'it does not run on the Java that it was started with';
  const [lost] = PATTERNS.lostWorker.exec(text) ?? [];
  return lost ?? (PATTERNS.workerAborting.exec(text) ?? PATTERNS.exception.exec(text))?.[1];
}

function sentence(text: string): string {
  return `${shortened(text, LONGEST).replace(/\.$/, '')}.`;
}
