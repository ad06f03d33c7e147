import { window } from 'vscode';
import type { Plan } from '../../../../server/src/plan';
import { Refusal } from '../../run/job';
import { tell } from '../messages';
import type { Profile, Profiles } from '../profiles';

/** The plan of the text as it is now, once missing variables are given. Absent if the user leaves. */
export async function planOrAsk(profiles: Profiles, profile: Profile): Promise<Plan | undefined> {
  const asked = new Set<string>();
  // A value can bring in an include that has variables of its own.
  for (;;) {
    const planning = await profiles.plan(profile.document);
    if (planning.plan) return planning.plan;
    const missing = planning.missingVariables.filter((name) => !asked.has(name));
    if (missing.length === 0) throw new Refusal(planning.obstacles);
    if (!(await ask(profiles, profile, missing))) return undefined;
    for (const name of missing) asked.add(name);
  }
}

export async function askForVariables(profiles: Profiles, profile: Profile): Promise<void> {
  const planning = await profiles.plan(profile.document);
  const missing = planning.plan ? [] : planning.missingVariables;
  const names = [...Object.keys(typedVariables(profiles, profile)), ...missing];
  if (names.length === 0) return tell('This profile needs no value that benchlens.json lacks.');
  await ask(profiles, profile, names);
  await profiles.plan(profile.document);
}

/** Those that the user typed in and the profile uses. One may be why it has no plan. */
export function typedVariables(
  profiles: Profiles,
  { document, planning }: Profile,
): Record<string, string> {
  const used = planning?.plan?.variables;
  const typed = Object.entries(profiles.variablesOf(document));
  return Object.fromEntries(typed.filter(([name, value]) => !used || used[name] === value));
}

async function ask(
  profiles: Profiles,
  { document }: Profile,
  names: readonly string[],
): Promise<boolean> {
  const variables = { ...profiles.variablesOf(document) };
  for (const name of names) {
    const value = await window.showInputBox({
      title: `The value of $${name}`,
      prompt:
        'It is kept for this profile. A value under "variables" in benchlens.json comes first.',
      value: variables[name] ?? '',
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() === '' ? 'A variable needs a value.' : undefined),
    });
    if (value === undefined) return false;
    variables[name] = value.trim();
  }
  await profiles.setVariables(document, variables);
  return true;
}
