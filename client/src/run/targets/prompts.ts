// Who may be asked for a password, and when: the user of a command, while that command lasts.
import { AsyncLocalStorage } from 'node:async_hooks';
import { errorCode } from '#common/errors';

export interface LoginPrompt {
  /** A `secret` is typed without echo. A `confirmation` is answered with `yes`, or declined. */
  readonly kind: 'secret' | 'confirmation';
  /** Says which target asks. */
  readonly title: string;
  /** It may come from the server, and have several lines. */
  readonly text: string;
}

/** What the editor or the command line supplies. */
export interface Prompter {
  /** Gives undefined if the user declines, or once `signal` aborts. */
  ask(prompt: LoginPrompt, signal: AbortSignal): Promise<string | undefined>;
  /** Shows what needs no answer, such as a request to touch a security key. */
  tell(message: string): void;
}

export interface CommandPrompts extends Prompter {
  readonly isOpen: boolean;
  readonly hasEnded: boolean;
  /** After this, the command asks nothing more. */
  close(): void;
  /** After this, what is left of the command is work in the background. */
  end(): void;
}

const LOGIN_CODES = new Set(['needs-login', 'no-sudo', 'refused-key', 'unknown-host-key']);

/** The command line's entry and its commands are separate bundles, which must share one storage. */
const shared: typeof globalThis & {
  benchlensPrompts?: AsyncLocalStorage<CommandPrompts | undefined>;
} = globalThis;
const storage = (shared.benchlensPrompts ??= new AsyncLocalStorage());

let lastPrompt: Promise<unknown> = Promise.resolve();

/** The calls that `command` makes may ask, one at a time, until it ends or the user declines once. */
export async function withPrompts<T>(prompter: Prompter, command: () => Promise<T>): Promise<T> {
  let isOpen = true;
  let hasEnded = false;
  const prompts: CommandPrompts = {
    get isOpen() {
      return isOpen;
    },
    get hasEnded() {
      return hasEnded;
    },
    close: () => void (isOpen = false),
    end: () => void ([isOpen, hasEnded] = [false, true]),
    tell: (message) => prompter.tell(message),
    ask(prompt, signal) {
      const asking = lastPrompt.then(async () => {
        if (!isOpen || signal.aborted) return undefined;
        const answer = await prompter.ask(prompt, signal);
        if (answer === undefined && !signal.aborted) isOpen = false;
        return answer;
      });
      lastPrompt = asking.catch(() => undefined);
      return asking;
    },
  };
  try {
    return await storage.run(prompts, command);
  } finally {
    prompts.end();
  }
}

/** For work that nobody is waiting for. Its calls use only the answers that are in memory. */
export function withoutPrompts<T>(work: () => T): T {
  return storage.run(undefined, work);
}

/** Absent where nobody can be asked. */
export function currentPrompts(): CommandPrompts | undefined {
  const prompts = storage.getStore();
  return prompts?.isOpen ? prompts : undefined;
}

/** A command shows its own failures. */
export function isInCommand(): boolean {
  return storage.getStore()?.hasEnded === false;
}

/** Whether a target's failure is one that the user may end by logging in. */
export function needsLogin(error: unknown): boolean {
  return LOGIN_CODES.has(errorCode(error) ?? '');
}
