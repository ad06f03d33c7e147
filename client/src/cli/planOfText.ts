import type { Plan } from '../../../server/src/plan';

/** The parser is started only for an output that has its profile. */
export async function planOfText(text: string): Promise<Plan | undefined> {
  return (await import('../../../server/src/vdbench/planning/planOfText')).planOfText(text);
}
