// How long a plan takes with the rounds and the trials that its directives ask for.
import { sumBy } from '../lists';
import type { Directives } from './directives';
import type { Run } from './plan';

type Timing = Pick<Run, 'elapsed' | 'warmup' | 'pause'>;

/** The most trials that a search takes on storage that behaves steadily. */
export const SEARCH_TRIALS = { short: 10, full: 4 } as const;

/** The measured time of a search's short trials: a quarter of `elapsed`, but at least 5 s. */
export function shortTrialSeconds(elapsed: number): number {
  return Math.min(elapsed, Math.max(5, Math.ceil(elapsed / 4)));
}

/** The most that one measured point takes, with its warm-up and pause. */
export function pointSeconds({ elapsed, warmup, pause }: Timing, directives?: Directives): number {
  const once = (elapsed ?? 0) + warmup + pause;
  if (!directives?.search) return once * (directives?.steady?.rounds ?? 1);
  const short = shortTrialSeconds(elapsed ?? 0) + warmup + pause;
  return SEARCH_TRIALS.short * short + SEARCH_TRIALS.full * once;
}

/** For runs as a plan lists them, so with each point once. */
export function planSeconds(
  runs: readonly Run[],
  rdDirectives: readonly Directives[] = [],
): number {
  const byRd = new Map(rdDirectives.map((directives) => [directives.rd, directives]));
  return sumBy(runs, (run) =>
    pointSeconds(run, run.kind === 'measure' ? byRd.get(run.definition) : undefined),
  );
}
