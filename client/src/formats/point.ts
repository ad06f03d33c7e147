import type { Settings } from '#common/plan';
import type { Benchmark } from '#common/record/benchmark';
import { bareParameters, barePoint } from '#common/record/point';
import type { Metrics, Point } from '#common/record';

/** A point of a benchmark that has no profile. `settings` is what decides what it measures. */
export function benchmarkPoint(
  name: string,
  settings: Settings,
  { metrics, benchmark }: { metrics: Metrics; benchmark: Benchmark },
): Point {
  return { ...barePoint(name, bareParameters(settings)), metrics, benchmark };
}

/** A figure as a tool prints it in any locale, so long as it has no thousands separator. */
export function parseFigure(text: string | undefined): number | undefined {
  const figure = text?.trim() ? Number(text.replace(',', '.')) : NaN;
  return Number.isFinite(figure) ? Math.abs(figure) : undefined;
}

/** With single blanks, and without the marks of a quotation or a box around it. */
export function normalizeLine(line: string): string {
  return line
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replace(/^[ >|]+/, '')
    .trimEnd();
}
