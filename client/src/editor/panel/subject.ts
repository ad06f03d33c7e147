// From the ids that the panel is asked to show, to the records as they are at this moment.
import { newestFirst } from '#common/record';
import { measuredBy } from '#report/figures';
import { buildTimeSeries } from '#report/model/pointViews';
import type { LiveView } from '#report/model/view';
import { nameSides } from '#report/runEntry';
import { progressText } from '#report/text/record';
import type { Side } from '#results/compare/comparison';
import { findSide } from '#results/compare/sides';
import { withQualityWarnings } from '#results/quality';
import type { Store, StoredRecord } from '#results/store';
import { readFileStamps } from '#results/store/recordFiles';
import type { Runs } from '../running/runs';

/** What the panel shows: one side, two in comparison with A first, or more together. */
export interface PanelSubject {
  readonly store: Store;
  readonly sides: readonly SubjectSide[];
  /** The rd to begin with. */
  readonly rd?: string | undefined;
}

interface SubjectSide {
  /** Absent where the side is one result, whether or not that has a label. */
  readonly label?: string | undefined;
  readonly ids: readonly string[];
}

/** These are sent each second. */
const MOST_LIVE_INTERVALS = 6000;

export function toSubjectSide({ name, records }: Side): SubjectSide {
  const label = records.some((record) => record.label === name) ? name : undefined;
  return { label, ids: records.map(({ id }) => id) };
}

/** Changes when one of the subject's own records does, or finishes a point. */
export function recordsVersion({ store, sides }: PanelSubject, runs: Runs): string {
  return sides
    .flatMap(({ ids }) => ids)
    .map((id) => `${readFileStamps(store.folderOf(id))} ${runs.get(id)?.finished.length}`)
    .join();
}

export function resolveSides({ store, sides }: PanelSubject, runs: Runs): Side[] {
  const hasLabels = sides.some(({ label }) => label !== undefined);
  const all = hasLabels || sides.length > 1 ? store.list().records : [];
  const current = followLabels(sides, all).map(({ label, ids }) => {
    const records = ids
      .flatMap((id) => store.get(id) ?? [])
      .map((record) => withFinishedPoints(record, runs))
      .toSorted(newestFirst);
    if (!records[0])
      throw new Error(
        `The result ${label ?? ids[0]} has been deleted, or cannot be read. Choose another in the Results view.`,
      );
    return { name: label ?? records[0].id, records };
  });
  return nameSides(current, all);
}

export function buildLiveView({ sides }: PanelSubject, runs: Runs): LiveView | undefined {
  const all = sides.flatMap(({ ids }) => ids.flatMap((id) => runs.get(id) ?? []));
  const running = all.find(({ live }) => live) ?? all[0];
  if (!running) return undefined;
  const { live, active } = running;
  const intervalSec = live?.run?.interval ?? 1;
  return {
    progress: live ? progressText(active.setup, live) : 'waiting for figures',
    source: measuredBy(active.record),
    series: buildTimeSeries(live?.intervals ?? [], { intervalSec, most: MOST_LIVE_INTERVALS }),
  };
}

/** A run of the shown profile that began after its charts were opened. The panel changes to it. */
export function findRerun(
  { store, sides }: PanelSubject,
  runs: Runs,
  { path, since }: { path?: string | undefined; since: string },
): PanelSubject | undefined {
  const record = runs
    .of(path)
    .map(({ active }) => active.record)
    .find(({ startedAt }) => startedAt > since);
  if (!record || sides.length > 1 || sides[0]?.ids.includes(record.id)) return undefined;
  const resumed = sides[0]?.ids.includes(record.resumes ?? '') ? sides[0].ids : [];
  return { store, sides: [{ ids: [record.id, ...resumed] }] };
}

/**
 * A label stands for the runs that have it now. If no run has it, or only runs of another side, the
 * side takes its own runs' new label. Sides that would then share runs keep the runs that they had.
 */
function followLabels(sides: readonly SubjectSide[], all: readonly StoredRecord[]): SubjectSide[] {
  const owners = new Map(sides.flatMap((side) => side.ids.map((id) => [id, side] as const)));
  const followed = sides.map((side) => {
    if (side.label === undefined) return side;
    const member =
      all.find(({ id, label }) => label === side.label && (owners.get(id) ?? side) === side) ??
      all.find(({ id }) => owners.get(id) === side);
    return member ? toSubjectSide(findSide(member, all)) : side;
  });
  const ids = followed.flatMap((side) => side.ids);
  return new Set(ids).size === ids.length ? followed : sides.map((side) => ({ ids: side.ids }));
}

/** A record gets its points only when its run ends, so the finished ones are added here. */
function withFinishedPoints(record: StoredRecord, runs: Runs): StoredRecord {
  const finished = record.status === 'running' && runs.get(record.id)?.finished;
  if (!finished) return record;
  return {
    ...record,
    points: withQualityWarnings({ ...record, status: 'completed', points: finished }).points,
  };
}
