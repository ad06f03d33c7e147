import type { RunRecord } from '../results/record';
import type { Table } from './table';

/** How a record of WinSAT, SPEC SFS or a solver is shown, in text, in the panel and in a report. */
export interface BenchmarkView {
  readonly headline: string;
  readonly tables: readonly (Table & { readonly title: string })[];
  readonly curve?: {
    readonly xTitle: string;
    readonly yTitle: string;
    readonly points: readonly { x: number; y: number; label: string; isValid: boolean }[];
  };
  readonly notes: readonly string[];
}

/** Absent for a record of a profile, of fio or of Molpro. */
export function benchmarkView(_record: RunRecord): BenchmarkView | undefined {
  return undefined;
}
