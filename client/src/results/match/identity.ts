// Which machine and which storage a result was measured on, whatever they were called.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { memoize } from '#common/lists';
import type { Environment } from '#common/record';

/** Digests, since a record may be shared. */
export interface StorageIdentity {
  /** Of a disk's serial number or a loop device's image. For a file, of what holds its file system. */
  readonly identity: string;
  /** For a disk without either: the boot id, and the kernel's number for the medium. */
  readonly medium?: string | undefined;
}

const device = z.object({
  name: z.string(),
  identity: z.optional(z.string()),
  medium: z.optional(z.string()),
});
const machineSchema = z.object({
  name: z.optional(z.string()),
  host: z.optional(z.string()),
  workDir: z.optional(z.string()),
  machine: z.optional(z.string()),
  devices: z.optional(z.array(device)),
});

type Machine = z.infer<typeof machineSchema>;

export function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** `attachment` is a boot id, followed by what the kernel calls the medium. */
export function storageIdentity(
  storage: string | undefined,
  attachment: string | undefined,
): StorageIdentity | undefined {
  if (storage === undefined) return undefined;
  const [boot = '', ...generation] = attachment?.split(' ') ?? [];
  const medium = attachment && `${shortDigest(boot)} ${shortDigest(generation.join(' '))}`;
  return { identity: shortDigest(storage), medium };
}

/**
 * The machines and storage that are known to have changed, each as a phrase. What either side
 * does not say is not compared. With `paths`, only the luns and anchors of these names are.
 */
export function listStorageChanges(
  then: Environment,
  now: Environment,
  paths?: readonly string[],
): string[] {
  const [targetThen, ...hostsThen] = listMachines(then);
  const [targetNow, ...hostsNow] = listMachines(now);
  const changesIn = (before: Machine = {}, after: Machine = {}, hd = ''): string[] => {
    const isOther = (key: 'machine' | 'host' | 'workDir'): boolean =>
      differ(before[key], after[key]);
    if (hd !== '' && (isOther('machine') || isOther('host') || isOther('workDir')))
      return [`the machine or the workDir of hd=${hd}`];
    if (isOther('machine')) return ['the machine behind the target'];
    const current = new Map(after.devices?.map((entry) => [entry.name, entry]));
    return (before.devices ?? [])
      .filter(({ name }) => paths?.includes(name) ?? true)
      .filter((entry) => isOtherStorage(entry, current.get(entry.name)))
      .map(({ name }) => `the storage behind ${name}${hd && ` on hd=${hd}`}`);
  };
  const byName = new Map(hostsNow.map((host) => [host.name, host]));
  const ofHosts = hostsThen.flatMap((host) => changesIn(host, byName.get(host.name), host.name));
  return [...changesIn(targetThen, targetNow), ...ofHosts];
}

/** Equal for records that were measured on the same storage, as far as they say. */
export function storageKey(environment: Environment): string {
  const keys = listMachines(environment).map(({ machine, devices = [] }) => [
    machine,
    devices.map(({ identity, medium }) => [identity, medium]),
  ]);
  return JSON.stringify(keys);
}

/** The target, and then the hds. */
const listMachines = memoize((environment: Environment): readonly Machine[] =>
  [environment, ...[environment.hosts ?? []].flat()].map(
    (one) => machineSchema.safeParse(one).data ?? {},
  ),
);

function isOtherStorage(
  then: Partial<StorageIdentity>,
  now: Partial<StorageIdentity> = {},
): boolean {
  const [bootThen, mediumThen] = then.medium?.split(' ') ?? [];
  const [bootNow, mediumNow] = now.medium?.split(' ') ?? [];
  // The kernel numbers media anew at each boot, so the numbers compare only within one boot.
  const isOtherMedium = bootNow !== undefined && bootThen === bootNow && mediumThen !== mediumNow;
  return differ(then.identity, now.identity) || isOtherMedium;
}

function differ(then: string | undefined, now: string | undefined): boolean {
  return then !== undefined && now !== undefined && then !== now;
}
