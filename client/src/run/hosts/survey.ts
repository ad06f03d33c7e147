// Looks at every host of a profile at once. One that does not answer is part of the result.
import { dirname } from 'node:path';
import { Preflight, type Sight } from '../preflight';
import { refusal, spanOf, type Job } from '../job';
import { probeOf, targetAt } from '../targets';
import { TargetError, type Probe, type Target } from '../targets/target';
import { settleUnheard } from './parts';
import { Placement } from '#languages/vdbench/placement';
import { jobAt, sitesOf, type Site } from './sites';

export interface Seen extends Sight {
  readonly site: Site;
  /** The labels of its hds, or else the target's name. */
  readonly name: string;
  readonly probe: Probe;
  /** Where relative paths start. */
  readonly base: string;
  readonly preflight: Preflight;
}

export interface Unseen {
  readonly site: Site;
  readonly name: string;
  readonly error: TargetError;
}

/** The target, and then the other hosts in the profile's order. */
export type Survey = readonly [Seen, ...(Seen | Unseen)[]];

export function isSeen(entry: Seen | Unseen): entry is Seen {
  return 'probe' in entry;
}

/** Keeps each machine's consents from one look to the next. */
export class Surveyor {
  readonly placement: Placement;
  readonly #job: Job;
  readonly #sites: readonly Site[];
  readonly #preflights = new Map<string, Preflight>();

  constructor(job: Job, target: Target, probe: Probe) {
    this.placement = new Placement(job);
    this.#job = job;
    const other = this.placement.hds.find(({ isTarget }) => !isTarget);
    if (other && probe.platform !== 'linux') {
      const message = `hd=${other.name} is another host, which only a Linux target can reach. Attach one of the hosts as the target.`;
      throw refusal('other-hosts', message, spanOf(job.plan, 'hd', other.name, 'system'));
    }
    this.#sites = sitesOf(job, this.placement, target.address, probe);
  }

  /** Without `mayExecute`, no program that only the profile names is started. */
  async survey(mayExecute: boolean): Promise<Survey> {
    const [target, ...others] = await Promise.all(
      this.#sites.map((site) => this.#lookAt(site, mayExecute)),
    );
    if (target && isSeen(target)) return [target, ...others];
    throw target?.error;
  }

  async #lookAt(site: Site, mayExecute: boolean): Promise<Seen | Unseen> {
    const { address, hds, unvetted } = site;
    const name = hds.map((hd) => hd.name).join(', ') || address.name;
    try {
      const target = targetAt(address);
      const isHeldBack = unvetted !== undefined && !mayExecute;
      const probe = await (isHeldBack ? probeWithout(site, unvetted) : probeOf(target));
      await settleUnheard(probe);
      const base = probe.workDir ?? dirname(this.#job.plan.file);
      const key = `${this.#sites.indexOf(site)} ${base}`;
      const preflight =
        this.#preflights.get(key) ??
        new Preflight(jobAt(this.#job, this.placement, site), target, base);
      this.#preflights.set(key, preflight);
      return { site, name, probe, base, preflight, ...(await preflight.see()) };
    } catch (error) {
      if (error instanceof TargetError) return { site, name, error };
      throw error;
    }
  }
}

/** The launcher is only looked for. If it is there, the probe has it without a version. */
async function probeWithout({ address }: Site, launcher: string): Promise<Probe> {
  const target = targetAt({ ...address, settings: { ...address.settings, vdbench: '/' } });
  const [probe, { facts }] = await Promise.all([
    target.probe(),
    target.inspect('/', [{ path: launcher, willWrite: false }]),
  ]);
  const vdbench = facts[0]?.kind === 'file' ? { path: launcher, version: undefined } : undefined;
  return { ...probe, programs: { ...probe.programs, vdbench } };
}
