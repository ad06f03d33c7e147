import type { Plan } from '#common/plan';

/** The parser is started only for an output that has its profile. */
export async function planOfText(text: string): Promise<Plan | undefined> {
  return (await import('#server/languages/vdbench/planning/planOfText')).planOfText(text);
}
