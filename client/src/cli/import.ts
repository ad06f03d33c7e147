import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { explainError } from '#common/errors';
import { counted } from '#common/words';
import { recordText } from '#report/text/record';
import { importPaths, importSource, ImportError } from '#results/import';
import type { ImportOptions, ImportOutcome } from '#results/import';
import { fileSource } from '#results/import/source';
import type { StoredRecord } from '#results/store';
import { planOfText } from '#server';
import { EXIT, failure, usageError, print, printJson, log, type ResultsOptions } from './command';
import { openStore } from './stored';

const STANDARD_INPUT = '-';

export async function importResults(
  paths: readonly string[],
  { format, label }: ResultsOptions & { readonly label?: string },
): Promise<number> {
  const store = openStore();
  const onSkipped = (message: string): void => log(`Skipped: ${message}`);
  const importing = { store, label, plan: planOfText, onSkipped, onRelabelled: log };
  const records: StoredRecord[] = [];
  const collect = (outcome: ImportOutcome): void => {
    records.push(...outcome.records);
    if (outcome.failure) throw outcome.failure;
  };
  try {
    if (paths.includes(STANDARD_INPUT)) collect(await importInput(importing));
    const named = paths.filter((path) => path !== STANDARD_INPUT).map((path) => resolve(path));
    collect(await importPaths(named, importing));
  } catch (error) {
    if (records.length > 0)
      log(`Imported ${counted(records.length, 'result')} from the other paths.`);
    if (records.length > 0 && format === 'text') printRecords(records);
    throw (error instanceof ImportError ? failure : usageError)(explainError(error));
  }
  if (format === 'json') printJson(records);
  else printRecords(records);
  return EXIT.success;
}

function printRecords(records: readonly StoredRecord[]): void {
  print(records.map((record) => recordText(record)).join('\n\n'));
}

/** It goes through a file, since it is read more than once and may not fit in memory. */
async function importInput(importing: ImportOptions): Promise<ImportOutcome> {
  const folder = mkdtempSync(join(tmpdir(), 'benchlens-import-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const interrupt = (): void => {
    remove();
    process.exit(EXIT.interrupted);
  };
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    const path = join(folder, 'input');
    await pipeline(process.stdin, createWriteStream(path));
    return await importSource(fileSource(path, 'standard input'), importing);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    remove();
  }
}
