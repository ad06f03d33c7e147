// Whether an imported execution completed, and the notes on its figures.
import { groupBy } from '#common/lists';
import type { Point, Problem } from '#common/record';
import { listed, grouped } from '#common/words';
import type { ImportedRun } from '../importer';
import { isFormat } from './heading';
import { toSentence, type MessageLog } from './messages';
import { hasMissingRows, type OutputRun } from './runs';

export type ExecutionOutcome = Pick<ImportedRun, 'status' | 'problems' | 'points'>;

const UNFINISHED: Problem = {
  code: 'interrupted',
  message:
    'The output ends early and gives no reason: Vdbench was aborted, or was still running. Look for the cause in its logfile.html.',
};

const FLATFILE_ALONE =
  'A flatfile alone does not show whether I/Os failed. To check that, import its whole folder.';

/** A smaller difference is taken for rounding. */
const TOLERANCE = 0.005;
const REASONS = {
  warmup:
    'Vdbench counted the last interval of the warm-up, although the label of its average says otherwise. BenchLens does not count it.',
  partial:
    'The work ended within the last interval. Vdbench counted the whole interval, but BenchLens counts only the time that the work took.',
  other: 'BenchLens takes the mean of the intervals after the warm-up.',
};

export function decideOutcome(
  runs: readonly OutputRun[],
  points: readonly Point[],
  logs: readonly MessageLog[],
): ExecutionOutcome {
  // A log that is cut short may show a corruption without its place.
  const [damaged] = logs
    .filter(({ dataProblem }) => dataProblem)
    .toSorted((a, b) => (b.corruption?.blocks ?? 0) - (a.corruption?.blocks ?? 0));
  const failure = damaged?.dataProblem ?? findFailure(logs);
  if (failure) {
    // Vdbench prints an average also after failed I/Os, which it counts, and then gives up.
    const judged = points.map((point) => {
      if (!damaged || point !== points.at(-1)) return point;
      const { corruption } = damaged;
      const validation = corruption ? { ...point.validation, corruption } : point.validation;
      return { ...point, complete: false, validation };
    });
    return { status: 'failed', problems: [failure], points: judged };
  }
  // A flatfile or an excerpt has no closing line, but an average is printed only at a run's end.
  const isExcerpt = !logs.some(({ isWhole }) => isWhole);
  const hasEnded =
    logs.some(({ hasCompleted, isSimulation }) => hasCompleted || isSimulation) ||
    (isExcerpt && runs.at(-1)?.section.average !== undefined);
  if (hasEnded) return { status: 'completed', problems: [], points };
  return { status: 'failed', problems: [UNFINISHED], points };
}

function findFailure(logs: readonly MessageLog[]): Problem | undefined {
  const hasCompleted = logs.some((log) => log.hasCompleted || log.isSimulation);
  // After Ctrl-C, the workers' end is reported as a fault.
  const wasCancelled = logs.some((log) => log.wasCancelled);
  const finalMessages = hasCompleted || wasCancelled ? [] : logs.map((log) => log.finalMessage);
  const cause = [...logs.map((log) => log.cause), ...finalMessages].find(Boolean);
  if (cause) return { code: 'engine-failed', message: `Vdbench failed: ${toSentence(cause)}` };
  if (!wasCancelled || hasCompleted) return undefined;
  return { code: 'stopped', message: 'Vdbench was stopped by Ctrl-C or another signal.' };
}

export function listNotes(
  runs: readonly OutputRun[],
  isPlanned: boolean,
  logs: readonly MessageLog[],
): string[] {
  const namesOf = (applies: (run: OutputRun) => unknown): string[] => [
    ...new Set(runs.filter(applies).map(({ name }) => name)),
  ];
  const averaged = namesOf(({ section }) => section.average && hasMissingRows(section));
  const partial = namesOf(({ section }) => !section.average && hasMissingRows(section));
  const stopped = namesOf(({ sections }) => sections.some(({ wasStopped }) => wasStopped));
  const endedEarly = namesOf(
    ({ name, sections }) => !isFormat(name) && sections.some(({ passEnd }) => passEnd),
  );
  const untimed = namesOf(
    ({ interval, section }) => interval === undefined && section.intervals > 0,
  );
  const notes = [
    logs.length === 1 && runs[0]?.file.kind === 'flatfile' && FLATFILE_ALONE,
    logs.some(({ isSimulation }) => isSimulation) &&
      'Vdbench only simulated its runs (-s), so nothing was measured.',
    averaged.length > 0 &&
      `Some interval rows of rd ${listed(averaged)} are missing, so Vdbench's own average is used.`,
    partial.length > 0 &&
      `Some interval rows of rd ${listed(partial)} are missing, so the figures cover only the remaining rows.`,
    stopped.length > 0 &&
      `Vdbench was asked through its monitor file to stop rd ${listed(stopped)} early.`,
    !isPlanned &&
      endedEarly.length > 0 &&
      `The last interval of rd ${listed(endedEarly)} is counted in full, although the work may have ended within it.`,
    !isPlanned &&
      untimed.length > 0 &&
      `The output does not show the interval length of rd ${listed(untimed)}, so 1 s is assumed. This does not affect any rate.`,
  ];
  return notes.filter((note) => note !== false);
}

/** Sets Vdbench's own average beside the figure of each point, where the two differ. */
export function explainAverages(points: readonly Point[]): string[] {
  const differing = points.filter(
    ({ kind, metrics, reported }) =>
      kind === 'measure' &&
      Math.abs((reported?.iops ?? NaN) / (metrics.iops ?? NaN) - 1) > TOLERANCE,
  );
  return [...groupBy(differing, reasonFor)].map(
    ([reason, same]) =>
      `Vdbench's own average rate, as in totals.html, is ${listed(same.map(bothRates))}. ${reason}`,
  );
}

function reasonFor({ intervals, reported }: Point): string {
  const first = intervals.findIndex(({ warmup }) => !warmup);
  const whole = intervals[0]?.elapsedSec ?? 1;
  const isMeanFrom = (start: number): boolean => {
    const counted = intervals.slice(start);
    const ios = counted.reduce((sum, { iops = 0, elapsedSec = 1 }) => sum + iops * elapsedSec, 0);
    return Math.abs(ios / (counted.length * whole) / (reported?.iops ?? NaN) - 1) <= TOLERANCE;
  };
  const isPartial = (intervals.at(-1)?.elapsedSec ?? whole) < whole;
  if (isPartial && isMeanFrom(first)) return REASONS.partial;
  if (first < 1 || !isMeanFrom(first - 1)) return REASONS.other;
  return isPartial ? `${REASONS.warmup} ${REASONS.partial}` : REASONS.warmup;
}

function bothRates({ name, loops, metrics, reported }: Point): string {
  const title = [name, ...Object.entries(loops).map((loop) => loop.join('='))].join(' ');
  return `${rateText(reported?.iops)} for ${title} (${rateText(metrics.iops)} here)`;
}

function rateText(rate = 0): string {
  return rate < 1000 ? String(Number(rate.toPrecision(4))) : grouped(Math.round(rate));
}
