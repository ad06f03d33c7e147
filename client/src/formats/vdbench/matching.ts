// Pairs the runs of an output with those of its profile's plan. A wrong pair is worse than none.
import type { Loops, Plain, Plan, Run } from '#common/plan';
import { relativeRate } from '#common/plan/rates';
import { isFill, RECOVERY, type RunHeading } from './heading';
import type { OutputRun } from './runs';
import { commonestSpacing } from './sections';

/** The planned run of each of `runs` but the fill, or the first that the plan does not have. */
type PlanMatch =
  { readonly planned: readonly (Run | undefined)[] } | { readonly unplanned: OutputRun };

/** `-r` starts at a later run, `stopcurve` skips some, and a loop begins again after the last. */
export function matchPlan(
  runs: readonly OutputRun[],
  plan: Plan,
  words: readonly string[],
): PlanMatch {
  const [, restart] = words.map((word) => /^-r(.+)/.exec(word)).find(Boolean) ?? [];
  const restartAt = plan.runs.findIndex(({ definition }) => definition.startsWith(restart ?? ''));
  const start = Math.max(0, restartAt);
  const planned: (Run | undefined)[] = [];
  let next = start;
  for (const run of runs) {
    if (isFill(run.name) || run.name === RECOVERY) {
      planned.push(undefined);
      continue;
    }
    const matches = (index: number): boolean => matchesPlanned(run, plan.runs[index]);
    const ahead = findDueRun(plan.runs, next, matches);
    const due = (ahead < plan.runs.length ? [ahead] : [start, 0]).find(matches);
    if (due === undefined) return { unplanned: run };
    planned.push(plan.runs[due]);
    next = due + 1;
  }
  return { planned };
}

/** The position from `next` on that matches, or else the first that Vdbench cannot have skipped. */
export function findDueRun(
  runs: readonly Run[],
  next: number,
  matches: (index: number) => boolean,
): number {
  // Only `stopcurve` skips runs: the rest of a curve.
  const mayBeSkipped = (run: Run | undefined): boolean =>
    run?.parameters.rd.stopcurve !== undefined && relativeRate(run)?.of === 'curve';
  let due = next;
  while (!matches(due) && mayBeSkipped(runs[due])) due++;
  return due;
}

function matchesPlanned(run: OutputRun, planned: Run | undefined): boolean {
  if (planned?.rd !== run.name) return false;
  if (planned.kind === 'format') return true;
  // Two rows alone may be a second apart for no better reason than a busy machine.
  const spacings = run.sections.flatMap((section) => commonestSpacing(section) ?? []);
  const isOtherInterval =
    spacings.some(({ times }) => times > 2) && run.interval !== planned.interval;
  const { first = 2, last = 0 } = run.section.average ?? {};
  const isLonger = last * planned.interval > (planned.elapsed ?? Infinity) + planned.warmup;
  const isOtherWarmup =
    run.section.average && first - 1 !== Math.max(1, Math.round(planned.warmup / planned.interval));
  if (isOtherInterval || isLonger || isOtherWarmup) return false;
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
