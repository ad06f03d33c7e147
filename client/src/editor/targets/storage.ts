import { dirname } from 'node:path';
import { Disposable, window } from 'vscode';
import type { Plan } from '#common/plan';
import { connectionTo } from '#common/targets';
import { shortDigest } from '#results/match/identity';
import type { AttachedTarget } from '#results/match/route';
import { listStoragePaths } from '#run/preflight/uses';
import { createTarget } from '#run/targets';
import type { Probe, TargetAddress } from '#run/targets/target';

/** Each look at a remote target is a login. */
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

/** Which storage the paths of each open profile are on now, so that figures of another go stale. */
export class CurrentStorage implements Disposable {
  readonly #looks = new Map<string, StorageLookup>();
  readonly #paths = new WeakMap<Plan, readonly string[]>();
  readonly #changed: () => void;
  readonly #listeners: Disposable;

  /** `redraw` makes the views ask again, which is when a look that is due is taken. */
  constructor(redraw: () => void) {
    this.#changed = redraw;
    const redrawIfDue = (): void => {
      const look = this.#looks.get(window.activeTextEditor?.document.uri.fsPath ?? '');
      if (look && look.dueAt <= Date.now()) redraw();
    };
    this.#listeners = Disposable.from(window.onDidChangeTextEditorSelection(redrawIfDue));
  }

  /** Answers at once with what is known. With `mayLook`, it finds out more in the background. */
  getDestination(
    { path, plan, address, probe, latest }: StorageQuery,
    mayLook: boolean,
  ): AttachedTarget {
    const paths = this.#paths.get(plan) ?? listStoragePaths(plan);
    this.#paths.set(plan, paths);
    const base = probe.workDir ?? dirname(path);
    const key = JSON.stringify([address, base, paths, latest]);
    const known = this.#looks.get(path);
    const look =
      known?.key === key ? known : { key, address, base, paths, destination: address, dueAt: 0 };
    this.#looks.set(path, look);
    if (mayLook && look.dueAt <= Date.now()) void this.#take(look, probe);
    return look.destination;
  }

  dispose(): void {
    this.#listeners.dispose();
  }

  async #take(look: StorageLookup, { platform }: Probe): Promise<void> {
    const { address, base, paths } = look;
    look.dueAt = Infinity;
    // A target that does not answer says nothing about its storage, and the status bar tells of it.
    const seen = await createTarget(address)
      .identify(base, paths)
      .catch(() => undefined);
    look.dueAt = Date.now() + FRESH_FOR_MS[connectionTo(address).isLocal ? 'local' : 'remote'];
    if (!seen || platform !== 'linux') return;
    const devices = paths.map((name, index) => ({ name, ...seen.facts[index]?.storage }));
    const environment = { machine: shortDigest(seen.machine), devices };
    if (JSON.stringify(environment) === JSON.stringify(look.destination.environment)) return;
    look.destination = { ...address, environment };
    this.#changed();
  }
}
