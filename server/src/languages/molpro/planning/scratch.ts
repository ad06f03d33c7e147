// Variables in the `scratch` setting, such as `$disk` or `${disk}`. Molpro never sees the comment.
import type { PathPart } from '#common/plan/molpro';
import type { InputModel } from '../model/input';
import type { MolproJob } from '../model/jobs';

interface FilledJobs {
  readonly jobs: readonly MolproJob[];
  /** The values that are used. */
  readonly variables: Readonly<Record<string, string>>;
  /** The parts of each `scratch` that still holds a variable. */
  readonly unresolved: Readonly<Record<string, readonly PathPart[]>>;
}

const REFERENCE = /(\$[a-z_]\w*|\$\{[a-z_]\w*\})/i;

/** An empty value counts as none, since `$disk/tmp` would then be a folder of the root. */
export function fillInScratch({ jobs, givenValues = {} }: InputModel): FilledJobs {
  const given = new Map(Object.entries(givenValues));
  const used = new Map<string, string>();
  const unresolved = new Map<string, PathPart[]>();
  const filled = jobs.map((job) => {
    const parts = job.settings.scratch.split(REFERENCE).map((text, index): PathPart => {
      if (index % 2 === 0) return { text };
      const variable = text.replace(/[${}]/g, '');
      const value = given.get(variable);
      if (value) used.set(variable, value);
      return value ? { text: value } : { text, variable };
    });
    const scratch = parts.map(({ text }) => text).join('');
    if (parts.some(({ variable }) => variable)) unresolved.set(scratch, parts);
    return { ...job, settings: { ...job.settings, scratch } };
  });
  return {
    jobs: filled,
    variables: Object.fromEntries(used),
    unresolved: Object.fromEntries(unresolved),
  };
}
