import type { AnalysisOptions } from '../shared/adapter';
import { analyseWithinLimits, type Analysis } from '../shared/analysis';
import { hideInFindings } from '../shared/findingSecrets';
import { blamePasted } from '#common/pasted';
import { Secrets } from '#common/secrets';
import type { SourceFile } from '#common/source';
import { FindingCollector } from '../shared/findings';
import { IGNORE, type IgnoreComment } from '../shared/suppression';
import { CHECKS } from './checks';
import { ALL_FINDINGS } from './findings';
import { buildInput, type Input } from './model/input';
import type { Card } from './syntax/card';
import { lineAt, lineOf } from './syntax/page';

export function analyse(root: SourceFile, { files }: AnalysisOptions): Analysis<Input> {
  return analyseWithinLimits(root, () => {
    const report = new FindingCollector(ALL_FINDINGS);
    const input = buildInput(root, files, report);
    for (const check of CHECKS) check(input, report);
    const { pages, references, cards } = input;
    const findings = blamePasted(report.findings, pages);
    const secrets = Secrets.find(findings.length > 0 ? pages.map(({ text }) => text) : []);
    return {
      model: input,
      findings: hideInFindings(findings, secrets, pages),
      sources: pages,
      includes: references,
      ignoreComments: cards
        .filter(({ kind, text }) => kind === 'comment' && text.includes(IGNORE))
        .flatMap(toIgnoreComments),
    };
  });
}

/** A comment covers its own line, and if it has that to itself, the line below. */
function toIgnoreComments({ page, start, text }: Card): IgnoreComment[] {
  const line = lineAt(page, start);
  const isAlone = lineOf(page, line).text.trim() === text.trim();
  return (isAlone ? [line, line + 1] : [line]).map((covers) => ({ text, file: page.path, covers }));
}
