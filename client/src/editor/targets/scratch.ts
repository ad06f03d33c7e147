import { ProgressLocation, window } from 'vscode';
import { counted, sizeText } from '#common/words';
import { listScratch, removeScratch } from '#run/scratch';
import { targetTitle } from '#run/targets/target';
import { escapeLabel, showError, requireTrust, showInfo } from '../messages';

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
  if (choices.length === 0) return showInfo('BenchLens has no scratch data.');
  const options = { title: 'Delete which scratch data?', canPickMany: true } as const;
  const chosen = (await window.showQuickPick(choices, options)) ?? [];
  if (chosen.length === 0) return;
  const detail = chosen
    .map(({ known }) => `${targetTitle(known.address)}: ${known.path}`)
    .join('\n');
  const question = `Delete ${counted(chosen.length, 'item')}?`;
  if (!(await window.showWarningMessage(question, { modal: true, detail }, 'Delete'))) return;

  const obstacles = await removeScratch(chosen.map(({ known }) => known));
  let removed = 0;
  for (const [index, { known }] of chosen.entries()) {
    const obstacle = obstacles[index];
    if (obstacle === undefined) removed++;
    else showError(`${known.path} on ${targetTitle(known.address)} was kept: ${obstacle}.`);
  }
  if (removed > 0) showInfo(`${counted(removed, 'item')} deleted.`);
}
