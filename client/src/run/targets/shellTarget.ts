import { isAbsolute, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Guard } from '#common/guard';
import { connectionTo } from '#common/targets';
import { guardScript } from '../guard';
import { samplerFiles } from '../sampler/launch';
import { assignments, commandLine, quoted } from './quote';
import { parseArtifacts, parseInspection, parseProbe } from './scriptOutput';
import cancel from './scripts/cancel.sh';
import collect from './scripts/collect.sh';
import common from './scripts/common.sh';
import devices from './scripts/devices.sh';
import follow from './scripts/follow.sh';
import inspect from './scripts/inspect.sh';
import parsers from './scripts/parsers.sh';
import probe from './scripts/probe.sh';
import remove from './scripts/remove.sh';
import runLock from './scripts/runLock.sh';
import start from './scripts/start.sh';
import supervisor from './scripts/supervisor.sh';
import uses from './scripts/uses.sh';
import { localWorkDir, PROGRAMS, TargetError, targetTitle } from './target';
import type { FollowEvent, Inspection, Launch, PathQuery, Probe, RunArtifacts } from './target';
import type { RunFolder, SamplerSettings, Target, TargetAddress, StampedPath } from './target';
import { runScript, type ScriptOutputField, type ScriptOptions } from './transport';

/** How long a script may print nothing. Counting the files of a large tree takes the longest. */
const TIMEOUT_MS = { usual: 30_000, walkingTree: 300_000, following: 15_000, queued: 2 ** 31 - 1 };

/** The keys that a script's `fail` prints. They become the error's code. */
const FAILURES = new Set(['unsupported', 'work-dir', 'busy', 'stuck']);

const MAKE_ACCOUNT_FOLDER =
  'mkdir -m 700 "$(account_folder)" && ln -s "$(account_folder)" "$folder/account"';
const GIVE_ACCOUNT_FOLDER = 'chown -R "${BENCHLENS_ACCOUNT:-0}" "$(account_folder)"';

/** Every host is reached through the target, whose sshd drops connections once ten are logging in. */
const limitHostLogins = pLimit(8);

/** A Linux machine with a POSIX shell, however that shell is reached. */
export class ShellTarget implements Target {
  readonly address: TargetAddress;
  readonly #isLocal: boolean;

  constructor(address: TargetAddress) {
    this.address = address;
    this.#isLocal = connectionTo(address).isLocal;
  }

  async probe(): Promise<Probe> {
    const { address } = this;
    const work = this.#isLocal ? (localWorkDir(address) ?? '-') : (address.settings.workDir ?? '');
    const programs = Object.fromEntries(PROGRAMS.map((name) => [name, this.#program(name)]));
    const script = [assignments({ work, ...programs }), parsers, devices, uses, probe];
    return parseProbe(await this.#run(script));
  }

  inspect(base: string, paths: readonly PathQuery[]): Promise<Inspection> {
    const calls = paths.map(({ path, willWrite, mayFill }) =>
      commandLine(['inspect', path, willWrite ? 'write' : mayFill ? 'fill' : 'read']),
    );
    return this.#inspectWith(base, calls);
  }

  identify(base: string, paths: readonly string[]): Promise<Inspection> {
    const calls = paths.map((path) => commandLine(['identify', path]));
    return this.#inspectWith(base, calls);
  }

  async acquireRunLock(
    signal: AbortSignal,
    onQueued: (otherId?: string) => void,
  ): Promise<() => void> {
    const options = { timeoutMs: TIMEOUT_MS.queued, signal, keepsInputOpen: true } as const;
    const frames = this.#stream([runLock], options);
    // Leaving a `for await` loop would close the connection, which is what releases the lock.
    for (let next = await frames.next(); !next.done; next = await frames.next()) {
      if (next.value.key === 'locked') return () => void frames.return(undefined);
      if (next.value.key === 'queued') onQueued(next.value.value || undefined);
    }
    throw new TargetError(
      'unreachable',
      `The connection to ${targetTitle(this.address)} closed while the run was waiting in the queue. Start the run again.`,
    );
  }

  async start(
    run: RunFolder,
    { files, command }: Launch,
    guard: Guard,
    sampling: SamplerSettings,
  ): Promise<void> {
    const all = {
      ...files,
      ...samplerFiles(run, sampling),
      'engine.sh': 'script' in command ? command.script : execLine(command.argv, command.env),
      'guard.sh': guardScript(run, guard, this.#node()),
      'supervisor.sh': [runVariables(run), common, supervisor].join('\n'),
    };
    const failure =
      'fail work-dir "The files of the run cannot be written to $folder. Is that disk full?"';
    const uploads = Object.entries(all).map(
      ([name, text]) =>
        `printf %s ${quoted(text)} >"$folder"/${quoted(name)} || { remove_run; ${failure}; }`,
    );
    const { address } = this;
    const hasHosts = address.via !== undefined || Boolean(run.parts?.length);
    const orFail = (step: string): string => `${step} || { remove_run; ${failure}; }`;
    const steps =
      hasHosts && connectionTo(address).usesSudo
        ? [orFail(MAKE_ACCOUNT_FOLDER), ...uploads, orFail(GIVE_ACCOUNT_FOLDER)]
        : uploads;
    await this.#run([runVariables(run), `mkdir "$folder" || ${failure}`, ...steps, start]);
  }

  async *follow(run: RunFolder, offset: number, signal?: AbortSignal): AsyncGenerator<FollowEvent> {
    const script = [runVariables(run), `offset=${offset}`, follow];
    const frames = this.#stream(script, { timeoutMs: TIMEOUT_MS.following, signal });
    let wasCancelled = false;
    for await (const { key, value, bytes } of frames) {
      if (bytes) yield { type: 'log', bytes };
      else if (key === 'alive') yield { type: 'alive' };
      else if (key === 'cancelled') wasCancelled = true;
      else if (key === 'over')
        yield { type: 'over', exitCode: value === '' ? undefined : Number(value), wasCancelled };
    }
  }

  async createMarker(run: RunFolder, name: string): Promise<void> {
    const failure = 'fail work-dir "No file can be created in $folder."';
    const script = `[ ! -d "$folder" ] || true >"$folder"/${quoted(name)} || ${failure}`;
    await this.#run([runVariables(run), script]);
  }

  async cancel(run: RunFolder): Promise<void> {
    await this.#run([runVariables(run), cancel]);
    // On a host that cannot be reached, the watchdog ends the part.
    await Promise.allSettled(
      (run.parts ?? []).map((part) => new ShellTarget(part.address).cancel(part.run)),
    );
  }

  async collect(run: RunFolder): Promise<RunArtifacts> {
    return parseArtifacts(await this.#run([runVariables(run), collect], TIMEOUT_MS.walkingTree));
  }

  /** Cancels a run if it is still alive, and collects its artifacts, over one connection. */
  async close(run: RunFolder): Promise<RunArtifacts> {
    const waitForEnd = '! is_alive || flock -s "$folder/alive" true';
    const script = [runVariables(run), `(${cancel})`, waitForEnd, collect];
    return parseArtifacts(await this.#run(script, TIMEOUT_MS.walkingTree));
  }

  async discard({ folder }: RunFolder): Promise<void> {
    await this.#run([assignments({ folder }), 'remove_run']);
  }

  async remove(items: readonly StampedPath[]): Promise<(string | undefined)[]> {
    const calls = items.map(
      ({ path, stamp }, index) =>
        `${assignments({ path, expected: stamp })}\nemit item ${index}\nremove`,
    );
    const frames = await this.#run([`remove() (\n${remove}\n)`, ...calls], TIMEOUT_MS.walkingTree);
    const obstacles = items.map((): string | undefined => 'it could not be deleted');
    let index = 0;
    for (const { key, value } of frames) {
      if (key === 'item') index = Number(value);
      if (key === 'foreign') obstacles[index] = `it holds ${value}, which Vdbench did not create`;
      if (key === 'removed') obstacles[index] = undefined;
    }
    return obstacles;
  }

  #program(name: (typeof PROGRAMS)[number]): string {
    const { settings, home = '' } = this.address;
    const named = settings[name] ?? name;
    const isRelative = this.#isLocal && named.includes('/') && !isAbsolute(named);
    return isRelative ? resolve(home, named) : named;
  }

  /**
   * On this machine there is always the Node.js that runs BenchLens. Root uses only one on its own
   * PATH here, since the probe may have found that another account can replace the one that is named.
   */
  #node(): string {
    if (this.#isLocal) return process.execPath;
    return connectionTo(this.address).usesSudo ? 'node' : this.#program('node');
  }

  async #inspectWith(base: string, calls: readonly string[]): Promise<Inspection> {
    const variables = assignments({ base, node: this.#node() });
    const script = [variables, parsers, devices, uses, inspect, ...calls];
    const inspection = parseInspection(await this.#run(script, TIMEOUT_MS.walkingTree));
    if (inspection.facts.length !== calls.length) {
      const message = `The check of the paths on ${targetTitle(this.address)} gave an incomplete answer. Try again.`;
      throw new TargetError('unknown-path', message);
    }
    // Hosts that were cloned from one image often have the same id and the same name.
    const suffix = this.address.via ? ` at ${connectionTo(this.address).route.host}` : '';
    return { ...inspection, machine: inspection.machine + suffix };
  }

  #run(
    parts: readonly string[],
    timeoutMs: number = TIMEOUT_MS.usual,
  ): Promise<ScriptOutputField[]> {
    const readAll = async (): Promise<ScriptOutputField[]> => {
      const frames: ScriptOutputField[] = [];
      for await (const frame of this.#stream(parts, { timeoutMs })) frames.push(frame);
      return frames;
    };
    return this.address.via ? limitHostLogins(readAll) : readAll();
  }

  /** Runs the parts as one script, after common.sh. */
  async *#stream(
    parts: readonly string[],
    options: ScriptOptions,
  ): AsyncGenerator<ScriptOutputField> {
    const { address } = this;
    for await (const frame of runScript(address, [common, ...parts].join('\n'), options)) {
      if (FAILURES.has(frame.key)) {
        const subject = `The ${address.via ? 'host' : 'target'} ${targetTitle(address)}`;
        throw new TargetError(frame.key, `${subject}: ${frame.value}`);
      }
      yield frame;
    }
  }
}

function runVariables({ id, folder, base, sharesTurn }: RunFolder): string {
  return assignments({ id, folder, base, shares_lock: sharesTurn ? 'yes' : '' });
}

function execLine(argv: readonly string[], env: Readonly<Record<string, string>>): string {
  return ['set -a', assignments(env), `exec ${commandLine(argv)}`].join('\n');
}
