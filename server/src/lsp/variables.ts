// The values of a profile's variables: those of `benchlens.json`, then those given in the editor.
import { findReferences } from '#common/secrets';
import { spanInLine } from '#common/span';
import { variablesOf, type Configured } from '#common/configuration';
import type { Obstacle } from '#common/plan/plan';
import type { GivenVariables } from '#common/plan/request';
import type { Profile } from '../languages/vdbench';
import { secretsOf } from '../languages/vdbench/secrets';
import type { Analysed } from './language';
import { field } from './settings';

type Variables = GivenVariables['variables'];

/** All that a profile is analysed with, apart from its files and the editor's settings. */
export interface Context {
  readonly configured: Configured;
  readonly given: GivenVariables;
}

/** What a client sends is unchecked, and anything of the wrong shape counts as not given. */
export function parseGivenVariables(answer: unknown): GivenVariables {
  const entries = Object.entries(field(answer, 'variables') ?? {});
  const secret = field(answer, 'secretVariables');
  // An empty value leaves the variable to the target's shell.
  const valid = entries.filter(([name, value]) => name && value && typeof value === 'string');
  return {
    variables: Object.fromEntries(valid),
    secretVariables: Array.isArray(secret) ? secret.map(String) : [],
  };
}

/**
 * A variable such as `$p` is a secret only by its place in the text. Once an edit has taken it from
 * there, nothing would hide its value in a hover or a result, so the analysis does not get it.
 */
export function analyseWithValues(
  analyse: (variables: Variables) => Analysed,
  { configured, given }: Context,
): Analysed {
  const fixed = variablesOf(configured.configuration);
  let { variables } = given;
  for (;;) {
    const analysis = analyse({ ...variables, ...fixed });
    const { profile } = analysis;
    const exposed = given.secretVariables.filter(
      (name) => profile && name in variables && !(name in fixed) && !isHidden(profile, name),
    );
    if (exposed.length === 0) return analysis;
    const others = Object.entries(variables).filter(([name]) => !exposed.includes(name));
    variables = Object.fromEntries(others);
  }
}

/** The secrets that the profile uses and did not get. A run must not go on without them. */
export function findWithheldSecrets(
  { profile }: Analysed,
  given: GivenVariables,
): (Obstacle & { readonly name: string })[] {
  if (!profile) return [];
  return given.secretVariables.flatMap((name) => {
    if (!(name in given.variables) || name in profile.surroundings.variables) return [];
    const line = profile.text.lines.find(({ text }) => findReferences(text).includes(name));
    if (!line) return [];
    const message = `The value of $${name} was given as a secret, but in this place it would be shown. Give it a new value, or use a name such as $password.`;
    const span = spanInLine(line.file, line.number, 1, 1);
    return [{ name, code: 'undefined-variable', message, span }];
  });
}

function isHidden(profile: Profile, name: string): boolean {
  const secrets = secretsOf(profile);
  const value = profile.surroundings.variables[name] ?? '';
  return secrets.isSecretVariable(name) || secrets.hideVariables({ [name]: value })[name] !== value;
}
