// Finds the plan behind an output folder.
import type { Run } from '#common/plan';
import type { TextSource, ImportTools } from '../importer';
import { matchPlan } from './attach';
import type { CommandLine } from './circumstances';
import { rebuildProfile } from './parmfile';
import type { OutputRun } from './runs';

export interface MatchedProfile {
  /** The rebuilt text, by its path in the record. */
  readonly kept: Readonly<Record<string, string>>;
  /** The planned run of each run of the output. Absent unless they all agree. */
  readonly planned?: readonly (Run | undefined)[];
  readonly plannedPoints?: number;
  readonly warnings: readonly string[];
}

export interface ParsedOutput {
  readonly runs: readonly OutputRun[];
  /** Absent where the folder has no log. */
  readonly commandLine: CommandLine | undefined;
  readonly version: string;
}

export async function matchProfile(
  parmfile: TextSource | undefined,
  { runs, commandLine, version }: ParsedOutput,
  tools: ImportTools,
): Promise<MatchedProfile> {
  if (!parmfile) return { kept: {}, warnings: [] };
  const given = commandLine ?? { words: [], extras: undefined };
  const rebuilt = await rebuildProfile(parmfile, given, version);
  if ('obstacle' in rebuilt) return unattached({}, rebuilt.obstacle);
  const kept = { [`profile/${rebuilt.name}`]: rebuilt.text };
  if (runs.length === 0) return { kept, warnings: [] };

  const plan = await tools.plan(rebuilt.text);
  if (!plan) return unattached(kept, 'the profile in parmfile.html cannot run as it stands there');
  const attachment = matchPlan(runs, plan, given.words);
  if ('stranger' in attachment) {
    return unattached(kept, `the run ${attachment.stranger.name} is not as parmfile.html has it`);
  }
  return {
    kept,
    planned: attachment.planned,
    plannedPoints: plan.runs.filter(({ kind }) => kind === 'measure').length,
    warnings: commandLine ? [] : [NO_LOG],
  };
}

const NO_LOG =
  'The folder has no logfile.html, so the results are taken as those of parmfile.html with no flag such as -v.';

function unattached(kept: MatchedProfile['kept'], reason: string): MatchedProfile {
  return { kept, warnings: [`The results attach to no profile, since ${reason}.`] };
}
