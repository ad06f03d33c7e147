// Finds the results that belong to a plan. They follow its parameters, not its lines or names.
import { posix } from 'node:path';
import { groupedBy } from '../../../server/src/common/lists';
import { fingerprint, identitiesOf, type Plan, type Run } from '../../../server/src/plan';
import { changesBetween } from './changes';
import type { Metrics, Point, RunRecord } from './record';
import { routeChanges, type Destination } from './route';
import { asSmokeTest } from './smoke';

/** From the most telling to the least. A lesser result never replaces a better one. */
const STANDINGS = ['full', 'of-unfinished-run', 'smoke', 'partial'] as const;

export interface Measurement {
  readonly record: RunRecord;
  readonly point: Point;
  readonly standing: (typeof STANDINGS)[number];
  /** The planned run that it measured. Absent for a stale one. */
  readonly run?: Run;
}

export interface RdResult {
  readonly rd: string;
  /** In the order of the runs, and all from one engine on one target. */
  readonly measurements: readonly Measurement[];
  /** The one that speaks for them all, as to engine, target and age. */
  readonly lead: Measurement;
  readonly plannedPoints: number;
  /** What has changed since. Present only where the result is stale. */
  readonly changes?: readonly string[];
}

export interface Viewpoint {
  /** As a record would name the profile. */
  readonly profile: string;
  /** The attached target, whose results are preferred to equally good ones from elsewhere. */
  readonly target: Destination | undefined;
}

export type Section = 'sd' | 'wd' | 'fsd' | 'fwd';

/** The last result of each rd that has one. `records` come newest first. */
export function resultsOf(
  plan: Plan,
  records: readonly RunRecord[],
  viewpoint: Viewpoint,
): RdResult[] {
  const all = measurementsIn(records, viewpoint);
  if (all.length === 0) return [];
  const valid = all.filter(({ record }) => routeChanges(record, viewpoint.target).length === 0);
  const byFingerprint = groupedBy(valid, ({ point }) => point.fingerprint);
  const own = all.filter(({ record }) => record.profile === viewpoint.profile);
  const byName = groupedBy(own, ({ point }) => point.rd ?? point.name);
  const planned = plan.runs.filter(({ kind }) => kind === 'measure');
  return [...groupedBy(planned, ({ definition }) => definition)].flatMap(([rd, runs]) => {
    const current = currentResult(rd, runs, byFingerprint, viewpoint);
    if (current && isWhole(current.lead)) return current;
    const stale = staleResult(rd, runs, byName.get(rd) ?? [], viewpoint);
    // An old smoke test fits any duration, and must not come back when only that is edited.
    const isOutdone =
      stale &&
      current &&
      isWhole(stale.lead) &&
      stale.lead.record.startedAt > current.lead.record.startedAt;
    return (isOutdone ? stale : (current ?? stale)) ?? [];
  });
}

function isWhole({ standing }: Measurement): boolean {
  return standing === 'full' || standing === 'of-unfinished-run';
}

/** One definition's share of a measurement, under whatever name it had then. */
export function metricsFor(
  { point, run }: Measurement,
  section: Section,
  name: string,
): Metrics | undefined {
  const then = identitiesOf(point.parameters)[section];
  const now = run ? identitiesOf(run.parameters)[section] : then;
  const alike = (identities: Map<string, string>): string[] =>
    [...identities].filter(([, identity]) => identity === now.get(name)).map(([other]) => other);
  const namesThen = alike(then);
  const nameThen = namesThen.includes(name) ? name : namesThen[alike(now).indexOf(name)];
  if (nameThen === undefined) return undefined;
  if (then.size === 1) return point.metrics;
  const parts = section.endsWith('wd') ? point.workloads : point.storage;
  return parts && Object.hasOwn(parts, nameThen) ? parts[nameThen] : undefined;
}

/** A relative lun is another file in another folder, so only the profile's neighbours count. */
function measurementsIn(records: readonly RunRecord[], { profile }: Viewpoint): Measurement[] {
  const finished = new Set<string>();
  for (const { id, status, resumes } of records) {
    if (status === 'completed') finished.add(id);
    if (finished.has(id) && resumes !== undefined) finished.add(resumes);
  }
  const standingOf = (record: RunRecord, point: Point): Measurement['standing'] => {
    if (!point.complete) return 'partial';
    if (record.request.smoke) return 'smoke';
    return finished.has(record.id) ? 'full' : 'of-unfinished-run';
  };
  return records
    .filter((record) => posix.dirname(record.profile) === posix.dirname(profile))
    .flatMap((record) =>
      record.points
        .filter(({ kind, metrics }) => kind === 'measure' && metrics.iops !== undefined)
        .toReversed()
        .map((point) => ({ record, point, standing: standingOf(record, point) })),
    );
}

function currentResult(
  rd: string,
  runs: readonly Run[],
  byFingerprint: ReadonlyMap<string, readonly Measurement[]>,
  viewpoint: Viewpoint,
): RdResult | undefined {
  const candidates = runs.map((run) => {
    const shortened = byFingerprint.get(fingerprint(asSmokeTest(run.parameters))) ?? [];
    const smokeTests = shortened.filter(({ record }) => record.request.smoke);
    const exact = byFingerprint.get(run.fingerprint) ?? [];
    return [...exact, ...smokeTests].map((measurement) => ({ ...measurement, run }));
  });
  const lead = bestOf(candidates.flat(), rd, viewpoint);
  if (!lead) return undefined;
  // Points from two machines or two engines do not make one curve.
  const isComparable = ({ record }: Measurement): boolean =>
    (['target', 'route', 'engine'] as const).every((key) => record[key] === lead.record[key]);
  const measurements = candidates.flatMap(
    (ofRun) => bestOf(ofRun.filter(isComparable), rd, viewpoint) ?? [],
  );
  return { rd, measurements, lead, plannedPoints: runs.length };
}

function staleResult(
  rd: string,
  runs: readonly Run[],
  namesakes: readonly Measurement[],
  viewpoint: Viewpoint,
): RdResult | undefined {
  const lead = bestOf(namesakes, rd, viewpoint);
  if (!lead) return undefined;
  const measurements = namesakes
    .filter(({ record, point }) => record === lead.record && point.repeat === lead.point.repeat)
    .toReversed();
  const changes = measurements.flatMap(({ point }, index) => {
    const loops = JSON.stringify([point.name, point.loops]);
    const run = runs.find((other) => JSON.stringify([other.rd, other.loops]) === loops);
    const { parameters } = run ?? runs[index] ?? point;
    const now = lead.record.request.smoke ? asSmokeTest(parameters) : parameters;
    return changesBetween(point.parameters, now);
  });
  const plannedPoints = measurements.length;
  return {
    rd,
    measurements,
    lead,
    plannedPoints,
    changes: [...new Set([...changes, ...routeChanges(lead.record, viewpoint.target)])],
  };
}

function bestOf<T extends Measurement>(
  candidates: readonly T[],
  rd: string,
  { profile, target }: Viewpoint,
): T | undefined {
  // Of two rds that do the same, such as `before` and `after`, each keeps its own result.
  const isOwn = ({ record, point }: T): number =>
    Number(record.profile === profile && point.rd === rd);
  const isAttached = ({ record }: T): number => Number(record.target === target?.name);
  return candidates.toSorted(
    (a, b) =>
      STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing) ||
      isAttached(b) - isAttached(a) ||
      isOwn(b) - isOwn(a) ||
      b.record.startedAt.localeCompare(a.record.startedAt),
  )[0];
}
