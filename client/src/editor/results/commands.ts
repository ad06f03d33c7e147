// The commands on stored runs: which runs each is meant for, and what it does with them.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { languages, Uri, ViewColumn, window, workspace } from 'vscode';
import { newestFirst } from '#common/record';
import { counted, listed } from '#common/words';
import { DEFAULT_LANGUAGE } from '#languages';
import { runTitle, runOutline } from '#report/runEntry';
import type { Side } from '#results/compare/comparison';
import { listImportedRecords } from '#results/match';
import { findResumeChain, findBaseline, selectSides } from '#results/compare/sides';
import type { StoredRecord } from '#results/store';
import { FILES } from '#results/store/recordFiles';
import { activeRuns } from '#run/lifecycle/active';
import { askInDialog, escapeLabel, escapeMessage } from '../messages';
import { listImportedPositions, toSubjectSide, type PanelSubject } from '../panel/subject';
import { requireDiskPath } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Records } from '../records';
import { runProfile } from '../running/launch';
import { rerunTurns, toTurnsSubject } from '../running/turns';
import type { EditorCommand, Services } from '../services';
import { matchProfileResults } from '../views/annotations';
import { describeDeletion } from './deleting';
import { pruneResults } from './pruning';
import { listRuns, type RunNode } from './tree';

type ChosenRuns = readonly [RunNode, ...RunNode[]];

export function createResultCommands(services: Services): Record<string, EditorCommand> {
  const { records, panel } = services;
  const onRuns =
    (question: string, action: (runs: ChosenRuns) => unknown): EditorCommand =>
    async (...parameters) => {
      const [first, ...others] = await resolveChosenRuns(records, parameters, question);
      try {
        return first && (await action([first, ...others]));
      } finally {
        await records.refresh();
      }
    };
  const report = onRuns('Save a report of which result?', async (runs) => {
    const plain = await buildSubject(records, runs);
    const subject =
      plain.sides.length === 2 && runs.length > 1
        ? await buildComparisonSubject(records, runs)
        : plain;
    return subject && panel.saveReport(subject);
  });
  return {
    'benchlens.openResult': onRuns('Open which result?', async (runs) =>
      panel.show(await buildSubject(records, runs)),
    ),
    'benchlens.compare': onRuns(
      'Compare Results: which is the new result (side B)?',
      async (runs) => {
        const subject = await buildComparisonSubject(records, runs);
        if (subject) panel.show(subject);
      },
    ),
    'benchlens.report': report,
    'benchlens.label': onRuns('Label which result?', (runs) => askForLabel(services, runs)),
    'benchlens.setBaseline': onRuns('Which result should be the baseline?', ([{ store, record }]) =>
      store.setBaseline(record, records.profileNamer(store)),
    ),
    'benchlens.clearBaseline': onRuns('Clear which baseline?', ([{ store, record }]) =>
      store.clearBaseline(record.id),
    ),
    'benchlens.runAgain': onRuns('Repeat the run of which result?', ([run]) =>
      runAgain(services, run),
    ),
    'benchlens.openOutput': onRuns('Open the raw output of which result?', ([run]) =>
      openOutput(run),
    ),
    'benchlens.deleteResult': onRuns('Delete which result?', (runs) => deleteRuns(services, runs)),
    'benchlens.pruneResults': () => pruneResults(records),
  };
}

async function askForLabel({ records }: Services, runs: ChosenRuns): Promise<void> {
  const known = new Set((await listAllRuns(records)).flatMap(({ record }) => record.label ?? []));
  const hint = known.size > 0 ? ` Labels in use: ${listed([...known])}.` : '';
  const text = await window.showInputBox({
    title: `Label ${counted(runs.length, 'result')}`,
    prompt: escapeMessage(
      escapeLabel(
        `Results with the same label count as repeats in a comparison. Leave it empty for no label.${hint}`,
      ),
    ),
    value: runs[0].record.label ?? '',
  });
  if (text === undefined) return;
  for (const { store, record } of runs) store.setLabel(record.id, text.trim());
}

/** The label is not carried over, since it is often the thing that it names that has changed. */
async function runAgain(services: Services, { path, record }: RunNode): Promise<unknown> {
  if (record.imported)
    throw new Error(
      'An imported result cannot be run again, because it has no profile in this workspace.',
    );
  if (!existsSync(path)) {
    throw new Error(
      `${path} no longer exists. To see the profile as it was run, choose Open Raw Output on this result.`,
    );
  }
  const { document } = await window.showTextDocument(Uri.file(path), {
    viewColumn: ViewColumn.One,
  });
  if (!services.profiles.get(document)) {
    await languages.setTextDocumentLanguage(document, record.language ?? DEFAULT_LANGUAGE);
  }
  const profile = services.profiles.get(document);
  if (profile && record.turns) return rerunTurns(services, profile, record, { isResumed: false });
  return profile && runProfile(services, profile, record.request, { like: record });
}

async function openOutput({ store, record }: RunNode): Promise<void> {
  const folder = store.folderOf(record.id);
  const own: readonly string[] = [FILES.summary, FILES.label, FILES.baseline];
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => !own.includes(name) && lstatSync(join(folder, name)).isFile())
    .toSorted();
  const choices = names.map((name) => ({ label: escapeLabel(name), name }));
  const chosen = await window.showQuickPick(choices, { title: `Open which file of ${record.id}?` });
  if (chosen) await window.showTextDocument(Uri.file(join(folder, chosen.name)));
}

async function deleteRuns({ records, panel }: Services, runs: ChosenRuns): Promise<void> {
  if (runs.some(({ record }) => activeRuns.get(record.id))) {
    throw new Error('A run that is still in progress cannot be deleted. Cancel it first.');
  }
  const caches = await records.loadCaches();
  const { question, detail } = describeDeletion(
    runs.map((run) => {
      const all = caches.find(({ store }) => store === run.store)?.records ?? [];
      const record = all.find(({ id }) => id === run.record.id) ?? run.record;
      return { record, all, profile: profileLabel(run) };
    }),
  );
  const buttons = { harmless: 'Show Charts', consenting: ['Delete'], declining: 'Keep' };
  const answer = await askInDialog(question, detail, buttons);
  if (answer === buttons.harmless) panel.show(await buildSubject(records, runs));
  if (answer !== 'Delete') return;
  for (const { store, record } of runs) store.delete(record.id);
}

/** The view passes the item and the selection. A program passes a record's id or its folder. */
async function resolveChosenRuns(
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

async function listAllRuns(records: Records): Promise<RunNode[]> {
  const caches = await records.loadCaches();
  return caches.flatMap((cache) => listRuns(cache, records.profileNamer(cache.store)));
}

async function pickRun(runs: readonly RunNode[], title: string): Promise<RunNode | undefined> {
  if (runs.length === 0) throw new Error('There are no results yet. Run a profile first.');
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
function profileLabel({ path, record }: RunNode): string {
  return record.imported ? record.profile : workspace.asRelativePath(path);
}

/** A side for each label or result among these runs, the oldest first. */
async function buildSubject(records: Records, runs: ChosenRuns): Promise<PanelSubject> {
  const all = await listStoreRecords(records, runs);
  const [{ record: first, store }] = runs;
  if (runs.every(({ record }) => first.turns && record.turns?.id === first.turns.id))
    return toTurnsSubject(first, store);
  const chosen = runs.map(({ record }) => record).toSorted(oldestFirst);
  return { store, sides: selectSides(chosen, all).map(toSubjectSide) };
}

/** Of two runs, the baseline or else the older is A. One run is B, and the user picks its A. */
async function buildComparisonSubject(
  records: Records,
  runs: ChosenRuns,
): Promise<PanelSubject | undefined> {
  const [{ store, record }] = runs;
  const all = await listStoreRecords(records, runs);
  const nameOf = records.profileNamer(store);
  const baseline = findBaseline(all, nameOf(record), nameOf)?.records.map(({ id }) => id) ?? [];
  const isBaseline = ({ id }: StoredRecord): number => Number(baseline.includes(id));
  const baselineFirst = (a: StoredRecord, b: StoredRecord): number => isBaseline(b) - isBaseline(a);

  let chosen = runs.map((run) => run.record);
  if (runs.length > 1) {
    chosen = chosen.toSorted((a, b) => baselineFirst(a, b) || oldestFirst(a, b));
  } else {
    const others = oneOfEachLabel(all.filter(({ id }) => id !== record.id)).toSorted(baselineFirst);
    const candidates = others.map((other) => ({
      store,
      record: other,
      path: resolve(store.root, nameOf(other)),
    }));
    if (others.length === 0)
      throw new Error('There is no other result to compare with. Run the profile again first.');
    const against = await pickRun(
      candidates,
      `Compare ${runTitle(record)} with which result (side A)?`,
    );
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
    throw new Error(
      'These results are parts of one resumed run. Select a result of another run to compare with.',
    );
  }
  throw new Error(
    'A comparison needs exactly two sides. Select two results, or results that have two different labels.',
  );
}

function oneOfEachLabel(records: readonly StoredRecord[]): StoredRecord[] {
  const seen = new Set<string>();
  return records.filter(
    ({ label }) => label === undefined || (!seen.has(label) && seen.add(label)),
  );
}

async function listStoreRecords(
  records: Records,
  [{ store }, ...others]: ChosenRuns,
): Promise<StoredRecord[]> {
  if (others.some((other) => other.store !== store)) {
    throw new Error(
      'These results are stored in different .benchlens folders. To use them together, copy their folders into one .benchlens/results folder.',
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
  const path = requireDiskPath(profile.document.uri);
  const latest = records.findLatest(path);
  const { results } = matchProfileResults(profile, services);
  const shown = results.find((result) => (rd === undefined ? !latest : result.rd === rd));
  const record = runs.of(path)[0]?.active.record ?? shown?.lead.record ?? latest;
  if (!record) throw new Error('This profile has no results yet. Run it first.');
  const store = records.storeFor(path);
  if (record.turns && record.status !== 'running')
    return panel.show({ ...toTurnsSubject(record, store), rd });
  // A run that has just begun may not be listed yet.
  const chain = findResumeChain(record, [record, ...records.listInSameStore(path)]);
  const series = shown?.lead.record === record ? listImportedRecords(shown) : [];
  const ids = [...new Set([...chain, ...series].map(({ id }) => id))];
  const sweep = shown && listImportedPositions(shown);
  panel.show({ store, sides: [{ ids }], rd, sweep });
}
