// The next step for each way in which storage can be in use. The sentences come from uses.sh.
import { listed } from '#common/words';

const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/in the mount namespace of/, 'unmount it in that namespace (nsenter -m -t PID umount PATH)'],
  [/is mounted on|is part of a mounted/, 'unmount it'],
  [/is in use as swap/, 'turn the swap off (swapoff)'],
  [/is attached to \/dev\//, 'detach the loop device (losetup -d)'],
  [/is held by md/, 'stop the RAID array (mdadm --stop)'],
  [/is held by dm-/, 'deactivate the LVM volume or other mapping on it (lsblk shows which)'],
  [/is held by/, 'remove the device that is built on it (lsblk shows which)'],
  [/is open for writing in/, 'stop the program that has it open'],
  [/is exported (over|by)/, 'remove the export'],
  [/belongs to a ZFS pool/, 'export the pool and clear its label (zpool export, zpool labelclear)'],
  [/the kernel has claimed/, 'stop what has claimed it (lsblk may show what)'],
];

/** "unmount it and remove the export". Each of `uses` is a clause, such as "it is mounted on /a". */
export function inUseRemedy(uses: readonly string[]): string {
  const remedies = uses.map(
    (use) => REMEDIES.find(([pattern]) => pattern.test(use))?.[1] ?? 'stop what is using it',
  );
  return listed([...new Set(remedies)]);
}
