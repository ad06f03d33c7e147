import { explainPasted } from '#common/pasted';
import { Secrets } from '#common/secrets';
import type { SourceFile } from '#common/source';
import { grouped } from '#common/words';
import type { AnalysisOptions } from '../shared/adapter';
import { analyseWithinLimits, type Analysis } from '../shared/analysis';
import { FindingCollector } from '../shared/findings';
import { hideInFindings } from '../shared/secrets';
import { IGNORE, type IgnoreComment } from '../shared/suppression';
import { checkDecoded, checkPasted } from './checks/characters';
import { checkExpressions } from './checks/expressions';
import { checkResources } from './checks/resources';
import { checkWords } from './checks/words';
import { ALL_FINDINGS, type MolproReporter } from './findings';
import { MOLPRO_LIMITS } from './limits';
import { readDirectives } from './model/directives';
import { buildInput, type InputModel } from './model/input';
import { wordSpan, type InputCard } from './syntax/card';
import { lineAt, lineOf } from './syntax/slice';

const CHECKS: readonly ((input: InputModel, report: MolproReporter) => void)[] = [
  checkDecoded,
  checkPasted,
  checkWords,
  checkResources,
  checkExpressions,
  checkLengths,
  readDirectives,
];

export function analyse(
  root: SourceFile,
  { files, variables }: AnalysisOptions,
): Analysis<InputModel> {
  return analyseWithinLimits(root, () => {
    const report = new FindingCollector(ALL_FINDINGS);
    const input = { ...buildInput(root, files, report), givenValues: variables };
    for (const check of CHECKS) check(input, report);
    const { sources, references, cards } = input;
    const findings = explainPasted(report.findings, sources);
    const secrets = Secrets.find(findings.length > 0 ? sources.map(({ text }) => text) : []);
    return {
      model: input,
      findings: hideInFindings(findings, secrets, sources),
      sources,
      includes: references,
      ignoreComments: cards
        .filter(({ kind, text }) => kind === 'comment' && text.includes(IGNORE))
        .flatMap(toIgnoreComments),
    };
  });
}

/** A comment covers its own line, and if it has that to itself, the line below. */
function toIgnoreComments({ source, start, text }: InputCard): IgnoreComment[] {
  const line = lineAt(source, start);
  const isAlone = lineOf(source, line).text.trim() === text.trim();
  const covered = isAlone ? [line, line + 1] : [line];
  return covered.map((covers) => ({ text, file: source.path, covers }));
}

function checkLengths({ cards }: InputModel, report: MolproReporter): void {
  const max = MOLPRO_LIMITS.lineLength;
  for (const card of cards) {
    if (card.text.length <= max || card.kind === 'comment' || card.kind === 'end') continue;
    // Data in brackets has lines of its own, and the blanks may stand for comments.
    if (card.text.includes('[') || card.text.replace(/\s+/g, ' ').length <= max) continue;
    const message = `This card is longer than Molpro's limit of ${grouped(max)} characters in a line. Shorten it.`;
    report.add('long-card', wordSpan(card), message);
  }
}
