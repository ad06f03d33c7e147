// The quality warnings of several points, each kind once.
import { groupBy } from '#common/lists';
import { pointTitle } from '#languages';
import type { Point, QualityWarning, RunRecord } from '#common/record';
import { CHECKS, shownWarnings, warningText, warningTitle } from '#results/quality';
import { listChainAnswers, listTrialWarnings, splitAnswers } from './answers';

interface WarningSummary {
  readonly code: string;
  /** For the end of a line. */
  readonly title: string;
  /** With the evidence of the first point that has it, and the remedy. */
  readonly text: string;
  /** An engine with which the points are worth running again. */
  readonly engine?: string | undefined;
}

export function summarizeWarnings(points: readonly Point[]): WarningSummary[] {
  const all = points.flatMap((point) =>
    shownWarnings(point).map((warning) => ({ ...warning, point })),
  );
  return groupByCode(all).flatMap(([code, [first, ...others]]) => {
    if (!first) return [];
    const [title, text] = [warningTitle(first), warningText(first)];
    const { engine } = first;
    if (points.length === 1) return { code, title, text, engine };
    const share = `${others.length + 1} of ${points.length}`;
    const where = others.length > 0 ? `At ${share} points, for example` : 'At the point';
    return {
      code,
      engine,
      title: others.length + 1 === points.length ? title : `${title} (${share})`,
      text: `${where} "${pointTitle(first.point)}": ${text}`,
    };
  });
}

/** The titles for a run and those that resume it: of its points, and of its searches' trials. */
export function listRunWarnings(chain: readonly RunRecord[]): string[] {
  const points = chain.flatMap((record) => record.points);
  const { search } = splitAnswers(listChainAnswers(chain));
  const warnings = [
    ...points.filter(({ kind }) => kind === 'measure').flatMap(shownWarnings),
    ...search.flatMap((answer) => listTrialWarnings(answer, points)),
  ];
  return groupByCode(warnings).map(([code]) => warningTitle({ code }));
}

/** The most serious kind comes first. */
export function groupByCode<T extends QualityWarning>(warnings: readonly T[]): [string, T[]][] {
  const rank = (code: string): number => CHECKS.findIndex((check) => check.code === code);
  return [...groupBy(warnings, ({ code }) => code)].toSorted(([a], [b]) => rank(a) - rank(b));
}
