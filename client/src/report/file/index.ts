// Writes a report, for the command line and the editor alike.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { reasonAndRemedy } from '../../../../server/src/common/errors';
import { writeAtomically } from '../../results/atomic';
import type { Side } from '../../results/compare/comparison';
import type { Store } from '../../results/store';
import { viewOf } from '../view';
import { materialOf } from '../view/material';
import { csvOf, isOwnCsv } from './csv';
import { htmlOf, isOwnHtml } from './html';
import { masked } from './mask';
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

/** The file that was asked for cannot be the report. */
export class Unwritable extends Error {}

const PAGE = /\.html?$/i;
const SHEET = /\.csv$/i;

export async function writeReport(
  store: Store,
  sides: readonly Side[],
  order: Order,
): Promise<Written> {
  const { out, assets, masksHosts, latencyLimitMs, mayReplace } = order;
  if (!PAGE.test(out) && !SHEET.test(out)) {
    throw new Unwritable(
      `${out} ends in neither .html nor .csv, so it is not clear what to write.`,
    );
  }
  if (!mayReplace && !isFree(out)) throw new Unwritable(leftAlone(out));
  const plain = materialOf(store, sides);
  const material = masksHosts ? masked(plain, await sshHostsOf(store, sides)) : plain;
  const viewed = viewOf(material, { latencyLimitMs });
  const csv = csvOf(material.sides, viewed);
  if (SHEET.test(out)) return { files: [write(out, csv)] };

  const [script = '', style = ''] = ['page.js', 'page.css'].map((name) =>
    readFileSync(join(assets, name), 'utf8'),
  );
  const page = write(out, htmlOf(viewed.view, { script, style }));
  const sheet = out.replace(PAGE, '.csv');
  if (isFree(sheet)) return { files: [page, write(sheet, csv)] };
  return { files: [page], note: `No sheet was written: ${leftAlone(sheet)}` };
}

function leftAlone(path: string): string {
  return `${path} exists and is no earlier report, so it is left alone.`;
}

/** A slip of the hand must not put a report over Vdbench's own pages, or over somebody's sheet. */
function isFree(path: string): boolean {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return !stats;
    const start = Buffer.alloc(512);
    const file = openSync(path, 'r');
    const text = start.toString('utf8', 0, readSync(file, start));
    closeSync(file);
    return text === '' || isOwnHtml(text) || isOwnCsv(text);
  } catch (error) {
    throw new Unwritable(`${path} cannot be written: ${reasonAndRemedy(error)}`);
  }
}

function write(path: string, content: string): string {
  try {
    writeAtomically(path, content);
    return path;
  } catch (error) {
    throw new Unwritable(`${path} cannot be written: ${reasonAndRemedy(error)}`);
  }
}
