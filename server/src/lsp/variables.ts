// The values of a profile's variables: those of `benchlens.json`, then those given in the editor.
import { variablesOf, type LoadedConfiguration } from '#common/configuration';
import type { Finding } from '#common/finding';
import type { GivenVariables } from '#common/plan/request';
import type { ServerAdapter } from '../languages/shared/adapter';
import type { Analysis } from '../languages/shared/analysis';

/** All that a profile is analysed with, apart from its files and the editor's settings. */
export interface AnalysisContext {
  readonly configured: LoadedConfiguration;
  readonly given: GivenVariables;
}

/**
 * A variable such as `$p` is a secret only by its place in the text. Once an edit has taken it from
 * there, nothing would hide its value in a hover or a result, so the analysis does not get it.
 */
export function analyseWithValues(
  { variables: support }: ServerAdapter,
  analyse: (variables: GivenVariables['variables']) => Analysis,
  { configured, given }: AnalysisContext,
): Analysis {
  const fixed = variablesOf(configured.configuration);
  let { variables } = given;
  for (;;) {
    const analysis = analyse({ ...variables, ...fixed });
    const { model } = analysis;
    if (!support || !model) return analysis;
    const exposed = given.secretVariables.filter(
      (name) => name in variables && !(name in fixed) && !support.isHidden(model, name),
    );
    if (exposed.length === 0) return analysis;
    const others = Object.entries(variables).filter(([name]) => !exposed.includes(name));
    variables = Object.fromEntries(others);
  }
}

/** The secrets that the profile uses and did not get. A run must not go on without them. */
export function findWithheldSecrets(
  { variables: support }: ServerAdapter,
  { model }: Analysis,
  given: GivenVariables,
): (Finding & { readonly name: string })[] {
  return given.secretVariables.flatMap((name) => {
    const span = model && name in given.variables && support?.findUnsetUse(model, name);
    if (!span) return [];
    const message = `The value of $${name} was given as a secret, but in this place it would be shown. Give it a new value, or use a name such as $password.`;
    return [{ name, code: 'undefined-variable', severity: 'error', message, span, fixes: [] }];
  });
}
