// VS Code reads links in its messages and icons in its labels. Users' text must stay text in both.
import { window, workspace, type MessageItem } from 'vscode';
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

interface DialogButtons {
  /** Enter presses this one. It declines too, and should help the user to decide. */
  readonly harmless: string;
  readonly consenting: readonly string[];
  /** Escape presses this one. It takes the place of Cancel. */
  readonly declining: string;
}

/**
 * Asks in a modal dialog, and gives the button, or nothing for `declining`. Neither Enter nor Escape
 * may consent, since a dialog often follows a shortcut or a prompt that ends in Enter. VS Code cannot
 * give both keys to one button.
 */
export async function askInDialog(
  question: string,
  detail: string,
  { harmless, consenting, declining }: DialogButtons,
): Promise<string | undefined> {
  const close: MessageItem = { title: declining, isCloseAffordance: true };
  const buttons = [...[harmless, ...consenting].map((title) => ({ title })), close];
  const chosen = await window.showWarningMessage(question, { modal: true, detail }, ...buttons);
  return chosen === close ? undefined : chosen?.title;
}

function applyChosen(choice: Thenable<string | undefined>, remedies: Remedies): void {
  void choice
    .then((chosen) => (chosen === undefined ? undefined : remedies[chosen]?.()))
    .then(undefined, (error: unknown) => showError(explainError(error)));
}

/** A profile and a `benchlens.json` can both name programs, and a run writes to disks. */
export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new Error('BenchLens cannot run anything in this workspace until you trust it.');
}
