import { isAbsolute, resolve } from 'node:path';
import { withFewOthers } from './crowd';
import { parseInspection, parseProbe, parseArtifacts } from './scriptOutput';
import type { Frame } from './frames';
import { guardScript } from '../guard';
import { assignments, commandLine, quoted } from './quote';
import cancel from './scripts/cancel.sh';
import collect from './scripts/collect.sh';
import common from './scripts/common.sh';
import devices from './scripts/devices.sh';
import follow from './scripts/follow.sh';
import inspect from './scripts/inspect.sh';
import probe from './scripts/probe.sh';
import remove from './scripts/remove.sh';
import start from './scripts/start.sh';
import supervisor from './scripts/supervisor.sh';
import turn from './scripts/runLock.sh';
import uses from './scripts/uses.sh';
import { localWorkDir, PROGRAMS, TargetError, targetTitle } from './target';
import type {
  Inspection,
  Launch,
  RunArtifacts,
  PathQuery,
  Probe,
  FollowEvent,
  RunFolder,
  Target,
  TargetAddress,
} from './target';
import type { Guard } from '#common/guard';
import { runScript } from './transport';

/** Counting the files of a large tree is the slowest thing that a script does in silence. */
const SILENCE_TIMEOUT_MS = {
  usual: 30_000,
  inspecting: 300_000,
  following: 15_000,
  queued: 2 ** 31 - 1,
};

/** The keys with which a script gives up. */
const FAILURES = new Set(['unsupported', 'work-dir', 'busy', 'stuck']);

/** A Linux machine with a shell: this one, one behind ssh, or one behind a command prefix. */
export class ShellTarget implements Target {
  readonly address: TargetAddress;

  constructor(address: TargetAddress) {
    this.address = address;
  }

  async probe(): Promise<Probe> {
    const { settings } = this.address;
    const work =
      settings.kind === 'local' ? (localWorkDir(this.address) ?? '-') : (settings.workDir ?? '');
    const programs = Object.fromEntries(PROGRAMS.map((name) => [name, this.#program(name)]));
    return parseProbe(await this.#ask([assignments({ work, ...programs }), devices, uses, probe]));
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

  #program(name: (typeof PROGRAMS)[number]): string {
    const { settings, home = '' } = this.address;
    const named = settings[name] ?? name;
    const isBesideFile = settings.kind === 'local' && named.includes('/') && !isAbsolute(named);
    return isBesideFile ? resolve(home, named) : named;
  }

  /** On this machine there is always the Node.js that runs BenchLens. */
  #node(): string {
    return this.address.settings.kind === 'local' ? process.execPath : this.#program('node');
  }

  async #inspectWith(base: string, calls: readonly string[]): Promise<Inspection> {
    const script = [assignments({ base, node: this.#node() }), devices, uses, inspect, ...calls];
    const inspection = parseInspection(await this.#ask(script, SILENCE_TIMEOUT_MS.inspecting));
    if (inspection.facts.length !== calls.length) {
      const message = `${targetTitle(this.address)} did not say what each path is.`;
      throw new TargetError('unknown-path', message);
    }
    // Hosts that were cloned from one image often have the same id and the same name.
    const { via, settings } = this.address;
    const route = via && settings.kind === 'ssh' ? ` at ${settings.host}` : '';
    return { ...inspection, machine: inspection.machine + route };
  }

  async acquireRunLock(signal: AbortSignal, onQueued: () => void): Promise<() => void> {
    const conversation = {
      silenceTimeoutMs: SILENCE_TIMEOUT_MS.queued,
      signal,
      keepsInputOpen: true,
    } as const;
    const frames = runScript(this.address, [common, turn].join('\n'), conversation);
    const release = (): void => void frames.return(undefined);
    for (let next = await frames.next(); !next.done; next = await frames.next()) {
      if (next.value.key === 'turn') return release;
      if (next.value.key === 'queued') onQueued();
      else if (FAILURES.has(next.value.key)) {
        release();
        throw this.#failure(next.value);
      }
    }
    throw new TargetError('unreachable', `${targetTitle(this.address)} ended the wait for a turn.`);
  }

  async start(run: RunFolder, { files, command }: Launch, guard: Guard): Promise<void> {
    const all = {
      ...files,
      'engine.sh': 'script' in command ? command.script : execLine(command.argv, command.env),
      'guard.sh': guardScript(run, guard, this.#node()),
      'supervisor.sh': [runVariables(run), common, supervisor].join('\n'),
    };
    const failure =
      'fail work-dir "The files of the run cannot be written to $folder. Is that disk full?"';
    const uploads = Object.entries(all).map(
      ([name, text]) =>
        `printf %s ${quoted(text)} >"$folder"/${quoted(name)} || { rm -rf "$folder"; ${failure}; }`,
    );
    await this.#ask([runVariables(run), `mkdir "$folder" || ${failure}`, ...uploads, start]);
  }

  async *follow(run: RunFolder, offset: number, signal: AbortSignal): AsyncGenerator<FollowEvent> {
    const script = [common, runVariables(run), `offset=${offset}`, follow].join('\n');
    let wasCancelled = false;
    for await (const { key, value, bytes } of runScript(this.address, script, {
      silenceTimeoutMs: SILENCE_TIMEOUT_MS.following,
      signal,
    })) {
      if (bytes) yield { type: 'log', bytes };
      else if (key === 'alive') yield { type: 'alive' };
      else if (key === 'cancelled') wasCancelled = true;
      else if (key === 'over')
        yield { type: 'over', exitCode: value === '' ? undefined : Number(value), wasCancelled };
    }
  }

  async cancel(run: RunFolder): Promise<void> {
    await this.#ask([runVariables(run), cancel]);
    // A host that cannot be reached ends its part by itself.
    await Promise.allSettled(
      (run.parts ?? []).map((part) => new ShellTarget(part.address).cancel(part.run)),
    );
  }

  collect(run: RunFolder): Promise<RunArtifacts> {
    return this.#collectWith([runVariables(run), collect]);
  }

  /** Ends a run if it still goes, and collects what it has left, over one connection. */
  close(run: RunFolder): Promise<RunArtifacts> {
    const waiting = '! is_alive || flock -s "$folder/alive" true';
    return this.#collectWith([runVariables(run), `(${cancel})`, waiting, collect]);
  }

  async #collectWith(script: readonly string[]): Promise<RunArtifacts> {
    return parseArtifacts(await this.#ask(script, SILENCE_TIMEOUT_MS.inspecting));
  }

  async discard({ folder }: RunFolder): Promise<void> {
    await this.#ask([`rm -rf -- ${quoted(folder)}`]);
  }

  async remove(path: string, expected: string): Promise<string | undefined> {
    const frames = await this.#ask(
      [assignments({ path, expected }), remove],
      SILENCE_TIMEOUT_MS.inspecting,
    );
    const foreign = frames.find(({ key }) => key === 'foreign');
    if (foreign) return `it holds ${foreign.value}, which Vdbench did not make`;
    return frames.some(({ key }) => key === 'removed') ? undefined : 'it could not be deleted';
  }

  #ask(parts: readonly string[], patienceMs: number = SILENCE_TIMEOUT_MS.usual): Promise<Frame[]> {
    const asking = (): Promise<Frame[]> => this.#askNow(parts, patienceMs);
    return this.address.via ? withFewOthers(asking) : asking();
  }

  async #askNow(parts: readonly string[], patienceMs: number): Promise<Frame[]> {
    const frames: Frame[] = [];
    for await (const frame of runScript(this.address, [common, ...parts].join('\n'), {
      silenceTimeoutMs: patienceMs,
    })) {
      if (FAILURES.has(frame.key)) throw this.#failure(frame);
      frames.push(frame);
    }
    return frames;
  }

  #failure({ key, value }: Frame): TargetError {
    return new TargetError(
      key,
      `The ${this.address.via ? 'host' : 'target'} ${targetTitle(this.address)}: ${value}`,
    );
  }
}

function runVariables({ id, folder, base, sharesTurn }: RunFolder): string {
  return assignments({ id, folder, base, sharesTurn: sharesTurn ? 'yes' : '' });
}

function execLine(argv: readonly string[], env: Readonly<Record<string, string>>): string {
  return ['set -a', assignments(env), `exec ${commandLine(argv)}`].join('\n');
}
