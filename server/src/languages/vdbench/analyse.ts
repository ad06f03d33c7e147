import { LATEST_VERSION, type Version } from '#common/configuration/vdbenchVersions';
import { explainPasted } from '#common/pasted';
import type { SourceFile } from '#common/source';
import { spanInLine } from '#common/span';
import type { AnalysisOptions } from '../shared/adapter';
import { analyseWithinLimits, type Analysis } from '../shared/analysis';
import { FindingCollector, LimitExceeded } from '../shared/findings';
import { hideInFindings } from '../shared/secrets';
import { IGNORE, type IgnoreComment } from '../shared/suppression';
import {
  blameVariables,
  blameBlanks,
  blamePlaceholders,
  type CheckedText,
  type CheckRepairedText,
} from './causes';
import { checkNames, checkClashes, checkTemplates } from './checks/definitions';
import { checkFileRuns, checkFormats } from './checks/fileRuns';
import { checkGeneral } from './checks/general';
import { checkHosts } from './checks/hosts';
import { checkItems } from './checks/items';
import { checkRawRuns } from './checks/rawRuns';
import { checkReferences, checkUnused } from './checks/references';
import { checkRuns, checkCaching } from './checks/runs';
import { checkDecoded, checkHasRun, checkPdm, checkVariables } from './checks/text';
import { checkTrees, checkAnchorsOnDisk } from './checks/trees';
import { FINDINGS, type Reporter } from './findings';
import { readDirectives } from './model/directives';
import { buildProfile, type Profile } from './model/profile';
import { listSecretUses, getSecrets } from './secrets';
import { SyntaxCache } from './syntax/cache';
import { readText, type ReadEnvironment, type ProfileLines } from './syntax/readText';

const CHECKS: readonly ((profile: Profile, report: Reporter) => void)[] = [
  checkItems,
  checkVariables,
  checkPdm,
  checkHasRun,
  checkNames,
  checkClashes,
  checkTemplates,
  checkGeneral,
  checkReferences,
  checkHosts,
  checkRuns,
  checkRawRuns,
  checkTrees,
  checkAnchorsOnDisk,
  checkFormats,
  checkFileRuns,
  checkUnused,
  checkCaching,
];

interface VdbenchOptions extends AnalysisOptions {
  readonly version?: Version | undefined;
  /** Give the same one for each version of a document, and only what changed is parsed. */
  readonly cache?: SyntaxCache;
}

/** Reads and checks a profile. It executes nothing and resolves no host name. */
export function analyse(root: SourceFile, options: VdbenchOptions): Analysis<Profile> {
  const {
    files,
    variables = {},
    mustUse = [],
    version = LATEST_VERSION,
    cache = new SyntaxCache(),
  } = options;
  const environment = { files, variables, version };
  return analyseWithinLimits(root, () => {
    const report = new FindingCollector(FINDINGS);
    const text = readText(root, environment, report);
    for (const name of mustUse) {
      // Braces round the name have a finding of their own.
      if (text.variableUses.some((use) => use.name.replace(/[{}]/g, '') === name)) continue;
      const message = `The value given for the variable '${name}' has no effect, because the profile does not use $${name}.`;
      report.add('unused-variable', spanInLine(root.path, 1, 1, 1), message);
    }
    cache.realign(text.lines);
    const written = check(root, text, environment, cache);
    const { profile } = written;
    checkDecoded(profile, report);
    readDirectives(profile, report);
    const recheck: CheckRepairedText = (repaired) => {
      try {
        return check(root, repaired, environment, cache);
      } catch (error) {
        // Vdbench never sees a repaired text, so a limit that only this one passes is no finding.
        if (error instanceof LimitExceeded) return undefined;
        throw error;
      }
    };
    const causes = blamePlaceholders(written, recheck) ?? blameBlanks(written, recheck);
    cache.keepOnly(profile.statements);
    const all = blameVariables([...report.findings, ...causes], text);
    const explained = explainPasted(all, text.sources);
    return {
      model: profile,
      findings:
        explained.length > 0
          ? hideInFindings(explained, getSecrets(profile), text.sources, listSecretUses(profile))
          : [],
      sources: text.sources,
      includes: text.includes,
      ignoreComments: all.length > 0 ? listIgnoreComments(profile.text) : [],
    };
  });
}

/** A comment line covers the line below it, and a remark covers its own line. */
function listIgnoreComments({ sources, lines, directives }: ProfileLines): IgnoreComment[] {
  if (!sources.some(({ text }) => text.includes(IGNORE))) return [];
  const remarked = lines.filter(({ text }) => text.includes(IGNORE));
  return [
    ...remarked.map(({ text, file, number }) => ({ text, file, covers: number })),
    ...directives.map(({ text, file, number }) => ({ text, file, covers: number + 1 })),
  ];
}

function check(
  root: SourceFile,
  text: ProfileLines,
  environment: ReadEnvironment,
  cache: SyntaxCache,
): CheckedText {
  const report = new FindingCollector(FINDINGS);
  const profile = buildProfile(root, text, environment, cache, report);
  for (const run of CHECKS) run(profile, report);
  return { profile, findings: report.findings };
}
