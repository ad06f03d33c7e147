import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { describeError } from '#common/errors';
import { adapterFor } from '#languages';
import { progressText, recordText } from '#report/text/record';
import { Store, type StoredRecord } from '#results/store';
import { reloadActiveRun, noteRename, type ActiveRun } from '#run/lifecycle/active';
import { SaveError } from '#run/lifecycle/finish';
import { followRun, type RunUpdate } from '#run/lifecycle/follow';
import { createTarget } from '#run/targets';
import { EXIT, type ResultsOptions } from './options';
import { diagnosticText, CommandError, failure, print, printJson, log } from './output';

/** Shows a run until it ends. Ctrl-C cancels it. Any other end of this process leaves it running. */
export async function watch(
  active: ActiveRun,
  options: ResultsOptions,
  interrupted: AbortSignal,
): Promise<number> {
  const leaving = new AbortController();
  const leave = (): void => leaving.abort();
  const cancel = (): void => {
    log('Cancelling. Press Ctrl-C again to stop waiting for that.');
    process.once('SIGINT', leave);
    createTarget(reloadActiveRun(active).address)
      .cancel(active.run)
      .catch((error: unknown) => log(`The run could not be cancelled: ${describeError(error)}`));
  };
  if (interrupted.aborted) cancel();
  else interrupted.addEventListener('abort', cancel);
  process.once('SIGTERM', leave).once('SIGHUP', leave);

  let shown = '';
  let folder = readCurrentFolder();
  const show = ({ live, outage }: RunUpdate): void => {
    const [before, now] = [folder, readCurrentFolder()];
    folder = now;
    if (before && now && before !== now)
      noteRename(active.run.id, ...findRenamedFolder(before, now));
    const text =
      outage === undefined
        ? live && progressText(active.setup, live)
        : `The connection was lost. The run continues; reconnecting. ${outage}`;
    if (text !== undefined && text !== shown) log(text);
    shown = text ?? shown;
  };
  try {
    const record = await followRun(active, leaving.signal, show);
    if (!record) throw failure(`The record of ${active.run.id} has been deleted.`);
    const status = printResult(record, active.storeRoot, options);
    return interrupted.aborted && status !== EXIT.success ? EXIT.interrupted : status;
  } catch (error) {
    if (error instanceof SaveError) {
      const remedy = `To keep it then: benchlens attach ${active.run.id}`;
      throw failure(`${error.message} ${remedy}`);
    }
    if (!leaving.signal.aborted) throw error;
    throw new CommandError(
      EXIT.interrupted,
      `The run may still be going. Follow it with: benchlens attach ${active.run.id}`,
    );
  }
}

/** Aborts at the first Ctrl-C, which then no longer ends the process. */
export function abortOnCtrlC(): AbortSignal {
  const interrupted = new AbortController();
  process.once('SIGINT', () => interrupted.abort());
  return interrupted.signal;
}

export function printResult(
  record: StoredRecord,
  storeRoot: string,
  { format }: ResultsOptions,
): number {
  for (const problem of record.problems) log(diagnosticText({ severity: 'error', ...problem }));
  // Only custom results are held against other records, and listing a store takes time.
  const others = adapterFor(record).customResults ? new Store(storeRoot).list().records : [];
  if (format === 'json') printJson(record);
  else print(recordText(record, others));
  if (record.status === 'completed') return EXIT.success;
  return record.status === 'cancelled' ? EXIT.interrupted : EXIT.failure;
}

/** A process keeps its current folder through a rename, so a new real path reveals one. */
function readCurrentFolder(): string | undefined {
  try {
    return realpathSync.native('.');
  } catch {
    return undefined;
  }
}

/** `/a/b/c` becomes `/a/x/c` when `/a/b` is renamed. */
function findRenamedFolder(from: string, to: string): [string, string] {
  const isAbove = basename(from) === basename(to) && !existsSync(dirname(from));
  return isAbove ? findRenamedFolder(dirname(from), dirname(to)) : [from, to];
}
