import { dirname } from 'node:path';
import { Disposable, window } from 'vscode';
import type { Plan } from '#common/plan';
import { connectionTo } from '#common/targets';
import { shortDigest } from '#results/match/identity';
import type { AttachedTarget } from '#results/match/route';
import { listStoragePaths } from '#run/preflight/uses';
import { createTarget } from '#run/targets';
import type { Probe, TargetAddress } from '#run/targets/target';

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

export interface StorageQuery {
  readonly path: string;
  readonly plan: Plan;
  readonly address: TargetAddress;
  readonly probe: Probe;
  /** The newest result. After a new one, what was seen before may be older than it. */
  readonly latest: string;
}

/** The storage behind the paths of each open profile. Results from other storage are stale. */
export class CurrentStorage implements Disposable {
  readonly #lookups = new Map<string, StorageLookup>();
  readonly #paths = new WeakMap<Plan, readonly string[]>();
  readonly #changed: () => void;
  readonly #listeners: Disposable;

  /** `redraw` makes the views ask again, and a lookup that is due is made then. */
  constructor(redraw: () => void) {
    this.#changed = redraw;
    const redrawIfDue = (): void => {
      const lookup = this.#lookups.get(window.activeTextEditor?.document.uri.fsPath ?? '');
      if (lookup && lookup.dueAt <= Date.now()) redraw();
    };
    this.#listeners = Disposable.from(window.onDidChangeTextEditorSelection(redrawIfDue));
  }

  /** Answers at once with what is known. With `mayRefresh`, it finds out more in the background. */
  getDestination(
    { path, plan, address, probe, latest }: StorageQuery,
    mayRefresh: boolean,
  ): AttachedTarget {
    const paths = this.#paths.get(plan) ?? listStoragePaths(plan);
    this.#paths.set(plan, paths);
    const base = probe.workDir ?? dirname(path);
    const key = JSON.stringify([address, base, paths, latest]);
    const known = this.#lookups.get(path);
    const lookup =
      known?.key === key ? known : { key, address, base, paths, destination: address, dueAt: 0 };
    this.#lookups.set(path, lookup);
    if (mayRefresh && lookup.dueAt <= Date.now()) void this.#refresh(lookup, probe);
    return lookup.destination;
  }

  dispose(): void {
    this.#listeners.dispose();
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
    this.#changed();
  }
}
