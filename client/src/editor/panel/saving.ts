import { basename, join } from 'node:path';
import { commands, env, Uri, window } from 'vscode';
import { MASKING_LIMITS, writeReport, type ReportRequest } from '#report/export';
import type { Side } from '#results/compare/comparison';
import type { Store } from '#results/store';
import { escapeMessage } from '../messages';

const CHOICES = [
  { label: 'Keep host names', detail: 'For readers who may know the machines.', masksHosts: false },
  {
    label: 'Mask host names',
    detail: 'Host names, addresses and serial numbers become host-1, serial-1 and so on.',
    masksHosts: true,
  },
];

export async function saveReport(
  store: Store,
  sides: readonly Side[],
  request: Pick<ReportRequest, 'assets' | 'latencyLimitMs'>,
): Promise<void> {
  const choice = await window.showQuickPick(CHOICES, { title: 'Save Report' });
  if (!choice) return;
  // The default name holds no label or host, since the report may be masked.
  const name = `report-${new Date().toISOString().slice(0, 10)}.html`;
  const uri = await window.showSaveDialog({
    title: 'Save Report',
    defaultUri: Uri.file(join(store.root, name)),
    filters: { 'Page, with a sheet beside it': ['html'], 'Sheet alone': ['csv'] },
  });
  if (!uri) return;
  if (uri.scheme !== 'file') {
    throw new Error(
      'A report is saved on the machine that has the results. Download it from there.',
    );
  }
  const { masksHosts } = choice;
  const { files, note } = await writeReport(store, sides, {
    ...request,
    masksHosts,
    out: uri.fsPath,
    // The dialog has asked about this file, and not about the CSV file beside it.
    mayReplace: true,
  });
  const sentences = [
    `Saved ${files.map((file) => basename(file)).join(' and ')}.`,
    note,
    masksHosts && MASKING_LIMITS,
  ].filter(Boolean);
  // A browser cannot open a file of a remote machine.
  const action = env.remoteName ? 'Reveal' : 'Open';
  void window.showInformationMessage(escapeMessage(sentences.join(' ')), action).then((chosen) => {
    if (chosen === 'Open') return env.openExternal(uri);
    return chosen && commands.executeCommand('revealInExplorer', uri);
  });
}
