import type { Finding, Fix, Severity } from '#common/finding';
import { NOT_UTF8, type SourceFile } from '#common/source';
import { spanInLine, type Span } from '#common/span';

/** For each severity. */
export const MAX_FINDINGS = 1_000;

export interface FindingKind {
  /** The usual severity. The explanation says where it differs. */
  readonly severity: Severity;
  readonly example: string;
  readonly explanation: string;
}

export interface FindingDetails {
  readonly severity?: Severity | undefined;
  readonly fix?: Fix | undefined;
  /** Offers to write this in place of the finding's text. */
  readonly write?: string | undefined;
  /** Alternatives, the likeliest first. */
  readonly fixes?: readonly (Fix | undefined)[];
}

/** Collects findings, up to a limit for each severity, so that advice never crowds out errors. */
export class FindingCollector<Code extends string> {
  readonly findings: Finding[] = [];
  readonly #kinds: Readonly<Record<Code, FindingKind>>;
  readonly #counts: Record<Severity, number> = { error: 0, warning: 0, info: 0, hint: 0 };
  readonly #seen = new Set<string>();

  constructor(kinds: Readonly<Record<Code, FindingKind>>) {
    this.#kinds = kinds;
  }

  add(code: Code, span: Span, message: string, details: FindingDetails = {}): void {
    const severity = details.severity ?? this.#kinds[code].severity;
    if (this.isFull(severity)) return;
    // With includes, templates and shared workloads, one place is checked many times.
    const key = `${code}:${severity}:${span.line}:${span.column}:${span.file}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#counts[severity]++;
    const { write, fix = write ? replacement(`Change to ${write}`, span, write) : undefined } =
      details;
    const fixes = (details.fixes ?? [fix]).filter((each) => each !== undefined);
    this.findings.push({ code, severity, message, span, fixes });
  }

  /** Work that grows with the file, such as a search for a similar name, is for the first few. */
  get hasFewFindings(): boolean {
    return this.findings.length < 50;
  }

  isFull(severity: Severity): boolean {
    return this.#counts[severity] >= MAX_FINDINGS;
  }
}

/** Ends an analysis that would take too much time or memory. */
export class LimitExceeded extends Error {
  readonly span: Span;

  constructor(span: Span, message: string) {
    super(message);
    this.span = span;
  }
}

export function replacement(title: string, span: Span, text: string): Fix {
  return { title, edits: [{ span, text }] };
}

function kind(severity: Severity): (example: string, explanation: string) => FindingKind {
  return (example, explanation) => ({ severity, example, explanation });
}

export const error = kind('error');
export const warning = kind('warning');
export const info = kind('info');
export const hint = kind('hint');

/** The findings that mean the same in every language. */
export const COMMON_FINDINGS = {
  'unreadable-file': error(
    '',
    'The file contains NUL bytes or is too large to be a profile, so it is not checked. If ' +
      'it is UTF-16 without a byte-order mark, save it as UTF-8.',
  ),
  'unknown-language': error(
    '',
    'The `benchlens` command cannot tell whether the file is a Vdbench profile, a Molpro ' +
      'input or a fio job file. Add `--language vdbench`, `--language molpro` or `--language ' +
      'fio`.',
  ),
  'bad-configuration': error(
    '',
    'The `benchlens.json` that applies to the profile is not valid, has a misspelt key ' +
      'such as `workdir`, or has a value that is not UTF-8. Nothing runs until it is ' +
      'corrected.',
  ),
  'unknown-setting': warning(
    '',
    'The `benchlens.json` that applies to the profile has a key that this version of ' +
      'BenchLens does not know. The key has no effect, so remove it.',
  ),
  encoding: warning(
    '',
    'Save the file as UTF-8 without a byte-order mark.\n\n' +
      '- Bytes that are not UTF-8 are an error in a path, a name or a value. In a comment ' +
      'they are harmless.\n' +
      '- A byte-order mark, as in UTF-16, is a warning. BenchLens reads the file, but ' +
      'Vdbench and fio fail on its first line.',
  ),
  'limit-exceeded': error(
    'wd=w,sd=(sd1-sd999999999)',
    'The profile exceeds a limit of Vdbench or BenchLens. [Profiles](profiles.md#limits) ' +
      'lists the limits.',
  ),
} as const satisfies Record<string, FindingKind>;

type EncodingReporter = Pick<FindingCollector<'encoding'>, 'add'>;

/** `effect` completes the sentence "The file is saved as UTF-16, which …". */
export function checkByteOrderMark(
  { path, encoding }: SourceFile,
  effect: string,
  report: EncodingReporter,
): void {
  if (encoding === 'utf-8') return;
  const form = encoding === 'utf-16' ? 'is saved as UTF-16' : 'begins with a byte-order mark';
  const message = `The file ${form}, which ${effect}. Save it as plain UTF-8.`;
  report.add('encoding', spanInLine(path, 1, 1, 2), message);
}

/** For text that reaches a run with U+FFFD in it, where it would name another file or value. */
export function reportUndecoded(span: Span, report: EncodingReporter): void {
  report.add('encoding', span, `This text ${NOT_UTF8}`, { severity: 'error' });
}
