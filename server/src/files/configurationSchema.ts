import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import en from 'zod/v4/locales/en.js';
import * as z from 'zod/mini';
import { VERSIONS } from '../vdbench/versions';

function described<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  z.globalRegistry.add(optional, { description });
  return optional;
}

const target = z.looseObject({ kind: z.enum(['local', 'ssh', 'exec']) });

/** Unknown fields pass, so that a file written for a later release still opens. */
export const configurationSchema = z.looseObject({
  targets: described(z.record(z.string(), target), 'The machines to run on, by name.'),
  defaultTarget: described(z.string(), 'The target to run on, unless another is asked for.'),
  variables: described(
    z.record(z.string().check(z.minLength(1)), z.union([z.string(), z.number()])),
    'Values for $name and !name. A profile gets only those that it uses.',
  ),
  vdbenchVersion: described(z.enum(VERSIONS), 'The Vdbench whose rules profiles are checked by.'),
  disabledFindings: described(z.array(z.string()), 'The codes of findings that are not shown.'),
});

export type Configuration = z.infer<typeof configurationSchema>;

/** The configuration, or what is wrong with it. Comments and trailing commas are allowed. */
export function parseConfiguration(text: string): Configuration | string {
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    const fault = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    return `line ${line} is not valid JSON (${fault}).`;
  }
  const result = configurationSchema.safeParse(json ?? {}, { error: en().localeError });
  if (result.success) return result.data;
  const faults = result.error.issues.map(
    ({ path, message }) => `${path.join('.') || 'the top level'}: ${message}`,
  );
  return `${faults.join('; ')}.`;
}
