// VS Code reads links in its messages and icons in its labels. Users' text must stay text in both.
import { window, workspace } from 'vscode';
import { explanationOf } from '#common/errors';

/** A message without a button is cut to one line, which hides its remedy. */
const CLOSE = 'Close';

export function asMessage(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

export function asLabel(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

export function tell(text: string): void {
  void window.showInformationMessage(asMessage(text));
}

export function warn(text: string): void {
  void window.showWarningMessage(asMessage(text), CLOSE);
}

/** Shows an error, with a button for each remedy. */
export function complain(
  text: string,
  remedies: Readonly<Record<string, () => unknown>> = {},
): void {
  void window
    .showErrorMessage(asMessage(text), ...Object.keys(remedies), CLOSE)
    .then((chosen) => (chosen === undefined ? undefined : remedies[chosen]?.()))
    .then(undefined, (error: unknown) => complain(explanationOf(error)));
}

/** A profile and a `benchlens.json` can both name programs, and a run writes to disks. */
export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new Error('BenchLens runs nothing in a workspace that you have not trusted.');
}
