import { counted, grouped } from '../words';
import type { Corruption } from './index';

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
