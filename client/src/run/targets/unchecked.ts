// Sentences for the checks that a target could not make. They stand in the question and in `doctor`.
import { grouped } from '#common/words';
import type { Group } from './frames';

const UNSEEN: Readonly<Record<string, string>> = {
  descriptors: 'The search for programs that have a device open did not finish.',
  processes:
    'Some processes are hidden from this account, by a container or by the hidepid option of /proc. One of them may have a device open.',
  exports:
    'The kernel can export devices over NVMe-oF or iSCSI, and its list in /sys/kernel/config cannot be read.',
};

export const NO_CLAIM_CHECK =
  'The kernel could not be asked whether something has claimed the device, as Ceph, ZFS or a mount in a container does. That takes perl, python3 or Node.js on the target, or root and blockdev.';

/** From what `say_unseen` has said. */
export function uncheckedIn(group: Group): string[] {
  const closed = group.all('closed').length;
  const ofClosed = `This account may not see the open files of ${closed === 1 ? 'one process' : `${grouped(closed)} processes`}, so a device may be open there. To see every process, it takes root outside a container.`;
  const keys = new Set(group.all('unseen'));
  return [...(closed > 0 ? [ofClosed] : []), ...[...keys].flatMap((key) => UNSEEN[key] ?? [])];
}
