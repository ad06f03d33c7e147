// What a batch job is expected to find at each path. Consent is asked for that, and the job refuses
// the run if it finds anything else. Only what the login node shows can be expected to exist.
import { posix } from 'node:path';
import { adapterFor } from '#languages';
import { refusal, refuseIfAny, type Job } from '../job';
import { activeRuns } from '../lifecycle/active';
import type { PathInspection } from '../preflight/paths';
import { listPathUses, type PathUse } from '../preflight/uses';
import type { PathFacts, Target } from '../targets/target';

/** A node's own file system is assumed, since that has the stricter rule for a large tree. */
const ON_NODE = {
  size: 0,
  stamp: '',
  isReadable: true,
  isWritable: true,
  hasParent: true,
  uses: [],
  fileSystemType: 'xfs',
};

export function refuseUnfitForBatch(
  { plan, runs }: Job,
  target: string,
  isProcedure: boolean,
): void {
  const { listNamedFiles, fileKind } = adapterFor(plan);
  if (listNamedFiles) {
    const message = `A ${fileKind} cannot run on ${target}, because a batch job cannot protect files that the engine itself deletes and creates. Use an ssh target on one of the nodes, or write the workload as a Vdbench profile.`;
    throw refusal('unsupported', message);
  }
  if (isProcedure) {
    const message = `A search or a comparison in turns cannot run on ${target}. Each of its steps would be a batch job of its own, on any node and with new data. Run fixed rates or single runs, and compare their results.`;
    throw refusal('unsupported', message);
  }
  if (runs.some(({ parameters }) => parameters.hds)) {
    const message = `A profile with hd= cannot run on ${target}, since a run is one batch job on one node. Remove its hd= lines and host= settings.`;
    throw refusal(
      'other-hosts',
      message,
      plan.places.find(({ section }) => section === 'hd')?.span,
    );
  }
}

export async function forecastPaths(
  job: Job,
  target: Target,
  base: string,
): Promise<PathInspection> {
  const uses = listPathUses(job);
  const looked = uses.filter(({ role }) => role !== 'scratch');
  // No device of the login node is opened.
  const queries = looked.map(({ path, writes }) => ({
    path,
    willWrite: false,
    mayFill: writes.size > 0,
  }));
  const { machine, facts: seen } = await target.inspect(base, queries);
  const temporary = new Set(activeRuns.all().flatMap(({ batch }) => batch?.newPaths ?? []));
  const touched = uses.map((use) => {
    const realPath = toAbsolute(use.path, base);
    const facts = seen[looked.indexOf(use)];
    if (!facts) return { use, facts: { ...ON_NODE, realPath, kind: 'directory' } as const };
    // An earlier job removes its new data before this one starts.
    const isGone = [realPath, facts.realPath].some((path) => temporary.has(path));
    const isNew = isGone || facts.kind === 'missing' || isEmptyAnchor(use, facts);
    return { use, facts: isNew ? ({ ...ON_NODE, realPath, kind: 'missing' } as const) : facts };
  });
  refuseIfAny(
    touched
      .filter(({ facts }) => isDevice(facts))
      .map(({ use }) => ({
        code: 'unsupported',
        message: `${use.path} is a device. A batch job on ${target.address.name} cannot use devices, because you cannot confirm the device before the node is known. Use a file, or attach the node itself as a target.`,
        span: use.span,
      })),
  );
  return { machine, touched };
}

/** `..` stays, since it may follow a link on the node. */
export function toAbsolute(path: string, base: string): string {
  const parts = (posix.isAbsolute(path) ? path : `${base}/${path}`).split('/');
  return `/${parts.filter((part) => part !== '' && part !== '.').join('/')}`;
}

function isEmptyAnchor({ role }: PathUse, { kind, stamp }: PathFacts): boolean {
  return role === 'anchor' && kind === 'directory' && stamp === '';
}

function isDevice({ kind, realPath }: PathFacts): boolean {
  return kind === 'block' || kind === 'character' || /^\/dev\/(?!shm(\/|$))/.test(realPath);
}
