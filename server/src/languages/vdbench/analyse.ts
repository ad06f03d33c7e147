import type { Finding } from '#common/finding';
import { hideInFindings } from '../shared/findingSecrets';
import { blamePasted } from '#common/pasted';
import { isUnreadable, screened, type Files, type SourceFile } from '#common/source';
import { spanInLine } from '#common/span';
import { blameBlanks } from './causes/blanks';
import type { CheckedText } from './causes/compare';
import { blamePlaceholders } from './causes/placeholders';
import { blameVariables } from './causes/variables';
import { CHECKS } from './checks';
import { buildProfile, type Profile } from './model/profile';
import { LimitExceeded, Report } from './report';
import { listSecretUses, secretsOf } from './secrets';
import { readText, type Surroundings, type Text } from './syntax/lines';
import { SyntaxCache } from './syntax/cache';
import type { Variables } from './syntax/variables';
import { LATEST, type Version } from '#common/configuration/vdbenchVersions';

export interface Options {
  readonly files: Files;
  /** Values that a profile may use. */
  readonly variables?: Variables;
  /** The variables that it must use, as Vdbench demands of those on its command line. */
  readonly mustUse?: readonly string[];
  readonly version?: Version | undefined;
  /** Give the same one for each version of a document, and only what changed is parsed. */
  readonly cache?: SyntaxCache;
}

export interface Analysis {
  readonly root: SourceFile;
  /** Absent where the file could not be read, or is past a limit. */
  readonly profile: Profile | undefined;
  /** In the profile and the files that it includes. None is switched off yet. */
  readonly findings: readonly Finding[];
}

/** Reads and checks a profile. It executes nothing and resolves no host name. */
export function analyse(root: SourceFile, options: Options): Analysis {
  const report = new Report();
  const start = spanInLine(root.path, 1, 1, 1);
  const file = screened(root);
  if (isUnreadable(file)) {
    report.add('unreadable-file', start, `The file ${file.reason}.`);
    return { root, profile: undefined, findings: report.findings };
  }

  const { files, variables = {}, version = LATEST, cache = new SyntaxCache() } = options;
  const surroundings = { files, variables, version };
  try {
    const text = readText(root, surroundings, report);
    for (const name of options.mustUse ?? []) {
      // Braces round the name have a finding of their own.
      if (text.variableUses.some((use) => use.name.replace(/[{}]/g, '') === name)) continue;
      report.add(
        'unused-variable',
        start,
        `The variable '${name}' is given, but the profile has no $${name}.`,
      );
    }
    cache.follow(text.lines);
    const written = check(root, text, surroundings, cache);
    const { profile } = written;
    const recheck = (repaired: Text): CheckedText | undefined =>
      unlessPastLimit(() => check(root, repaired, surroundings, cache));
    const causes = blamePlaceholders(written, recheck) ?? blameBlanks(written, recheck);
    cache.keepOnly(profile.statements);
    const all = blameVariables([...report.findings, ...causes], text);
    return { root, profile, findings: withoutSecrets(blamePasted(all, text.sources), profile) };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    const only = new Report();
    only.add('limit-exceeded', error.span, `${error.message} Nothing else is checked.`);
    return { root, profile: undefined, findings: only.findings };
  }
}

function withoutSecrets(findings: readonly Finding[], profile: Profile): readonly Finding[] {
  if (findings.length === 0) return findings;
  return hideInFindings(
    findings,
    secretsOf(profile),
    profile.text.sources,
    listSecretUses(profile),
  );
}

function check(
  root: SourceFile,
  text: Text,
  surroundings: Surroundings,
  cache: SyntaxCache,
): CheckedText {
  const report = new Report();
  const profile = buildProfile(root, text, surroundings, { cache, report });
  for (const run of CHECKS) run(profile, report);
  return { profile, findings: report.findings };
}

/** Vdbench never sees a repaired text, so a limit that only this one passes is no finding. */
function unlessPastLimit(recheck: () => CheckedText): CheckedText | undefined {
  try {
    return recheck();
  } catch (error) {
    if (error instanceof LimitExceeded) return undefined;
    throw error;
  }
}
