// Writes a report, for the command line and the editor alike.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Side } from '#results/compare/comparison';
import type { Store } from '#results/store';
import { viewOf } from '../model';
import { materialOf } from '../model/material';
import { csvOf } from './csv';
import { htmlOf } from './html';
import { masked } from './mask';
import { FileExistsError, saveFile, WriteError } from './saving';
import { sshHostsOf } from './sshHosts';

export interface Order {
  readonly out: string;
  /** The folder with `page.js` and `page.css`. */
  readonly assets: string;
  readonly masksHosts?: boolean | undefined;
  readonly latencyLimitMs?: number | undefined;
  /** The user has agreed that `out` is replaced, whatever it holds. */
  readonly mayReplace?: boolean;
}

export interface Written {
  readonly files: readonly string[];
  /** Why there is no sheet beside the page. */
  readonly note?: string;
}

export const MASKING_LIMITS =
  'Masking cannot recognize a plain name, such as that of a person, a customer or a machine without a domain, in a label, a comment or a path. Read the report before you share it.';

const PAGE = /\.html?$/i;
const SHEET = /\.csv$/i;

export async function writeReport(
  store: Store,
  sides: readonly Side[],
  order: Order,
): Promise<Written> {
  const { out, assets, masksHosts, latencyLimitMs, mayReplace } = order;
  if (!PAGE.test(out) && !SHEET.test(out)) {
    throw new WriteError(
      `${out} ends in neither .html nor .csv, so it is not clear what to write.`,
    );
  }
  const plain = materialOf(store, sides);
  const material = masksHosts ? masked(plain, await sshHostsOf(store, sides)) : plain;
  const viewed = viewOf(material, { latencyLimitMs });
  const csv = csvOf(material.sides, viewed);
  if (SHEET.test(out)) {
    saveFile(out, csv, { kind: 'report', mayReplace });
    return { files: [out] };
  }

  const [script = '', style = ''] = ['page.js', 'page.css'].map((name) =>
    readFileSync(join(assets, name), 'utf8'),
  );
  saveFile(out, htmlOf(viewed.view, { script, style }), { kind: 'report', mayReplace });
  const sheet = out.replace(PAGE, '.csv');
  try {
    // A new sheet is as private as its page.
    saveFile(sheet, csv, { kind: 'report', mode: statSync(out).mode & 0o666 });
    return { files: [out, sheet] };
  } catch (error) {
    if (!(error instanceof FileExistsError)) throw error;
    return { files: [out], note: `No sheet was written: ${error.message}` };
  }
}
