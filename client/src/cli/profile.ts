import { resolve } from 'node:path';
import { isUnreadable } from '../../../server/src/common/source';
import { spanInLine } from '../../../server/src/common/span';
import {
  configurationFor,
  variablesOf,
  type Configured,
} from '../../../server/src/files/configuration';
import { disk } from '../../../server/src/files/disk';
import type { Plan } from '../../../server/src/plan';
import {
  analyse,
  hasVdbenchName,
  looksLikeProfile,
  planOf,
  type Analysis,
} from '../../../server/src/vdbench';
import { EXIT, type ProfileOptions } from './options';
import { Failure } from './output';

export interface Opened {
  readonly analysis: Analysis;
  readonly configured: Configured;
}

export async function openProfile(file: string, options: ProfileOptions): Promise<Opened> {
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
  if (options.language === 'molpro') {
    throw failure(EXIT.usage, 'unknown-language', 'This release does not read Molpro inputs.');
  }
  if (!options.language && !hasVdbenchName(path) && !looksLikeProfile(source.text)) {
    const message =
      'This does not look like a Vdbench profile. If it is one, add --language vdbench.';
    throw failure(EXIT.usage, 'unknown-language', message);
  }

  const configured = await configurationFor(path, disk);
  const { configuration, problem } = configured;
  if (problem !== undefined) throw failure(EXIT.usage, 'bad-configuration', problem);
  const analysis = analyse(source, {
    files: disk,
    variables: { ...variablesOf(configuration), ...options.var },
    mustUse: Object.keys(options.var ?? {}),
    version: options.vdbenchVersion ?? configuration.vdbenchVersion,
  });
  return { analysis, configured };
}

export function planOrFail(file: string, { analysis }: Opened): Plan {
  const planning = planOf(analysis);
  if (planning.plan) return planning.plan;
  const diagnostics = planning.obstacles.map((obstacle) => ({ severity: 'error', ...obstacle }));
  throw new Failure(EXIT.failure, `${file} cannot run as it is.`, diagnostics);
}
