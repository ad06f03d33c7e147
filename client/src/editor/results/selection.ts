// Finds the runs that a command is meant for, and turns them into what the panel shows.
import { window, workspace } from 'vscode';
import { newestFirst } from '#common/record';
import { adapterFor } from '#languages';
import { runTitle, runOutline } from '#report/runEntry';
import type { Side } from '#results/compare/comparison';
import { findResumeChain, findBaseline, selectSides } from '#results/compare/sides';
import type { StoredRecord } from '#results/store';
import { escapeLabel } from '../messages';
import { toSubjectSide, type PanelSubject } from '../panel/subject';
import { diskPathOf } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Records } from '../records';
import type { Services } from '../services';
import { matchProfileResults } from '../views/annotations';
import { listRuns, type RunNode } from './tree';

/** The view passes the item and the selection. A program passes a record's id or its folder. */
export async function resolveChosenRuns(
  records: Records,
  [item, selection]: readonly unknown[],
  question: string,
): Promise<RunNode[]> {
  const selected = [selection].flat().filter(isRunNode);
  if (isRunNode(item)) return selected.includes(item) ? selected : [item];
  const all = await listAllRuns(records);
  if (typeof item !== 'string') return [await pickRun(all, question)].filter(isRunNode);
  const named = all.find(({ store, record: { id } }) => item === id || item === store.folderOf(id));
  if (!named) throw new Error(`There is no result ${item}. It may have been deleted.`);
  return [named];
}

export async function listAllRuns(records: Records): Promise<RunNode[]> {
  const caches = await records.loadCaches();
  return caches.flatMap(({ store, records: own }) => listRuns(store, own));
}

async function pickRun(runs: readonly RunNode[], title: string): Promise<RunNode | undefined> {
  if (runs.length === 0) throw new Error('There are no such results yet. Run a profile first.');
  const choices = runs.map((run) => ({
    label: escapeLabel(runTitle(run.record)),
    description: escapeLabel(`${profileLabel(run)} · ${runOutline(run.record, run.chain)}`),
    run,
  }));
  return (await window.showQuickPick(choices, { title, matchOnDescription: true }))?.run;
}

function isRunNode(value: unknown): value is RunNode {
  return typeof value === 'object' && value !== null && 'store' in value && 'record' in value;
}

/** Two folders of a workspace may each have a profile of the same name. */
function profileLabel({ store, record }: RunNode): string {
  return record.imported ? record.profile : workspace.asRelativePath(store.profilePath(record));
}

/** A side for each label or result among these runs, the oldest first. */
export async function buildSubject(
  records: Records,
  [first, ...others]: readonly RunNode[],
): Promise<PanelSubject | undefined> {
  if (!first) return undefined;
  const all = await listStoreRecords(records, first, others);
  const chosen = [first, ...others].map(({ record }) => record).toSorted(oldestFirst);
  return { store: first.store, sides: selectSides(chosen, all).map(toSubjectSide) };
}

/** Of two runs, the baseline or else the older is A. One run is B, and the user picks its A. */
export async function buildComparisonSubject(
  records: Records,
  [first, ...others]: readonly RunNode[],
): Promise<PanelSubject | undefined> {
  if (!first) return undefined;
  const { store, record } = first;
  const all = await listStoreRecords(records, first, others);
  const baseline = findBaseline(all, record.profile)?.records.map(({ id }) => id) ?? [];
  const isBaseline = ({ id }: StoredRecord): number => Number(baseline.includes(id));
  const baselineFirst = (a: StoredRecord, b: StoredRecord): number => isBaseline(b) - isBaseline(a);

  let chosen = [first, ...others].map((run) => run.record);
  if (others.length > 0) {
    chosen = chosen.toSorted((a, b) => baselineFirst(a, b) || oldestFirst(a, b));
  } else {
    const candidates = oneOfEachLabel(all.filter(({ id }) => id !== record.id))
      .toSorted(baselineFirst)
      .map((other) => ({ store, record: other }));
    const against = await pickRun(candidates, `Compare ${runTitle(record)} against which run?`);
    if (!against) return undefined;
    chosen = [against.record, record];
  }
  return { store, sides: requireTwoSides(chosen, all).map(toSubjectSide) };
}

/** A labelled run stands for its label, unless it is compared within that. */
function requireTwoSides(chosen: readonly StoredRecord[], all: readonly StoredRecord[]): Side[] {
  const sides = selectSides(chosen, all);
  if (sides.length === 2) return sides;
  const [a, b, ...more] = chosen.map((one) => ({
    name: one.id,
    records: findResumeChain(one, all),
  }));
  if (a && b && more.length === 0) {
    if (a.records[0] !== b.records[0]) return [a, b];
    throw new Error('These are parts of one resumed run. Select another run to compare it with.');
  }
  throw new Error('Select two runs, or the runs of two labels, to compare.');
}

function oneOfEachLabel(records: readonly StoredRecord[]): StoredRecord[] {
  const seen = new Set<string>();
  return records.filter(
    ({ label }) => label === undefined || (!seen.has(label) && seen.add(label)),
  );
}

async function listStoreRecords(
  records: Records,
  { store }: RunNode,
  others: readonly RunNode[],
): Promise<StoredRecord[]> {
  if (others.some((other) => other.store !== store)) {
    throw new Error(
      'These runs are kept in different .benchlens folders. Copy one into the other.',
    );
  }
  return (await listAllRuns(records)).filter((run) => run.store === store).map((run) => run.record);
}

function oldestFirst(a: StoredRecord, b: StoredRecord): number {
  return newestFirst(b, a);
}

/** The run that is going, or else the one whose figures stand after the rd, or else the last. */
export async function showCharts(
  services: Services,
  profile: OpenProfile,
  rd?: string,
): Promise<void> {
  const { records, runs, panel } = services;
  const path = requireDiskPath(profile);
  const latest = records.findLatest(path);
  const { results } = matchProfileResults(profile, services);
  const shown = results.find((result) => (rd === undefined ? !latest : result.rd === rd));
  const record = runs.of(path)[0]?.active.record ?? shown?.lead.record ?? latest;
  if (!record) throw new Error('This profile has no results yet. Run it first.');
  const store = records.storeFor(path);
  // A run that has just begun may not be listed yet.
  const chain = findResumeChain(record, [record, ...records.listInSameStore(path)]);
  const ids = [...new Set(chain.map(({ id }) => id))];
  panel.show({ store, sides: [{ ids }], rd });
}

/** The runs that have measured an rd, by its name here or by what it does now. */
export async function showHistory(
  services: Services,
  profile: OpenProfile,
  rd?: string,
): Promise<void> {
  const { records, panel } = services;
  const path = requireDiskPath(profile);
  const store = records.storeFor(path);
  const name = store.profileName(path);
  const planned = profile.plan?.runs.filter(({ definition }) => definition === (rd ?? definition));
  const fingerprints = new Set(planned?.map(({ fingerprint }) => fingerprint));
  const hasMeasuredRd = ({ profile: own, points }: StoredRecord): boolean =>
    points.some(
      (point) =>
        fingerprints.has(point.fingerprint) || (own === name && point.rd === (rd ?? point.rd)),
    );
  const all = listRuns(store, records.listInSameStore(path)).filter(({ record }) =>
    hasMeasuredRd(record),
  );
  const title = rd === undefined ? name : adapterFor(profile.plan ?? {}).definitionTitle(rd);
  const chosen = await pickRun(all, `History of ${title}`);
  const subject = chosen && (await buildSubject(records, [chosen]));
  if (subject) panel.show({ ...subject, rd });
}

function requireDiskPath({ document }: OpenProfile): string {
  const path = diskPathOf(document.uri);
  if (path === undefined) throw new Error('Save the profile in a folder on a disk first.');
  return path;
}
