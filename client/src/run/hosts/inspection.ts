// Looks at every host of a profile at once. One that does not answer is part of the result.
import { dirname } from 'node:path';
import { PathChecker, type PathInspection } from '../preflight/paths';
import { refusal, findSpan, type Job } from '../job';
import { probeTarget, createTarget } from '../targets';
import { TargetError, type Probe, type Target } from '../targets/target';
import { retryUnclosedParts } from './parts';
import { Placement } from '#languages/vdbench/placement';
import { jobForLogin, listLogins, type HostLogin } from './logins';

export interface InspectedHost extends PathInspection {
  readonly login: HostLogin;
  /** The labels of its hds, or else the target's name. */
  readonly name: string;
  readonly probe: Probe;
  /** Where relative paths start. */
  readonly base: string;
  readonly preflight: PathChecker;
}

export interface UnreachableHost {
  readonly login: HostLogin;
  readonly name: string;
  readonly error: TargetError;
}

/** The target, and then the other hosts in the profile's order. */
export type HostInspections = readonly [InspectedHost, ...(InspectedHost | UnreachableHost)[]];

export function isReachable(entry: InspectedHost | UnreachableHost): entry is InspectedHost {
  return 'probe' in entry;
}

/** Keeps each machine's consents from one look to the next. */
export class HostInspector {
  readonly placement: Placement;
  readonly #job: Job;
  readonly #logins: readonly HostLogin[];
  readonly #preflights = new Map<string, PathChecker>();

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
  async inspectAll(mayExecute: boolean): Promise<HostInspections> {
    const [target, ...others] = await Promise.all(
      this.#logins.map((login) => this.#lookAt(login, mayExecute)),
    );
    if (target && isReachable(target)) return [target, ...others];
    throw target?.error;
  }

  async #lookAt(login: HostLogin, mayExecute: boolean): Promise<InspectedHost | UnreachableHost> {
    const { address, hds, untrustedLauncher } = login;
    const name = hds.map((hd) => hd.name).join(', ') || address.name;
    try {
      const target = createTarget(address);
      const isHeldBack = untrustedLauncher !== undefined && !mayExecute;
      const probe = await (isHeldBack
        ? probeWithoutLauncher(login, untrustedLauncher)
        : probeTarget(target));
      await retryUnclosedParts(probe);
      const base = probe.workDir ?? dirname(this.#job.plan.file);
      const key = `${this.#logins.indexOf(login)} ${base}`;
      const preflight =
        this.#preflights.get(key) ??
        new PathChecker(jobForLogin(this.#job, this.placement, login), target, base);
      this.#preflights.set(key, preflight);
      return { login, name, probe, base, preflight, ...(await preflight.inspect()) };
    } catch (error) {
      if (error instanceof TargetError) return { login, name, error };
      throw error;
    }
  }
}

/** The launcher is only looked for. If it is there, the probe has it without a version. */
async function probeWithoutLauncher({ address }: HostLogin, launcher: string): Promise<Probe> {
  const target = createTarget({ ...address, settings: { ...address.settings, vdbench: '/' } });
  const [probe, { facts }] = await Promise.all([
    target.probe(),
    target.inspect('/', [{ path: launcher, willWrite: false }]),
  ]);
  const vdbench = facts[0]?.kind === 'file' ? { path: launcher, version: undefined } : undefined;
  return { ...probe, programs: { ...probe.programs, vdbench } };
}
