// Finds the result of a definition in a language with `CustomResults`. It comes from one record.
import { posix } from 'node:path';
import type { Plan } from '#common/plan';
import type { RunRecord } from '#common/record';
import { adapterFor } from '#languages';
import type { PointGroup } from '#languages/adapter';
import { isSameSystem, listRouteChanges, storageChangesSince } from './identity';
import { findOrigin, presentProfile, type MatchContext } from './index';
import type { Measurement } from './measurements';

export interface CustomResult extends PointGroup {
  /** What has changed since. Empty for a result that is current. */
  readonly changes: readonly string[];
  readonly origin: Measurement['origin'];
}

/** `records` come newest first. */
export function findCustomResult(
  plan: Plan,
  name: string,
  records: readonly RunRecord[],
  context: MatchContext,
): CustomResult | undefined {
  const { profile, target } = context;
  const candidates = inSameFolder(records, profile)
    .filter(({ language, imported }) => language === plan.language && !imported)
    .flatMap((record): CustomResult[] => {
      const wanted = { plan, name, isOwnFile: presentProfile(record, context) === profile };
      const { points = [], changes = [] } =
        adapterFor(plan).customResults?.selectPoints(record, wanted) ?? {};
      if (!points[0]) return [];
      const ofTarget = [
        ...listRouteChanges(record, target),
        ...storageChangesSince(record, points[0], target),
      ];
      const origin = findOrigin({ record, point: points[0] }, { ...context, plan, name });
      const group = groupPoints(record, points, records);
      return [{ ...group, origin, changes: [...changes, ...ofTarget] }];
    });
  const isFull = ({ record }: CustomResult): boolean =>
    record.status === 'completed' && !record.request.smoke;
  const isCurrent = ({ changes }: CustomResult): boolean => changes.length === 0;
  const full = candidates.filter((result) => isFull(result) && isCurrent(result));
  // Failing that, the latest that is full or current: an old smoke test does not come back.
  return (
    full.find(({ record }) => record.target === target?.name) ??
    full[0] ??
    candidates.find((result) => isFull(result) || isCurrent(result)) ??
    candidates[0]
  );
}

export function groupPoints(
  record: RunRecord,
  points: PointGroup['points'],
  records: readonly RunRecord[],
): PointGroup {
  const listPeers: PointGroup['listPeers'] = (point) =>
    inSameFolder(records, record.profile)
      .filter((other) => isSameSystem(other, record, point))
      .flatMap((other) => other.points.toReversed());
  return { record, points, listPeers };
}

/** A relative path means other storage in another folder. */
function inSameFolder(records: readonly RunRecord[], profile: string): RunRecord[] {
  return records.filter((record) => posix.dirname(record.profile) === posix.dirname(profile));
}
