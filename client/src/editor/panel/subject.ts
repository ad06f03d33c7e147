// From the ids that the panel is asked to show, to the records as they are at this moment.
import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Parameters } from '#common/plan';
import { newestFirst } from '#common/record';
import { grouped } from '#common/words';
import { measuredBy } from '#report/figures';
import { buildTimeSeries } from '#report/model/pointViews';
import type { LiveView } from '#report/model/view';
import { nameSides } from '#report/runEntry';
import { progressText } from '#report/text/record';
import type { Side } from '#results/compare/comparison';
import { findSide } from '#results/compare/sides';
import type { RdResult } from '#results/match';
import { withQualityWarnings } from '#results/quality';
import { Store, type StoredRecord } from '#results/store';
import { readFileStamps } from '#results/store/recordFiles';
import type { Runs } from '../running/runs';

/** What the panel shows: one side, two in comparison with A first, or more together. */
export interface PanelSubject {
  readonly store: Store;
  readonly sides: readonly SubjectSide[];
  /** The rd to begin with. */
  readonly rd?: string | undefined;
  readonly sweep?: readonly ImportedPosition[] | undefined;
}

/** An imported point has no loops of its own. It gets them from the profile that it matches. */
type ImportedPosition = z.infer<typeof POSITION>;

interface SubjectSide {
  /** Absent where the side is one result, whether or not that has a label. */
  readonly label?: string | undefined;
  readonly ids: readonly string[];
}

/** These are sent each second. */
const MOST_LIVE_INTERVALS = 6000;

const POSITION = z.object({
  id: z.string(),
  fingerprint: z.string(),
  loops: z.record(z.string(), z.union([z.string(), z.number()])),
  /** The profile's, which tell which of the loops is the load of a curve. */
  parameters: z.custom<Parameters>((value) => typeof value === 'object'),
});

const SAVED = z.object({
  generation: z.number(),
  subject: z.object({
    root: z.string(),
    sides: z.array(z.object({ label: z.optional(z.string()), ids: z.array(z.string()) })),
    rd: z.optional(z.string()),
    sweep: z.optional(z.array(POSITION)),
  }),
});

export function toSavedSubject({ store, ...rest }: PanelSubject): object {
  return { root: store.root, ...rest };
}

/** Absent where the page had saved nothing yet. */
export function parseSavedSubject(
  state: unknown,
): { generation: number; subject: PanelSubject } | undefined {
  const saved = SAVED.safeParse(state).data;
  if (!saved) return undefined;
  const { root, ...rest } = saved.subject;
  return { generation: saved.generation, subject: { store: new Store(root), ...rest } };
}

/** Absent where all of the results still exist. */
export function describeDeleted(store: Store, ids: readonly string[]): string | undefined {
  const count = ids.filter((id) => isDeleted(store, id)).length;
  if (count === 0) return undefined;
  if (count === ids.length) return 'All results that were shown here have been deleted.';
  const rest = count === 1 ? 'has been deleted. It is' : 'have been deleted. They are';
  return `${grouped(count)} of the ${grouped(ids.length)} results that were shown here ${rest} no longer included in the figures.`;
}

export function toSubjectSide({ name, records }: Side): SubjectSide {
  const label = records.some((record) => record.label === name) ? name : undefined;
  return { label, ids: records.map(({ id }) => id) };
}

export function listImportedPositions({ measurements }: RdResult): ImportedPosition[] {
  return measurements
    .filter(({ record, point }) => record.imported && Object.keys(point.loops).length > 0)
    .map(({ record: { id }, point: { fingerprint, loops, parameters } }) => ({
      id,
      fingerprint,
      loops,
      parameters,
    }));
}

/** Changes when one of the subject's own records does, or finishes a point. */
export function recordsVersion({ store, sides }: PanelSubject, runs: Runs): string {
  return sides
    .flatMap(({ ids }) => ids)
    .map((id) => `${readFileStamps(store.folderOf(id))} ${runs.get(id)?.finished.length}`)
    .join();
}

export function resolveSides({ store, sides, sweep = [] }: PanelSubject, runs: Runs): Side[] {
  const hasLabels = sides.some(({ label }) => label !== undefined);
  const all = hasLabels || sides.length > 1 ? store.list().records : [];
  const current = followLabels(sides, all).map(({ label, ids }) => {
    const records = ids
      .flatMap((id) => store.get(id) ?? [])
      .map((record) => withPositions(withFinishedPoints(record, runs), sweep))
      .toSorted(newestFirst);
    if (!records[0]) {
      const name = label === undefined ? ids[0] : `with the label "${label}"`;
      const fate = ids.every((id) => isDeleted(store, id)) ? 'has been deleted' : 'cannot be read';
      throw new Error(`The result ${name} ${fate}. Choose another result in the Results view.`);
    }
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

/** The files of a sweep get one name, since only points from one source share a chart. */
function withPositions(record: StoredRecord, sweep: readonly ImportedPosition[]): StoredRecord {
  const own = sweep.filter(({ id }) => id === record.id);
  if (own.length === 0 || !record.imported) return record;
  const files = new Set(sweep.map(({ id }) => id)).size;
  return {
    ...record,
    imported: files > 1 ? { ...record.imported, from: `${files} files` } : record.imported,
    points: record.points.map((point) => {
      const { loops, parameters } =
        own.find(({ fingerprint }) => fingerprint === point.fingerprint) ?? point;
      return { ...point, loops, parameters };
    }),
  };
}

function isDeleted(store: Store, id: string): boolean {
  return !existsSync(store.folderOf(id));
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
