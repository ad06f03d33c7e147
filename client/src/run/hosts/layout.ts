// Turns the checked hosts into the run's parts, the engine's set-ups and the record's environment.
import { posix } from 'node:path';
import { groupBy } from '#common/lists';
import type { Environment, QualityWarning } from '#common/record';
import { listed } from '#common/words';
import { shortDigest } from '#common/plan/fingerprint';
import type { HostSetup, Lun } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import type { CheckedHost, PreflightResult } from '../preflight';
import { describeDevices, describeLuns, listCacheWarnings } from '../preflight/paths';
import type { Probe } from '../targets/target';
import type { HostPart } from './parts';

/** From this offset on, the hosts' logs and the times of shared files no longer line up. */
const CLOCK_WARNING_MS = 30_000;

interface HostLayout {
  readonly setups: readonly HostSetup[];
  readonly parts: readonly HostPart[];
  /** Those of the hosts other than the target, as `LABEL:LUN`. */
  readonly luns: Readonly<Record<string, Lun>>;
  readonly warnings: readonly QualityWarning[];
}

export function layOutHosts(hosts: readonly CheckedHost[], id: string, target: Probe): HostLayout {
  const keys = [target, ...hosts.map(({ probe }) => probe)].map(({ runsKey }) => runsKey);
  const claimedByKernel = new Map<string | undefined, Set<string>>();
  const parts: HostPart[] = [];
  const setups: HostSetup[] = [];
  const otherLuns: Record<string, Lun> = {};
  for (const [index, host] of hosts.entries()) {
    const { login, probe, base, machine, touched, watched, written } = host;
    const { address } = login;
    // No id may begin with another, since a run finds its processes by it.
    const partId = `host${index + 1}-${id}`;
    const sharesTurn = !address.via || keys.indexOf(probe.runsKey) <= index;
    const run = { id: partId, folder: posix.join(probe.runsFolder, partId), base, sharesTurn };
    const bootId = probe.runsKey?.split(' ')[0];
    const claimed = claimedByKernel.get(bootId) ?? new Set();
    claimedByKernel.set(bootId, claimed);
    const luns = describeLuns(touched);
    const common = { address, run, machine, guarded: listGuardedPaths(touched, luns, claimed) };
    const hds = login.hds.map(({ name }) => name);
    parts.push({ ...common, host: probe.host, runsFolder: probe.runsFolder, watched, written });
    setups.push({ ...common, hds, probe: { ...probe, devices: [] }, luns });
    if (!address.via) continue;
    for (const [path, lun] of Object.entries(luns)) otherLuns[`${address.name}:${path}`] = lun;
  }
  return { setups, parts, luns: otherLuns, warnings: listHostWarnings(hosts, target) };
}

/** By how much a host's clock is ahead of the target's. */
export function clockOffsetMs(host: Probe, target: Probe): number | undefined {
  if (host.clockOffsetMs === undefined || target.clockOffsetMs === undefined) return undefined;
  return host.clockOffsetMs - target.clockOffsetMs;
}

/** The target, and in `hosts` one entry for each hd. */
export function describeEnvironment(checked: PreflightResult): Environment {
  const hosts = checked.hosts.flatMap((host) =>
    host.login.hds.map(({ name, system }) => ({
      name,
      system,
      ...describeMachine(host),
      workDir: host.base,
      engineVersion: new Map(Object.entries(host.probe.programs)).get(checked.choice.engine.name)
        ?.version,
      clockOffsetMs: host.login.address.via ? clockOffsetMs(host.probe, checked.probe) : 0,
    })),
  );
  return { ...describeMachine(checked), ...(hosts.length > 0 && { hosts }) };
}

export function describeMachine({
  probe,
  machine,
  touched,
}: Pick<CheckedHost, 'probe' | 'machine' | 'touched'>): Environment {
  const { host, os, cpus, memory, platform } = probe;
  // Other systems have no id of their own, and macOS changes its name with the network.
  const digest = platform === 'linux' ? shortDigest(machine) : undefined;
  return { host, os, cpus, memory, machine: digest, devices: describeDevices(touched) };
}

/** A warning that applies to several hosts is given once, with all their names. */
function listHostWarnings(hosts: readonly CheckedHost[], target: Probe): QualityWarning[] {
  const others = hosts.filter((host) => host.login.address.via);
  const all = others.flatMap(({ login, touched, probe }) => {
    const own = listCacheWarnings(touched, probe, 'host');
    const offset = clockOffsetMs(probe, target) ?? 0;
    if (Math.abs(offset) >= CLOCK_WARNING_MS) {
      const how = `${Math.round(Math.abs(offset) / 1000)} s ${offset > 0 ? 'ahead of' : 'behind'}`;
      const message = `The clock is ${how} the target's, so times in logs and on shared files disagree. Synchronise the clocks, for example with NTP.`;
      own.push({ code: 'clock-offset', message });
    }
    return own.map((warning) => ({ ...warning, names: login.hds.map(({ name }) => name) }));
  });
  return [...groupBy(all, ({ message }) => message)].map(([message, same]) => ({
    code: same[0]?.code ?? '',
    message: `On ${listed(same.flatMap(({ names }) => names))}: ${message}`,
  }));
}
