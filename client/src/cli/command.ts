// What all commands share: their options, their output, and their exit statuses.
import { isAbsolute, relative } from 'node:path';
import type { Version } from '#common/configuration/vdbenchVersions';
import { explainError, errorProblems } from '#common/errors';
import type { Language } from '#common/plan';
import type { Problem } from '#common/record';
import { writeAboveStatus } from './statusLines';

export interface Diagnostic extends Problem {
  readonly severity: string;
}

export const EXIT = { success: 0, failure: 1, usage: 2, interrupted: 130 } as const;

export interface ResultsOptions {
  readonly format: 'text' | 'json';
}

export interface ProfileOptions extends ResultsOptions {
  readonly language?: Language;
  readonly var?: Readonly<Record<string, string>>;
  readonly vdbenchVersion?: Version;
  readonly disable?: readonly string[];
}

export interface ConsentOptions {
  readonly allowWrite?: readonly string[];
  readonly allowCommands?: boolean;
}

/** Ends a command with a message and an exit status. */
export class CommandError extends Error {
  readonly status: number;
  readonly diagnostics: readonly Diagnostic[];

  constructor(status: number, message: string, diagnostics: readonly Diagnostic[] = []) {
    super(message);
    this.status = status;
    this.diagnostics = diagnostics;
  }
}

export function failure(message: string, diagnostics?: readonly Diagnostic[]): CommandError {
  return new CommandError(EXIT.failure, message, diagnostics);
}

export function usageError(message: string, diagnostics?: readonly Diagnostic[]): CommandError {
  return new CommandError(EXIT.usage, message, diagnostics);
}

/** Reports an error in the chosen format, and gives the exit status. */
export function reportError(error: unknown, { format }: ResultsOptions): number {
  // Each command is a bundle with its own copy of the class, so `instanceof` cannot be used.
  const { message, diagnostics, status } = isCommandError(error) ? error : toCommandError(error);
  for (const diagnostic of diagnostics) log(diagnosticText(diagnostic));
  log(`benchlens: ${message}`);
  const flat = diagnostics.map(({ span, ...rest }) => ({ ...rest, ...span }));
  if (format === 'json') printJson({ error: message, diagnostics: flat });
  return status;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, undefined, 2)}\n`);
}

/** Prints what `printJson` would for a list of these, and holds only one of them in memory. */
export async function printJsonList(values: AsyncIterable<object>): Promise<void> {
  let isEmpty = true;
  for await (const value of values) {
    const entry = JSON.stringify([value], undefined, 2).slice(1, -2);
    const text = `${isEmpty ? '[' : ','}${entry}`;
    const hasFailed = await new Promise((resolve) => process.stdout.write(text, resolve));
    if (hasFailed) return;
    isEmpty = false;
  }
  process.stdout.write(isEmpty ? '[]\n' : '\n]\n');
}

export function print(text: string): void {
  process.stdout.write(`${withoutControlCharacters(text)}\n`);
}

/** Progress and errors go to standard error, which keeps standard output for the answer. */
export function log(text: string, end = '\n'): void {
  writeAboveStatus(withoutControlCharacters(text) + end);
}

export function diagnosticText({ severity, code, message, span }: Diagnostic): string {
  const place = span ? `${shownPath(span.file)}:${span.line}:${span.column}: ` : '';
  return `${place}${severity}: ${message} [${code}]`;
}

function shownPath(path: string): string {
  const nearby = relative(process.cwd(), path);
  return nearby.startsWith('..') || isAbsolute(nearby) ? path : nearby;
}

/** A profile's text must not be able to send escape sequences to the terminal. */
function withoutControlCharacters(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}

function isCommandError(error: unknown): error is CommandError {
  return error instanceof Error && 'status' in error && 'diagnostics' in error;
}

export function toCommandError(error: unknown, outcome = 'Nothing was run.'): CommandError {
  const problems = errorProblems(error);
  if (problems.length === 0) return failure(explainError(error));
  const isMisuse = problems.some(({ code }) => code === 'unknown-rd' || code === 'unknown-target');
  const diagnostics = problems.map((problem) => ({ severity: 'error', ...problem }));
  return (isMisuse ? usageError : failure)(outcome, diagnostics);
}
