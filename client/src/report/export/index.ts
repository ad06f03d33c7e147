// Writes a report, for the command line and the editor alike.
import { statSync } from 'node:fs';
import type { Side } from '#results/compare/comparison';
import type { GateReport } from '#results/gate';
import type { Store } from '#results/store';
import { renderMarkdown } from '../markdown/report';
import { buildReport, type ReportModel } from '../model';
import { listChecks } from '../model/checks';
import { readReportInput } from '../model/input';
import { renderCsv, renderDatasheetCsv } from './csv';
import { renderHtml } from './html';
import { renderJunit } from './junit';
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
  readonly regressionLimitPct?: number | undefined;
  /** The user has agreed that `out` is replaced, whatever it holds. */
  readonly mayReplace?: boolean;
}

interface SavedReport {
  readonly files: readonly string[];
  /** Why there is no CSV file beside the page. */
  readonly note: string | undefined;
  readonly gate: GateReport | undefined;
}

export const MASKING_LIMITS =
  'Masking cannot recognize a plain name, such as that of a person, a customer or a machine without a domain, in a label, a comment or a path. Read the report before you share it.';

const FORMAT = /\.(html?|csv|md|xml)$/i;

export async function writeReport(
  store: Store,
  sides: readonly Side[],
  request: ReportRequest,
): Promise<SavedReport> {
  const { out, assets, masksHosts, mayReplace } = request;
  const format = FORMAT.exec(out)?.[1]?.toLowerCase();
  if (format === undefined) {
    throw new WriteError(
      `${out} does not end in .html, .csv, .md or .xml. Use one of these endings to choose the format.`,
    );
  }
  const plain = readReportInput(store, sides);
  const input = masksHosts ? maskInput(plain, await listSshHosts(store, sides)) : plain;
  const model = buildReport(input, request);
  const [text, beside] = renderFiles(format, input.sides, model, assets);
  saveFile(out, text, { kind: 'report', mayReplace });

  const files = [out];
  const notes: string[] = [];
  for (const [ending, sheet] of Object.entries(beside)) {
    const path = out.replace(FORMAT, ending);
    try {
      // A new sheet gets the mode of the file that was asked for.
      saveFile(path, sheet, { kind: 'report', mode: statSync(out).mode & 0o666 });
      files.push(path);
    } catch (error) {
      if (!(error instanceof FileExistsError)) throw error;
      notes.push(`A CSV file was not written: ${error.message}`);
    }
  }
  return { files, note: notes.join(' ') || undefined, gate: model.gate };
}

/** The file that was asked for, and the sheets that go beside it, by the endings of their names. */
function renderFiles(
  format: string,
  sides: readonly Side[],
  model: ReportModel,
  assets: string,
): [string, Record<string, string>] {
  const { view, comparison, datasheet } = model;
  if (format === 'md') return [renderMarkdown(view), {}];
  if (format === 'xml') return [renderJunit(view, listChecks(sides, model)), {}];
  const csv = renderCsv(sides, model);
  const beside: Record<string, string> = {};
  // The sheet of a comparison has its two sides as columns already.
  if (datasheet && !comparison) beside['-datasheet.csv'] = renderDatasheetCsv(datasheet);
  return format === 'csv' ? [csv, beside] : [renderHtml(view, assets), { '.csv': csv, ...beside }];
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
