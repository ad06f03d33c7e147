// What a run stores on this machine: its record, its log and its reports. Secrets are removed here.
import * as fs from 'node:fs';
import { basename, join, dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { Secrets } from '#common/secrets';
import type { Plan } from '#common/plan';
import { findSecrets } from '#common/plan/secrets';
import { makeFolder, writeAtomically } from '#common/files/atomic';
import type { RunRecord } from '#common/record';
import { findSecretsInFiles, hideInFile, hideInRecord } from '#results/store/secrets';
import { Store } from '#results/store';
import { activeRuns, hasEngine, type ActiveRun } from './active';
import { PointCollector } from '../collector';
import { findEngine } from '../engines';
import type { RunEvent } from '../engines/engine';
import { stateFolder } from '../state';
import { createTarget } from '../targets';

const BLOCK_BYTES = 1024 * 1024;

export function storeStart({ storeRoot, record, setup }: ActiveRun, label?: string): void {
  const { plan } = setup.job;
  const secrets = findSecrets(plan);
  new Store(storeRoot).create(hideInRecord(record, secrets), {
    sources: hideInSources(plan, secrets),
    label: label && secrets.hideValues(label),
  });
}

export function storeResult(
  active: ActiveRun,
  record: RunRecord,
  outputs: ReadonlyMap<string, Buffer>,
): void {
  const { job, molproArgs = [] } = active.setup;
  const store = new Store(active.storeRoot);
  const planned = findSecrets(job.plan).with(Secrets.find([molproArgs.join(' ')]).values);
  // A record that was deleted while its run went on is created again, so that the run is not lost.
  store.keepProfile(record.id, hideInSources(job.plan, planned));

  // config.html lists the target's network addresses and processes.
  const kept = [...outputs].filter(([name]) => name !== 'config.html');
  const printed = mayPrintSecrets(active) ? storeLog(active, outputs, planned) : undefined;
  const folder = join(store.folderOf(record.id), 'out');
  if (outputs.size > 0) makeFolder(folder);
  for (const [name, bytes] of kept) {
    writeAtomically(join(folder, basename(name)), printed ? hideInFile(bytes, printed) : bytes);
  }
  const problems = record.problems.map((problem) => ({
    ...problem,
    message: (printed ?? planned).hide(problem.message),
  }));
  // The parameters must be hidden as the plan hid them, or their fingerprints would change.
  store.save(hideInRecord({ ...record, problems }, planned));
}

export function hideInSources({ sources }: Plan, secrets: Secrets): Plan['sources'] {
  return sources.map(({ path, text }) => ({ path, text: secrets.hide(text) }));
}

/** Gives the planned secrets with those that the run has printed, such as a session's token. */
function storeLog(
  active: ActiveRun,
  outputs: ReadonlyMap<string, Buffer>,
  planned: Secrets,
): Secrets {
  const inOutputs = findSecretsInFiles(outputs.values(), planned);
  const log = findLog(active);
  if (log === undefined) return inOutputs;
  const secrets = findSecretsInFiles(readWholeLines(log), inOutputs);
  writeAtomically(recordedLogPath(active), hideInBlocks(readWholeLines(log), secrets));
  return secrets;
}

/** A log is read as text, even where a command has printed a NUL. */
function* hideInBlocks(blocks: Iterable<Buffer>, secrets: Secrets): Generator<Buffer> {
  for (const block of blocks) yield Buffer.from(secrets.hide(block.toString('latin1')), 'latin1');
}

/** A log may not fit in memory, and no block ends inside a secret. */
function* readWholeLines(path: string): Generator<Buffer> {
  const file = fs.openSync(path, 'r');
  try {
    const pending: Buffer[] = [];
    for (;;) {
      const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
      const block = buffer.subarray(0, fs.readSync(file, buffer));
      if (block.length === 0) break;
      const end = block.lastIndexOf('\n') + 1;
      if (end > 0) yield Buffer.concat([...pending.splice(0), block.subarray(0, end)]);
      pending.push(block.subarray(end));
    }
    yield Buffer.concat(pending);
  } finally {
    fs.closeSync(file);
  }
}

/**
 * The client's copy of the run's log. Each byte goes to its own offset, so neither a new
 * connection nor a second client can lose or double a line. The file may fall behind, on a full
 * disk or when its folder is moved, but it never has a gap.
 *
 * It is the record's `engine.log`, unless the run may print a secret. Then it is a private file in
 * the state folder, so that every reader gets the engine's own bytes, and the record gets a copy
 * without the secrets when the run is over.
 */
export class LogCopy {
  readonly collector: PointCollector;
  length = 0;
  readonly #path: string;
  readonly #read: (line: string) => readonly RunEvent[];
  readonly #decoder = new StringDecoder();
  #partial = '';

  /** For a run of which nothing has been received. Otherwise `replay` gives the copy. */
  constructor(active: ActiveRun) {
    const { setup, record } = active;
    this.collector = new PointCollector(setup);
    this.#path = logPath(active);
    this.#read = hasEngine(active)
      ? findEngine(record.engine, setup.job.plan.language).reader(setup)
      : () => [];
  }

  static async replay(active: ActiveRun): Promise<LogCopy> {
    const copy = new LogCopy(active);
    const path = findLog(active);
    if (path === undefined || !hasEngine(active)) return copy;
    for await (const chunk of fs.createReadStream(path)) copy.#take(chunk);
    return copy;
  }

  append(bytes: Buffer): void {
    try {
      if (fileSize(this.#path) >= this.length) write(this.#path, bytes, this.length);
    } catch {
      // The target keeps the log until the file has caught up.
    }
    this.#take(bytes);
  }

  /** Fetches what the file lacks, once the run is over. */
  async catchUp(active: ActiveRun): Promise<void> {
    const path = logPath(active);
    let offset = fileSize(path);
    if (offset >= this.length) return;
    for await (const event of createTarget(active.address).follow(active.run, offset)) {
      if (event.type !== 'log') continue;
      if (path === recordedLogPath(active))
        new Store(active.storeRoot).makeRecordFolder(active.run.id);
      write(path, event.bytes, offset);
      offset += event.bytes.length;
    }
  }

  #take(bytes: Buffer): void {
    const offset = this.length;
    this.length += bytes.length;
    const lines = (this.#partial + this.#decoder.write(bytes)).split(/\r?\n/);
    this.#partial = lines.pop() ?? '';
    let end = 0;
    for (const line of lines) {
      end = bytes.indexOf('\n', end) + 1;
      for (const event of this.#read(line)) this.collector.take(event, offset + end);
    }
  }
}

function recordedLogPath({ storeRoot, run }: ActiveRun): string {
  return join(new Store(storeRoot).folderOf(run.id), 'engine.log');
}

/** A command can print a secret that the profile does not hold, such as a session's token. */
function mayPrintSecrets({ setup: { job, molproArgs }, record }: ActiveRun): boolean {
  const hasArguments = record.engine === 'molpro' && molproArgs !== undefined;
  return hasArguments || job.plan.commands.length > 0 || findSecrets(job.plan).values.length > 0;
}

/** The file that has the run's log, if any of it has been received. */
function findLog(active: ActiveRun): string | undefined {
  return [logPath(active), recordedLogPath(active)].find((path) => fs.existsSync(path));
}

/** Deletes the private log of each run that is closed, also one that a dead client left. */
export function removeClosedLogs(): void {
  try {
    for (const id of fs.readdirSync(privateFolder())) {
      if (!activeRuns.get(id)) fs.rmSync(join(privateFolder(), id), { force: true });
    }
  } catch {
    // There is no such folder, or the end of the next run tries again.
  }
}

function logPath(active: ActiveRun): string {
  return mayPrintSecrets(active) ? join(privateFolder(), active.run.id) : recordedLogPath(active);
}

function privateFolder(): string {
  return join(stateFolder(), 'logs');
}

function fileSize(path: string): number {
  return fs.existsSync(path) ? fs.statSync(path).size : 0;
}

function write(path: string, bytes: Buffer, offset: number): void {
  const isPrivate = dirname(path) === privateFolder();
  if (isPrivate) makeFolder(privateFolder(), 0o700);
  const file = fs.openSync(
    path,
    fs.constants.O_WRONLY | fs.constants.O_CREAT,
    isPrivate ? 0o600 : 0o666,
  );
  try {
    for (let done = 0; done < bytes.length;) {
      done += fs.writeSync(file, bytes, done, bytes.length - done, offset + done);
    }
  } finally {
    fs.closeSync(file);
  }
}
