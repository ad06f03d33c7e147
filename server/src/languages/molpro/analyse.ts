import type { Finding } from '#common/finding';
import { hideInFindings } from '../shared/findingSecrets';
import { blamePasted } from '#common/pasted';
import { LimitExceeded } from '../shared/report';
import { Secrets } from '#common/secrets';
import { isUnreadable, screened, type Files, type SourceFile } from '#common/source';
import { spanInLine, type Span } from '#common/span';
import { CHECKS } from './checks';
import { Report, type Code } from './findings';
import { buildInput, type Input } from './model/input';

export interface Options {
  readonly files: Files;
}

export interface Analysis {
  readonly root: SourceFile;
  /** Absent where the file could not be read, or is past a limit. */
  readonly input: Input | undefined;
  /** In the input and the files that it includes. None is switched off yet. */
  readonly findings: readonly Finding[];
}

/** Reads and checks an input. It executes nothing. */
export function analyse(root: SourceFile, { files }: Options): Analysis {
  const file = screened(root);
  if (isUnreadable(file)) {
    const start = spanInLine(root.path, 1, 1, 1);
    return refused(root, 'unreadable-file', start, `The file ${file.reason}.`);
  }
  try {
    const report = new Report();
    const input = buildInput(root, files, report);
    for (const check of CHECKS) check(input, report);
    const { pages } = input;
    const findings = blamePasted(report.findings, pages);
    const secrets = Secrets.find(findings.length > 0 ? pages.map(({ text }) => text) : []);
    return { root, input, findings: hideInFindings(findings, secrets, pages) };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return refused(root, 'limit-exceeded', error.span, `${error.message} Nothing else is checked.`);
  }
}

function refused(root: SourceFile, code: Code, span: Span, message: string): Analysis {
  const report = new Report();
  report.add(code, span, message);
  return { root, input: undefined, findings: report.findings };
}
