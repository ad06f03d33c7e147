import type { Environment, Point, RunRecord } from '#common/record';
import { hideSecrets } from '#common/secrets';
import { connectionTo, type TargetSettings } from '#common/targets';
import { describePoint } from '#languages';
import { shortDigest, listStorageChanges } from './identity';

export interface AttachedTarget {
  readonly name: string;
  readonly settings: TargetSettings;
  /** The machine and the storage that it has now, where that is known. */
  readonly environment?: Environment | undefined;
}

/**
 * The settings by which one name can come to mean another machine or disk. It is a digest, since a
 * command prefix may hold a secret.
 */
export function routeDigest(settings: TargetSettings, engine: string): string {
  const { command, workDir } = connectionTo({ settings }).route;
  const parts = [
    settings.kind,
    settings.host,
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
  if (!now || now.name !== target || route === undefined) return [];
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
