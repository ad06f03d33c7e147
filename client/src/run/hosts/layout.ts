// From cleared hosts to what the engine is told of them, and what the record says of them.
import { groupedBy } from '#common/lists';
import type { QualityWarning } from '#common/record';
import { posix } from 'node:path';
import { listed } from '#common/words';
import { shortDigest } from '#results/match/identity';
import type { CheckedHost } from '../preflight';
import { describeDevices, describeLuns, listCacheWarnings } from '../preflight/paths';
import type { HostSetup, Lun } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import type { Probe, RunFolder } from '../targets/target';
import type { HostPart } from './parts';
import type { InspectedHost } from './inspection';

/** From here on, the hosts' logs and the times of shared files no longer line up. */
const CLOCK_WARNING_MS = 30_000;

export interface HostLayout {
  readonly setups: readonly HostSetup[];
  readonly parts: readonly HostPart[];
  /** Those of the hosts other than the target, as `LABEL:LUN`. */
  readonly luns: Readonly<Record<string, Lun>>;
  readonly warnings: readonly QualityWarning[];
}

export function layOutHosts(hosts: readonly CheckedHost[], id: string, target: Probe): HostLayout {
  const keys = [target, ...hosts.map(({ probe }) => probe)].map(({ runsKey }) => runsKey);
  const runOf = ({ probe, base, login }: CheckedHost, index: number): RunFolder => {
    // No id may begin with another, since a run finds its processes by it.
    const own = `host${index + 1}-${id}`;
    const sharesTurn = !login.address.via || keys.indexOf(probe.runsKey) <= index;
    return { id: own, folder: posix.join(probe.runsFolder, own), base, sharesTurn };
  };
  const claimedByKernel = new Map<string | undefined, Set<string>>();
  const parts = hosts.map((host, index) => {
    const { login, machine, touched, watched, written, probe } = host;
    const place = { address: login.address, host: probe.host, runsFolder: probe.runsFolder };
    const boot = probe.runsKey?.split(' ')[0];
    const claimed = claimedByKernel.get(boot) ?? new Set();
    claimedByKernel.set(boot, claimed);
    const guarded = listGuardedPaths(touched, describeLuns(touched), claimed);
    return { ...place, run: runOf(host, index), machine, watched, written, guarded };
  });
  const setups = hosts.map((host, index) => ({
    address: host.login.address,
    run: runOf(host, index),
    hds: host.login.hds.map(({ name }) => name),
    machine: host.machine,
    probe: { ...host.probe, devices: [] },
    luns: describeLuns(host.touched),
    guarded: parts[index]?.guarded,
  }));
  const luns = setups
    .filter(({ address }) => address.via)
    .flatMap(({ address, luns: own }) =>
      Object.entries(own).map(([path, lun]) => [`${address.name}:${path}`, lun] as const),
    );
  return {
    setups,
    parts,
    luns: Object.fromEntries(luns),
    warnings: listHostWarnings(hosts, target),
  };
}

/** By how much a host's clock is ahead of the target's. */
export function clockOffsetMs(host: Probe, target: Probe): number | undefined {
  if (host.clockOffsetMs === undefined || target.clockOffsetMs === undefined) return undefined;
  return host.clockOffsetMs - target.clockOffsetMs;
}

/** For `environment.hosts`: one entry for each hd. */
export function describeHosts(
  hosts: readonly InspectedHost[],
  engine: string,
  target: Probe,
): object[] {
  return hosts.flatMap(({ login, probe, machine, touched, base }) =>
    login.hds.map(({ name, system }) => ({
      name,
      system,
      host: probe.host,
      os: probe.os,
      cpus: probe.cpus,
      memory: probe.memory,
      machine: shortDigest(machine),
      workDir: base,
      engineVersion: new Map(Object.entries(probe.programs)).get(engine)?.version,
      clockOffsetMs: login.address.via ? clockOffsetMs(probe, target) : 0,
      devices: describeDevices(touched),
    })),
  );
}

/** What holds for several hosts is said once. */
function listHostWarnings(hosts: readonly CheckedHost[], target: Probe): QualityWarning[] {
  const others = hosts.filter((host) => host.login.address.via);
  const all = others.flatMap(({ login, touched, probe }) => {
    const own = listCacheWarnings(touched, probe, 'host');
    const offset = clockOffsetMs(probe, target) ?? 0;
    if (Math.abs(offset) >= CLOCK_WARNING_MS) {
      const how = `${Math.round(Math.abs(offset) / 1000)} s ${offset > 0 ? 'ahead of' : 'behind'}`;
      const message = `The clock is ${how} the target's, so times in logs and on shared files disagree.`;
      own.push({ code: 'clock-offset', message });
    }
    return own.map((warning) => ({ ...warning, names: login.hds.map(({ name }) => name) }));
  });
  return [...groupedBy(all, ({ message }) => message)].map(([message, same]) => ({
    code: same[0]?.code ?? '',
    message: `On ${listed(same.flatMap(({ names }) => names))}: ${message}`,
  }));
}
