// Which runs a command is meant for: those chosen in the view, or else one that the user picks.
import { window, workspace } from 'vscode';
import { runOutline, runTitle } from '#report/runEntry';
import { escapeLabel } from '../messages';
import type { Records } from '../records';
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

export async function pickRun(
  runs: readonly RunNode[],
  title: string,
): Promise<RunNode | undefined> {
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
