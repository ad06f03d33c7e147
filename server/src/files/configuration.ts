import { dirname, isAbsolute, join } from 'node:path';
import { isUnreadable, type Files } from '../common/source';
import type { Configuration } from './configurationSchema';

export const CONFIGURATION_FILE = 'benchlens.json';

export interface Configured {
  /** The places where the file is looked for. */
  readonly tried: readonly string[];
  readonly path: string | undefined;
  readonly configuration: Configuration;
  /** Why the file that was found is not used. */
  readonly problem: string | undefined;
}

/** A folder and each one above it. */
export function foldersUpward(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpward(parent)];
}

/** Reads the nearest `benchlens.json`, from a profile's folder upward. */
export async function configurationFor(profilePath: string, files: Files): Promise<Configured> {
  const folders = isAbsolute(profilePath) ? foldersUpward(dirname(profilePath)) : [];
  const tried = folders.map((folder) => join(folder, CONFIGURATION_FILE));
  const path = tried.find((candidate) => files.exists(candidate));
  const none = { tried, path, configuration: {} };
  if (path === undefined) return { ...none, problem: undefined };
  const file = files.read(path);
  if (isUnreadable(file)) return { ...none, problem: `${path} ${file.reason}.` };
  // The schema's library is loaded only where there is a file to check.
  const { parseConfiguration } = await import('./configurationSchema');
  const parsed = parseConfiguration(file.text);
  if (typeof parsed === 'string') return { ...none, problem: `${path}: ${parsed}` };
  return { tried, path, configuration: parsed, problem: undefined };
}

export function variablesOf({ variables = {} }: Configuration): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [name, String(value)]),
  );
}
