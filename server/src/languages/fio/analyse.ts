import { explainPasted } from '#common/pasted';
import type { SourceFile } from '#common/source';
import type { AnalysisOptions } from '../shared/adapter';
import { analyseWithinLimits, type Analysis } from '../shared/analysis';
import { FindingCollector } from '../shared/findings';
import { hideInFindings } from '../shared/secrets';
import { IGNORE, type IgnoreComment } from '../shared/suppression';
import { checkConflicts } from './checks/conflicts';
import { checkMistakes } from './checks/mistakes';
import { checkOptions, checkVariables } from './checks/options';
import { checkOrder } from './checks/order';
import { checkText } from './checks/text';
import { ALL_FINDINGS, type FioReporter } from './findings';
import { checkDirectives } from './model/directives';
import { buildJobFile, type JobFile } from './model/jobFile';
import { readText } from './model/text';
import { NEWEST_RELEASE } from './options/option';
import { getSecrets, listSecretUses } from './secrets';
import { parse, type JobFileLine } from './syntax/parse';

const CHECKS: readonly ((file: JobFile, report: FioReporter) => void)[] = [
  checkText,
  checkOptions,
  checkConflicts,
  checkDirectives,
  checkMistakes,
  checkOrder,
];

export function analyse(
  root: SourceFile,
  { files, variables = {}, mustUse = [], settings }: AnalysisOptions,
): Analysis<JobFile> {
  return analyseWithinLimits(root, () => {
    const report = new FindingCollector(ALL_FINDINGS);
    const environment = { files, variables, release: readRelease(settings?.['fioVersion']) };
    const file = buildJobFile(readText(root, files, report), environment, report);
    checkVariables(file, mustUse, report);
    for (const check of CHECKS) check(file, report);
    const { sources, includes } = file;
    const findings = explainPasted(report.findings, sources);
    const secretUses = (): ReturnType<typeof listSecretUses> =>
      listSecretUses(file).filter(({ value }) => value !== undefined);
    return {
      model: file,
      findings:
        findings.length === 0
          ? findings
          : hideInFindings(
              findings,
              getSecrets(file),
              sources,
              secretUses().map(({ span }) => span),
            ),
      sources,
      includes,
      ignoreComments: sources
        .filter(({ text }) => text.includes(IGNORE))
        .flatMap(parse)
        .flatMap(toIgnoreComment),
    };
  });
}

function readRelease(version: unknown): number {
  const minor = typeof version === 'string' ? /^3\.(\d+)$/.exec(version)?.[1] : undefined;
  return minor === undefined ? NEWEST_RELEASE : Number(minor);
}

/** A comment covers the line below it, and a remark its own line. */
function toIgnoreComment({ kind, text, remark, source, number }: JobFileLine): IgnoreComment[] {
  const [comment = '', covers] = kind === 'comment' ? [text, number + 1] : [remark?.text, number];
  return comment.includes(IGNORE) ? [{ text: comment, file: source.path, covers }] : [];
}
