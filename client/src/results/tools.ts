// The programs that measure, by the name that a record has for each in `engine`.
import type { RunRecord } from '#common/record';
import type { BenchmarkKind } from '#common/record/benchmark';

interface Tool {
  readonly title: string;
  /** Present for a benchmark that is quoted by figures of its own. */
  readonly kind?: BenchmarkKind;
}

const TOOLS = new Map<string, Tool>([
  ['vdbench', { title: 'Vdbench' }],
  ['builtin', { title: 'built-in' }],
  ['molpro', { title: 'Molpro' }],
  ['winsat', { title: 'WinSAT', kind: 'winsat' }],
  ['spec-sfs', { title: 'SPEC SFS', kind: 'spec' }],
  ['abaqus', { title: 'Abaqus', kind: 'solver' }],
  ['ansys', { title: 'ANSYS', kind: 'solver' }],
  ['nastran', { title: 'Nastran', kind: 'solver' }],
]);

export function engineTitle(engine: string): string {
  return TOOLS.get(engine)?.title ?? engine;
}

export function findBenchmarkTool({ engine }: RunRecord): Required<Tool> | undefined {
  const { title = engine, kind } = TOOLS.get(engine) ?? {};
  return kind && { title, kind };
}
