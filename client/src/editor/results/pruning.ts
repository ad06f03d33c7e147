import { window, workspace, type QuickPickItem } from 'vscode';
import { counted } from '#common/words';
import { runOutline, runTitle } from '#report/runEntry';
import type { Store } from '#results/store';
import { AGE_FORM, parseAge, planPruning, prune, type PruningRule } from '#results/store/pruning';
import { activeRuns } from '#run/lifecycle/active';
import { askInDialog, escapeLabel, showInfo } from '../messages';
import type { Records } from '../records';
import { DELETION_IS_FINAL } from './deleting';

const TITLE = 'Delete Old Results';

/** Asks for an age or a count, lists the results beyond it, and deletes them if the user agrees. */
export async function pruneResults(records: Records): Promise<void> {
  const store = await pickStore(records);
  const limits = store && (await askForLimits());
  if (!store || !limits) return;
  const rule = { ...limits, isActive: (id: string) => activeRuns.get(id) !== undefined };
  const plan = planPruning(store, rule);
  const { due, spared } = plan;
  const sparing =
    spared.length > 0
      ? ` ${counted(spared.length, 'older result')} will be kept. Baselines and runs in progress are never deleted.`
      : '';
  if (due.length === 0) return showInfo(`There is no result to delete.${sparing}`);

  const rows = due.map((record) => ({
    label: escapeLabel(runTitle(record)),
    description: escapeLabel(`${record.profile} · ${runOutline(record)}`),
  }));
  if (!(await reviewAndConfirm(rows, sparing))) return;
  try {
    showInfo(`${counted(prune(store, rule, plan).length, 'result')} deleted.`);
  } finally {
    await records.refresh();
  }
}

async function reviewAndConfirm(rows: readonly QuickPickItem[], note: string): Promise<boolean> {
  const amount = counted(rows.length, 'result');
  const isRead = await window.showQuickPick(rows, {
    title: `${TITLE}: ${amount} would be deleted`,
    placeHolder: 'Press Enter to continue with the whole list, or Escape to delete nothing.',
    ignoreFocusOut: true,
  });
  if (!isRead) return false;
  const answer = await askInDialog(`Delete ${amount}?`, `${DELETION_IS_FINAL}${note}`, {
    harmless: 'Back to the List',
    consenting: ['Delete'],
    declining: 'Keep',
  });
  return answer === 'Delete' || (answer !== undefined && reviewAndConfirm(rows, note));
}

async function pickStore(records: Records): Promise<Store | undefined> {
  const choices = (await records.loadCaches()).map(({ store }) => ({
    label: escapeLabel(workspace.asRelativePath(store.root, true)),
    store,
  }));
  if (choices.length === 0) throw new Error('There are no results yet.');
  if (choices.length === 1) return choices[0]?.store;
  return (await window.showQuickPick(choices, { title: `${TITLE}: in which folder?` }))?.store;
}

async function askForLimits(): Promise<Pick<PruningRule, 'endedBefore' | 'keep'> | undefined> {
  const byAge = { label: 'By age', detail: 'Deletes the results that are older than a limit.' };
  const byCount = { label: 'By count', detail: 'Keeps the latest results of each profile.' };
  const way = await window.showQuickPick([byAge, byCount], { title: TITLE });
  if (!way) return undefined;
  if (way === byAge) {
    const typed = await window.showInputBox({
      title: `${TITLE}: older than which age?`,
      prompt: AGE_FORM,
      value: '90d',
      validateInput: (text) => (parseAge(text) === undefined ? AGE_FORM : undefined),
    });
    const ageMs = parseAge(typed ?? '');
    return ageMs === undefined ? undefined : { endedBefore: Date.now() - ageMs };
  }
  const typed = await window.showInputBox({
    title: `${TITLE}: how many results should each profile keep?`,
    value: '30',
    validateInput: (text) =>
      /^\s*[1-9]\d*\s*$/.test(text) ? undefined : 'Enter a whole number of 1 or more.',
  });
  return typed === undefined ? undefined : { keep: Number(typed) };
}
