// Probes and inspects every host of a profile in parallel, and finds the disks and files they share.
import { dirname, posix } from 'node:path';
import { Placement } from '#languages/vdbench/placement';
import { listed } from '#common/words';
import { findSpan, refusal, refuseIfAny, type Job } from '../job';
import { PathChecker, type PathInspection } from '../preflight/paths';
import { createTarget, probeTarget } from '../targets';
import {
  TargetError,
  type Probe,
  type Target,
  type BlockDevice,
  type PathFacts,
} from '../targets/target';
import { jobForLogin, listLogins, type HostLogin } from './logins';
import { retryUnclosedParts } from './parts';

export interface InspectedHost extends PathInspection {
  readonly login: HostLogin;
  /** The labels of its hds, or else the target's name. */
  readonly name: string;
  readonly probe: Probe;
  /** Where relative paths start. */
  readonly base: string;
  readonly checker: PathChecker;
}

export interface UnreachableHost extends Pick<InspectedHost, 'login' | 'name'> {
  readonly error: TargetError;
}

/** The target, and then the other hosts in the profile's order. */
export type HostInspections = readonly [InspectedHost, ...(InspectedHost | UnreachableHost)[]];

/** Called after each inspection of the hosts, before anything is refused or asked. */
export type ShowHosts = (inspections: HostInspections) => Promise<void> | void;

export function isReachable(entry: InspectedHost | UnreachableHost): entry is InspectedHost {
  return 'probe' in entry;
}

/** Keeps each machine's `PathChecker`, and so its consents, from one inspection to the next. */
export class HostInspector {
  readonly placement: Placement;
  readonly #job: Job;
  readonly #logins: readonly HostLogin[];
  readonly #checkers = new Map<string, PathChecker>();

  constructor(job: Job, target: Target, probe: Probe) {
    this.placement = new Placement(job);
    this.#job = job;
    const other = this.placement.hds.find(({ isTarget }) => !isTarget);
    if (other && probe.platform !== 'linux') {
      const message = `hd=${other.name} is another host, which only a Linux target can reach. Attach one of the hosts as the target.`;
      throw refusal('other-hosts', message, findSpan(job.plan, 'hd', other.name, 'system'));
    }
    this.#logins = listLogins(job, this.placement, target.address, probe);
  }

  /** Without `mayExecute`, no program that only the profile names is started. */
  async inspectAll(
    mayExecute: boolean,
    show: ShowHosts,
  ): Promise<[InspectedHost, ...InspectedHost[]]> {
    const [target, ...others] = await Promise.all(
      this.#logins.map((login) => this.#inspect(login, mayExecute)),
    );
    if (!target || !isReachable(target)) throw target?.error;
    if (this.placement.hasOtherHosts) await show([target, ...others]);
    const problems = others.flatMap((host) => {
      if (isReachable(host)) return [];
      const span = findSpan(this.#job.plan, 'hd', host.login.hds[0]?.name ?? '', 'system');
      return { code: host.error.code, message: `hd=${host.name}: ${host.error.message}`, span };
    });
    refuseIfAny(problems);
    return [target, ...others.filter(isReachable)];
  }

  async #inspect(login: HostLogin, mayExecute: boolean): Promise<InspectedHost | UnreachableHost> {
    const { address, hds, untrustedLauncher } = login;
    const name = hds.map((hd) => hd.name).join(', ') || address.name;
    try {
      const target = createTarget(address);
      const probe = await (untrustedLauncher !== undefined && !mayExecute
        ? probeWithoutLauncher(login, untrustedLauncher)
        : probeTarget(target));
      await retryUnclosedParts(probe);
      const base = probe.workDir ?? dirname(this.#job.plan.file);
      const key = `${this.#logins.indexOf(login)} ${base}`;
      const checker =
        this.#checkers.get(key) ??
        new PathChecker(jobForLogin(this.#job, this.placement, login), target, base);
      this.#checkers.set(key, checker);
      return { login, name, probe, base, checker, ...(await checker.inspect()) };
    } catch (error) {
      if (error instanceof TargetError) return { login, name, error };
      throw error;
    }
  }
}

/** Does not start the launcher. If that file exists, the probe lists it without a version. */
async function probeWithoutLauncher({ address }: HostLogin, launcher: string): Promise<Probe> {
  const target = createTarget({ ...address, settings: { ...address.settings, vdbench: '/' } });
  const [probe, { facts }] = await Promise.all([
    target.probe(),
    target.inspect('/', [{ path: launcher, willWrite: false }]),
  ]);
  const vdbench = facts[0]?.kind === 'file' ? { path: launcher, version: undefined } : undefined;
  return { ...probe, programs: { ...probe.programs, vdbench } };
}

/** A disk that is idle on one host can be mounted on the next. This adds such uses, by WWID. */
export function withUsesElsewhere(
  inspection: PathInspection,
  others: readonly InspectedHost[],
): PathInspection {
  const touched = inspection.touched.map(({ use, facts }) => {
    const elsewhere = others.flatMap(({ name, probe }) =>
      withoutOwnMaps(probe.devices.filter((device) => isSameDevice(device, facts.device)))
        .filter(({ uses }) => uses.length > 0)
        .map(({ path, uses }) => `${name} has the same disk as ${path}, where ${listed(uses)}`),
    );
    const uncheckedElsewhere = others
      .filter(({ probe }) => probe.devices.some((device) => isSameDevice(device, facts.device)))
      .flatMap(({ name, probe }) =>
        (probe.unchecked ?? []).map((text) => `On ${name}, which has the same disk: ${text}`),
      );
    const unchecked = [...(facts.unchecked ?? []), ...uncheckedElsewhere];
    return { use, facts: { ...facts, uses: [...facts.uses, ...elsewhere], unchecked } };
  });
  return { ...inspection, touched };
}

/** The other machines whose part of the run reaches the same disk or file. */
export function findSharingHosts(facts: PathFacts, others: readonly InspectedHost[]): string[] {
  const isSame = (other: PathFacts): boolean =>
    other.device
      ? isSameDevice(other.device, facts.device)
      : other.stamp !== '' && other.stamp === facts.stamp;
  return others
    .filter(({ touched }) => touched.some((entry) => isSame(entry.facts)))
    .map(({ name }) => name);
}

/** The paths to a disk are always held by its multipath map. Only what uses the map counts. */
function withoutOwnMaps(namesOfOneDisk: readonly BlockDevice[]): BlockDevice[] {
  const holdings = namesOfOneDisk
    .filter(({ serial }) => serial?.startsWith('mpath-'))
    .map(({ path }) => `it is held by ${posix.basename(path)}`);
  return namesOfOneDisk.map((device) => ({
    ...device,
    uses: device.uses.filter((use) => !holdings.includes(use)),
  }));
}

function isSameDevice(one: BlockDevice, other: BlockDevice | undefined): boolean {
  if (one.serial === undefined || other?.serial === undefined) return false;
  const isSameDisk = normalizeWwid(one.serial) === normalizeWwid(other.serial);
  return isSameDisk && one.partition === other.partition && one.size === other.size;
}

/** A multipath map spells the WWID of its paths in a way of its own. */
function normalizeWwid(serial: string): string {
  return serial.replace(/^(naa\.|mpath-3)/, '');
}
