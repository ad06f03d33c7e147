// The machines that a profile's hds stand for, how each is reached, and the part of a job on each.
import { groupedBy } from '#common/lists';
import type { HostSettings } from '#common/configuration/schema';
import type { Command, Named, Write } from '#common/plan';
import { spanKey } from '#languages/vdbench/spelling';
import { refusal, spanOf, type Job } from '../job';
import type { Probe, TargetAddress } from '../targets/target';
import type { Hd, Placement } from '#languages/vdbench/placement';

/** Neither ssh nor a shell reads anything into such a word. */
const INERT = /^\w[\w.:@-]*$/;

/** Hidden writes that no sd or fsd has: those of Vdbench's master, and those of its workers. */
const OF_MASTER = new Set(['monitor', '*pdm', 'replay']);
const OF_WORKERS = new Set(['journal', 'replay', 'log', 'showlba']);

/** One account on one machine. */
export interface Site {
  readonly address: TargetAddress;
  readonly hds: readonly Hd[];
  /** A Vdbench that only the profile names. Even to ask its version takes consent. */
  readonly unvetted?: string | undefined;
}

/** The target comes first, also where no hd stands for it. */
export function sitesOf(
  job: Job,
  placement: Placement,
  target: TargetAddress,
  probe: Probe,
): Site[] {
  const { hds, hasOtherHosts } = placement;
  if (hasOtherHosts) for (const hd of hds) requireInert(hd, job);
  // Vdbench does not log in to its own machine either.
  const ownNames = [probe.host, ...(probe.addresses ?? [])];
  const isOwn = ({ isTarget, system }: Hd): boolean => isTarget || ownNames.includes(system);
  const others = groupedBy(
    hds.filter((hd) => !isOwn(hd)),
    (hd) => JSON.stringify([hd.system, hd.user, hd.vdbench, settingsOf(hd, target)]),
  );
  const sites = [...others.values()].flatMap((same) =>
    same.slice(0, 1).map((first) => ({ ...routeTo(first, target, probe), hds: same })),
  );
  return [{ address: target, hds: hds.filter(isOwn) }, ...sites];
}

/** The job with only the paths and the writes of one site, and with no commands. */
export function jobAt(job: Job, placement: Placement, site: Site): Job {
  const labels = new Set(site.hds.map(({ name }) => name));
  const isTarget = !site.address.via;
  const plan = { ...job.plan, commands: [] };
  if (!placement.hasOtherHosts) return { ...job, plan };

  const spots = placement.spotsOf(job.runs).filter(({ hd }) => labels.has(hd));
  const byStorage = groupedBy(spots, ({ storage }) => storage);
  const pathsOf = (name: string): string[] => byStorage.get(name)?.map(({ path }) => path) ?? [];
  const isHere = ({ name }: Named): boolean => byStorage.has(name);
  const writesHere = ({ name, path }: Write): boolean =>
    pathsOf(name).includes(path) ||
    (isTarget && OF_MASTER.has(name)) ||
    (spots.length > 0 && OF_WORKERS.has(name));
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
export function withoutLogins(job: Job, { keepsPrograms }: { keepsPrograms: boolean }): Job {
  const { definitions, commands } = job.plan;
  const hds = definitions.filter(({ section }) => section === 'hd');
  const spans = new Set(hds.flatMap(({ items }) => items.map(({ span }) => spanKey(span))));
  const stays = ({ span, keyword }: Command): boolean =>
    !spans.has(spanKey(span)) ||
    keyword === 'mount' ||
    (keepsPrograms && (keyword === 'vdbench' || keyword === 'master'));
  return { ...job, plan: { ...job.plan, commands: commands.filter(stays) } };
}

function routeTo(hd: Hd, via: TargetAddress, probe: Probe): Omit<Site, 'hds'> {
  const own = settingsOf(hd, via);
  const { settings: theirs } = via;
  const asOnTarget = probe.programs.vdbench?.path ?? theirs.vdbench;
  const named = hd.vdbench === undefined ? undefined : `${hd.vdbench.replace(/\/$/, '')}/vdbench`;
  const settings = {
    kind: 'ssh' as const,
    host: hd.system,
    sshArgs: [...(hd.user === undefined ? [] : ['-l', hd.user]), ...(own.sshArgs ?? [])],
    workDir: own.workDir ?? (theirs.kind === 'local' ? undefined : theirs.workDir),
    vdbench: own.vdbench ?? named ?? asOnTarget,
    java: own.java ?? theirs.java,
    fio: own.fio ?? theirs.fio,
  };
  const isVetted = own.vdbench !== undefined || named === asOnTarget;
  return { address: { name: hd.name, settings, via }, unvetted: isVetted ? undefined : named };
}

function settingsOf({ name, system }: Hd, { settings }: TargetAddress): HostSettings {
  const hosts = new Map(Object.entries(settings.hosts ?? {}));
  return { ...hosts.get('*'), ...hosts.get(system), ...hosts.get(name) };
}

function requireInert({ name, system, user, master }: Hd, { plan }: Job): void {
  for (const [key, word] of Object.entries({ hd: name, system, user, master })) {
    if (word === undefined || INERT.test(word)) continue;
    const message = `${key}=${word} would go into a command line. Use only letters, digits and . : @ - in it.`;
    throw refusal('unsupported', message, spanOf(plan, 'hd', name, key));
  }
}
