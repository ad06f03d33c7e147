// Which machine and which storage a result was measured on, whatever they were called.
import { createHash } from 'node:crypto';
import type { Environment } from '#common/record';
import * as z from 'zod/mini';

/** Digests, since a record may be shared. */
export interface StorageIdentity {
  /** Of a disk's serial number or a loop device's image. For a file, of what holds its file system. */
  readonly identity: string;
  /** For a disk without either: which start of the machine it was, and which medium since then. */
  readonly medium?: string | undefined;
}

const device = z.object({
  name: z.string(),
  identity: z.optional(z.string()),
  medium: z.optional(z.string()),
});
const place = z.object({
  name: z.optional(z.string()),
  host: z.optional(z.string()),
  workDir: z.optional(z.string()),
  machine: z.optional(z.string()),
  devices: z.optional(z.array(device)),
});

type Place = z.infer<typeof place>;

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
 * What is known to be another thing now, each as a phrase. What either side does not say is not
 * compared. With `paths`, only the luns and anchors of these names are.
 */
export function listStorageChanges(
  then: Environment,
  now: Environment,
  paths?: readonly string[],
): string[] {
  const [targetThen, ...hostsThen] = listMachines(then);
  const [targetNow, ...hostsNow] = listMachines(now);
  const changesIn = (before: Place = {}, after: Place = {}, hd = ''): string[] => {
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
  const ofHosts = hostsThen.flatMap((host) =>
    changesIn(
      host,
      hostsNow.find(({ name }) => name === host.name),
      host.name,
    ),
  );
  return [...changesIn(targetThen, targetNow), ...ofHosts];
}

/** Equal for records that were measured on the same, as far as they say. */
export function storageKey(environment: Environment): string {
  const keys = listMachines(environment).map(({ machine, devices = [] }) => [
    machine,
    devices.map(({ identity, medium }) => [identity, medium]),
  ]);
  return JSON.stringify(keys);
}

const parsed = new WeakMap<Environment, readonly Place[]>();

/** The target, and then the hds. */
function listMachines(environment: Environment): readonly Place[] {
  const known =
    parsed.get(environment) ??
    [environment, ...[environment.hosts ?? []].flat()].map(
      (entry) => place.safeParse(entry).data ?? {},
    );
  parsed.set(environment, known);
  return known;
}

function isOtherStorage(
  then: Partial<StorageIdentity>,
  now: Partial<StorageIdentity> = {},
): boolean {
  const [[bootThen, mediumThen], [bootNow, mediumNow]] = [splitMedium(then), splitMedium(now)];
  // The kernel counts media anew at each start, so after one only the name and the size are left.
  return (
    differ(then.identity, now.identity) ||
    (bootThen === bootNow && mediumThen !== mediumNow && bootNow !== undefined)
  );
}

function splitMedium({ medium }: Partial<StorageIdentity>): readonly (string | undefined)[] {
  return medium?.split(' ') ?? [];
}

function differ(then: string | undefined, now: string | undefined): boolean {
  return then !== undefined && now !== undefined && then !== now;
}
