import { window, workspace } from 'vscode';
import { counted } from '#common/words';
import { runOutline, runTitle } from '#report/runEntry';
import type { Store } from '#results/store';
import { AGE_FORM, parseAge, planPruning, prune, type PruningRule } from '#results/store/pruning';
import { activeRuns } from '#run/lifecycle/active';
import { escapeLabel, showInfo } from '../messages';
import type { Records } from '../records';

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
      ? ` ${counted(spared.length, 'older result')} will stay, as a baseline or a run that is going does.`
      : '';
  if (due.length === 0) return showInfo(`There is no result to delete.${sparing}`);

  const amount = counted(due.length, 'result');
  const rows = due.map((record) => ({
    label: escapeLabel(runTitle(record)),
    description: escapeLabel(`${record.profile} · ${runOutline(record)}`),
  }));
  const isRead = await window.showQuickPick(rows, {
    title: `${TITLE}: ${amount} would be deleted`,
    placeHolder: 'Press Enter to go on with all of them, or Escape to keep them.',
    ignoreFocusOut: true,
  });
  if (!isRead) return;
  const detail = `The figures and the engine's output are gone for good.${sparing}`;
  const [keep, drop] = [{ title: 'Keep', isCloseAffordance: true }, { title: 'Delete' }];
  const answer = await window.showWarningMessage(
    `Delete ${amount}?`,
    { modal: true, detail },
    keep,
    drop,
  );
  if (answer !== drop) return;
  try {
    showInfo(`${counted(prune(store, rule, plan).length, 'result')} deleted.`);
  } finally {
    await records.refresh();
  }
}

async function pickStore(records: Records): Promise<Store | undefined> {
  const choices = (await records.loadCaches()).map(({ store }) => ({
    label: escapeLabel(workspace.asRelativePath(store.root, true)),
    store,
  }));
  if (choices.length === 0) throw new Error('There are no results yet.');
  if (choices.length === 1) return choices[0]?.store;
  return (await window.showQuickPick(choices, { title: `${TITLE}: of which folder?` }))?.store;
}

async function askForLimits(): Promise<Pick<PruningRule, 'endedBefore' | 'keep'> | undefined> {
  const byAge = { label: 'By age', detail: 'Deletes the results that are older than a limit.' };
  const byCount = { label: 'By count', detail: 'Keeps the latest results of each profile.' };
  const way = await window.showQuickPick([byAge, byCount], { title: TITLE });
  if (!way) return undefined;
  if (way === byAge) {
    const typed = await window.showInputBox({
      title: `${TITLE}: older than what?`,
      prompt: AGE_FORM,
      value: '90d',
      validateInput: (text) => (parseAge(text) === undefined ? AGE_FORM : undefined),
    });
    const ageMs = parseAge(typed ?? '');
    return ageMs === undefined ? undefined : { endedBefore: Date.now() - ageMs };
  }
  const typed = await window.showInputBox({
    title: `${TITLE}: keep how many of each profile?`,
    value: '30',
    validateInput: (text) =>
      /^\s*[1-9]\d*\s*$/.test(text) ? undefined : 'Give a whole number above 0.',
  });
  return typed === undefined ? undefined : { keep: Number(typed) };
}
