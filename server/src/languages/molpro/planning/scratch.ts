// Variables in the `scratch` setting, such as `$disk` or `${disk}`. Molpro never sees the comment.
import type { Span } from '#common/span';
import type { InputModel } from '../model/input';
import type { MolproJob } from '../model/jobs';
import { spanOf } from '../syntax/slice';

interface FilledJobs {
  readonly jobs: readonly MolproJob[];
  /** The values that are used. */
  readonly variables: Readonly<Record<string, string>>;
  readonly missing: readonly { readonly name: string; readonly span: Span }[];
}

const REFERENCE = /\$(?:([a-z_]\w*)|\{([a-z_]\w*)\})/gi;

/** An empty value counts as none, since `$disk/tmp` would then be a folder of the root. */
export function fillInScratch({ jobs, givenValues = {} }: InputModel): FilledJobs {
  const given = new Map(Object.entries(givenValues));
  const used = new Map<string, string>();
  const missing = new Map<string, Span>();
  const filled = jobs.map((job) => {
    const item = job.items.get('scratch');
    if (!item) return job;
    const scratch = job.settings.scratch.replace(REFERENCE, (text, bare?: string, braced = '') => {
      const name: string = bare ?? braced;
      const value = given.get(name);
      if (value) used.set(name, value);
      else if (!missing.has(name)) missing.set(name, spanOf(item));
      return value || text;
    });
    return { ...job, settings: { ...job.settings, scratch } };
  });
  return {
    jobs: filled,
    variables: Object.fromEntries(used),
    missing: [...missing].map(([name, span]) => ({ name, span })),
  };
}
