// What is known of one target, and when it may be asked again. It does not import `vscode`.
import { errorCode } from '#common/errors';
import { needsLogin, withoutPrompts } from '#run/targets/prompts';
import type { Probe } from '#run/targets/target';

export type TargetLocation = 'local' | 'remote' | 'cluster';

/** `urgent`: the user is choosing a device. `routine`: the window got the focus, or a run starts or ends. */
export type ProbeUrgency = 'urgent' | 'routine';

/** The least time between two probes. Each takes a login, and a cluster's login node serves many users. */
const MIN_INTERVAL_MS: Readonly<
  Record<TargetLocation, Readonly<Record<ProbeUrgency | 'retry', number>>>
> = {
  local: { urgent: 2000, routine: 10_000, retry: 10_000 },
  remote: { urgent: 10_000, routine: 60_000, retry: 10_000 },
  cluster: { urgent: 600_000, routine: 600_000, retry: 60_000 },
};
const MAX_RETRY_MS = 600_000;

interface MonitorOptions {
  readonly distance: TargetLocation;
  readonly probe: () => Promise<Probe>;
  /** A probe starts programs, which would disturb a measurement. */
  readonly isMeasuring: () => boolean;
  readonly onChange: () => void;
}

export class TargetMonitor {
  /** The last answer. It stays through a later failure. */
  probe: Probe | undefined;
  probedAt = 0;
  /** Why the last contact failed. */
  error: unknown;
  readonly #options: MonitorOptions;
  #triedAt = -Infinity;
  #failures = 0;
  #pending: Promise<Probe> | undefined;

  constructor(options: MonitorOptions) {
    this.#options = options;
  }

  /** For a command: it may prompt, and it always tries again after a failure. */
  async require(): Promise<Probe> {
    await this.#pending?.catch(() => undefined);
    const isSound = this.error === undefined && !this.#isDue('routine');
    return this.probe && isSound ? this.probe : this.#start();
  }

  /** Probes in the background, if that is due. It never prompts and never fails. */
  async update(occasion: ProbeUrgency): Promise<void> {
    if (!this.#pending && this.#isDue(occasion)) void withoutPrompts(() => this.#start());
    await this.#pending?.catch(() => undefined);
  }

  /** Tries a failed target again, at intervals that double. */
  retryIfDue(): void {
    const { retry } = MIN_INTERVAL_MS[this.#options.distance];
    const waitMs = Math.min(retry * 2 ** Math.max(0, this.#failures - 1), MAX_RETRY_MS);
    if (this.error !== undefined && Date.now() - this.#triedAt >= waitMs)
      void this.update('urgent');
  }

  /** The user has changed something, so the next occasion probes whatever has happened before. */
  invalidate(): void {
    this.#pending = undefined;
    this.#triedAt = -Infinity;
  }

  /** Takes the outcome of another call to the target: its error, or nothing if it was answered. */
  noteContact(error?: unknown): void {
    if (!isConnectionError(error ?? this.error)) return;
    this.error = error;
    this.#options.onChange();
    if (error === undefined) void this.update('urgent');
  }

  #isDue(occasion: ProbeUrgency): boolean {
    if (this.#triedAt === -Infinity) return true;
    if (needsLogin(this.error)) return false;
    const hasFailed = this.error !== undefined || !this.probe;
    const waitMs = MIN_INTERVAL_MS[this.#options.distance][hasFailed ? 'retry' : occasion];
    return Date.now() - this.#triedAt >= waitMs && (hasFailed || !this.#options.isMeasuring());
  }

  #start(): Promise<Probe> {
    const pending = this.#options.probe();
    this.#pending = pending;
    const settle = (probe: Probe | undefined, error?: unknown): void => {
      if (this.#pending !== pending) return;
      this.#pending = undefined;
      this.#triedAt = Date.now();
      this.#failures = probe ? 0 : this.#failures + 1;
      if (probe) [this.probe, this.probedAt] = [probe, Date.now()];
      this.error = error;
      this.#options.onChange();
    };
    pending.then(settle, (error: unknown) => settle(undefined, error));
    return pending;
  }
}

export function isConnectionError(error: unknown): boolean {
  return errorCode(error) === 'unreachable' || needsLogin(error);
}
