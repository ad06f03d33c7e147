// The messages between Vdbench's rows, and what they tell of how an execution ended.
import type { Corruption, Problem } from '#common/record';
import { corruptionText } from '#common/record/validation';
import { shortened } from '#common/words';

/** A message of a worker has the times of both processes, and the worker's name: `hd1-0`. */
const STAMPS = /^(?:\d\d:\d\d:\d\d[.,]\d{3} ?|\d\d\/\d\d\/\d{4}-\S+\s+|\S+-\d+ ?: )+/;
const WORKER = /(\S+-\d+) ?: /;
/** Vdbench draws a box of stars around some messages. */
const BOX = /^[\s*]+|(?<![\s*])[\s*]+$/g;

/** A message is of the first kind that matches. */
const PATTERNS = [
  ['started', /^(?:Vdbench distribution:|input argument scanned:|Vdbench summary report)/],
  ['completed', /^Vdbench (?:execution completed successfully|complete$)/],
  ['simulated', /^Simulating RD=/],
  ['cancelled', /^(?:CTRL-C requested|Ctrl-C found)/],
  ['earlyStop', /User requested early/],
  ['passesEnded', /All sequential workloads on all/],
  ['validated', /key blocks read and validated:([^;]{1,30});/],
  ['ioError', /\bop: (\w+)\s+lun: (.*?)\s+lba:\s*(\d*).*?\bxfer:\s*(\d+)\s+errno: (.*)/],
  ['corruption', /Data Validation error|Time of first corruption/],
  ['wrongJava', /Minimum required Java/],
  ['workerDied', /^(Slave \S+ terminated unexpectedly)/],
  ['workerEnded', /^(Slave \S+ prematurely terminated)/],
  ['workerAborting', /^Slave \S+ aborting: (.+)/],
  ['abortFollows', /Abort message received/],
  ['exception', /^(?:java\.lang\.RuntimeException|Abort requested): ?(.*)/],
] as const;

/** The errno of a read whose data is not what was written. */
const CORRUPT_DATA = /^60003\b/;
const LONGEST_SENTENCE = 400;

export interface VdbenchMessage {
  readonly kind: (typeof PATTERNS)[number][0] | undefined;
  /** Without its time stamps and its box. */
  readonly text: string;
  /** The groups of its pattern. */
  readonly fields: readonly string[];
  readonly worker: string | undefined;
}

interface FailedIo {
  readonly operation: string;
  readonly path: string;
  readonly size: number;
  readonly error: string;
}

export function parseMessage(line: string): VdbenchMessage {
  const [stamps = ''] = STAMPS.exec(line) ?? [];
  const text = line.slice(stamps.length).replace(BOX, '');
  const [kind, pattern] = PATTERNS.find(([, each]) => each.test(text)) ?? [];
  const fields = pattern?.exec(text)?.slice(1) ?? [];
  return { kind, text, fields, worker: WORKER.exec(stamps)?.[1] };
}

/** Takes the lines of one file or one live log that are not rows. */
export class MessageLog {
  /** It has the opening of a whole log, so a closing line is due as well. */
  isWhole = false;
  hasCompleted = false;
  isSimulation = false;
  wasCancelled = false;
  /** The first failed I/O. Vdbench counts such I/Os in its rates, and may go on for a while. */
  failedIo: FailedIo | undefined;
  corruption: Corruption | undefined;
  /** What went wrong first. After a worker's abort, the exception only says that one aborted. */
  cause: string | undefined;
  /** On standard output, the reason for a failure stands alone between two empty messages. */
  finalMessage: string | undefined;
  /** Older logfiles have each line twice. */
  readonly #corruptBlocks = new Set<string>();
  #isCauseNext = false;
  #sinceEmpty: string[] | undefined;

  /** The problem that makes the figures of the last run worthless. */
  get dataProblem(): Problem | undefined {
    if (this.corruption) {
      const message = `${corruptionText(this.corruption)}. The data that Vdbench read differs from what it wrote. Its errorlog.html lists each block.`;
      return { code: 'corruption', message };
    }
    if (!this.failedIo) return undefined;
    const { operation, size, path, error } = this.failedIo;
    const message = toSentence(`A ${operation} of ${size} bytes failed on ${path}: ${error}`);
    return { code: error.includes('ENOSPC') ? 'no-room' : 'io-error', message };
  }

  /** A run goes on, so nothing before this was the end. */
  takeRow(): void {
    this.hasCompleted = false;
    this.finalMessage = undefined;
    this.#sinceEmpty = undefined;
  }

  take(line: string): VdbenchMessage {
    const message = parseMessage(line);
    const { kind, text } = message;
    if (text === '') {
      if (line.includes('*')) this.#sinceEmpty = undefined;
      else if (line.trim() !== '') this.#takeEmptyMessage();
      return message;
    }
    if (this.#sinceEmpty?.push(text) === 2) this.#sinceEmpty = undefined;
    this.isWhole ||= kind === 'started';
    this.hasCompleted ||= kind === 'completed';
    this.isSimulation ||= kind === 'simulated';
    this.wasCancelled ||= kind === 'cancelled';
    if (kind === 'corruption') this.corruption ??= {};
    if (kind === 'ioError') this.#takeIoError(message);
    this.cause ??= this.#isCauseNext ? text : findCause(message);
    this.#isCauseNext = kind === 'abortFollows';
    return message;
  }

  #takeEmptyMessage(): void {
    this.finalMessage = this.#sinceEmpty?.[0] ?? this.finalMessage;
    this.#sinceEmpty = [];
  }

  #takeIoError({ fields, worker }: VdbenchMessage): void {
    const [operation = '', path = '', offset, size, error = ''] = fields;
    if (!CORRUPT_DATA.test(error)) {
      this.failedIo ??= { operation, path, size: Number(size), error };
      return;
    }
    const host = worker?.replace(/-\d+$/, '');
    const place = {
      path,
      ...(host !== undefined && host !== 'localhost' && { host }),
      ...(offset && { offset: Number(offset.slice(0, 20)) }),
    };
    const first = this.#corruptBlocks.size === 0 ? place : this.corruption;
    this.#corruptBlocks.add(JSON.stringify(place));
    this.corruption = { ...first, blocks: this.#corruptBlocks.size };
  }
}

/** Ends a text of Vdbench's with one full stop. */
export function toSentence(text: string): string {
  return `${shortened(text, LONGEST_SENTENCE).replace(/\.$/, '')}.`;
}

function findCause({ kind, fields: [reason] }: VdbenchMessage): string | undefined {
  if (kind === 'wrongJava') return 'it does not run on the installed version of Java';
  const isCause = kind === 'exception' || kind?.startsWith('worker');
  return (isCause && reason) || undefined;
}
