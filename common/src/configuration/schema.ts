import { findNodeAtLocation, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { stripComments, type ParseError } from 'jsonc-parser';
import en from 'zod/v4/locales/en.js';
import * as z from 'zod/mini';
import { nearest } from '../nearest';
import { findPasted } from '../pasted';
import { NOT_UTF8, splitLines, UNDECODED } from '../source';
import { findKind, targetSchema } from '../targets';
import { hostSettings } from '../targets/kind';
import { described, text } from './fields';
import { VDBENCH_VERSIONS } from './vdbenchVersions';

interface UnknownKey {
  readonly message: string;
  readonly isMisspelt: boolean;
  readonly path: readonly string[];
}

export class ConfigurationFault extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

/** Unknown fields pass, so that a file written for a later release still opens. */
export const configurationSchema = z.looseObject({
  targets: described(z.record(z.string(), targetSchema), 'The machines to run on, by name.'),
  defaultTarget: described(z.string(), 'The target to run on, unless another is asked for.'),
  variables: described(
    z.record(text, z.union([z.string(), z.number()], 'Give a text or a number')),
    'Values for $name and !name. A profile gets only those that it uses.',
  ),
  vdbenchVersion: described(
    z.enum(VDBENCH_VERSIONS),
    'The Vdbench whose rules profiles are checked by.',
  ),
  fioVersion: described(
    z.string().check(z.regex(/^3\.\d+$/, 'Give a release such as "3.33"')),
    'The release of fio that job files are checked for, such as "3.33". Without it, the newest.',
  ),
  disabledFindings: described(z.array(z.string()), 'The codes of findings that are not shown.'),
});

export type Configuration = z.infer<typeof configurationSchema>;

/** The configuration, or what is wrong with it. Comments and trailing commas are allowed. */
export function parseConfiguration(content: string): Configuration | ConfigurationFault {
  const errors: ParseError[] = [];
  const json: unknown = parse(content, errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const [error] = errors;
  if (error) {
    const line = splitLines(content.slice(0, error.offset)).length;
    const remedy = suggestRemedy(content.slice(error.offset, error.offset + error.length));
    const fault = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    return new ConfigurationFault(line, `line ${line} is not valid JSON (${fault}). ${remedy}`);
  }
  const undecoded = splitLines(stripComments(content, ' ')).findIndex((line) =>
    line.includes(UNDECODED),
  );
  if (undecoded >= 0)
    return new ConfigurationFault(undecoded + 1, `line ${undecoded + 1} ${NOT_UTF8}`);
  const result = configurationSchema.safeParse(json ?? {}, {
    error: (issue) => (issue.input === undefined ? 'It is missing' : en().localeError(issue)),
  });
  if (result.success) return result.data;
  const faults = result.error.issues.map(
    ({ path, message }) => `${path.join('.') || 'the top level'}: ${message}`,
  );
  const line = findLine(content, result.error.issues[0]?.path ?? []);
  return new ConfigurationFault(line, `${faults.join('; ')}.`);
}

/** The line of a setting, or where that is missing, of the nearest object around it. */
export function findLine(content: string, path: readonly PropertyKey[]): number {
  const tree = parseTree(content, [], { allowTrailingComma: true });
  const segments = path.map((key) => (typeof key === 'number' ? key : String(key)));
  const node = tree && findNodeAtLocation(tree, segments);
  if (node) return splitLines(content.slice(0, node.offset)).length;
  return path.length > 0 ? findLine(content, path.slice(0, -1)) : 1;
}

/** A misspelt key would be ignored, and another disk or machine would be measured. */
export function findUnknownKeys(configuration: Configuration): UnknownKey[] {
  const ofTargets = Object.entries(configuration.targets ?? {}).flatMap(([name, settings]) => {
    const { shape } = findKind(settings).schema;
    const ofHosts = Object.entries(settings.hosts ?? {}).flatMap(([label, host]) =>
      listUnknownKeys(host, Object.keys(hostSettings.shape), ['targets', name, 'hosts', label]),
    );
    return [...listUnknownKeys(settings, Object.keys(shape), ['targets', name]), ...ofHosts];
  });
  const known = Object.keys(configurationSchema.shape);
  return [...listUnknownKeys(configuration, known, []), ...ofTargets];
}

function suggestRemedy(faulty: string): string {
  const [pasted] = findPasted(faulty);
  if (pasted) return `It holds ${pasted.name}, as pasted text does. Type the line again.`;
  if (faulty.includes('\\')) return 'Write each backslash of a path twice.';
  return 'Correct it, or move the file away.';
}

/** `place` is the path of the object, which is empty at the top level. */
function listUnknownKeys(
  settings: object,
  known: readonly string[],
  place: readonly string[],
): UnknownKey[] {
  const given = Object.keys(settings);
  const missing = known.filter((key) => !given.includes(key));
  return given
    .filter((key) => !known.includes(key) && key !== '$schema')
    .map((key) => {
      const meant = nearest(key, missing);
      const subject = `"${key}"${place.length > 0 ? ` in ${place.join('.')}` : ''} is not a setting`;
      const path = [...place, key];
      return meant === undefined
        ? { message: `${subject}, so it has no effect. Remove it.`, isMisspelt: false, path }
        : { message: `${subject}. Did you mean "${meant}"?`, isMisspelt: true, path };
    });
}
