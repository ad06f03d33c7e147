import { window } from 'vscode';
import { counted } from '#common/words';
import { listKnownData, forgetData } from '#run/preflight/knownData';
import type { ConsentAnswer, ConsentQuestion } from '#run/preflight/questions';
import { targetTitle } from '#run/targets/target';
import { escapeLabel, escapeMessage, showInfo } from '../messages';

const DECLINE = 'Do Not Run';
const BUTTONS = {
  file: { once: 'Overwrite', remember: 'Overwrite and Remember' },
  device: { once: 'Overwrite…', remember: 'Overwrite and Remember…' },
  unchecked: { once: 'Run', remember: '' },
  commands: { once: 'Execute', remember: '' },
} as const;

export async function askForConsent(question: ConsentQuestion): Promise<ConsentAnswer> {
  const { kind, title, details, typedName, canBeRemembered } = question;
  const { once, remember } = BUTTONS[kind];
  // Enter presses the first button, and Run's own shortcut ends in Enter.
  const buttons = canBeRemembered ? [DECLINE, once, remember] : [DECLINE, once];
  const options = { modal: true, detail: details.join('\n') };
  const chosen = await window.showWarningMessage(title, options, ...buttons);
  if (chosen === undefined || chosen === DECLINE) return 'no';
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
  if (choices.length === 0) return showInfo('BenchLens remembers no consent.');
  const options = { title: 'Ask again before writing to', canPickMany: true } as const;
  const chosen = await window.showQuickPick(choices, options);
  if (!chosen) return;
  for (const { known } of chosen) forgetData(known);
  showInfo(`${counted(chosen.length, 'consent')} forgotten.`);
}

async function isTyped(name: string, { title, details }: ConsentQuestion): Promise<boolean> {
  const typed = await window.showInputBox({
    title,
    prompt: escapeMessage(`${details.join(' · ')}. Type ${name} to go on.`),
    ignoreFocusOut: true,
    validateInput: (text) =>
      text === '' || text.trim() === name ? undefined : escapeMessage(`Type ${name} to go on.`),
  });
  return typed?.trim() === name;
}
