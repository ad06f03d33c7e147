import { createHash } from 'node:crypto';
import type { TargetSettings } from '../../../server/src/files/configurationSchema';
import type { RunRecord } from './record';

export interface Destination {
  readonly name: string;
  readonly settings: TargetSettings;
}

/**
 * The settings by which one name can come to mean another machine or disk. It is a digest, since a
 * command prefix may hold a secret.
 */
export function routeOf(settings: TargetSettings, engine: string): string {
  const { kind, host, command, workDir } = settings;
  const parts = [
    kind,
    host,
    command,
    workDir,
    engine === 'molpro' ? settings.molproArgs : undefined,
  ];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}

/** What has changed about a record's target, if that is this one. */
export function routeChanges(
  { target, route, engine }: RunRecord,
  now: Destination | undefined,
): string[] {
  if (!now || now.name !== target || route === undefined) return [];
  if (route === routeOf(now.settings, engine)) return [];
  return [`the host, command, workDir or molproArgs of the target ${target}`];
}
