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
import { listStoragePaths } from '#run/preflight/uses';
import { findTarget, probeTarget, createTarget } from '#run/targets';
import type { Probe, TargetAddress } from '#run/targets/target';
import { requireTrust } from '../messages';
import { firstFolder } from '../paths';

/** As much as is known so far of the target that a profile would run on. */
export interface TargetState {
  readonly address?: TargetAddress;
  readonly probe?: Probe;
  readonly problem?: string;
}

/** Each lookup on a remote target takes a login. */
const FRESH_FOR_MS = { local: 2000, remote: 30_000 };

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

/** The attached targets. Each is probed once, and again only when that is asked for or has failed. */
export class Targets {
  readonly #states = new Map<string, TargetState>();
  readonly #disabled = new Map<string, readonly string[]>();
  readonly #probes = new Map<string, Promise<Probe>>();
  readonly #changed = new EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly storage = new CurrentStorage(() => this.#changed.fire());

  constructor({ subscriptions }: ExtensionContext) {
    const watcher = workspace.createFileSystemWatcher(`**/${CONFIGURATION_FILE}`);
    const refresh = (): void => this.refresh();
    subscriptions.push(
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
    return this.#states.get(path);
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

  /** Tries again where the last probe failed. */
  async probe(address: TargetAddress): Promise<Probe> {
    const known = await this.#probes.get(keyOf(address))?.catch(() => undefined);
    if (known) return known;
    this.forget(address);
    return this.#probeOnce(address);
  }

  forget(address: TargetAddress): void {
    this.#probes.delete(keyOf(address));
    this.refresh();
  }

  refresh(): void {
    for (const path of this.#states.keys()) void this.#resolve(path);
  }

  async #resolve(path: string): Promise<void> {
    const update = (state: TargetState): void => {
      this.#states.set(path, state);
      this.#changed.fire();
    };
    const isCurrent = (address: TargetAddress): boolean =>
      keyOf(this.#states.get(path)?.address) === keyOf(address);
    let address: TargetAddress;
    try {
      const configured = await this.readConfiguration(path);
      this.#disabled.set(path, configured.configuration.disabledFindings ?? []);
      address = findTarget(configured);
    } catch (error) {
      return update({ problem: describeError(error) });
    }
    if (!isCurrent(address)) update({ address });
    const found = await this.#probeOnce(address).then(
      (probe) => ({ probe }),
      (error: unknown) => ({ problem: describeError(error) }),
    );
    if (isCurrent(address)) update({ address, ...found });
  }

  #probeOnce(address: TargetAddress): Promise<Probe> {
    const probe =
      this.#probes.get(keyOf(address)) ?? probeTarget(createTarget(address), firstFolder());
    this.#probes.set(keyOf(address), probe);
    return probe;
  }
}

function keyOf(address: TargetAddress | undefined): string {
  return JSON.stringify(address ?? {});
}

/** The storage behind the paths of each open profile. Results from other storage are stale. */
class CurrentStorage {
  readonly #lookups = new Map<string, StorageLookup>();
  readonly #listPaths = memoize(listStoragePaths);
  readonly #redraw: () => void;

  /** `redraw` makes the views ask again, and a lookup that is due is made then. */
  constructor(redraw: () => void) {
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
    const inspection = await createTarget(address)
      .identify(base, paths)
      .catch(() => undefined);
    lookup.dueAt = Date.now() + FRESH_FOR_MS[connectionTo(address).isLocal ? 'local' : 'remote'];
    if (!inspection || platform !== 'linux') return;
    const devices = paths.map((name, index) => ({ name, ...inspection.facts[index]?.storage }));
    const environment = { machine: shortDigest(inspection.machine), devices };
    if (JSON.stringify(environment) === JSON.stringify(lookup.destination.environment)) return;
    lookup.destination = { ...address, environment };
    this.#redraw();
  }
}
