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

export function showWarning(text: string): void {
  void window.showWarningMessage(escapeMessage(text), CLOSE);
}

/** Shows an error, with a button for each remedy. */
export function showError(
  text: string,
  remedies: Readonly<Record<string, () => unknown>> = {},
): void {
  void window
    .showErrorMessage(escapeMessage(text), ...Object.keys(remedies), CLOSE)
    .then((chosen) => (chosen === undefined ? undefined : remedies[chosen]?.()))
    .then(undefined, (error: unknown) => showError(explainError(error)));
}

/** A profile and a `benchlens.json` can both name programs, and a run writes to disks. */
export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new Error('BenchLens runs nothing in a workspace that you have not trusted.');
}
