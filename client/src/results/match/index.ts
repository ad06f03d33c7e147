// Finds the results that belong to a plan. They follow its parameters, not its lines or names.
import { posix } from 'node:path';
import { groupBy } from '#common/lists';
import { fingerprint, type Plan, type Run } from '#common/plan';
import { newestFirst, type RunRecord } from '#common/record';
import { adapterFor, adapterForPoint } from '#languages';
import { listChangedSettings } from '#languages/settings';
import { isSameSystem, listRouteChanges, storageChangesSince } from './identity';
import type { AttachedTarget } from './identity';
import { importSeriesKey, interfaceKey } from '../repeats';
import {
  indexMeasurements,
  isWhole,
  LONGEST_TREND,
  indexRecord,
  rankCompleteness,
} from './measurements';
import type { Measurement } from './measurements';

export interface RdResult {
  readonly rd: string;
  /** In the order of the runs, and all from one engine on one target. */
  readonly measurements: readonly Measurement[];
  /** The best of them, whose engine, target and age are shown. */
  readonly lead: Measurement;
  readonly plannedPoints: number;
  /** What has changed since. Present only where the result is stale. */
  readonly changes?: readonly string[];
}

export interface MatchContext {
  /** As a record would name the profile. */
  readonly profile: string;
  /** The attached target, whose results are preferred to equally good ones from elsewhere. */
  readonly target: AttachedTarget | undefined;
  /** Gives the present name of a record's profile, which may have been renamed since. */
  readonly nameOf?: ((record: RunRecord) => string) | undefined;
}

/** What the profile of a record is called now. */
export function presentProfile(
  record: RunRecord,
  { profile, nameOf }: Omit<MatchContext, 'target'>,
): string {
  return record.profile === profile || !nameOf ? record.profile : nameOf(record);
}

/** The last result of each rd that has one. `records` come newest first. */
export function matchResults(
  plan: Plan,
  records: readonly RunRecord[],
  context: MatchContext,
): RdResult[] {
  if (records.length === 0) return [];
  const { byFingerprint, byProfile, imported } = indexMeasurements(records);
  const { tool, smokeTest, adoptImport } = adapterFor(plan);
  const applies = makeApplicabilityTest(context, tool);
  const measurementsOf = (run: Run): Measurement[] => {
    const shortened = byFingerprint.get(fingerprint(smokeTest(run.parameters))) ?? [];
    const smokeTests = shortened.filter(({ record }) => record.request.smoke);
    const imports = adoptImport
      ? (imported.get(tool) ?? []).flatMap((one) => {
          const point = adoptImport(run, one.point);
          return point ? { ...one, point } : [];
        })
      : [];
    return [...(byFingerprint.get(run.fingerprint) ?? []), ...smokeTests, ...imports].filter(
      applies,
    );
  };
  let byName: ReadonlyMap<string, readonly Measurement[]> | undefined;
  const preparations = new Set(
    plan.rdDirectives?.flatMap((own) => (own.isPreparation ? own.rd : [])),
  );
  const planned = plan.runs.filter(
    ({ kind, definition }) => kind === 'measure' && !preparations.has(definition),
  );
  return [...groupBy(planned, ({ definition }) => definition)].flatMap(([rd, runs]) => {
    const current = findCurrentResult(plan, runs, runs.map(measurementsOf), context);
    if (current && (isWhole(current.lead) || current.lead.point.validation?.corruption))
      return current;
    byName ??= groupBy(byProfile.get(context.profile) ?? [], ({ point }) => point.rd ?? point.name);
    const stale = findStaleResult(rd, runs, byName.get(rd) ?? [], context);
    // An old smoke test fits any duration, and must not come back when only that is edited.
    const isSuperseded =
      stale &&
      current &&
      isWhole(stale.lead) &&
      stale.lead.record.startedAt > current.lead.record.startedAt;
    return (isSuperseded ? stale : (current ?? stale)) ?? [];
  });
}

/** The records that make up an imported result, which may be a file for each point of a sweep. */
export function listImportedRecords({ measurements }: RdResult): RunRecord[] {
  return [...new Set(measurements.flatMap(({ record }) => (record.imported ? record : [])))];
}

/** Names the other definition that a point was measured as. A renamed one is no other. */
export function findOrigin(
  { record, point: { rd, name: pointName } }: Pick<Measurement, 'record' | 'point'>,
  { plan, name, ...context }: { plan: Plan; name: string } & Omit<MatchContext, 'target'>,
): string | undefined {
  const title = adapterFor(plan).definitionTitle(rd ?? pointName);
  // An import is already marked as one.
  if (record.imported) return rd === name ? undefined : title;
  const profile = presentProfile(record, context);
  if (profile !== context.profile) return `${title} in ${posix.basename(profile)}`;
  return rd !== name && plan.runs.some(({ definition }) => definition === rd) ? title : undefined;
}

/**
 * A relative lun is another file in another folder, so only the profile's own folder counts, and
 * imports from the language's own tool, whose parameters name their storage.
 */
export function makeApplicabilityTest(
  { profile, target }: MatchContext,
  tool: string,
): (measurement: Pick<Measurement, 'record' | 'point'>) => boolean {
  const folder = posix.dirname(profile);
  const routes = new Map<string, boolean>();
  return ({ record, point }) => {
    if (record.imported) return record.engine === tool;
    if (indexRecord(record).folder !== folder) return false;
    if (record.route === undefined || record.target !== target?.name) return true;
    const key = `${record.route} ${record.access}`;
    const isSame = routes.get(key) ?? listRouteChanges(record, target).length === 0;
    routes.set(key, isSame);
    return isSame && storageChangesSince(record, point, target).length === 0;
  };
}

function findCurrentResult(
  plan: Plan,
  runs: readonly Run[],
  candidates: readonly (readonly Measurement[])[],
  context: MatchContext,
): RdResult | undefined {
  const rd = runs[0]?.definition ?? '';
  const bests = candidates.flatMap((ofRun) => pickBest(ofRun, rd, context) ?? []);
  const lead = pickBest(bests, rd, context);
  if (!lead) return undefined;
  const measurements = runs.flatMap((run, index) => {
    const comparable =
      candidates[index]?.filter((candidate) => isFromSameSystem(candidate, lead.record)) ?? [];
    const best = pickBest(comparable, rd, context);
    if (!best) return [];
    const origin = findOrigin(best, { ...context, plan, name: rd });
    return [{ ...best, run, origin, trend: buildTrend(best, comparable) }];
  });
  return { rd, measurements, lead, plannedPoints: runs.length };
}

/** An import names no target. A tool without loops writes a series of files for one sweep. */
function isFromSameSystem({ record, point }: Measurement, other: RunRecord): boolean {
  if (record.imported && other.imported && adapterForPoint(point).adoptImport)
    return importSeriesKey(record) === importSeriesKey(other);
  if (record.imported || other.imported) return record === other;
  return isSameSystem(record, other, point);
}

function buildTrend(last: Measurement, all: readonly Measurement[]): Measurement[] {
  const trend = [last];
  for (const other of isWhole(last) ? all.slice(all.indexOf(last) + 1) : []) {
    if (trend.length === LONGEST_TREND) break;
    const isAlike = interfaceKey(other.point) === interfaceKey(last.point);
    if (isAlike && isWhole(other) && other.record !== trend[0]?.record) trend.unshift(other);
  }
  return trend;
}

function findStaleResult(
  rd: string,
  runs: readonly Run[],
  namesakes: readonly Measurement[],
  context: MatchContext,
): RdResult | undefined {
  const lead = pickBest(namesakes, rd, context);
  if (!lead) return undefined;
  const measurements = namesakes.filter(({ record }) => record === lead.record).toReversed();
  const changes = measurements.flatMap(({ point }, index) => {
    const loops = JSON.stringify([point.name, point.loops]);
    const run = runs.find((other) => JSON.stringify([other.rd, other.loops]) === loops);
    const { parameters } = run ?? runs[index] ?? point;
    const { smokeTest } = adapterForPoint({ parameters });
    const now = lead.record.request.smoke ? smokeTest(parameters) : parameters;
    return listChangedSettings(point.parameters, now);
  });
  changes.push(
    ...listRouteChanges(lead.record, context.target),
    ...storageChangesSince(lead.record, lead.point, context.target),
  );
  const plannedPoints = measurements.length;
  return { rd, measurements, lead, plannedPoints, changes: [...new Set(changes)] };
}

function pickBest(
  candidates: readonly Measurement[],
  rd: string,
  context: MatchContext,
): Measurement | undefined {
  const { profile, target } = context;
  // Of two rds with equal settings, such as `before` and `after`, each keeps its own result.
  const isOwn = ({ record, point }: Measurement): number =>
    Number(point.rd === rd && presentProfile(record, context) === profile);
  const isNamesake = ({ record, point }: Measurement): number =>
    Number(record.imported !== undefined && point.rd === rd);
  const isAttached = ({ record }: Measurement): number => Number(record.target === target?.name);
  const order = (a: Measurement, b: Measurement): number =>
    rankCompleteness(a) - rankCompleteness(b) ||
    isAttached(b) - isAttached(a) ||
    isOwn(b) - isOwn(a) ||
    newestFirst(a.record, b.record) ||
    isNamesake(b) - isNamesake(a);
  return candidates.reduce(
    (best, next) => (best && order(best, next) <= 0 ? best : next),
    candidates[0],
  );
}
