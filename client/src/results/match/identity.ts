// Which target, machine and storage a result was measured on, whatever they were called.
import * as z from 'zod/mini';
import { memoize } from '#common/lists';
import { shortDigest } from '#common/plan/fingerprint';
import type { Environment, Point, RunRecord } from '#common/record';
import { hideSecrets } from '#common/secrets';
import { connectionTo, type TargetSettings } from '#common/targets';
import { describePoint } from '#languages';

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

export interface AttachedTarget {
  readonly name: string;
  readonly settings: TargetSettings;
  /** The machine and the storage that it has now, where that is known. */
  readonly environment?: Environment | undefined;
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

/**
 * The settings by which one name can come to mean another machine or disk. It is a digest, since a
 * command prefix may hold a secret.
 */
export function routeDigest(settings: TargetSettings, engine: string): string {
  const { host = settings.host, command, workDir } = connectionTo({ settings }).route;
  const parts = [
    settings.kind,
    host,
    withoutSecrets(command),
    workDir,
    engine === 'molpro' ? withoutSecrets(settings.molproArgs) : undefined,
  ];
  return shortDigest(JSON.stringify(parts));
}

export function accessDigest(settings: TargetSettings): string {
  const { hosts = {} } = settings;
  const { sshArgs = [] } = connectionTo({ settings });
  const ofHosts = Object.entries(hosts).flatMap(([name, own]) =>
    own.sshArgs ? [[name, withoutSecrets(own.sshArgs)]] : [],
  );
  return shortDigest(JSON.stringify([withoutSecrets(sshArgs), ofHosts]));
}

/** What has changed about a record's target, if that is this one. */
export function listRouteChanges(
  { target, route, access, engine }: RunRecord,
  now: AttachedTarget | undefined,
): string[] {
  if (now?.name !== target || route === undefined) return [];
  if (route !== routeDigest(now.settings, engine))
    return [`the host, command, workDir or molproArgs of the target ${target}`];
  const hasSameAccess = access === undefined || access === accessDigest(now.settings);
  return hasSameAccess ? [] : [`the sshArgs of the target ${target}`];
}

/** What has changed about the machine or the storage of a point, if its target is this one. */
export function storageChangesSince(
  record: RunRecord,
  point: Point,
  now: AttachedTarget | undefined,
): string[] {
  if (!now?.environment || now.name !== record.target) return [];
  return listStorageChanges(record.environment, now.environment, describePoint(point).paths);
}

/** Points from two machines, two disks or two engines do not make one curve or one trend. */
export function isSameSystem(a: RunRecord, b: RunRecord, point: Point): boolean {
  return (
    a.target === b.target &&
    a.route === b.route &&
    (a.access ?? b.access) === (b.access ?? a.access) &&
    a.engine === b.engine &&
    listStorageChanges(a.environment, b.environment, describePoint(point).paths).length === 0
  );
}

/** A short password could be guessed from its digest, and a new one leads to the same place. */
function withoutSecrets(
  words: readonly string[] | undefined,
): string | readonly string[] | undefined {
  const line = words?.join(' ') ?? '';
  const hidden = hideSecrets(line);
  return hidden === line ? words : hidden;
}
