// Pairs the runs of an output with those of its profile's plan. A wrong pair is worse than none.
import type { Loops, Plain, Plan, Run } from '#common/plan';
import { isFill, type RunHeading } from './heading';
import type { OutputRun } from './runs';
import { commonestSpacing } from './tracks';

/** The planned run of each of `runs` but the fill, or the first that the plan does not have. */
export type PlanMatch =
  { readonly planned: readonly (Run | undefined)[] } | { readonly stranger: OutputRun };

/** `-r` starts at a later run, `stopcurve` skips some, and a loop begins again after the last. */
export function matchPlan(
  runs: readonly OutputRun[],
  plan: Plan,
  words: readonly string[],
): PlanMatch {
  const [, restart] = words.map((word) => /^-r(.+)/.exec(word)).find(Boolean) ?? [];
  const start = Math.max(
    0,
    plan.runs.findIndex(({ definition }) => definition.startsWith(restart ?? '')),
  );
  const planned: (Run | undefined)[] = [];
  let next = start;
  for (const run of runs) {
    if (isFill(run.name) || run.name === RECOVERY) {
      planned.push(undefined);
      continue;
    }
    const candidates = candidatesAt(next, plan.runs, start);
    const due = candidates.find((index) => matchesPlanned(run, plan.runs[index]));
    if (due === undefined) return { stranger: run };
    planned.push(plan.runs[due]);
    next = due + 1;
  }
  return { planned };
}

/** The run with which Vdbench checks the data against its journal. */
const RECOVERY = 'journal_recovery';

function candidatesAt(next: number, runs: readonly Run[], start: number): number[] {
  const candidates = [next];
  for (let at = next; mayBeSkipped(runs[at]); at++) candidates.push(at + 1);
  return candidates.flatMap((index) => (index < runs.length ? [index] : [start, 0]));
}

function mayBeSkipped(run: Run | undefined): boolean {
  return run !== undefined && 'stopcurve' in run.parameters.rd && run.rd !== run.definition;
}

function matchesPlanned(run: OutputRun, planned: Run | undefined): boolean {
  if (planned?.rd !== run.name) return false;
  if (planned.kind === 'format') return true;
  // Two rows alone may be a second apart for no better reason than a busy machine.
  const spacings = run.sections.flatMap((section) => commonestSpacing(section) ?? []);
  const isOtherPace = spacings.some(({ times }) => times > 2) && run.interval !== planned.interval;
  const { first = 2, last = 0 } = run.section.average ?? {};
  const isLonger = last * planned.interval > (planned.elapsed ?? Infinity) + planned.warmup;
  const isOtherWarmup =
    run.section.average && first - 1 !== Math.max(1, Math.round(planned.warmup / planned.interval));
  if (isOtherPace || isLonger || isOtherWarmup) return false;
  return (!run.heading || matchesHeading(planned, run.heading)) && matchesRequests(planned, run);
}

function matchesHeading(planned: Run, { elapsed, warmup, rate, loops }: RunHeading): boolean {
  const { iorate, fwdrate } = planned.parameters.rd;
  return (
    (planned.elapsed === null || elapsed === planned.elapsed) &&
    warmup === planned.warmup &&
    isSameRate(iorate ?? fwdrate, rate) &&
    areSameLoops(planned.loops, loops)
  );
}

/** A percentage, a list or a replay is printed as a rate that only the run itself settles. */
function isSameRate(planned: Plain | undefined, printed: RunHeading['rate']): boolean {
  if (typeof planned === 'number') return isPrintedAs(planned, printed);
  return planned === 'max' || planned === 'curve' ? planned === printed : true;
}

function areSameLoops(planned: Loops, printed: Loops): boolean {
  const entries = Object.entries(planned);
  return (
    entries.length === Object.keys(printed).length &&
    entries.every(([name, value]) => isPrintedAs(value, printed[name]))
  );
}

/** Vdbench drops the fraction of a small value, and gives a size three decimals of its unit. */
function isPrintedAs(planned: number | string, printed: number | string | undefined): boolean {
  if (typeof planned !== 'number' || typeof printed !== 'number') return planned === printed;
  return printed === Math.trunc(planned) || Math.abs(printed - planned) < planned / 2000;
}

/** A raw flatfile has what the wds asked for, where they agree. Of a list it has the first. */
function matchesRequests({ workloads }: Run, { sections }: OutputRun): boolean {
  const cell = sections.find((section) => section.cell)?.cell;
  if (!cell || workloads.length === 0) return true;
  return (['rdpct', 'seekpct', 'xfersize'] as const).every((key) => {
    const values = workloads.flatMap((workload) => workload[key]);
    return Number.isNaN(cell(key)) || values.some((value) => Math.abs(value - cell(key)) < 1);
  });
}
