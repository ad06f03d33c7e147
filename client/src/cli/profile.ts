import { resolve } from 'node:path';
import { isUnreadable } from '#common/source';
import { spanInLine } from '#common/span';
import { configurationFor, variablesOf, type Configured } from '#common/configuration';
import { disk } from '#common/files/disk';
import type { Language, Plan, Planning } from '#common/plan';
import { languageByName, languageOf, READERS, type Read } from './languages';
import { EXIT, type ProfileOptions } from './options';
import { Failure } from './output';

export interface Opened extends Read {
  readonly language: Language;
  readonly configured: Configured;
}

/** Unlike those of `--var`, the `recorded` variables of an earlier run need not all be used. */
export async function openProfile(
  file: string,
  options: ProfileOptions,
  recorded: Plan['variables'] = {},
): Promise<Opened> {
  const path = resolve(file);
  const failure = (status: number, code: string, message: string): Failure =>
    new Failure(status, `${file} cannot be used.`, [
      { severity: 'error', code, message, span: spanInLine(path, 1, 1, 1) },
    ]);

  const source = disk.read(path);
  if (isUnreadable(source)) {
    const isBadContent = source.cause === 'binary' || source.cause === 'too-large';
    throw failure(
      isBadContent ? EXIT.failure : EXIT.usage,
      'unreadable-file',
      `The file ${source.reason}.`,
    );
  }
  const language = options.language ?? languageByName(path) ?? languageOf(source.text);
  if (!language) {
    const message =
      'This does not look like a Vdbench profile or a Molpro input. If it is one, add --language vdbench or --language molpro.';
    throw failure(EXIT.usage, 'unknown-language', message);
  }

  const configured = await configurationFor(path, disk);
  const { configuration, problem } = configured;
  if (problem !== undefined) throw failure(EXIT.usage, 'bad-configuration', problem);
  const read = READERS[language](source, {
    files: disk,
    variables: { ...variablesOf(configuration), ...recorded, ...options.var },
    mustUse: Object.keys(options.var ?? {}),
    version: options.vdbenchVersion ?? configuration.vdbenchVersion,
  });
  return { ...read, language, configured };
}

export function planOrFail(file: string, planning: Planning): Plan {
  if (planning.plan) return planning.plan;
  const diagnostics = planning.obstacles.map((obstacle) => ({ severity: 'error', ...obstacle }));
  throw new Failure(EXIT.failure, `${file} cannot run as it is.`, diagnostics);
}
