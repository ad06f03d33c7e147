import { counted, grouped } from '../words';
import type { Corruption, Point, Validation } from './index';

/** "Data corruption in /dev/sdb at byte offset 512,000, and in 2 more blocks". */
export function corruptionText({ path, host, offset, blocks = 1 }: Corruption): string {
  const parts = [
    'Data corruption',
    path !== undefined && ` in ${path}`,
    host !== undefined && ` on ${host}`,
    offset !== undefined && ` at byte offset ${grouped(offset)}`,
    blocks > 1 && `, and in ${counted(blocks - 1, 'more block')}`,
  ];
  return parts.filter(Boolean).join('');
}

/** The blocks that these points validated together, and the first corruption among them. */
export function mergeValidation(points: readonly Point[]): Validation | undefined {
  // The result of a steady or searched rd repeats what its rounds or trials have counted.
  const steps = points.filter(({ kind }) => kind === 'round' || kind === 'trial');
  const stepped = new Set(steps.map(({ rd }) => rd));
  const all = points
    .filter(({ kind, rd }) => kind !== 'measure' || !stepped.has(rd))
    .flatMap(({ validation }) => validation ?? []);
  if (all.length <= 1) return all[0];
  return {
    validatedBlocks: all.reduce((sum, { validatedBlocks = 0 }) => sum + validatedBlocks, 0),
    corruption: all.find(({ corruption }) => corruption)?.corruption,
  };
}
