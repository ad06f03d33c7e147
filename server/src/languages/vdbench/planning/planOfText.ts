import type { Files } from '#common/source';
import type { Plan } from '#common/plan/plan';
import { analyse } from '../analyse';
import { planOf } from './plan';

const NO_FILES: Files = {
  read: () => ({ cause: 'missing', reason: 'does not exist' }),
  exists: () => false,
  list: () => [],
};

/** Plans a profile that came from elsewhere. No file that it names is read. */
export function planOfText(text: string): Plan | undefined {
  return planOf(analyse({ path: 'profile.vdb', text, encoding: 'utf-8' }, { files: NO_FILES }))
    .plan;
}
