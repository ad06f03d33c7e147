import { loadConfiguration, variablesOf, type LoadedConfiguration } from '#common/configuration';
import { disk, resolveTypedPath } from '#common/files/disk';
import type { Finding } from '#common/finding';
import { LANGUAGE_IDS, detectByName, detectByText } from '#common/languages';
import type { Language, Plan, Planning } from '#common/plan';
import { isUnreadable } from '#common/source';
import { spanInLine } from '#common/span';
import { listed } from '#common/words';
import { FILE_KINDS } from '#languages';
import { listVisibleFindings, loadLanguage } from '#server';
import { EXIT, CommandError, failure, type ProfileOptions } from './command';

interface OpenedProfile {
  readonly language: Language;
  readonly configured: LoadedConfiguration;
  findings(disabled: readonly string[]): Finding[];
  planning(): Planning;
}

/** Unlike those of `--var`, the `recorded` variables of an earlier run need not all be used. */
export async function openProfile(
  file: string,
  options: ProfileOptions,
  recorded: Plan['variables'] = {},
): Promise<OpenedProfile> {
  const path = resolveTypedPath(file);
  const unusable = (status: number, code: string, message: string): CommandError =>
    new CommandError(status, `${file} cannot be used.`, [
      { severity: 'error', code, message, span: spanInLine(path, 1, 1, 1) },
    ]);

  const source = disk.read(path);
  if (isUnreadable(source)) {
    const isBadContent = source.cause === 'binary' || source.cause === 'too-large';
    const status = isBadContent ? EXIT.failure : EXIT.usage;
    throw unusable(status, 'unreadable-file', `The file ${source.reason}.`);
  }
  const language = options.language ?? detectByName(path) ?? detectByText(source.text);
  if (!language) {
    const flags = LANGUAGE_IDS.map((name) => `--language ${name}`);
    const message = `This does not look like ${FILE_KINDS}. If it is one, add ${listed(flags, 'or')}.`;
    throw unusable(EXIT.usage, 'unknown-language', message);
  }

  const configured = await loadConfiguration(path, disk);
  const { configuration, problem } = configured;
  if (problem !== undefined) throw unusable(EXIT.usage, 'bad-configuration', problem);
  const adapter = await loadLanguage(language);
  const { vdbenchVersion = configuration.vdbenchVersion } = options;
  const analysis = adapter.createAnalyser()(source, {
    files: disk,
    variables: { ...variablesOf(configuration), ...recorded, ...options.var },
    mustUse: Object.keys(options.var ?? {}),
    settings: { ...configuration, vdbenchVersion },
  });
  return {
    language,
    configured,
    findings: (disabled) => listVisibleFindings(analysis, path, disabled),
    planning: () => adapter.buildPlan(analysis),
  };
}

export function planOrFail(file: string, planning: Planning): Plan {
  if (planning.plan) return planning.plan;
  const diagnostics = planning.obstacles.map((obstacle) => ({ severity: 'error', ...obstacle }));
  throw failure(`${file} cannot run until these errors are fixed.`, diagnostics);
}
