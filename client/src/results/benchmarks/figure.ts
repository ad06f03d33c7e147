import type { AdvantagePoint } from '../compare/comparison';

/** One row of an advantage table, with what each run of each side gave. */
export interface BenchmarkFigure extends Pick<AdvantagePoint, 'name' | 'unit' | 'better'> {
  readonly a: readonly number[];
  readonly b: readonly number[];
}

/** What one kind of benchmark has to say of two sides. */
export interface BenchmarkMatch {
  readonly figures: readonly BenchmarkFigure[];
  readonly differences: readonly string[];
  readonly notes: readonly string[];
  /** What anybody who quotes the advantage must say with it. */
  readonly qualifications?: readonly string[];
}

export interface Sides<T> {
  readonly a: T;
  readonly b: T;
}

/** "cores: 4 → 8", where the sides differ in something that at least one of them states. */
export function describeDifference<T>(
  what: string,
  { a, b }: Sides<readonly T[]>,
  pick: (entry: T) => string | number | undefined,
): string[] {
  const valuesOf = (entries: readonly T[]): string =>
    [...new Set(entries.map((entry) => String(pick(entry) ?? 'not stated')))].toSorted().join(', ');
  return valuesOf(a) === valuesOf(b) ? [] : [`${what}: ${valuesOf(a)} → ${valuesOf(b)}`];
}
