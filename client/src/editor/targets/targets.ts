import { Disposable, EventEmitter, window, workspace } from 'vscode';
import { describeError } from '#common/errors';
import { CONFIGURATION_FILE, loadConfiguration } from '#common/configuration';
import type { LoadedConfiguration } from '#common/configuration';
import { disk } from '#common/files/disk';
import { findTarget, probeTarget, createTarget } from '#run/targets';
import type { Probe, TargetAddress } from '#run/targets/target';
import { requireTrust } from '../messages';
import { firstFolder } from '../paths';
import { CurrentStorage } from './storage';

/** As much as is known so far of the target that a profile would run on. */
export interface TargetState {
  readonly address?: TargetAddress;
  readonly probe?: Probe;
  readonly problem?: string;
}

/** The attached targets. Each is probed once, and again only when that is asked for or has failed. */
export class Targets implements Disposable {
  readonly #states = new Map<string, TargetState>();
  readonly #disabled = new Map<string, readonly string[]>();
  readonly #probes = new Map<string, Promise<Probe>>();
  readonly #changed = new EventEmitter<void>();
  readonly #listeners: Disposable;
  readonly onDidChange = this.#changed.event;
  readonly storage = new CurrentStorage(() => this.#changed.fire());

  constructor() {
    const watcher = workspace.createFileSystemWatcher(`**/${CONFIGURATION_FILE}`);
    const refresh = (): void => this.refresh();
    this.#listeners = Disposable.from(
      this.storage,
      watcher,
      watcher.onDidCreate(refresh),
      watcher.onDidChange(refresh),
      watcher.onDidDelete(refresh),
      // A configuration outside the workspace is not watched.
      workspace.onDidSaveTextDocument(({ uri }) => {
        if (uri.path.endsWith(CONFIGURATION_FILE)) refresh();
      }),
      window.onDidChangeWindowState(({ focused }) => focused && refresh()),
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

  async configuredFor(path: string): Promise<LoadedConfiguration> {
    requireTrust();
    const configured = await loadConfiguration(path, disk);
    if (configured.problem !== undefined) throw new Error(configured.problem);
    return configured;
  }

  /** Reads the configuration afresh, so that a run never uses outdated settings. */
  async addressFor(path: string, name?: string): Promise<TargetAddress> {
    return findTarget(await this.configuredFor(path), name);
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

  dispose(): void {
    this.#listeners.dispose();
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
      const configured = await this.configuredFor(path);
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
