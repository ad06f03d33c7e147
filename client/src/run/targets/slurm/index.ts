// A Slurm cluster. Each call is a short script on its login node, and a run is a batch job.
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Secrets } from '#common/secrets';
import type { BatchSettings } from '#common/targets/kind';
import { assignments, commandLine, quoted } from '../quote';
import { parseArtifacts, parseProbe } from '../scriptOutput';
import collect from '../scripts/collect.sh';
import common from '../scripts/common.sh';
import { ShellTarget } from '../shellTarget';
import { TargetError, type Allocation, type BatchNeeds, type FollowEvent } from '../target';
import type { Inspection, PathQuery, Probe, RunArtifacts, RunFolder } from '../target';
import type { Scheduler, Target, TargetAddress, StampedPath } from '../target';
import { runScript, type ScriptOutputField } from '../transport';
import { findOption, listSbatchArgs, parsePartition, planAllocation } from './arguments';
import cancel from './cancel.sh';
import login from './login.sh';
import probe from './probe.sh';
import read from './read.sh';
import { describeWait, FINAL_STATES, findExit, FolderReading, type QueueEntry } from './status';
import submit from './submit.sh';

const DEFAULT_WORK_DIR = '~/benchlens';
const FAILURES = new Set(['unsupported', 'work-dir', 'stuck']);
const TIMEOUT_MS = { usual: 60_000, long: 300_000 };

/** The pause between two readings of the folder grows with the time for which nothing has changed. */
const READING_MS = { least: 1000, waiting: 30_000, measuring: 10_000 };
/** The pause between two calls of squeue doubles. There is none while the log grows. */
const QUERY_MS = { first: 5000, most: 120_000, afterSilence: 15_000 };
/** For so long after a submission without an answer, its folder or its job may still appear. */
const SUBMISSION_MS = 120_000;

/** Has an event with a run's id when this process has cancelled it, which ends the pause of its follower. */
const cancellations = new EventEmitter();

export class SlurmTarget implements Target, Scheduler {
  readonly address: TargetAddress;
  readonly scheduler: Scheduler = this;
  readonly #batch: BatchSettings;
  readonly #loginNode: ShellTarget;

  constructor(address: TargetAddress, batch: BatchSettings) {
    this.address = address;
    this.#batch = batch;
    this.#loginNode = new ShellTarget(address);
  }

  /** It says nothing of processors, programs and devices, since those of the login node are not measured. */
  async probe(): Promise<Probe> {
    const work = this.address.settings.workDir ?? DEFAULT_WORK_DIR;
    const fields = await this.#run([assignments({ work }), probe]);
    const printed = new FolderReading(fields);
    const defaults = printed.lines('defaultPartition').filter(Boolean)[0]?.split(',');
    const partitions = printed
      .lines('partition')
      .flatMap((line) => parsePartition(line) ?? [])
      .map((one) => ({ ...one, isDefault: defaults?.includes(one.name) ?? one.isDefault }));
    const scheduler = {
      name: 'Slurm',
      version: /\d[\d.]*/.exec(printed.lines('version').join())?.[0],
      partitions,
      problem: printed.lines('unanswered').at(-1),
    };
    return { ...parseProbe(fields), scheduler };
  }

  /** As the login node sees them. */
  inspect(base: string, paths: readonly PathQuery[]): Promise<Inspection> {
    return this.#loginNode.inspect(base, paths);
  }

  identify(): Promise<Inspection> {
    return Promise.reject(this.#needsJob());
  }

  /** Slurm's own queue keeps the runs apart. */
  acquireRunLock(): Promise<() => void> {
    return Promise.resolve(() => undefined);
  }

  start(): Promise<void> {
    return Promise.reject(this.#needsJob());
  }

  allocate(needs: BatchNeeds, cluster: Probe): Allocation {
    return planAllocation(this.#batch.args, needs, cluster);
  }

  async submit(
    run: RunFolder,
    files: Readonly<Record<string, string>>,
    allocation: Allocation,
  ): Promise<void> {
    const failure =
      'fail work-dir "The files of the run cannot be written to $folder. Is that disk full?"';
    const uploads = Object.entries(files).map(
      ([name, text]) =>
        `printf %s ${quoted(text)} >"$folder"/${quoted(name)} || { rm -rf "$folder"; ${failure}; }`,
    );
    const args = listSbatchArgs(this.address.name, this.#batch.args, allocation, run);
    const script = [
      runVariables(run),
      'find_slurm',
      `(umask 077 && mkdir -p "\${folder%/*}" && mkdir "$folder") || ${failure}`,
      ...uploads,
      `set -- ${commandLine(args)}`,
      submit,
    ];
    await this.#run(script, TIMEOUT_MS.long);
  }

  async *follow(run: RunFolder, offset: number, signal?: AbortSignal): AsyncGenerator<FollowEvent> {
    const context = { target: this.address.name, folder: run.folder, setup: this.#batch.setup };
    let [logBytes, isPlaced, changedAt, grewAt] = [offset, false, Date.now(), 0];
    let [entry, nextQueryAt, queryMs]: [QueueEntry, number, number] = [{}, 0, QUERY_MS.first];
    // The folder keeps this for other clients, unless its disk is full.
    let concluded: ScriptOutputField[] = [];
    for (;;) {
      const variables = assignments({
        offset: String(logBytes),
        has_report: isPlaced ? 'yes' : '',
      });
      const fields = await this.#run([runVariables(run), variables, read], undefined, signal);
      const reading = new FolderReading([...fields, ...concluded]);
      if (reading.has('missing')) return yield* this.#followWithoutFolder(run, signal);
      if (reading.has('report')) {
        [isPlaced, changedAt, entry] = [true, Date.now(), {}];
        yield { type: 'placed', report: reading.nested('report') };
      }
      const { log: bytes } = reading;
      if (bytes.length > 0) {
        [logBytes, grewAt, entry] = [logBytes + bytes.length, Date.now(), {}];
        yield { type: 'log', bytes };
      }
      const exit = findExit(reading, { logBytes, isPlaced }, context);
      if (exit) return yield { type: 'over', ...exit };

      // The first reading may be of a log that has long been silent.
      const isSilent = nextQueryAt === 0 || Date.now() - grewAt > QUERY_MS.afterSilence;
      if (!reading.has('over') && isSilent && Date.now() >= nextQueryAt) {
        entry = await this.#query(run, signal);
        nextQueryAt = Date.now() + queryMs;
        queryMs = Math.min(2 * queryMs, QUERY_MS.most);
        const end = findEnd(entry, reading, run);
        if (end !== undefined) {
          await this.#run([runVariables(run), commandLine(['conclude', end])], undefined, signal);
          concluded = [{ key: 'over', value: `${reading.lines('now').join()} ${end}` }];
          changedAt = Date.now();
          continue;
        }
      }
      yield { type: 'alive', wait: describeWait(reading, isPlaced, entry) };
      const ageMs = Date.now() - changedAt;
      const pauseMs = isPlaced
        ? Math.min(ageMs / 30, READING_MS.measuring)
        : Math.min(ageMs / 10, READING_MS.waiting);
      if (await pause(run, Math.max(READING_MS.least, pauseMs), signal))
        [changedAt, nextQueryAt, queryMs] = [Date.now(), Date.now(), QUERY_MS.first];
    }
  }

  createMarker(run: RunFolder, name: string): Promise<void> {
    return this.#loginNode.createMarker(run, name);
  }

  async cancel(run: RunFolder): Promise<void> {
    const states = assignments({ final_states: FINAL_STATES.join(' ') });
    await this.#run([runVariables(run), states, cancel]);
    cancellations.emit(run.id);
  }

  async collect(run: RunFolder): Promise<RunArtifacts> {
    // The guard of a job that was killed must not stamp what the login node has at those paths.
    const before = 'rm -f "$folder/guard.sh"';
    const after = 'emit_file slurm.out';
    const fields = await this.#run([runVariables(run), before, collect, after], TIMEOUT_MS.long);
    const artifacts = parseArtifacts(fields);
    const printed = new FolderReading(fields).lines('slurm.out');
    if (printed.length === 0) return artifacts;
    const text = Secrets.find([...this.#batch.setup, ...printed]).hide(`${printed.join('\n')}\n`);
    return {
      ...artifacts,
      outputs: new Map([...artifacts.outputs, ['slurm.out', Buffer.from(text)]]),
    };
  }

  async discard(run: RunFolder): Promise<void> {
    await this.#run([runVariables(run), 'rm -rf -- "$folder"; rmdir "${folder%/*}" 2>/dev/null']);
  }

  remove(items: readonly StampedPath[]): Promise<(string | undefined)[]> {
    return this.#loginNode.remove(items);
  }

  /** Another client may have finished the run, or its submission may be under way. Then this ends silently. */
  async *#followWithoutFolder(run: RunFolder, signal?: AbortSignal): AsyncGenerator<FollowEvent> {
    if (mayStillAppear(run)) {
      yield { type: 'alive', wait: 'the submission gave no answer; looking for the job' };
      await pause(run, QUERY_MS.first, signal);
      return;
    }
    const message = `The folder of the run, ${run.folder}, does not exist. It was deleted, or the job was never submitted.`;
    const { state = 'FAILED', failure } = await this.#query(run, signal);
    if (failure === undefined && !FINAL_STATES.includes(state)) await this.cancel(run);
    const cause = { status: 'interrupted', code: 'interrupted', message } as const;
    yield { type: 'over', exitCode: undefined, wasCancelled: false, cause };
  }

  async #query(run: RunFolder, signal?: AbortSignal): Promise<QueueEntry> {
    const script =
      'find_slurm; if find_job; then emit found "$found"; else emit failure "$answer"; fi';
    const printed = new FolderReading(
      await this.#run([runVariables(run), script], undefined, signal),
    );
    if (!printed.has('found'))
      return { failure: printed.lines('failure')[0] || 'no answer in time' };
    const [, state, reason] = printed.lines('found').join().split('|');
    return { state, reason };
  }

  async #run(
    parts: readonly string[],
    timeoutMs: number = TIMEOUT_MS.usual,
    signal?: AbortSignal,
  ): Promise<ScriptOutputField[]> {
    const cluster = findOption(this.#batch.args, 'clusters', 'M') ?? '';
    const script = [common, assignments({ cluster }), login, ...parts].join('\n');
    const fields: ScriptOutputField[] = [];
    for await (const field of runScript(this.address, script, { timeoutMs, signal })) {
      if (FAILURES.has(field.key))
        throw new TargetError(field.key, `The target ${this.address.name}: ${field.value}`);
      fields.push(field);
    }
    return fields;
  }

  #needsJob(): TargetError {
    const message = `Only a batch job can reach the nodes of ${this.address.name}.`;
    return new TargetError('unsupported', message);
  }
}

function runVariables({ id, folder, base }: RunFolder): string {
  return assignments({ id, folder, base });
}

/** The state in which the job has ended. A call of squeue that failed says nothing. */
function findEnd(
  { state, failure }: QueueEntry,
  { jobId }: FolderReading,
  run: RunFolder,
): string | undefined {
  if (failure !== undefined) return undefined;
  if (state !== undefined) return FINAL_STATES.find((final) => final === state);
  if (jobId !== undefined) return 'UNKNOWN';
  return mayStillAppear(run) ? undefined : 'UNSUBMITTED';
}

function mayStillAppear({ submittedAt = 0 }: RunFolder): boolean {
  return Date.now() < submittedAt + SUBMISSION_MS;
}

/** Gives true if a cancel has cut the pause short. */
async function pause({ id }: RunFolder, ms: number, signal?: AbortSignal): Promise<boolean> {
  const woken = new AbortController();
  const wake = (): void => woken.abort();
  cancellations.once(id, wake);
  const signals = signal ? [woken.signal, signal] : [woken.signal];
  await sleep(ms, undefined, { signal: AbortSignal.any(signals) }).catch(() => undefined);
  cancellations.off(id, wake);
  signal?.throwIfAborted();
  return woken.signal.aborted;
}
