// What a run puts into its record's folder, at its start and at its end. Secrets are removed here.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Secrets } from '#common/secrets';
import type { Plan } from '#common/plan';
import { findSecrets } from '#common/plan/secrets';
import { makeFolder, writeAtomically } from '#common/files/atomic';
import type { RunRecord } from '#common/record';
import { findSecretsInFiles, hideInFile, hideInRecord } from '#results/store/secrets';
import { Store } from '#results/store';
import type { ActiveRun } from './active';
import { findLog, mayPrintSecrets, recordedLogPath } from './logCopy';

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
  const {
    job: { plan },
    molproArgs = [],
  } = active.setup;
  const store = new Store(active.storeRoot);
  const planned = findSecrets(plan).with(Secrets.find([molproArgs.join(' ')]).values);
  // A record that was deleted while its run went on is created again, so that the run is not lost.
  store.keepProfile(record.id, hideInSources(plan, planned));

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

function hideInSources({ sources }: Plan, secrets: Secrets): Plan['sources'] {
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
  const file = openSync(path, 'r');
  try {
    const pending: Buffer[] = [];
    for (;;) {
      const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
      const block = buffer.subarray(0, readSync(file, buffer));
      if (block.length === 0) break;
      const end = block.lastIndexOf('\n') + 1;
      if (end > 0) yield Buffer.concat([...pending.splice(0), block.subarray(0, end)]);
      pending.push(block.subarray(end));
    }
    yield Buffer.concat(pending);
  } finally {
    closeSync(file);
  }
}
