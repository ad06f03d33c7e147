// Opens a shell of root's. sudo reads its password from standard input, before the script is sent.
import { shortened } from '#common/words';
import { findLogin, howToLogIn, type Login } from './login';
import { currentPrompts } from './prompts';
import { assignments } from './quote';
import common from './scripts/common.sh';
import sudo from './scripts/sudo.sh';
import type { ShellProcess } from './shellProcess';
import { TargetError, targetTitle, type TargetAddress } from './target';

/** How the caller reaches the account that calls sudo. */
export interface AccountShell {
  readonly signal: AbortSignal | undefined;
  readonly timeoutMs: number;
  /** Opens a shell, and sends it this script. Its standard input stays open. */
  open(script: string): Promise<ShellProcess>;
  /** The reason why a shell has ended early, if it is not sudo. */
  explain(shell: ShellProcess): Promise<unknown>;
}

const PROMPT = 'benchlens-sudo-asks';
const PID_LINE = /benchlens-sudo-is (\d+)\n/;
const PASSWORD = 'password';
/** An unknown failure may pass, as when a directory service starts after sshd. */
const RETRY_MS = 60_000;

/** sudo's messages in the C locale, and those of sudo-rs. */
const WANTS_PASSWORD = /a password is required|interactive authentication is required/;
const WRONG_PASSWORD = /incorrect password attempt|incorrect authentication attempts/;
const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/benchlens-has-no-sudo/, 'it is not installed. Install it, or log in as root.'],
  [
    /must have a tty/,
    'it requires a terminal. Ask the administrator to add "Defaults:ACCOUNT !requiretty" to sudoers, with the name of your account.',
  ],
  [
    /not in the sudoers file|not allowed to (execute|run sudo)|may not run sudo|I'm afraid I can't/,
    'your account may not use it to run sh as root. Ask the administrator for that right, or log in as root.',
  ],
  [
    /password (is|has) expired|change your password/i,
    'your password has expired. Change it on that machine.',
  ],
];

/** Of each target and its hosts, the last that took a password. Only the user sends it to another. */
const lastAccepted = new Map<string, { readonly name: string; readonly login: Login }>();

/** Each of `machines` is a key for an account on a machine. The shell that it gives awaits its script. */
export async function openAsRoot(
  address: TargetAddress,
  machines: { readonly own: string; readonly target: string },
  account: AccountShell,
): Promise<ShellProcess> {
  const login = findLogin(`sudo ${machines.own}`);
  const opening = new RootOpening(address, login, account, machines.target);
  return login.asks === 'nothing'
    ? opening.open()
    : login.inTurn(account.signal, () => opening.open());
}

class RootOpening {
  readonly #address: TargetAddress;
  readonly #login: Login;
  readonly #account: AccountShell;
  readonly #targetKey: string;

  constructor(address: TargetAddress, login: Login, account: AccountShell, targetKey: string) {
    this.#address = address;
    this.#login = login;
    this.#account = account;
    this.#targetKey = targetKey;
  }

  /** `sudo -n` comes first, because a prompt that gets no answer can count as a failed attempt. */
  async open(): Promise<ShellProcess> {
    this.#login.throwIfRefused();
    const known = this.#login.answers.get(PASSWORD);
    if (known !== undefined) return this.#openWith(known);
    const shell = await this.#start('-n');
    if (await shell.skipTo('benchlens-is-root')) return this.#accept(shell, undefined);
    const failure = await this.#explainEnd(shell);
    if (!WANTS_PASSWORD.test(shell.stderr)) throw this.#explain(shell, failure);
    const password = await this.#ask('', this.#account.signal);
    this.#account.signal?.throwIfAborted();
    if (password === undefined) throw this.#refuseLogin('needs a password');
    return this.#openWith(password);
  }

  async #openWith(first: string): Promise<ShellProcess> {
    const shell = await this.#start('-S');
    const isRoot = shell.skipTo('benchlens-is-root');
    let sent: string | undefined;
    for (let count = 1; ; count++) {
      const prompted = shell.untilPrinted(PROMPT, count).then(() => 'prompted' as const);
      const outcome = await Promise.race([isRoot, prompted]);
      if (outcome === true) return this.#accept(shell, sent);
      // Until sudo has accepted it again, the password is not offered to any other call.
      if (count > 1) this.#login.answers.clear();
      if (outcome === false) throw this.#explain(shell, await this.#explainEnd(shell));
      sent = count === 1 ? first : await this.#askAgain(shell);
      shell.write(`${sent}\n`);
    }
  }

  /** After a wrong password, sudo says so before its next prompt. Before another question it does not. */
  async #askAgain(shell: ShellProcess): Promise<string> {
    const said = shell.stderr.split(PROMPT).at(-2)?.trim() ?? '';
    const isWrong = said !== '' && !REFUSALS.some(([pattern]) => pattern.test(said));
    shell.limitSilence();
    const password = isWrong
      ? await this.#ask('That was not accepted.\n', shell.closed)
      : undefined;
    shell.limitSilence(this.#account.timeoutMs);
    if (password !== undefined) return password;
    await this.#kill(shell);
    this.#account.signal?.throwIfAborted();
    if (isWrong) throw this.#refuseLogin('did not accept the password');
    const reason = 'it asks for more than a password. Log in as root, or ask for NOPASSWD.';
    throw this.#explain(shell, undefined) ?? this.#refuseSudo(reason);
  }

  /** If its input were only closed, sudo would count the open prompt as another failed attempt. */
  async #kill(shell: ShellProcess): Promise<void> {
    const pid = PID_LINE.exec(shell.stderr)?.[1];
    if (pid !== undefined && !shell.closed.aborted && !shell.hasEnded) {
      const script = `grep -qx sudo /proc/${pid}/comm && kill -KILL ${pid}; exit\n`;
      const killing = await this.#account.open(script).catch(() => undefined);
      await killing?.finish();
    }
    shell.close();
  }

  async #ask(before: string, signal = new AbortController().signal): Promise<string | undefined> {
    const last = lastAccepted.get(this.#targetKey);
    const other = last?.login === this.#login ? undefined : last?.login.answers.get(PASSWORD);
    const offer =
      other === undefined ? '' : ` (leave it empty to use the same as for ${last?.name})`;
    const title = `sudo on ${targetTitle(this.#address)}`;
    const text = `${before}Password for sudo${offer}: `;
    for (;;) {
      const typed = await currentPrompts()?.ask({ kind: 'secret', title, text }, signal);
      // An empty password would only use up an attempt.
      if (typed !== '') return typed;
      if (other !== undefined) return other;
    }
  }

  #start(mode: '-n' | '-S'): Promise<ShellProcess> {
    const script = [common, assignments({ mode, prompt: PROMPT }), sudo].join('\n');
    return this.#account.open(`{\n${script}\nexit\n}\n`);
  }

  #accept(shell: ShellProcess, password: string | undefined): ShellProcess {
    if (password === undefined) this.#login.accept(new Map(), 'nothing');
    else this.#login.accept(new Map([[PASSWORD, password]]), 'passwords');
    if (password !== undefined)
      lastAccepted.set(this.#targetKey, { name: this.#address.name, login: this.#login });
    shell.stderr = shell.stderr.replaceAll(PROMPT, '').replace(PID_LINE, '');
    shell.write('benchlens-go\n');
    return shell;
  }

  #explainEnd(shell: ShellProcess): Promise<unknown> {
    shell.stderr = shell.stderr.replaceAll(PROMPT, '').replace(PID_LINE, '');
    return this.#account.explain(shell);
  }

  #explain(shell: ShellProcess, otherwise: unknown): unknown {
    const printed = shell.stderr.replaceAll(PROMPT, '');
    if (WRONG_PASSWORD.test(printed)) return this.#refuseLogin('did not accept the password');
    const known = REFUSALS.find(([pattern]) => pattern.test(printed))?.[1];
    if (known) return this.#refuseSudo(known);
    // This one is only a warning.
    const own = printed.match(/^sudo(-rs)?: (?!unable to resolve host).*/gm)?.at(-1);
    return own ? this.#refuseSudo(`it said: ${shortened(own, 200)}`, RETRY_MS) : otherwise;
  }

  #refuseLogin(reason: string): TargetError {
    const message = `sudo on ${targetTitle(this.#address)} ${reason}. ${howToLogIn()}`;
    return this.#refuse(new TargetError('needs-login', message));
  }

  #refuseSudo(reason: string, pauseMs?: number): TargetError {
    const message = `sudo cannot be used on ${targetTitle(this.#address)}: ${reason}`;
    return this.#refuse(new TargetError('no-sudo', message), pauseMs);
  }

  /** Each try is logged, and may be mailed to root, so only a user's command makes another. */
  #refuse(error: TargetError, pauseMs = Infinity): TargetError {
    this.#login.answers.clear();
    return this.#login.refuse(this.#address, error, pauseMs);
  }
}
