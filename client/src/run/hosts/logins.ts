// The machines that a profile's hds stand for, how each is reached, and the part of a job on each.
import { groupBy } from '#common/lists';
import { connectionTo } from '#common/targets';
import type { HostSettings } from '#common/targets/kind';
import type { Command, Named, Write } from '#common/plan';
import { spanKey } from '#languages/vdbench/spelling';
import { refusal, findSpan, type Job } from '../job';
import type { Probe, TargetAddress } from '../targets/target';
import type { Hd, Placement } from '#languages/vdbench/placement';

/** No character of such a word is special to ssh or to a shell. */
const SAFE_WORD = /^\w[\w.:@-]*$/;

/** Hidden writes that no sd or fsd has: those of Vdbench's master, and those of its workers. */
const MASTER_WRITES = new Set(['monitor', '*pdm', 'replay']);
const WORKER_WRITES = new Set(['journal', 'replay', 'log', 'showlba']);

/** One account on one machine. */
export interface HostLogin {
  readonly address: TargetAddress;
  readonly hds: readonly Hd[];
  /** A Vdbench launcher that only the profile names. Even a probe of its version needs consent. */
  readonly untrustedLauncher?: string | undefined;
}

/** The target comes first, also where no hd stands for it. */
export function listLogins(
  job: Job,
  placement: Placement,
  target: TargetAddress,
  probe: Probe,
): HostLogin[] {
  const { hds, hasOtherHosts } = placement;
  if (hasOtherHosts) for (const hd of hds) requireSafeWords(hd, job);
  // Vdbench does not log in to its own machine either.
  const ownNames = [probe.host, ...(probe.addresses ?? [])];
  const isOwn = ({ isTarget, system }: Hd): boolean => isTarget || ownNames.includes(system);
  const others = groupBy(
    hds.filter((hd) => !isOwn(hd)),
    (hd) => JSON.stringify([hd.system, hd.user, hd.vdbench, hostSettings(hd, target)]),
  );
  const logins = [...others.values()].flatMap((same) =>
    same.slice(0, 1).map((first) => ({ ...createLogin(first, target, probe), hds: same })),
  );
  return [{ address: target, hds: hds.filter(isOwn) }, ...logins];
}

/** The job with only the paths and the writes of one login. */
export function jobForLogin(job: Job, placement: Placement, login: HostLogin): Job {
  const labels = new Set(login.hds.map(({ name }) => name));
  const isTarget = !login.address.via;
  const { plan } = job;
  if (!placement.hasOtherHosts) return job;

  const spots = placement.listHostPaths(job.runs).filter(({ hd }) => labels.has(hd));
  const byStorage = groupBy(spots, ({ storage }) => storage);
  const pathsOf = (name: string): string[] => byStorage.get(name)?.map(({ path }) => path) ?? [];
  const isHere = ({ name }: Named): boolean => byStorage.has(name);
  const writesHere = ({ name, path }: Write): boolean =>
    pathsOf(name).includes(path) ||
    (isTarget && MASTER_WRITES.has(name)) ||
    (spots.length > 0 && WORKER_WRITES.has(name));
  const runs = job.runs.map((run) => {
    const { sds, fsds, targets } = run.parameters;
    const own = {
      sds: sds.filter(isHere).map((sd) => ({ ...sd, luns: pathsOf(sd.name) })),
      ...(fsds && { fsds: fsds.filter(isHere) }),
      ...(targets && { targets: targets.filter(isHere) }),
    };
    return { ...run, parameters: { ...run.parameters, ...own } };
  });
  return { ...job, runs, plan: { ...plan, writes: plan.writes.filter(writesHere) } };
}

/**
 * Without the command lines by which Vdbench would log in to the hosts, since BenchLens does that
 * itself. With `keepsPrograms`, those stay in which the profile names the program to start.
 */
export function withoutLoginCommands(job: Job, { keepsPrograms }: { keepsPrograms: boolean }): Job {
  const { definitions, commands } = job.plan;
  const hds = definitions.filter(({ section }) => section === 'hd');
  const spans = new Set(hds.flatMap(({ items }) => items.map(({ span }) => spanKey(span))));
  const stays = ({ span, keyword }: Command): boolean =>
    !spans.has(spanKey(span)) ||
    keyword === 'mount' ||
    (keepsPrograms && (keyword === 'vdbench' || keyword === 'master'));
  return { ...job, plan: { ...job.plan, commands: commands.filter(stays) } };
}

function createLogin(hd: Hd, via: TargetAddress, probe: Probe): Omit<HostLogin, 'hds'> {
  const own = hostSettings(hd, via);
  const { settings: theirs } = via;
  const asOnTarget = probe.programs.vdbench?.path ?? theirs.vdbench;
  const named = hd.vdbench === undefined ? undefined : `${hd.vdbench.replace(/\/$/, '')}/vdbench`;
  const settings = {
    kind: 'ssh' as const,
    host: hd.system,
    sudo: own.sudo ?? connectionTo(via).usesSudo,
    sshArgs: [...(hd.user === undefined ? [] : ['-l', hd.user]), ...(own.sshArgs ?? [])],
    workDir: own.workDir ?? (connectionTo(via).isLocal ? undefined : theirs.workDir),
    vdbench: own.vdbench ?? named ?? asOnTarget,
    java: own.java ?? theirs.java,
    fio: own.fio ?? theirs.fio,
  };
  const address = { name: hd.name, settings, via };
  const isTrusted = own.vdbench !== undefined || named === asOnTarget;
  return { address, untrustedLauncher: isTrusted ? undefined : named };
}

function hostSettings({ name, system }: Hd, { settings }: TargetAddress): HostSettings {
  const hosts = new Map(Object.entries(settings.hosts ?? {}));
  return { ...hosts.get('*'), ...hosts.get(system), ...hosts.get(name) };
}

function requireSafeWords({ name, system, user, master }: Hd, { plan }: Job): void {
  for (const [key, word] of Object.entries({ hd: name, system, user, master })) {
    if (word === undefined || SAFE_WORD.test(word)) continue;
    const message = `${key}=${word} would go into a command line. Use only letters, digits and . : @ - in it.`;
    throw refusal('unsupported', message, findSpan(plan, 'hd', name, key));
  }
}
