import { dirname, isAbsolute, join } from 'node:path';
import type { Finding } from '../finding';
import { isUnreadable, type Files } from '../source';
import { spanInLine, type Span } from '../span';
import type { Configuration } from './schema';

export const CONFIGURATION_FILE = 'benchlens.json';

export interface LoadedConfiguration {
  /** The places where the file is looked for. */
  readonly tried: readonly string[];
  readonly path: string | undefined;
  readonly configuration: Configuration;
  /** Why nothing may run with the file that was found. */
  readonly problem: string | undefined;
  /** Where the problem is in that file. */
  readonly problemSpan?: Span | undefined;
  readonly warnings?: readonly string[];
}

/** A folder and each one above it. */
export function foldersUpward(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpward(parent)];
}

/** Reads the nearest `benchlens.json`, from a profile's folder upward. */
export async function loadConfiguration(
  profilePath: string,
  files: Files,
): Promise<LoadedConfiguration> {
  const folders = isAbsolute(profilePath) ? foldersUpward(dirname(profilePath)) : [];
  const tried = folders.map((folder) => join(folder, CONFIGURATION_FILE));
  const path = tried.find((candidate) => files.exists(candidate));
  const none = { tried, path, configuration: {} };
  if (path === undefined) return { ...none, problem: undefined };
  const file = files.read(path);
  const spanAt = (line: number): Span => spanInLine(path, line, 1, 1);
  if (isUnreadable(file))
    return { ...none, problem: `${path} ${file.reason}.`, problemSpan: spanAt(1) };
  // The schema's library is loaded only where there is a file to check.
  const { ConfigurationFault, findLine, findUnknownKeys, parseConfiguration } =
    await import('./schema');
  const parsed = parseConfiguration(file.text);
  if (parsed instanceof ConfigurationFault)
    return { ...none, problem: `${path}: ${parsed.message}`, problemSpan: spanAt(parsed.line) };
  const unknown = findUnknownKeys(parsed);
  const misspelt = unknown.filter(({ isMisspelt }) => isMisspelt);
  const [first] = misspelt;
  const problem = first && `${path}: ${misspelt.map(({ message }) => message).join(' ')}`;
  const problemSpan = first && spanAt(findLine(file.text, first.path));
  const warnings = unknown.flatMap((key) => (key.isMisspelt ? [] : `${path}: ${key.message}`));
  return { tried, path, configuration: parsed, problem, problemSpan, warnings };
}

export function variablesOf({ variables = {} }: Configuration): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [name, String(value)]),
  );
}

/** A fault in `benchlens.json` shows at the top of each profile that it applies to. */
export function configurationFindings(
  { problem, warnings = [] }: LoadedConfiguration,
  path: string,
  disabled: readonly string[] = [],
): Finding[] {
  const place = { span: spanInLine(path, 1, 1, 1), fixes: [] };
  const unknown = (disabled.includes('unknown-setting') ? [] : warnings).map(
    (message): Finding => ({ code: 'unknown-setting', severity: 'warning', message, ...place }),
  );
  if (problem === undefined) return unknown;
  return [{ code: 'bad-configuration', severity: 'error', message: problem, ...place }, ...unknown];
}
