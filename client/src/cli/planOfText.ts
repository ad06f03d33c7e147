import type { Plan } from '../../../server/src/plan';

export async function planOfText(_text: string): Promise<Plan | undefined> {
  return undefined;
}
