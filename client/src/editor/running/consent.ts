import { Range, window, type Uri } from 'vscode';
import { explainError } from '#common/errors';
import type { Span } from '#common/span';
import { listed } from '#common/words';
import { listKnownData, forgetData } from '#run/preflight/knownData';
import { isTypedName, type ConsentAnswer, type ConsentQuestion } from '#run/preflight/questions';
import { targetTitle } from '#run/targets/target';
import { askInDialog, escapeLabel, escapeMessage, showError, showInfo } from '../messages';
import { rangeOf, uriOf } from '../paths';

const SHOW = 'Show in Profile';
const BUTTONS = {
  file: { once: 'Overwrite', remember: 'Overwrite and Remember' },
  device: { once: 'Overwrite…', remember: 'Overwrite and Remember…' },
  unchecked: { once: 'Run', remember: '' },
  commands: { once: 'Execute', remember: '' },
} as const;

/** `profile` is shown where the question names no line. */
export async function askForConsent(
  question: ConsentQuestion,
  profile: Uri,
): Promise<ConsentAnswer> {
  const { kind, title, details, typedName, canBeRemembered, span } = question;
  const { once, remember } = BUTTONS[kind];
  const chosen = await askInDialog(title, details.join('\n'), {
    harmless: SHOW,
    consenting: canBeRemembered ? [once, remember] : [once],
    declining: 'Do Not Run',
  });
  if (chosen === SHOW) showCause(span, profile);
  if (chosen !== once && chosen !== remember) return 'no';
  if (typedName !== undefined && !(await isTyped(typedName, question))) return 'no';
  return chosen === once ? 'once' : 'remember';
}

export async function forgetConsent(): Promise<void> {
  const choices = listKnownData('consented').map((known) => ({
    label: escapeLabel(known.path),
    description: escapeLabel(targetTitle(known.address)),
    picked: true,
    known,
  }));
  if (choices.length === 0)
    return showInfo(
      'There is nothing to forget. You have not chosen Overwrite and Remember for any file or device.',
    );
  const options = {
    title: 'Forget Consent: which paths should BenchLens ask about again?',
    canPickMany: true,
  } as const;
  const chosen = await window.showQuickPick(choices, options);
  if (!chosen?.length) return;
  for (const { known } of chosen) forgetData(known);
  showInfo(
    `BenchLens will ask again before it writes to ${listed(chosen.map(({ known }) => known.path))}.`,
  );
}

/** Nothing is selected, so that a second Enter replaces no text. */
function showCause(span: Span | undefined, profile: Uri): void {
  const start = span && rangeOf(span).start;
  const options = start ? { selection: new Range(start, start) } : {};
  window
    .showTextDocument(span ? uriOf(span.file) : profile, options)
    .then(undefined, (error: unknown) => showError(explainError(error)));
}

async function isTyped(name: string, { title, details }: ConsentQuestion): Promise<boolean> {
  const typed = await window.showInputBox({
    title,
    prompt: escapeMessage(`${details.join(' · ')} · To confirm, type ${name}`),
    ignoreFocusOut: true,
    validateInput: (text) =>
      text === '' || isTypedName(name, text)
        ? undefined
        : escapeMessage(`To confirm, type ${name}. To keep the data, press Escape.`),
  });
  return typed !== undefined && isTypedName(name, typed);
}
