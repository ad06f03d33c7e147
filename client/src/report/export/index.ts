// Writes a report, for the command line and the editor alike.
import { statSync } from 'node:fs';
import type { Side } from '#results/compare/comparison';
import type { Store } from '#results/store';
import { buildReport } from '../model';
import { readReportInput } from '../model/input';
import { renderCsv } from './csv';
import { renderHtml } from './html';
import { maskInput } from './mask';
import { FileExistsError, saveFile, WriteError } from './saving';
import { loadConfiguration } from '#common/configuration';
import { disk } from '#common/files/disk';
import { connectionTo } from '#common/targets';

export interface ReportRequest {
  readonly out: string;
  /** The folder with the page's bundles. */
  readonly assets: string;
  readonly masksHosts?: boolean | undefined;
  readonly latencyLimitMs?: number | undefined;
  /** The user has agreed that `out` is replaced, whatever it holds. */
  readonly mayReplace?: boolean;
}

interface SavedReport {
  readonly files: readonly string[];
  /** Why there is no CSV file beside the page. */
  readonly note?: string;
}

export const MASKING_LIMITS =
  'Masking cannot recognize a plain name, such as that of a person, a customer or a machine without a domain, in a label, a comment or a path. Read the report before you share it.';

const HTML_NAME = /\.html?$/i;
const CSV_NAME = /\.csv$/i;

export async function writeReport(
  store: Store,
  sides: readonly Side[],
  request: ReportRequest,
): Promise<SavedReport> {
  const { out, assets, masksHosts, latencyLimitMs, mayReplace } = request;
  if (!HTML_NAME.test(out) && !CSV_NAME.test(out)) {
    throw new WriteError(
      `${out} ends in neither .html nor .csv, so it is not clear what to write.`,
    );
  }
  const plain = readReportInput(store, sides);
  const input = masksHosts ? maskInput(plain, await listSshHosts(store, sides)) : plain;
  const model = buildReport(input, { latencyLimitMs });
  const csv = renderCsv(input.sides, model);
  if (CSV_NAME.test(out)) {
    saveFile(out, csv, { kind: 'report', mayReplace });
    return { files: [out] };
  }

  saveFile(out, renderHtml(model.view, assets), { kind: 'report', mayReplace });
  const csvPath = out.replace(HTML_NAME, '.csv');
  try {
    // A new CSV file gets the mode of its page.
    saveFile(csvPath, csv, { kind: 'report', mode: statSync(out).mode & 0o666 });
    return { files: [out, csvPath] };
  } catch (error) {
    if (!(error instanceof FileExistsError)) throw error;
    return { files: [out], note: `No sheet was written: ${error.message}` };
  }
}

/** The names by which ssh reaches the targets. A record holds them only inside its messages. */
async function listSshHosts(store: Store, sides: readonly Side[]): Promise<string[]> {
  const paths = new Set(
    sides.flatMap(({ records }) => records.map((one) => store.profilePath(one))),
  );
  const all = await Promise.all([...paths].map((path) => loadConfiguration(path, disk)));
  return all
    .flatMap(({ configuration }) => Object.values(configuration.targets ?? {}))
    .flatMap((settings) => connectionTo({ settings }).host ?? []);
}
