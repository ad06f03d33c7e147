import { window } from 'vscode';
import { listEnvironmentVariables, type Plan, type Planning } from '#common/plan';
import { LEFT_OUT } from '#common/secrets';
import { Refusal } from '#run/job';
import { showInfo } from '../messages';
import { listSecretVariables, type OpenProfile, type Profiles } from '../profiles';
import type { Services } from '../services';

const PLAIN_PROMPT =
  'The value is remembered for this profile. A value under "variables" in benchlens.json overrides it.';
const SECRET_PROMPT =
  "The value is kept in VS Code's secret storage. It never appears in a result or a report.";
const LEFT_TO_SHELL = "Leave it empty if the target's shell has this variable.";

/** The plan of the text as it is now, once missing variables are given. Absent if the user leaves. */
export async function planOrAsk(
  profiles: Profiles,
  profile: OpenProfile,
  overrides?: Plan['variables'],
): Promise<Plan | undefined> {
  const asked = new Set<string>();
  // A value can bring in an include that has variables of its own.
  for (;;) {
    const planning = await profiles.plan(profile.document, overrides);
    const missing = listMissing(profiles, profile, planning).filter((name) => !asked.has(name));
    if (missing.length === 0) {
      if (planning.plan) return planning.plan;
      throw new Refusal(planning.obstacles);
    }
    if (!(await ask(profiles, profile, missing, planning))) return undefined;
    for (const name of missing) asked.add(name);
  }
}

/** Asks for one variable, or without `name` for all that are typed in or missing. */
export async function askForVariables(
  { profiles }: Services,
  profile: OpenProfile,
  name?: string,
): Promise<void> {
  const planning = await profiles.plan(profile.document);
  const typed = Object.keys(typedVariables(profiles, profile));
  const unset = planning.plan ? listEnvironmentVariables(planning.plan) : [];
  const all = [...new Set([...typed, ...listMissing(profiles, profile, planning), ...unset])];
  const names = name === undefined ? all : [name];
  if (names.length === 0)
    return showInfo(
      'There is nothing to set. This profile has no variables, or benchlens.json gives all their values.',
    );
  await ask(profiles, profile, names, planning);
  await profiles.plan(profile.document);
}

/** For the variables that were left to the target's environment, once that has turned out to lack one. */
export async function askForEnvironmentVariables(
  profiles: Profiles,
  profile: OpenProfile,
): Promise<boolean> {
  const planning = await profiles.plan(profile.document);
  const names = planning.plan ? listEnvironmentVariables(planning.plan) : [];
  return names.length > 0 && ask(profiles, profile, names, planning);
}

/** Those that the user typed in and the profile uses, as they may be shown. */
export function typedVariables(
  profiles: Profiles,
  { document, planning }: OpenProfile,
): Record<string, string> {
  const used = planning?.plan?.variables;
  const secretNames = listSecretVariables(planning);
  const isSecret = (name: string): boolean =>
    secretNames.includes(name) || profiles.isSecret(document, name);
  const shown = Object.entries(profiles.variablesOf(document))
    // Without a plan, any of them may be the reason for that.
    .filter(
      ([name, value]) => !used || (used[name] ?? (secretNames.includes(name) && '')) === value,
    )
    .map(([name, value]) => [name, value && isSecret(name) ? LEFT_OUT : value]);
  return Object.fromEntries(shown);
}

/** A secret in a quoted command is no obstacle to a plan, and is asked for once all the same. */
function listMissing(
  profiles: Profiles,
  { document }: OpenProfile,
  planning: Planning,
): readonly string[] {
  if (!planning.plan) return planning.missingVariables;
  const given = { ...profiles.variablesOf(document), ...planning.plan.variables };
  return listSecretVariables(planning).filter((name) => !(name in given));
}

async function ask(
  profiles: Profiles,
  { document }: OpenProfile,
  names: readonly string[],
  planning: Planning,
): Promise<boolean> {
  const stored = profiles.variablesOf(document);
  const variables: Record<string, string> = {};
  const secretNames = listSecretVariables(planning);
  for (const name of names) {
    const wasSecret = profiles.isSecret(document, name);
    // The server takes no secret for a place where it would be shown, so that needs a new value.
    const isReplaced = wasSecret && !planning.plan && planning.missingVariables.includes(name);
    const isSecret = secretNames.includes(name) || (wasSecret && !isReplaced);
    const mayBeEmpty = isSecret && planning.plan !== undefined;
    const value = await window.showInputBox({
      title: `The value of $${name}`,
      prompt: isSecret
        ? `${SECRET_PROMPT} ${mayBeEmpty ? LEFT_TO_SHELL : ''}`.trim()
        : PLAIN_PROMPT,
      password: isSecret,
      value: isReplaced ? '' : (stored[name] ?? ''),
      ignoreFocusOut: true,
      validateInput: (text) =>
        text.trim() === '' && !mayBeEmpty ? 'Enter a value, or press Escape to cancel.' : undefined,
    });
    if (value === undefined) return false;
    // A secret that was left as it is must stay in the secret storage.
    if (isReplaced || value.trim() !== stored[name]) variables[name] = value.trim();
  }
  await profiles.setVariables(document, variables, secretNames);
  return true;
}
