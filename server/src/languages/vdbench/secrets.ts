import { groupBy, memoize } from '#common/lists';
import { findVariableNames, Secrets } from '#common/secrets';
import type { Span } from '#common/span';
import { itemSpan, type Item } from './model/definition';
import type { Profile } from './model/profile';

/** With those of the variables that the profile could use, and does not yet. */
export const getSecrets = memoize(({ text, environment }: Profile): Secrets => {
  const texts = text.sources.map((source) => source.text);
  return Secrets.find(texts, environment.variables);
});

const usesByLine = memoize((profile: Profile) =>
  groupBy(listSecretUses(profile), ({ line }) => line),
);

/** Where the value of a secret variable is put in. */
export function listSecretUses(profile: Profile): Span[] {
  return profile.text.variableUses
    .filter(
      ({ name, value }) => value !== undefined && getSecrets(profile).isSecretVariable(name, value),
    )
    .map(({ span }) => span);
}

/** A value with a comma in it becomes several items, each of which holds a part of the secret. */
export function comesFromSecret(profile: Profile, item: Item): boolean {
  const uses = usesByLine(profile);
  if (uses.size === 0) return false;
  const { file, line, column, endLine, endColumn } = itemSpan(item);
  const overlaps = (use: Span): boolean =>
    use.file === file && (line < endLine || (use.column < endColumn && column < use.endColumn));
  return [line, endLine].some((number) => uses.get(number)?.some(overlaps));
}

/** The secret variables that the profile uses, with a value or without one. */
export function listSecretVariables(profile: Profile): string[] {
  const { variableUses, lines } = profile.text;
  // In a quoted command, a variable without a value is no use, since it may be the shell's own.
  const inCommands = lines
    .filter(({ text }) => text.includes('"'))
    .flatMap(({ text }) => text.match(/"[^"]*"/g) ?? [])
    .flatMap(findVariableNames);
  const values = new Map<string, string | undefined>([
    ...inCommands.map((name) => [name, undefined] as const),
    ...variableUses.map(({ name, value }) => [name, value] as const),
  ]);
  return [...values]
    .filter(([name]) => /^[a-z_]\w*$/i.test(name) && !name.startsWith('host'))
    .filter(([name, value]) => getSecrets(profile).isSecretVariable(name, value))
    .map(([name]) => name);
}
