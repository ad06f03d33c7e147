import type { Finding, Fix, Severity } from '../common/finding';
import type { Span } from '../common/span';
import { FINDINGS, type Code } from './findings';
import { LIMITS } from './limits';

export interface Details {
  readonly severity?: Severity | undefined;
  readonly fix?: Fix | undefined;
  /** Alternatives, the likeliest first. */
  readonly fixes?: readonly (Fix | undefined)[];
}

/** Collects findings, up to a limit for each severity, so that advice never crowds out errors. */
export class Report {
  readonly findings: Finding[] = [];
  readonly #counts: Record<Severity, number> = { error: 0, warning: 0, info: 0, hint: 0 };
  readonly #seen = new Set<string>();

  add(code: Code, span: Span, message: string, details: Details = {}): void {
    const severity = details.severity ?? FINDINGS[code].severity;
    if (this.#counts[severity] >= LIMITS.findings) return;
    // Templates, host markers and shared workloads bring the checks past one place many times.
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
    return this.#counts[severity] >= LIMITS.findings;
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
