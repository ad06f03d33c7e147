// Reads the output of sysstat's `iostat -x`. Columns go by their titles, since versions order them differently.
import { stripVTControlCharacters } from 'node:util';
import { sumBy } from '#common/lists';
import { busiestFirst, type ObservedLoad, type ObservedRequests } from '#common/observedLoad';
import { counted } from '#common/words';

/** A device's figures in one report, by column. Amounts of data are in bytes. */
type Row = Record<string, number>;

interface Report {
  /** The first report of a call covers the time since boot, unless the call had `-y`. */
  readonly mayBeSinceBoot: boolean;
  readonly rows: Map<string, Row>;
}

interface Header {
  readonly columns: readonly string[];
  readonly isNameLast: boolean;
}

const UNIT_BYTES: Readonly<Record<string, number>> = {
  sec: 512,
  B: 1,
  k: 1024,
  M: 1024 ** 2,
  G: 1024 ** 3,
  T: 1024 ** 4,
};
const THROUGHPUT_COLUMN = /^([rw]?)(?:(sec)|([kMG])B)\/s$/;
/** Old versions have other titles, and give the size of a request in sectors. */
const RENAMED: Readonly<Record<string, readonly [name: string, scale: number]>> = {
  'avgqu-sz': ['aqu-sz', 1],
  'avgrq-sz': ['areq-sz', 512],
};
const FIGURE = /^(\d+(?:[.,]\d+)?)([BkMGT%]?)$/;
const DEVICE_TITLE = /^Device:?$/;
const BANNER = /^Linux \S+ \(/;
const CALL = /\biostat\s+-/;
const SKIPS_BOOT = /\biostat\b[^|;]*\s-[a-zA-Z]*y/;

const RECORD_AGAIN = 'Record the load with this command: iostat -x 5 7';

/** Each device's load, the busiest first. Throws, with the reason, for any other text. */
export function parseIostat(text: string): ObservedLoad[] {
  const all = parseReports(text).filter(({ rows }) => [...rows.values()].every(isComplete));
  if (!all.some(({ rows }) => rows.size > 0)) throw new Error(explainNoRows(text));
  const later = all.filter(({ mayBeSinceBoot }) => !mayBeSinceBoot);
  const used = later.length > 0 ? later : all.slice(-1);
  const notes = [
    later.length === 0 &&
      `The first report of iostat is the average since boot, and there is no later one. To see the current load, give an interval: iostat -x 5 7.`,
    later.length > 0 &&
      later.length < all.length &&
      'The first report of iostat is left out, because it can be the average since boot.',
  ].filter((note) => note !== false);
  const names = new Set(all.flatMap(({ rows }) => [...rows.keys()]));
  return [...names].map((name) => averageLoad(name, used, notes)).toSorted(busiestFirst);
}

function parseReports(text: string): Report[] {
  const reports: Report[] = [];
  let header: Header | undefined;
  let isFirst = true;
  let skipsBoot = false;
  let nameAbove: string | undefined;
  const startReport = (): Report => {
    const report = { mayBeSinceBoot: isFirst && !skipsBoot, rows: new Map<string, Row>() };
    reports.push(report);
    isFirst = false;
    return report;
  };

  for (const raw of stripVTControlCharacters(text).split(/\r\n?|\n/)) {
    // A mail program puts > before the lines that it quotes.
    const line = raw.replace(/^[\s>]+/, '').trimEnd();
    if (line === '') continue;
    const words = line.split(/\s+/);
    const titles = parseHeader(words);
    if (CALL.test(line)) skipsBoot = SKIPS_BOOT.test(line);
    if (CALL.test(line) || BANNER.test(line)) isFirst = true;
    if (titles || line.startsWith('avg-cpu')) header = titles;
    // With -h, a report is several tables, of which the first has the reads.
    if (titles?.columns.some((title) => title === 'r/s' || title === 'tps')) startReport();

    // Old versions put a long name, and with -h every name, on a line of its own.
    const joined = nameAbove === undefined ? words : [nameAbove, ...words];
    const entry = header && (parseRow(words, header) ?? parseRow(joined, header));
    nameAbove = words.length === 1 ? line : undefined;
    let report = reports.at(-1);
    if (!entry || !report) continue;
    // Output that went through grep has one header for all its reports.
    const known = report.rows.get(entry.name) ?? {};
    if (Object.keys(entry.row).every((column) => column in known)) report = startReport();
    report.rows.set(entry.name, { ...report.rows.get(entry.name), ...entry.row });
  }
  return reports;
}

function parseHeader(words: readonly string[]): Header | undefined {
  if (words.length < 3) return undefined;
  if (DEVICE_TITLE.test(words[0] ?? '')) return { columns: words.slice(1), isNameLast: false };
  if (DEVICE_TITLE.test(words.at(-1) ?? ''))
    return { columns: words.slice(0, -1), isNameLast: true };
  return undefined;
}

function parseRow(
  words: readonly string[],
  { columns, isNameLast }: Header,
): { name: string; row: Row } | undefined {
  const name = words.at(isNameLast ? -1 : 0);
  const cells = isNameLast ? words.slice(0, -1) : words.slice(1);
  if (name === undefined || cells.length !== columns.length) return undefined;
  const row: Row = {};
  for (const [index, title] of columns.entries()) {
    const [, digits, suffix = ''] = FIGURE.exec(cells[index] ?? '') ?? [];
    if (digits === undefined) return undefined;
    const [column, scale] = describeColumn(title);
    row[column] = Number(digits.replace(',', '.')) * (UNIT_BYTES[suffix] ?? scale);
  }
  return { name, row };
}

/** A column's name in a row, and what a figure without a suffix is multiplied by. */
function describeColumn(title: string): readonly [name: string, scale: number] {
  const [, direction, sectors, prefix] = THROUGHPUT_COLUMN.exec(title) ?? [];
  const unit = UNIT_BYTES[sectors ?? prefix ?? ''];
  if (unit !== undefined) return [`${direction}B/s`, unit];
  return RENAMED[title] ?? [title, title.endsWith('areq-sz') ? 1024 : 1];
}

/** False for iostat without -x, and for a report of several tables that was copied in part. */
function isComplete(row: Row): boolean {
  const has = (...columns: string[]): boolean => columns.every((column) => column in row);
  return has('aqu-sz') && (has('r/s', 'w/s', 'rB/s', 'wB/s') || has('tps', 'B/s'));
}

function averageLoad(
  device: string,
  reports: readonly Report[],
  notes: readonly string[],
): ObservedLoad {
  const rows = reports.map((report) => report.rows.get(device));
  // With -z an idle device has no row. One that lacks only the last row was cut off in copying.
  if (rows.length > 1 && rows.indexOf(undefined) === rows.length - 1) rows.pop();
  const periods = rows.map((row) => (row ? listRequests(row) : []));
  const all = periods.flat();
  const requests = [...new Set(all.map(({ kind }) => kind))].map((kind) => {
    const own = all.filter((entry) => entry.kind === kind);
    const mean = (figure: Exclude<keyof ObservedRequests, 'kind'>): number =>
      sumBy(own, (entry) => entry[figure]) / periods.length;
    return {
      kind,
      iops: mean('iops'),
      bytesPerSec: mean('bytesPerSec'),
      queueDepth: mean('queueDepth'),
    };
  });
  return {
    device,
    source: `in ${counted(periods.length, 'report')} of iostat`,
    requests,
    rates: periods.map((period) => sumBy(period, ({ iops }) => iops)),
    notes,
  };
}

function listRequests(row: Row): ObservedRequests[] {
  const { tps, 'aqu-sz': queueDepth = 0, 'areq-sz': meanBytes = 0 } = row;
  if (tps !== undefined)
    return [{ kind: 'both', iops: tps, bytesPerSec: tps * meanBytes, queueDepth }];

  const rate = (letter: string): number => row[`${letter}/s`] ?? 0;
  const hasWaits = Boolean(row['r_await'] || row['w_await']);
  const wait = (letter: string): number =>
    rate(letter) * (hasWaits ? (row[`${letter}_await`] ?? 0) : 1);
  const describe = (kind: 'reads' | 'writes', own: string, other: string): ObservedRequests => {
    // With -m or -h, a size has more digits than a throughput.
    const size = row[`${own}areq-sz`] ?? (rate(other) === 0 ? meanBytes : 0);
    return {
      kind,
      iops: rate(own),
      bytesPerSec: rate(own) * size || row[`${own}B/s`] || rate(own) * meanBytes,
      queueDepth: (queueDepth * wait(own)) / (wait(own) + wait(other) || 1),
    };
  };
  return [describe('reads', 'r', 'w'), describe('writes', 'w', 'r')];
}

function explainNoRows(text: string): string {
  if (text.trim() === '') return `The text is empty. Provide the output of iostat -x.`;
  if (/"sysstat"\s*:/.test(text)) return `iostat's JSON output is not supported. ${RECORD_AGAIN}`;
  if (/_read\/s/.test(text)) {
    return `Without -x, iostat gives neither the number of reads nor the queue depth. ${RECORD_AGAIN}`;
  }
  if (/\bDevice\b/.test(text) && /\b(r\/s|tps)\b/.test(text)) {
    return "The text has iostat's column titles, but no complete report below them. Copy a complete report, from a window that is wide enough for its lines.";
  }
  return `The text is not the output of iostat -x on Linux, or it lacks the line of column titles that has the word Device. ${RECORD_AGAIN}`;
}
