// VS Code reads links in its messages and icons in its labels. Users' text must stay text in both.
import { window, workspace } from 'vscode';
import { explainError } from '#common/errors';

/** A message without a button is cut to one line, which hides its remedy. */
const CLOSE = 'Close';

export function escapeMessage(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

export function escapeLabel(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

export function showInfo(text: string): void {
  void window.showInformationMessage(escapeMessage(text));
}

type Remedies = Readonly<Record<string, () => unknown>>;

export function showWarning(text: string, remedies: Remedies = {}): void {
  const buttons = [...Object.keys(remedies), CLOSE];
  applyChosen(window.showWarningMessage(escapeMessage(text), ...buttons), remedies);
}

/** Shows an error, with a button for each remedy. */
export function showError(text: string, remedies: Remedies = {}): void {
  const buttons = [...Object.keys(remedies), CLOSE];
  applyChosen(window.showErrorMessage(escapeMessage(text), ...buttons), remedies);
}

function applyChosen(choice: Thenable<string | undefined>, remedies: Remedies): void {
  void choice
    .then((chosen) => (chosen === undefined ? undefined : remedies[chosen]?.()))
    .then(undefined, (error: unknown) => showError(explainError(error)));
}

/** A profile and a `benchlens.json` can both name programs, and a run writes to disks. */
export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new Error('BenchLens runs nothing in a workspace that you have not trusted.');
}
