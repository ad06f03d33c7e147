// Opens a shell over ssh: on a shared connection that is there, or else by a login, which becomes one.
import { connectionTo } from '#common/targets';
import { toSshArgs } from '#common/targets/ssh';
import { serveAskpass, type SshQuestion } from './askpass';
import { findLogin, howToLogIn, type Login } from './login';
import { Multiplexer, MULTIPLEXER_MARKER, MULTIPLEXER_SCRIPT } from './multiplexer';
import { currentPrompts, needsLogin, type CommandPrompts } from './prompts';
import { ShellProcess, startShell, type ShellStarter } from './shellProcess';
import { canAsk, hasUsersMaster, listOwnMasters, type SshConfiguration } from './sshConfiguration';
import { TargetError, type TargetAddress } from './target';

/** A shared connection ends by itself once it has been idle for this long. */
const IDLE_SECONDS = 600;
/** After a refusal, work in the background first tries the keys again after this time. */
const RETRY_MS = 60_000;
/** How long a server may be silent before its first question, and after an answer, as for a push message. */
const SILENCE_MS = { first: 30_000, later: 90_000 };
const ASKING_OPTIONS = ['BatchMode=no', 'ServerAliveCountMax=12'];

/** The prompts for a password or a passphrase. Anything else may be for a one-time code. */
const REUSABLE_PROMPT =
  /^(Enter passphrase for key .*|\S+'s password|(\(.+\) )?((LDAP |UNIX )?Password|Password for \S+)): ?$/i;
const HOST_KEY_PROMPT = /\(yes\/no(\/\[fingerprint\])?\)\? ?$/;
const USERS_MASTER = '';

/** The number of this process's shells on each shared connection, by its socket. */
const shellCounts = new Map<string, number>();

/** By the key of their configuration. */
const multiplexers = new Map<string, Multiplexer>();

export async function openOverSsh(
  target: TargetAddress,
  configuration: SshConfiguration,
  starter: ShellStarter,
): Promise<ShellProcess> {
  const opening = new SshOpening(target, configuration, starter);
  const shared = await opening.tryMasters();
  if (shared) return shared;
  const login = findLogin(configuration.key);
  const canShare = configuration.socketFolder !== undefined || isPolled(target);
  if (login.asks === 'nothing' && !canShare) return opening.logIn();
  return login.inTurn(starter.signal, async () => (await opening.tryMasters()) ?? opening.logIn());
}

/** A cluster is read every few seconds, and its login node may refuse so many logins. */
function isPolled(target: TargetAddress): boolean {
  return connectionTo(target).batch !== undefined;
}

class SshOpening {
  readonly #target: TargetAddress;
  readonly #configuration: SshConfiguration;
  readonly #starter: ShellStarter;
  readonly #login: Login;
  readonly #triedMasters = new Set<string>();

  constructor(target: TargetAddress, configuration: SshConfiguration, starter: ShellStarter) {
    this.#target = target;
    this.#configuration = configuration;
    this.#starter = starter;
    this.#login = findLogin(configuration.key);
  }

  /**
   * Beyond the server's MaxSessions, ssh connects anew in batch mode. Where that takes a password, it
   * fails, and the next master is tried. So the one with the fewest shells comes first.
   */
  async tryMasters(): Promise<ShellProcess | undefined> {
    const multiplexer = multiplexers.get(this.#configuration.key);
    if (multiplexer?.isAlive) return startShell(multiplexer.open(), this.#starter);
    const { alive } = await listOwnMasters(this.#configuration);
    if (this.#configuration.hasControlPath && (await hasUsersMaster(this.#target)))
      alive.push(USERS_MASTER);
    const untried = alive.filter((socket) => !this.#triedMasters.has(socket));
    for (const socket of untried.toSorted((a, b) => countShells(a) - countShells(b))) {
      this.#triedMasters.add(socket);
      const options = socket === USERS_MASTER ? [] : [`ControlPath=${socket}`];
      const dialogue = new Dialogue(this.#target, new Map(), undefined);
      try {
        return trackShell(socket, await this.#connect(options, dialogue, false));
      } catch (error) {
        if (!needsLogin(error)) throw error;
      }
    }
    return undefined;
  }

  async logIn(): Promise<ShellProcess> {
    const login = this.#login;
    login.throwIfRefused();
    const prompts = currentPrompts();
    const hasAnswers =
      prompts !== undefined || (login.asks === 'passwords' && login.answers.size > 0);
    const mayAsk = hasAnswers && (await canAsk());
    const dialogue = new Dialogue(this.#target, mayAsk ? login.answers : new Map(), prompts);
    const { free } = await listOwnMasters(this.#configuration);
    const options =
      free === undefined
        ? []
        : ['ControlMaster=auto', `ControlPath=${free}`, `ControlPersist=${IDLE_SECONDS}`];
    // A login by key keeps the short timeouts of batch mode. A jump host asks in either mode.
    const isAsking =
      mayAsk && (this.#configuration.hasProxy || (login.asks ?? 'nothing') !== 'nothing');
    try {
      const shell = await this.#connect(options, dialogue, isAsking).catch((error: unknown) => {
        if (isAsking || !mayAsk || !needsLogin(error)) throw error;
        return this.#connect(options, dialogue, true);
      });
      login.accept(dialogue.reusable, dialogue.asks);
      return free === undefined ? shell : trackShell(free, shell);
    } catch (error) {
      // It may have been the password that failed, whatever ssh says.
      if (dialogue.hasSentSecret) login.answers.clear();
      if (!(error instanceof TargetError) || !needsLogin(error)) throw error;
      const advice = hasAnswers && !mayAsk ? NEEDS_NEWER_SSH : howToLogIn();
      const isWrong = dialogue.hasSentSecret && error.code === 'refused-key';
      const [code, reason] = isWrong
        ? ['needs-login', `${this.#target.name} did not accept the password or code.`]
        : [error.code, error.message];
      const message = mayAsk && code !== 'needs-login' ? reason : `${reason} ${advice}`;
      throw login.refuse(this.#target, new TargetError(code, message), RETRY_MS);
    }
  }

  async #connect(
    options: readonly string[],
    dialogue: Dialogue,
    isAsking: boolean,
  ): Promise<ShellProcess> {
    const { key, overrides, hasProxy, socketFolder } = this.#configuration;
    // ConnectTimeout would run on while a jump host waits for its password.
    const asking = isAsking ? [...ASKING_OPTIONS, ...(hasProxy ? ['ConnectTimeout=600'] : [])] : [];
    let isUnanswered = false;
    const answer = async (question: SshQuestion): Promise<string | undefined> => {
      shell.limitSilence();
      const text = await dialogue.answer(question, shell.closed);
      shell.limitSilence(SILENCE_MS.later);
      if (text !== undefined || shell.closed.aborted) return text;
      isUnanswered = true;
      shell.close();
      return undefined;
    };
    const isServed = isAsking || (hasProxy && (await canAsk()));
    const askpass = isServed ? await serveAskpass(answer) : undefined;
    const starter = this.#starter;
    const sshOptions = [...overrides, ...toSshArgs([...options, ...asking])];
    const shell = new ShellProcess(starter.spawn(sshOptions, askpass?.env));
    const multiplexes = (isAsking || isPolled(this.#target)) && socketFolder === undefined;
    const outliveCall = shell.closeOn(starter.signal);
    shell.limitSilence(isAsking ? SILENCE_MS.first : starter.timeoutMs);
    shell.write(multiplexes ? MULTIPLEXER_SCRIPT : starter.input);
    const isOpen = await shell
      .skipTo(multiplexes ? MULTIPLEXER_MARKER : starter.marker)
      .finally(() => askpass?.close());
    if (isUnanswered) {
      const reason = dialogue.hasRepeated ? 'did not accept the password' : 'needs a login';
      throw new TargetError('needs-login', `${this.#target.name} ${reason}.`);
    }
    if (!isOpen) throw await starter.explain(shell);
    shell.limitSilence(starter.timeoutMs);
    if (!multiplexes) return shell;
    outliveCall();
    const multiplexer = new Multiplexer(shell, IDLE_SECONDS * 1000);
    multiplexers.set(key, multiplexer);
    return startShell(multiplexer.open(), starter);
  }
}

const NEEDS_NEWER_SSH =
  'On Windows, BenchLens needs OpenSSH 8.5 or later to ask for a password. Update OpenSSH, or log in with a key.';

/** The questions of one login, with their answers. */
class Dialogue {
  readonly reusable = new Map<string, string>();
  asks: Login['asks'] = 'nothing';
  hasSentSecret = false;
  /** The last prompt had been answered before, so that answer was wrong. */
  hasRepeated = false;
  readonly #target: TargetAddress;
  readonly #known: ReadonlyMap<string, string>;
  readonly #prompts: CommandPrompts | undefined;
  readonly #answered = new Set<string>();

  constructor(
    target: TargetAddress,
    known: ReadonlyMap<string, string>,
    prompts: CommandPrompts | undefined,
  ) {
    this.#target = target;
    this.#known = known;
    this.#prompts = prompts;
  }

  async answer({ prompt, hint }: SshQuestion, signal: AbortSignal): Promise<string | undefined> {
    const title = `Log in to ${this.#target.name}`;
    if (hint === 'none') {
      this.#prompts?.tell(`${title}: ${prompt}`);
      return '';
    }
    if (hint === 'confirm' || HOST_KEY_PROMPT.test(prompt)) {
      const text = prompt.replace(/ ?\(yes\/no.*\)\? ?$/, '?');
      return this.#prompts?.ask({ kind: 'confirmation', title, text }, signal);
    }
    const isReusable = REUSABLE_PROMPT.test(prompt);
    // A server may ask for one password by two methods, which word it differently.
    const account = isReusable ? /^\((.+)\) |^(\S+)'s /.exec(prompt) : undefined;
    const subject = account?.[1] ?? account?.[2] ?? prompt;
    this.hasRepeated = this.#answered.has(subject);
    this.#answered.add(subject);
    const text = this.hasRepeated ? `That was not accepted.\n${prompt}` : prompt;
    const known = this.hasRepeated ? undefined : this.#known.get(subject);
    const secret = known ?? (await this.#prompts?.ask({ kind: 'secret', title, text }, signal));
    if (secret === undefined) return undefined;
    this.hasSentSecret = true;
    if (isReusable) this.reusable.set(subject, secret);
    this.asks = isReusable && this.asks !== 'user' ? 'passwords' : 'user';
    return secret;
  }
}

function countShells(socket: string): number {
  return shellCounts.get(socket) ?? 0;
}

function trackShell(socket: string, shell: ShellProcess): ShellProcess {
  shellCounts.set(socket, countShells(socket) + 1);
  shell.closed.addEventListener('abort', () => shellCounts.set(socket, countShells(socket) - 1));
  return shell;
}
