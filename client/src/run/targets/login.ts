// What this process knows of each login, to ssh or to sudo. Passwords are kept here and nowhere else.
import { once } from 'node:events';
import { currentPrompts, isInCommand, needsLogin } from './prompts';
import { TargetError, type TargetAddress } from './target';

type LoginListener = (address: TargetAddress) => void;

const MAX_DOUBLINGS = 6;

const logins = new Map<string, Login>();
const listeners = new Set<LoginListener>();

/** `key` stands for one account on one machine, so that no answer is sent to another. */
export function findLogin(key: string): Login {
  const login = logins.get(key) ?? new Login();
  logins.set(key, login);
  return login;
}

/** Tells once that work in the background cannot go on, and again only after a login has succeeded. */
export function onLoginNeeded(listener: LoginListener): { dispose(): void } {
  listeners.add(listener);
  return { dispose: () => void listeners.delete(listener) };
}

export function howToLogIn(): string {
  return isInCommand()
    ? 'Try again to log in.'
    : 'To log in, run the command at a terminal, or use "Log In to Target" in the editor.';
}

export class Login {
  /** The answers that the last login was accepted with, by their prompts. */
  answers = new Map<string, string>();
  /** What the last login asked for. Only `passwords` can be answered without the user. */
  asks: 'nothing' | 'passwords' | 'user' | undefined;
  #refusal: { readonly error: TargetError; readonly until: number } | undefined;
  #refusalCount = 0;
  #lastTurn: Promise<unknown> | undefined;

  /**
   * Logins go one at a time, so that a password is asked for once and a wrong one is tried once. Those
   * that wait behind a login that cannot reach its machine share that failure.
   */
  async inTurn<T>(signal: AbortSignal | undefined, logIn: () => Promise<T>): Promise<T> {
    const before = this.#lastTurn;
    const turn = (async (): Promise<T> => {
      const failure = await before;
      signal?.throwIfAborted();
      if (failure instanceof TargetError && failure.code === 'unreachable') throw failure;
      return logIn();
    })();
    const outcome: Promise<unknown> = turn
      .catch((error: unknown) => error)
      .finally(() => {
        if (this.#lastTurn === outcome) this.#lastTurn = undefined;
      });
    this.#lastTurn = outcome;
    if (before && signal) {
      const waiting = new AbortController();
      await Promise.race([before, once(signal, 'abort', { signal: waiting.signal })]);
      waiting.abort();
      signal.throwIfAborted();
    }
    return turn;
  }

  /** Without a user to ask, a login that was refused is not tried again for a while. */
  throwIfRefused(): void {
    if (this.#refusal && this.#refusal.until > Date.now() && !currentPrompts())
      throw this.#refusal.error;
  }

  accept(answers: Map<string, string>, asks: Login['asks']): void {
    this.answers = answers;
    this.asks = asks;
    this.#refusal = undefined;
    this.#refusalCount = 0;
  }

  /** The pause doubles with each refusal, since a server may ban a client that fails all night. */
  refuse(address: TargetAddress, error: TargetError, pauseMs: number): TargetError {
    if (!isInCommand() && !this.#refusal && needsLogin(error))
      for (const listener of listeners) listener(address);
    currentPrompts()?.close();
    const factor = 2 ** Math.min(this.#refusalCount++, MAX_DOUBLINGS);
    this.#refusal = { error, until: Date.now() + pauseMs * factor };
    if (this.asks === 'nothing') this.asks = undefined;
    return error;
  }
}
