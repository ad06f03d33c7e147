import { ProgressLocation, window, type QuickPickItem } from 'vscode';
import { counted, sizeText } from '#common/words';
import type { KnownData } from '#run/preflight/knownData';
import { listScratch, removeScratch } from '#run/scratch';
import { targetTitle } from '#run/targets/target';
import { askInDialog, escapeLabel, showError, requireTrust, showInfo } from '../messages';

interface Choice extends QuickPickItem {
  readonly known: KnownData;
}

/** Lists what BenchLens has created on all targets, and deletes what the user picks of it. */
export async function removeScratchData(): Promise<void> {
  requireTrust();
  const progress = { location: ProgressLocation.Notification, title: 'Looking for scratch data' };
  const choices = (await window.withProgress(progress, listScratch)).map(
    ({ known, size, obstacle }) => ({
      label: escapeLabel(known.path),
      description: escapeLabel(
        `${size === undefined ? '' : sizeText(size)} on ${targetTitle(known.address)}`,
      ),
      detail: obstacle === undefined ? '' : escapeLabel(`It will be kept: ${obstacle}`),
      known,
    }),
  );
  if (choices.length === 0) return showInfo('There is no scratch data to remove.');
  const chosen = await chooseAndConfirm(choices);
  if (chosen.length === 0) return;

  const obstacles = await removeScratch(chosen.map(({ known }) => known));
  let removed = 0;
  for (const [index, { known }] of chosen.entries()) {
    const obstacle = obstacles[index];
    if (obstacle === undefined) removed++;
    else showError(`${known.path} on ${targetTitle(known.address)} was kept: ${obstacle}.`);
  }
  if (removed > 0) showInfo(`${counted(removed, 'item')} deleted.`);
}

async function chooseAndConfirm(choices: readonly Choice[]): Promise<Choice[]> {
  const options = { title: 'Delete which scratch data?', canPickMany: true } as const;
  const chosen = (await window.showQuickPick(choices, options)) ?? [];
  if (chosen.length === 0) return [];
  const lines = chosen.map(({ known }) => `• ${known.path} on ${targetTitle(known.address)}`);
  const question = `Delete ${counted(chosen.length, 'item')} of scratch data?`;
  const answer = await askInDialog(question, lines.join('\n'), {
    harmless: 'Back to the List',
    consenting: ['Delete'],
    declining: 'Keep',
  });
  if (answer === 'Delete') return chosen;
  if (answer === undefined) return [];
  return chooseAndConfirm(choices.map((one) => ({ ...one, picked: chosen.includes(one) })));
}
