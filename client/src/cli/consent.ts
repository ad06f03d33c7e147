import { existsSync, realpathSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { refusal } from '#run/job';
import { isTypedName, type ConsentAnswer, type ConsentQuestion } from '#run/preflight/questions';
import { quoted } from '#run/targets/quote';
import { log, type ConsentOptions } from './command';

/** Answers from the flags, or else from the terminal. Either way it holds for this command alone. */
export async function askForConsent(
  [question, ...later]: readonly [ConsentQuestion, ...ConsentQuestion[]],
  options: ConsentOptions,
  isLocal: boolean,
): Promise<ConsentAnswer> {
  const { kind, title, details, paths, span, typedName, hasChanged } = question;
  if (isAllowed(question, options, isLocal)) {
    const shown = details.filter((line) => kind === 'device' || line.startsWith('Not checked'));
    if (kind !== 'commands') log([`--allow-write covers ${paths.at(-1)}.`, ...shown].join('\n  '));
    return 'once';
  }
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    const rest = later.filter((other) => !other.hasChanged && !isAllowed(other, options, isLocal));
    const advice = hasChanged
      ? ['Check its contents before you run this again.']
      : [
          `To consent, add ${flagFor(question)}.`,
          ...rest.map(
            (other) => `The next question is: ${other.title} To consent, add ${flagFor(other)}.`,
          ),
        ];
    throw refusal(
      hasChanged ? 'changed-since-consent' : 'needs-consent',
      [title, ...details, ...advice].join('\n  '),
      span,
    );
  }
  log([title, ...details].join('\n  '));
  return (await confirmByTyping(typedName ?? 'yes')) ? 'once' : 'no';
}

export async function confirmByTyping(word: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const typed = await terminal.question(`Type ${word} to continue: `);
    if (isTypedName(word, typed)) return true;
    if (typed.trim() !== '') log(`The answer was not "${word}", so it counts as no.`);
    return false;
  } catch {
    // Ctrl-C and Ctrl-D say no.
    return false;
  } finally {
    terminal.close();
  }
}

function isAllowed(
  { kind, paths, hasChanged }: ConsentQuestion,
  options: ConsentOptions,
  isLocal: boolean,
): boolean {
  if (kind === 'commands') return options.allowCommands === true;
  // A path that names something from here means that, and not its namesake beside the profile.
  const spellings = (options.allowWrite ?? []).map((path) =>
    isLocal && existsSync(path) ? realpathSync.native(path) : path,
  );
  // The flag was given for what the path was then.
  return !hasChanged && spellings.some((path) => paths.includes(path));
}

function flagFor({ kind, paths }: ConsentQuestion): string {
  if (kind === 'commands') return '--allow-commands';
  const path = paths.at(-1) ?? '';
  // Both of Windows' shells take double quotes, and its command prompt no others.
  const word = process.platform === 'win32' ? `"${path}"` : quoted(path);
  return `--allow-write ${/^[\w./:-]+$/.test(path) ? path : word}`;
}
