import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { listed } from '#common/words';
import type { LoadedConfiguration } from '#common/configuration';
import { connectionTo, type TargetSettings } from '#common/targets';
import { PortableTarget } from './portableTarget';
import { ShellTarget } from './shellTarget';
import { SlurmTarget } from './slurm';
import { TargetError, type Probe, type Target, type TargetAddress } from './target';

export const LOCAL = 'local';

/** `local` always exists. */
export function listTargets({ configuration }: LoadedConfiguration): Map<string, TargetSettings> {
  return new Map([[LOCAL, { kind: 'local' }], ...Object.entries(configuration.targets ?? {})]);
}

/** The target of this name, or else the configured default. */
export function findTarget(configured: LoadedConfiguration, wanted?: string): TargetAddress {
  const { path, configuration } = configured;
  const name = wanted ?? configuration.defaultTarget ?? LOCAL;
  const targets = listTargets(configured);
  const settings = targets.get(name);
  if (settings) return { name, settings, home: path === undefined ? undefined : dirname(path) };
  const message = `There is no target called ${name}. Choose ${listed([...targets.keys()], 'or')}, or add it to "targets" in benchlens.json.`;
  throw new TargetError('unknown-target', message);
}

export function createTarget(address: TargetAddress): Target {
  const { batch, isLocal } = connectionTo(address);
  if (batch) return new SlurmTarget(address, batch);
  const isPortable = isLocal && process.platform !== 'linux';
  return isPortable ? new PortableTarget(address) : new ShellTarget(address);
}

/**
 * On this machine, the Node.js that runs BenchLens runs the built-in engine too, and the free space
 * is that of the folder that the user works in.
 */
export async function probeTarget(target: Target, folder?: string): Promise<Probe> {
  const probe = await target.probe();
  if (!connectionTo(target.address).isLocal) return probe;
  const own = { path: process.execPath, version: process.versions.node };
  const node = target.address.settings.node === undefined ? own : probe.programs.node;
  const space = folder === undefined ? undefined : await statfs(folder).catch(() => undefined);
  const freeBytes = space && space.bavail * space.bsize;
  return { ...probe, programs: { ...probe.programs, node }, freeBytes };
}
