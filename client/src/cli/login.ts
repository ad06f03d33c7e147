// Asks at the terminal for what ssh and sudo want to know.
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { withPrompts, type LoginPrompt, type Prompter } from '#run/targets/prompts';
import { log } from './command';
import { withoutStatus } from './statusLines';

/** Without a terminal nothing is asked, and a login that needs an answer fails at once. */
export function withTerminalPrompts<T>(command: () => Promise<T>): Promise<T> {
  const prompter: Prompter = {
    ask: (prompt, signal) => withoutStatus(() => ask(prompt, signal)),
    tell: log,
  };
  const hasTerminal = process.stdin.isTTY && process.stderr.isTTY;
  return hasTerminal ? withPrompts(prompter, command) : command();
}

async function ask(
  { kind, title, text }: LoginPrompt,
  signal: AbortSignal,
): Promise<string | undefined> {
  const isSecret = kind === 'secret';
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  // This switches the terminal's echo off, so it comes before the prompt shows.
  const terminal = createInterface({
    input: process.stdin,
    output: isSecret ? nowhere : process.stderr,
    terminal: true,
    historySize: 0,
  });
  const declined = new AbortController();
  // Ctrl-C and Ctrl-D close it.
  terminal.once('close', () => declined.abort());
  try {
    log(`${title}:\n${text.trimEnd().replace(/^/gm, '  ')}`, isSecret ? ' ' : '\n');
    const options = { signal: AbortSignal.any([signal, declined.signal]) };
    const typed = await terminal.question(isSecret ? '' : 'Type yes to continue: ', options);
    if (isSecret) return typed;
    return typed.trim() === 'yes' ? 'yes' : undefined;
  } catch {
    return undefined;
  } finally {
    terminal.close();
    if (isSecret) log('');
  }
}
