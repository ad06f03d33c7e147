import { parse, printParseErrorCode, stripComments, type ParseError } from 'jsonc-parser';
import en from 'zod/v4/locales/en.js';
import * as z from 'zod/mini';
import { pastedIn } from '../pasted';
import { splitLines, NOT_UTF8, UNDECODED } from '../source';
import { VERSIONS } from './vdbenchVersions';
import { unknownKeysIn, type UnknownKey } from './unknownKeys';

function described<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  z.globalRegistry.add(optional, { description });
  return optional;
}

const text = z.string().check(z.minLength(1));

const programs = {
  vdbench: described(text, "Vdbench's launcher script. Otherwise it is looked up on the PATH."),
  java: described(text, 'The java that Vdbench runs on.'),
  fio: described(text, 'The fio program.'),
  node: described(text, 'The Node.js that runs the built-in engine.'),
  molpro: described(text, 'The Molpro program.'),
  molproArgs: described(z.array(z.string()), 'Further arguments for Molpro, such as -n and 4.'),
  engine: described(
    z.enum(['auto', 'vdbench', 'fio', 'builtin', 'molpro']),
    'The engine to use for the language that it runs, unless another is asked for.',
  ),
};

const workDir = described(
  text,
  'The folder on the target in which relative paths start. It is created.',
);

const hostSettings = z.looseObject({
  sshArgs: described(z.array(z.string()), "Further arguments for the target's ssh."),
  workDir: described(text, 'The folder on the host in which relative paths start. It is created.'),
  vdbench: programs.vdbench,
  java: programs.java,
  fio: programs.fio,
});

export type HostSettings = z.infer<typeof hostSettings>;

const otherHosts = {
  hosts: described(
    z.record(z.string(), hostSettings),
    'Settings for the hosts that a profile names with hd=, by label or system, or "*" for all.',
  ),
  hostTimeout: described(
    z.int().check(z.minimum(5)),
    'The seconds of silence after which a host counts as lost, and ends its part of a run. Otherwise 15.',
  ),
};

const target = z.discriminatedUnion('kind', [
  z.looseObject({ kind: z.literal('local'), workDir, ...programs, ...otherHosts }),
  z.looseObject({
    kind: z.literal('ssh'),
    host: text,
    sshArgs: described(
      z.array(z.string()),
      "Further arguments for ssh. Relative paths start at this file's folder.",
    ),
    workDir,
    ...programs,
    ...otherHosts,
  }),
  z.looseObject({
    kind: z.literal('exec'),
    command: z.array(z.string()).check(z.minLength(1)),
    workDir,
    ...programs,
    ...otherHosts,
  }),
]);

export type TargetSettings = z.infer<typeof target>;

/** Unknown fields pass, so that a file written for a later release still opens. */
export const configurationSchema = z.looseObject({
  targets: described(z.record(z.string(), target), 'The machines to run on, by name.'),
  defaultTarget: described(z.string(), 'The target to run on, unless another is asked for.'),
  variables: described(
    z.record(
      z.string().check(z.minLength(1)),
      z.union([z.string(), z.number()], 'Give a text or a number'),
    ),
    'Values for $name and !name. A profile gets only those that it uses.',
  ),
  vdbenchVersion: described(z.enum(VERSIONS), 'The Vdbench whose rules profiles are checked by.'),
  disabledFindings: described(z.array(z.string()), 'The codes of findings that are not shown.'),
});

export type Configuration = z.infer<typeof configurationSchema>;

/** The configuration, or what is wrong with it. Comments and trailing commas are allowed. */
export function parseConfiguration(content: string): Configuration | string {
  const errors: ParseError[] = [];
  const json: unknown = parse(content, errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const [error] = errors;
  if (error) {
    const line = splitLines(content.slice(0, error.offset)).length;
    const remedy = remedyFor(content.slice(error.offset, error.offset + error.length));
    const fault = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    return `line ${line} is not valid JSON (${fault}). ${remedy}`;
  }
  const undecoded = splitLines(stripComments(content, ' ')).findIndex((line) =>
    line.includes(UNDECODED),
  );
  if (undecoded >= 0) return `line ${undecoded + 1} ${NOT_UTF8}`;
  const result = configurationSchema.safeParse(json ?? {}, {
    error: (issue) => (issue.input === undefined ? 'It is missing' : en().localeError(issue)),
  });
  if (result.success) return result.data;
  const faults = result.error.issues.map(
    ({ path, message }) => `${path.join('.') || 'the top level'}: ${message}`,
  );
  return `${faults.join('; ')}.`;
}

export function unknownKeysOf(configuration: Configuration): UnknownKey[] {
  const ofTargets = Object.entries(configuration.targets ?? {}).flatMap(([name, settings]) => {
    const { shape = {} } =
      target.def.options.find((kind) => kind.shape.kind.safeParse(settings.kind).success) ?? {};
    const ofHosts = Object.entries(settings.hosts ?? {}).flatMap(([label, host]) =>
      unknownKeysIn(host, Object.keys(hostSettings.shape), `targets.${name}.hosts.${label}`),
    );
    return [...unknownKeysIn(settings, Object.keys(shape), `targets.${name}`), ...ofHosts];
  });
  const known = Object.keys(configurationSchema.shape);
  return [...unknownKeysIn(configuration, known, ''), ...ofTargets];
}

function remedyFor(faulty: string): string {
  const [pasted] = pastedIn(faulty);
  if (pasted) return `It holds ${pasted.name}, as pasted text does. Type the line again.`;
  if (faulty.includes('\\')) return 'Write each backslash of a path twice.';
  return 'Correct it, or move the file away.';
}
