import type { Job, JobRun } from '#run/job';

/**
 * Other names for the wds of the last rd, where it needs them. Before it starts, Vdbench adds up
 * each rd's shares over the wds of the last one, and so refuses a sound profile in which the two
 * have some of their wds in common. Copies of its own keep the last rd out of that.
 */
export function aliasesOf({ plan, runs }: Job): ReadonlyMap<string, string> {
  const namesIn = (run: JobRun | undefined): string[] =>
    run?.parameters.wds.map(({ name }) => name) ?? [];
  const last = new Set(namesIn(runs.at(-1)));
  const overlaps = runs.map(namesIn).some((names) => {
    const shared = names.filter((name) => last.has(name)).length;
    return shared > 0 && (shared < names.length || shared < last.size);
  });
  if (!overlaps) return new Map();

  const taken = new Set(plan.places.map(({ name }) => name));
  const aliases = new Map<string, string>();
  for (const name of last) {
    let alias = `${name}_last`;
    while (taken.has(alias)) alias += '_';
    taken.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}
