import { createHash } from 'node:crypto';
import type { Named, Parameters, Settings } from './plan';

/** Equal for runs that do the same, whatever their definitions are called and however ordered. */
export function fingerprint(parameters: Parameters): string {
  const identities = identifyDefinitions(parameters);
  const parts = [
    canonical(parameters.rd),
    canonical(parameters.general ?? {}),
    ...[identities.wd, identities.fwd].map((byName) => [...byName.values()].toSorted()),
    (parameters.hds ?? []).map(canonical).toSorted(),
    (parameters.targets ?? []).map(canonical).toSorted(),
    parameters.base,
    ...(parameters.jobs ? [parameters.jobs.map(identifyJob).toSorted()] : []),
  ];
  return shortDigest(JSON.stringify(parts));
}

/** What a fio job is, apart from its name and the file names that come from that. */
export function identifyJob(job: Named): string {
  return canonical({ ...job, paths: undefined });
}

export function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

type Identities = Readonly<Record<'sd' | 'wd' | 'fsd' | 'fwd', Map<string, string>>>;

/** What each definition of a run is, apart from its name, so that it can be found once renamed. */
export function identifyDefinitions({ sds, wds, fsds = [], fwds = [] }: Parameters): Identities {
  const sd = new Map(sds.map((entry) => [entry.name, canonical(entry)]));
  const fsd = new Map(fsds.map((entry) => [entry.name, canonical(entry)]));
  const wd = new Map(wds.map((entry) => [entry.name, workloadIdentity(entry, 'sds', sd)]));
  const fwd = new Map(fwds.map((entry) => [entry.name, workloadIdentity(entry, 'fsds', fsd)]));
  return { sd, wd, fsd, fwd };
}

function workloadIdentity(workload: Named, key: string, storage: Map<string, string>): string {
  const targets = [workload[key] ?? []].flat().map((name) => storage.get(String(name)) ?? '');
  return canonical({ ...workload, [key]: targets.toSorted() });
}

function canonical(settings: Settings): string {
  const keys = Object.keys(settings).filter((key) => key !== 'name');
  return JSON.stringify(settings, keys.toSorted());
}
