import { dirname } from 'node:path';
import { EventEmitter, window, workspace, type ExtensionContext } from 'vscode';
import { CONFIGURATION_FILE, loadConfiguration } from '#common/configuration';
import type { LoadedConfiguration } from '#common/configuration';
import { describeError } from '#common/errors';
import { disk } from '#common/files/disk';
import { memoize } from '#common/lists';
import type { Plan } from '#common/plan';
import { connectionTo } from '#common/targets';
import type { AttachedTarget } from '#results/match/identity';
import { shortDigest } from '#common/plan/fingerprint';
import type { Span } from '#common/span';
import { retryUnclosedParts } from '#run/hosts/parts';
import { listLaunchedRuns } from '#run/lifecycle/active';
import { listStoragePaths } from '#run/preflight/uses';
import { findTarget, probeTarget, createTarget } from '#run/targets';
import { needsLogin, withoutPrompts } from '#run/targets/prompts';
import type { Probe, TargetAddress } from '#run/targets/target';
import { requireTrust } from '../messages';
import { diskPathOf, firstFolder } from '../paths';
import { TargetMonitor, type TargetLocation, type ProbeUrgency } from './targetMonitor';

/** As much as is known so far of the target that a profile would run on. */
export interface TargetState {
  readonly address?: TargetAddress;
  /** The last answer, which may be from before the problem. */
  readonly probe?: Probe | undefined;
  readonly probedAt?: number;
  readonly problem?: string | undefined;
  readonly needsLogin?: boolean;
  /** Present where the problem is in `benchlens.json`. */
  readonly problemSpan?: Span | undefined;
}

/** Each lookup on a remote target takes a login. */
const FRESH_FOR_MS = { local: 2000, remote: 30_000, cluster: 600_000 };
const RETRY_POLL_MS = 2000;

interface StorageLookup {
  readonly key: string;
  readonly address: TargetAddress;
  readonly base: string;
  readonly paths: readonly string[];
  destination: AttachedTarget;
  dueAt: number;
}

interface StorageQuery {
  readonly path: string;
  readonly plan: Plan;
  readonly address: TargetAddress;
  readonly probe: Probe;
  /** The newest result. After a new one, what was seen before may be older than it. */
  readonly latest: string;
}

/** The attached targets. Each is probed again on the occasions that `TargetMonitor` allows. */
export class Targets {
  /** By profile, what its `benchlens.json` says. */
  readonly #states = new Map<string, TargetState>();
  readonly #disabled = new Map<string, readonly string[]>();
  readonly #monitors = new Map<string, TargetMonitor>();
  readonly #changed = new EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly storage = new CurrentStorage(
    () => this.#changed.fire(),
    (address, error) => this.noteContact(address, error),
  );

  constructor({ subscriptions }: ExtensionContext) {
    const watcher = workspace.createFileSystemWatcher(`**/${CONFIGURATION_FILE}`);
    const refresh = (): void => this.refresh();
    const retrying = setInterval(() => this.#retryVisible(), RETRY_POLL_MS);
    subscriptions.push(
      { dispose: () => clearInterval(retrying) },
      watcher,
      watcher.onDidCreate(refresh),
      watcher.onDidChange(refresh),
      watcher.onDidDelete(refresh),
      // A configuration outside the workspace is not watched.
      workspace.onDidSaveTextDocument(({ uri }) => {
        if (uri.path.endsWith(CONFIGURATION_FILE)) refresh();
      }),
      window.onDidChangeWindowState(({ focused }) => focused && refresh()),
      window.onDidChangeTextEditorSelection(() => this.storage.redrawIfDue()),
    );
  }

  /** Answers at once, and finds out the rest in the background. */
  attachedTo(path: string | undefined): TargetState | undefined {
    if (path === undefined || !workspace.isTrusted) return undefined;
    if (!this.#states.has(path)) {
      this.#states.set(path, {});
      void this.#resolve(path);
    }
    const { address, ...state } = this.#states.get(path) ?? {};
    if (!address) return state;
    const { probe, probedAt, error } = this.#monitorOf(address);
    const problem = error === undefined ? undefined : describeError(error);
    return { address, probe, probedAt, problem, needsLogin: needsLogin(error) };
  }

  /** The findings that a profile's `benchlens.json` switches off, once that file has been read. */
  disabledFor(path: string | undefined): readonly string[] {
    return this.#disabled.get(path ?? '') ?? [];
  }

  /** Reads the configuration afresh, so that a run never uses outdated settings. */
  async readConfiguration(path: string): Promise<LoadedConfiguration> {
    requireTrust();
    const configured = await loadConfiguration(path, disk);
    if (configured.problem !== undefined) throw new Error(configured.problem);
    return configured;
  }

  /** For a command. Tries again where the last probe failed or is old. */
  probe(address: TargetAddress): Promise<Probe> {
    return this.#monitorOf(address).require();
  }

  /** Probes again in the background, if that is due, and resolves once the answer is there. */
  update(address: TargetAddress, occasion: ProbeUrgency): Promise<void> {
    return this.#monitorOf(address).update(occasion);
  }

  /** A run tells that its connection is lost, or without `error` that it is back. */
  noteContact(address: TargetAddress, error?: unknown): void {
    this.#monitorOf(address).noteContact(error);
  }

  /** What was known may be wrong now, so it is found out again. */
  forget(address: TargetAddress): void {
    this.#monitorOf(address).invalidate();
    // A command that probes at once goes first, since only it may prompt.
    setTimeout(() => void this.update(address, 'routine'));
  }

  refresh(): void {
    for (const path of this.#states.keys()) void this.#resolve(path);
  }

  async #resolve(path: string): Promise<void> {
    const state = await this.#readState(path);
    this.#states.set(path, state);
    this.#changed.fire();
    const { address } = state;
    if (!address) return;
    const isNew = !this.#monitorOf(address).probe && this.#monitorOf(address).error === undefined;
    if (isNew || listVisiblePaths().includes(path)) await this.update(address, 'routine');
  }

  async #readState(path: string): Promise<TargetState> {
    try {
      const configured = await loadConfiguration(path, disk);
      const { problem, problemSpan, configuration } = configured;
      if (problem !== undefined) return { problem, problemSpan };
      this.#disabled.set(path, configuration.disabledFindings ?? []);
      return { address: findTarget(configured) };
    } catch (error) {
      return { problem: describeError(error) };
    }
  }

  #retryVisible(): void {
    for (const path of listVisiblePaths()) {
      const { address } = this.#states.get(path) ?? {};
      if (address) this.#monitorOf(address).retryIfDue();
    }
  }

  #monitorOf(address: TargetAddress): TargetMonitor {
    const monitor =
      this.#monitors.get(keyOf(address)) ??
      new TargetMonitor({
        distance: distanceOf(address),
        probe: () => probeAndClose(address),
        isMeasuring: () => listLaunchedRuns().some((run) => keyOf(run.address) === keyOf(address)),
        onChange: () => this.#changed.fire(),
      });
    this.#monitors.set(keyOf(address), monitor);
    return monitor;
  }
}

/** A run that was given up may still be writing, so it is ended as soon as its target answers. */
async function probeAndClose(address: TargetAddress): Promise<Probe> {
  const probe = await probeTarget(createTarget(address), firstFolder());
  void withoutPrompts(() => retryUnclosedParts(probe));
  return probe;
}

function listVisiblePaths(): string[] {
  return window.visibleTextEditors.flatMap(({ document }) => diskPathOf(document.uri) ?? []);
}

function distanceOf(address: TargetAddress): TargetLocation {
  const connection = connectionTo(address);
  if (connection.batch) return 'cluster';
  return connection.isLocal ? 'local' : 'remote';
}

function keyOf(address: TargetAddress): string {
  return JSON.stringify(address);
}

/** The storage behind the paths of each open profile. Results from other storage are stale. */
class CurrentStorage {
  readonly #lookups = new Map<string, StorageLookup>();
  readonly #listPaths = memoize(listStoragePaths);
  readonly #redraw: () => void;
  readonly #onFailure: (address: TargetAddress, error: unknown) => void;

  /** `redraw` makes the views ask again, and a lookup that is due is made then. */
  constructor(redraw: () => void, onFailure: (address: TargetAddress, error: unknown) => void) {
    this.#onFailure = onFailure;
    this.#redraw = redraw;
  }

  redrawIfDue(): void {
    const lookup = this.#lookups.get(window.activeTextEditor?.document.uri.fsPath ?? '');
    if (lookup && lookup.dueAt <= Date.now()) this.#redraw();
  }

  /** Answers at once with what is known. With `mayRefresh`, it finds out more in the background. */
  getDestination(
    { path, plan, address, probe, latest }: StorageQuery,
    mayRefresh: boolean,
  ): AttachedTarget {
    const paths = this.#listPaths(plan);
    const base = probe.workDir ?? dirname(path);
    const key = JSON.stringify([address, base, paths, latest]);
    const known = this.#lookups.get(path);
    const lookup =
      known?.key === key ? known : { key, address, base, paths, destination: address, dueAt: 0 };
    this.#lookups.set(path, lookup);
    if (mayRefresh && lookup.dueAt <= Date.now()) void this.#refresh(lookup, probe);
    return lookup.destination;
  }

  async #refresh(lookup: StorageLookup, { platform }: Probe): Promise<void> {
    const { address, base, paths } = lookup;
    lookup.dueAt = Infinity;
    // If the target does not answer, its storage stays unknown. The status bar shows the error.
    const inspection = await withoutPrompts(() =>
      createTarget(address).identify(base, paths),
    ).catch((error: unknown) => this.#onFailure(address, error));
    lookup.dueAt = Date.now() + FRESH_FOR_MS[distanceOf(address)];
    if (!inspection || platform !== 'linux') return;
    const devices = paths.map((name, index) => ({ name, ...inspection.facts[index]?.storage }));
    const environment = { machine: shortDigest(inspection.machine), devices };
    if (JSON.stringify(environment) === JSON.stringify(lookup.destination.environment)) return;
    lookup.destination = { ...address, environment };
    this.#redraw();
  }
}
