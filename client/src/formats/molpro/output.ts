// Reads Molpro's output a line at a time: a whole one, a growing one, or an excerpt from a mail.
import { TimingParser, type JobTiming } from './timing';

export interface IoTestRow {
  readonly code: string;
  readonly seconds: number | undefined;
  /** MiB per second, or for a seek test seeks per second, whatever the column's heading says. */
  readonly rate: number | undefined;
  readonly isSeek: boolean;
}

export interface IoTable {
  readonly title: string | undefined;
  readonly lengthMiB: number | undefined;
  readonly transferMiB: number | undefined;
  readonly segments: number | undefined;
  readonly seeks: number | undefined;
  readonly rows: IoTestRow[];
}

export interface MolproError {
  readonly message: string;
  /** The word of the input that Molpro does not know, and the command that it stands in. */
  readonly word?: string | undefined;
  readonly command?: string | undefined;
}

const BEGINNING = /^(Primary working directories|Working directory)\s*:|PROGRAM SYSTEM MOLPRO/;
const END_OF_ECHO = /^(Variables|Commands)\s+initialized/;
const CLOSING = /^(Variable memory released|Molpro calculation terminated)/;
const TABLE =
  /^Test I\/O on file length\s*(\S+?)\s*Mb\s+with transfer size\s*(\S+?)\s*Mb(?:\s*\(\s*(\S+)\s+segments\))?(?:\s*and\s*(\S+)\s+seeks)?/;
const ROW =
  /^([A-Z][A-Z\d]{1,3})\s+([A-Z][a-z][^*]*?)\s*(\d*\.\d\d|\*{3,})\s*(\d*\.\d+|\*{3,}|[+]?Inf\w*|NaN)$/;
const UNKNOWN = /^Unknown (?:command or )?directive\s+(\S+)(?:\s+for command\s+(\S+))?/i;
const FATAL = /^(GLOBAL ERROR|insufficient memory available|\? I\/O error)/;
const MOST_FAILURES = 20;

export class MolproOutput {
  version: string | undefined;
  /** It begins as Molpro begins, so a missing end means an unfinished job. */
  isWhole = false;
  hasClosed = false;
  readonly #timings = new TimingParser();
  readonly jobs: readonly JobTiming[] = this.#timings.jobs;
  /** Those with at least one row. */
  readonly tables: IoTable[] = [];
  #failures: MolproError[] = [];
  #table: IoTable | undefined;
  #isInError = false;
  /** The latest line that meant nothing here: a title in an excerpt, a reason before an error. */
  #prose: string | undefined;

  get failures(): readonly MolproError[] {
    return this.hasClosed ? [] : this.#failures;
  }

  take(raw: string): void {
    // A mail may quote the output, and a web page may have changed its blanks.
    const line = raw
      .replaceAll('\u00a0', ' ')
      .replace(/^[\s>]+/, '')
      .trimEnd();
    if (/^[-=*#\s]*$/.test(line)) return;
    if (this.#takeFrame(line) || this.#takeFailure(line) || this.#takeTable(line)) return;
    const title = this.isWhole ? undefined : this.#prose;
    if (this.#timings.take(line, { isExcerpt: !this.isWhole, title })) return;
    this.#table = undefined;
    this.#prose = line;
  }

  #takeFrame(line: string): boolean {
    this.version ??= /^Version\s+(\d{4}\.\d[\d.]*)\s+linked/.exec(line)?.[1];
    const isStart = BEGINNING.test(line) || END_OF_ECHO.test(line);
    if (!isStart && !CLOSING.test(line)) return false;
    this.isWhole ||= isStart;
    this.hasClosed = !isStart;
    // The echo of the input can hold any text, so what it seemed to say is forgotten.
    this.#failures = [];
    return true;
  }

  #takeFailure(line: string): boolean {
    const wasInError = this.#isInError;
    this.#isInError = /^(\? Error|ERROR DETECTED)$/.test(line);
    const [, word, command] = UNKNOWN.exec(line) ?? [];
    const isFatal = this.#isInError || FATAL.test(line);
    if (isFatal) this.hasClosed = false;
    if (!isFatal && !wasInError && word === undefined) return false;

    const isRepetition = /^(GLOBAL ERROR|\? Input errors)/.test(line) && this.#failures.length > 0;
    if (this.#isInError || isRepetition || this.#failures.length >= MOST_FAILURES) return true;
    const reason = line.startsWith('GLOBAL ERROR') ? (this.#prose ?? line) : line;
    const message = reason.replace(/^\?\s*/, '').replace(/\s+/g, ' ');
    this.#failures.push({ message, word: word?.toLowerCase(), command: command?.toLowerCase() });
    return true;
  }

  #takeTable(line: string): boolean {
    const header = TABLE.exec(line.replace(/\s+/g, ' '));
    if (header) {
      const [lengthMiB, transferMiB, segments, seeks] = header.slice(1).map(parseFortranNumber);
      const title = this.isWhole ? undefined : this.#prose;
      this.#table = { title, lengthMiB, transferMiB, segments, seeks, rows: [] };
      return true;
    }
    if (!this.#table) return false;
    // A mail program may have wrapped the header.
    if (/^Test name\s|seeks$/.test(line)) return true;
    const [, code, description = '', ...figures] = ROW.exec(line) ?? [];
    if (code === undefined) return false;
    const [seconds, rate] = figures.map(parseFortranNumber);
    if (this.#table.rows.length === 0) this.tables.push(this.#table);
    this.#table.rows.push({ code, isSeek: /^seek/i.test(description), seconds, rate });
    return true;
  }
}

export function parseOutput(text: string): MolproOutput {
  const output = new MolproOutput();
  for (const line of text.split('\n')) output.take(line);
  return output;
}

/** Fortran prints stars for a number that does not fit, and a rate over no time is infinite. */
function parseFortranNumber(text: string | undefined): number | undefined {
  const figure = Number(text);
  return Number.isFinite(figure) ? figure : undefined;
}
