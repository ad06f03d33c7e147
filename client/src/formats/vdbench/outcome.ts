// Whether an execution completed, and the reasons to doubt its figures.
import { listed } from '#common/words';
import type { Point, Problem } from '#common/record';
import type { ImportedRun } from '../importer';
import { findFailure, type MessageLog } from './ending';
import { isFormat } from './heading';
import { lacksRows, type OutputRun } from './runs';

export type ExecutionOutcome = Pick<ImportedRun, 'status' | 'problems' | 'points'>;

const UNFINISHED: Problem = {
  code: 'interrupted',
  message:
    'The output breaks off and gives no reason: Vdbench was aborted, or was still running. Its logfile.html may tell more.',
};

const FLATFILE_ALONE = 'A flatfile alone does not tell whether I/Os failed. Its folder does.';

export function decideOutcome(
  runs: readonly OutputRun[],
  points: readonly Point[],
  endings: readonly MessageLog[],
): ExecutionOutcome {
  const failure = findFailure(endings);
  if (failure) {
    // Vdbench prints an average also after failed I/Os, which it counts, and then gives up.
    const isSpoiled = endings.some(({ dataProblem }) => dataProblem);
    const judged = points.map((point) =>
      isSpoiled && point === points.at(-1) ? { ...point, complete: false } : point,
    );
    return { status: 'failed', problems: [failure], points: judged };
  }
  // A flatfile or an excerpt has no closing line, but an average is printed only at a run's end.
  const isExcerpt = !endings.some(({ isWhole }) => isWhole);
  const hasEnded =
    endings.some(({ hasCompleted, isSimulation }) => hasCompleted || isSimulation) ||
    (isExcerpt && runs.at(-1)?.section.average !== undefined);
  if (hasEnded) return { status: 'completed', problems: [], points };
  return { status: 'failed', problems: [UNFINISHED], points };
}

export function listNotes(
  runs: readonly OutputRun[],
  isPlanned: boolean,
  endings: readonly MessageLog[],
): string[] {
  const note = (
    applies: (run: OutputRun) => unknown,
    text: (names: string) => string,
  ): string[] => {
    const names = [...new Set(runs.filter(applies).map(({ name }) => name))];
    return names.length > 0 ? [text(listed(names))] : [];
  };
  const isSimulation = endings.some((messages) => messages.isSimulation);
  const isFlatfile = endings.length === 1 && runs[0]?.file.kind === 'flatfile';
  return [
    ...(isFlatfile ? [FLATFILE_ALONE] : []),
    ...(isSimulation ? ['Vdbench only simulated its runs (-s), so nothing was measured.'] : []),
    ...note(
      ({ section }) => section.average && lacksRows(section),
      (names) => `Rows of ${names} are missing, so Vdbench's own average stands for them.`,
    ),
    ...note(
      ({ section }) => !section.average && lacksRows(section),
      (names) => `Rows of ${names} are missing, so the figures cover only those that are left.`,
    ),
    ...note(
      ({ sections }) => sections.some(({ wasStopped }) => wasStopped),
      (names) => `Vdbench was asked through its monitor file to stop ${names} early.`,
    ),
    ...note(
      ({ name, sections }) =>
        !isPlanned && !isFormat(name) && sections.some(({ passEnd }) => passEnd),
      (names) =>
        `The last interval of ${names} counts as a whole one, though the work may have ended within it.`,
    ),
    ...note(
      ({ interval, section }) => !isPlanned && interval === undefined && section.intervals > 0,
      (names) =>
        `The length of an interval of ${names} is not shown, and is taken as 1 s. No rate depends on it.`,
    ),
  ];
}
