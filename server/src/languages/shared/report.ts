import type { Finding, Fix, Severity } from '#common/finding';
import type { Span } from '#common/span';

/** For each severity. */
export const MOST_FINDINGS = 1_000;

export interface FindingKind {
  /** The usual severity. The explanation says where it differs. */
  readonly severity: Severity;
  readonly example: string;
  readonly explanation: string;
}

export interface Details {
  readonly severity?: Severity | undefined;
  readonly fix?: Fix | undefined;
  /** Alternatives, the likeliest first. */
  readonly fixes?: readonly (Fix | undefined)[];
}

/** Collects findings, up to a limit for each severity, so that advice never crowds out errors. */
export class Collector<Code extends string> {
  readonly findings: Finding[] = [];
  readonly #kinds: Readonly<Record<Code, FindingKind>>;
  readonly #counts: Record<Severity, number> = { error: 0, warning: 0, info: 0, hint: 0 };
  readonly #seen = new Set<string>();

  constructor(kinds: Readonly<Record<Code, FindingKind>>) {
    this.#kinds = kinds;
  }

  add(code: Code, span: Span, message: string, details: Details = {}): void {
    const severity = details.severity ?? this.#kinds[code].severity;
    if (this.isFull(severity)) return;
    // Includes, templates and shared workloads bring the checks past one place many times.
    const key = `${code}:${severity}:${span.line}:${span.column}:${span.file}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#counts[severity]++;
    const fixes = (details.fixes ?? [details.fix]).filter((fix) => fix !== undefined);
    this.findings.push({ code, severity, message, span, fixes });
  }

  /** Work that grows with the file, such as a search for a similar name, is for the first few. */
  get isEarly(): boolean {
    return this.findings.length < 50;
  }

  isFull(severity: Severity): boolean {
    return this.#counts[severity] >= MOST_FINDINGS;
  }
}

/** Ends an analysis that would outgrow its time or memory. */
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
