import { findNodeAtLocation, parse, parseTree } from 'jsonc-parser';
import { stripComments, type ParseError } from 'jsonc-parser';
import * as z from 'zod/mini';
import { nearest } from '../nearest';
import { NOT_UTF8, splitLines, UNDECODED } from '../source';
import { findKind, targetSchema } from '../targets';
import { hostSettings } from '../targets/kind';
import { described, text } from './fields';
import { adviseOnSyntax, describeRule, nameSetting } from './messages';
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

const FIO_VERSION_RULE = 'must be a version in double quotes, such as "3.33"';

/** Unknown fields pass, so that a file written for a later release still opens. */
export const configurationSchema = z.looseObject({
  targets: described(
    z.record(z.string(), targetSchema),
    'The machines that profiles can run on, by name.',
  ),
  defaultTarget: described(
    z.string(),
    'The name of the target that is used when you do not choose one.',
  ),
  variables: described(
    z.record(text, z.union([z.string(), z.number()], 'must be text in double quotes, or a number')),
    'Values for the variables in profiles, such as $name. A profile gets only the variables that it uses.',
  ),
  vdbenchVersion: described(
    z.enum(VDBENCH_VERSIONS),
    'The Vdbench version that profiles are checked against.',
  ),
  fioVersion: described(
    z.string(FIO_VERSION_RULE).check(z.regex(/^3\.\d+$/, FIO_VERSION_RULE)),
    'The fio version that job files are checked against, such as "3.33". The default is the newest.',
  ),
  disabledFindings: described(
    z.array(z.string()),
    'The codes of the findings to hide, such as "short-run".',
  ),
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
    const advice = adviseOnSyntax(content, error);
    return new ConfigurationFault(line, `line ${line} is not valid JSON. ${advice}`);
  }
  const undecoded = splitLines(stripComments(content, ' ')).findIndex((line) =>
    line.includes(UNDECODED),
  );
  if (undecoded >= 0)
    return new ConfigurationFault(undecoded + 1, `line ${undecoded + 1} ${NOT_UTF8}`);
  const result = configurationSchema.safeParse(json ?? {}, { error: describeRule });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${nameSetting(path)} ${message}.`);
  const line = findLine(content, result.error.issues[0]?.path ?? []);
  return new ConfigurationFault(line, faults.join(' '));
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
      const path = [...place, key];
      const subject = `${nameSetting(path)} is not a setting`;
      return meant === undefined
        ? { message: `${subject}, so it has no effect. Remove it.`, isMisspelt: false, path }
        : { message: `${subject}. Did you mean "${meant}"?`, isMisspelt: true, path };
    });
}
