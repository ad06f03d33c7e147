import type { RunRecord } from '#common/record';
import type { Kind } from '#common/record/benchmark';

const TOOLS = new Map<string, { readonly title: string; readonly kind: Kind }>([
  ['winsat', { title: 'WinSAT', kind: 'winsat' }],
  ['spec-sfs', { title: 'SPEC SFS', kind: 'spec' }],
  ['abaqus', { title: 'Abaqus', kind: 'solver' }],
  ['ansys', { title: 'ANSYS', kind: 'solver' }],
  ['nastran', { title: 'Nastran', kind: 'solver' }],
]);

/** Absent for a record of a profile, of fio or of Molpro. */
export function toolOf({ engine }: Pick<RunRecord, 'engine'>): ReturnType<typeof TOOLS.get> {
  return TOOLS.get(engine);
}
