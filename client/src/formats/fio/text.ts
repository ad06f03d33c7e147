// Reads fio's normal output, of versions 2 and 3, into the shape of its JSON.
import { sumBy, uniqueBy } from '#common/lists';
import type { TextSource } from '../importer';
import { normalizeLine } from '../text';
import type { DirectionStats, FioJob, FioOptions, OutputItem } from './documents';

const HEADER = /^(.+): \(g=(\d+)\): rw=(\w+), bs=(.+), ioengine=(.+), iodepth=(\d+)$/;
const ENTRY = /^(.+): \(groupid=(\d+), jobs=(\d+)\): err= ?(\d+).*?: pid=(\d+)(?:: (.+))?$/;
const VERSION = /^fio[- ](\d+\.\d[\w.-]*)$/;
const RATES =
  /^(read|write|trim|mixed) ?: IOPS=(\S+), BW=([\w.]+)(?:\/s)? \(([\w.]+)(?:\/s)?\)\((\S+)\/(\d+)msec\)/;
const OLD_RATES = /^(read|write|trim|mixed) ?: io=(.+), bw=(.+)\/s, iops=(.+), runt= ?(\d+)msec/;
const LATENCY = /^(c?lat|sync) \(([num])sec\): min=.+, max=(.+), avg=(.+), stdev=/;
const PERCENTILES = /^(\w+) percentiles \(([num])sec\):/;
const ISSUED =
  /^issued(?: rwts?)? ?: total=(?:r=)?(\d+)(?:,|\/w=)(\d+)(?:,|\/d=)(\d+)(?:,(\d+))?,? /;

const TOTAL = 'All clients';
/** The entries of one report are printed within this time. */
const PRINTING_MS = 2000;

const NANOSECONDS: Readonly<Record<string, number>> = { n: 1, u: 1e3, m: 1e6 };

/** The lines about one job, or about one group with `group_reporting`. */
interface JobEntry {
  readonly name: string;
  readonly group: number;
  readonly workers: number;
  readonly error: number;
  readonly pid: string;
  readonly date: string;
  /** By direction, and `sync`. */
  readonly parts: Map<string, DirectionLines>;
  issued?: Readonly<Record<string, number>>;
  depth?: number;
  isSteady?: boolean;
}

/** Rates and sizes are kept as printed, since their digits tell how exact they are. */
interface DirectionLines {
  readonly rates?: { iops: string; perSecond: string[]; size: string; runtime: number };
  readonly times: Map<string, { mean: number; max: number }>;
  readonly percentiles: Map<string, Record<string, number>>;
}

interface JobHeader {
  readonly name: string;
  readonly group: number;
  readonly options: FioOptions;
}

export async function* readTextItems(source: TextSource): AsyncGenerator<OutputItem> {
  let run = new TextRun();
  for await (const text of source.lines()) {
    // A client puts the server's name before what the server prints.
    const line = normalizeLine(text).replace(/^<[^>]+> /, '');
    if (run.isOverAt(line)) {
      yield* run.items();
      run = new TextRun();
    }
    run.take(line);
  }
  yield* run.items();
}

class TextRun {
  readonly #headers: JobHeader[] = [];
  /** The entries that were printed together. */
  readonly #reports: JobEntry[][] = [];
  #version = 'unknown';
  #hasSignal = false;
  #hasStart = false;
  #hasSummary = false;
  #part: DirectionLines | undefined;
  #table: { values: Record<string, number>; unitNs: number } | undefined;

  isOverAt(line: string): boolean {
    const last = this.#reports.at(-1)?.at(-1);
    if (!last) return false;
    return HEADER.test(line) || VERSION.test(line) || (last.name === TOTAL && ENTRY.test(line));
  }

  take(line: string): void {
    const [, name, group, rw = '', sizes = '', ioengine = '', iodepth = ''] =
      HEADER.exec(line) ?? [];
    if (name) {
      const options = { rw, ...parseBlockSizes(sizes, rw), ioengine, iodepth };
      this.#headers.push({ name, group: Number(group), options });
    }
    this.#version = VERSION.exec(line)?.[1] ?? this.#version;
    this.#hasStart ||= /^Starting \d+ (?:process|thread)/.test(line);
    this.#hasSummary ||= line.startsWith('Run status group');
    this.#hasSignal ||= line.includes('fio: terminating on signal');
    this.#takeEntry(line);
    const entry = this.#reports.at(-1)?.at(-1);
    if (entry) this.#takeFigures(line, entry);
  }

  *items(): Generator<OutputItem> {
    const reports = this.#reports
      .map((entries) => entries.filter(({ parts, error }) => parts.size > 0 || error !== 0))
      .filter((entries) => entries.length > 0);
    const total = reports.flat().find(({ name }) => name === TOTAL);
    const runs = total ? [clientEntries(reports.flat(), total)] : reports;
    if (runs.length === 0) return;
    if (this.#hasSignal) yield { kind: 'signal' };
    const common = { version: this.#version, global: {}, ambiguous: {}, isText: true };
    for (const entries of runs) {
      const jobs = entries.map((entry) => toJob(entry, this.#headers));
      const timeMs = parseDate(entries[0]?.date ?? '');
      yield { kind: 'report', report: { ...common, timeMs, jobs } };
    }
    if (this.#hasStart && !this.#hasSummary && !total) yield { kind: 'broken' };
  }

  #takeEntry(line: string): void {
    const [, name, group, workers, error, pid = '', date = ''] = ENTRY.exec(line) ?? [];
    if (!name) return;
    const first = this.#reports.at(-1)?.[0];
    const laterMs = Math.abs((parseDate(date) ?? NaN) - (parseDate(first?.date ?? '') ?? NaN));
    // With `--status-interval`, each report replaces the one before it.
    const isUpdate = first?.pid === pid && first.name === name && this.#hasSummary;
    if (isUpdate) this.#reports.pop();
    if (!first || this.#hasSummary || laterMs > PRINTING_MS) this.#reports.push([]);
    const counts = { group: Number(group), workers: Number(workers), error: Number(error) };
    this.#reports.at(-1)?.push({ name, ...counts, pid, date, parts: new Map() });
    this.#hasSummary = false;
    this.#part = undefined;
  }

  #takeFigures(line: string, entry: JobEntry): void {
    const opened = parseDirectionLine(line);
    if (opened) {
      this.#part = { rates: opened.rates, times: new Map(), percentiles: new Map() };
      entry.parts.set(opened.name, this.#part);
    }
    const [, kind, unit = '', max = '', mean = ''] = LATENCY.exec(line) ?? [];
    const unitNs = NANOSECONDS[unit] ?? 1;
    const times = { mean: parseAmount(mean) * unitNs, max: parseAmount(max) * unitNs };
    if (kind && Number.isFinite(times.mean + times.max)) this.#part?.times.set(kind, times);
    this.#takePercentiles(line);

    const [read, write = 0, trim = 0, sync = 0] =
      ISSUED.exec(line)
        ?.slice(1)
        .map((count) => Number(count ?? 0)) ?? [];
    if (read !== undefined) entry.issued = { read, write, trim, sync, mixed: read + write + trim };
    const [, depth] = /^latency ?: target=0, .*depth=(\d{1,9})$/.exec(line) ?? [];
    if (depth) entry.depth = Number(depth);
    entry.isSteady ||= /^steadystate ?: attained=yes/.test(line);
  }

  #takePercentiles(line: string): void {
    const [, kind, unit = ''] = PERCENTILES.exec(line) ?? [];
    const cells = [...line.matchAll(/(\d+\.\d+)th=\[ ?(\d{1,18})\]/g)];
    if (kind) {
      this.#table = { values: {}, unitNs: NANOSECONDS[unit] ?? 1 };
      this.#part?.percentiles.set(kind, this.#table.values);
    } else if (cells.length === 0 && line !== '') this.#table = undefined;
    if (!this.#table) return;
    for (const [, percent = '', time] of cells) {
      this.#table.values[percent] = Number(time) * this.#table.unitNs;
    }
  }
}

/** A client's total ignores groups, so it is used only where entries are missing. */
function clientEntries(entries: readonly JobEntry[], total: JobEntry): JobEntry[] {
  const own = entries.filter((entry) => entry !== total);
  const counted = [own.length, sumBy(own, ({ workers }) => workers)];
  return counted.includes(total.workers) ? own : [total];
}

function parseDirectionLine(
  line: string,
): { name: string; rates?: DirectionLines['rates'] } | undefined {
  if (line.startsWith('fsync/fdatasync')) return { name: 'sync' };
  const [, name, iops = '', binary = '', decimal = '', size = '', ms] = RATES.exec(line) ?? [];
  if (name)
    return { name, rates: { iops, perSecond: [binary, decimal], size, runtime: Number(ms) } };
  const [, old, ...figures] = OLD_RATES.exec(line) ?? [];
  // In fio 2, KB and MB are powers of 1,024.
  const [io = '', bw = '', count = '', runtime] = figures.map((text) =>
    text.replace(/([KMGTP])B$/, '$1iB'),
  );
  if (!old) return undefined;
  return { name: old, rates: { iops: count, perSecond: [bw], size: io, runtime: Number(runtime) } };
}

function toJob(entry: JobEntry, headers: readonly JobHeader[]): FioJob {
  const { name, group, workers, error, parts, issued, depth, isSteady } = entry;
  const inGroup = headers.filter((header) => header.group === group);
  const named = inGroup.filter((header) => header.name === name);
  // A client prints the same header once for each server.
  const sections = uniqueBy(workers > 1 ? inGroup : named, (header) => JSON.stringify(header));
  const kinds = new Set(sections.map(({ options }) => JSON.stringify(options)));
  const shared = kinds.size === 1 ? sections[0]?.options : undefined;
  const options: FioOptions | undefined = shared && {
    ...shared,
    ...(workers > 1 && { numjobs: String(workers) }),
  };
  const [read, write, trim, mixed] = ['read', 'write', 'trim', 'mixed'].map((direction) =>
    toDirection(parts.get(direction), issued?.[direction], Number(options?.['bs'])),
  );
  const sync = toLatency(parts.get('sync'), 'sync');
  return {
    jobname: name,
    groupid: group,
    error,
    'job options': options,
    read,
    write,
    trim,
    mixed,
    sync: sync && { total_ios: issued?.['sync'], lat_ns: sync },
    steadystate: isSteady ? { attained: 1 } : undefined,
    latency_depth: depth,
    sections: Math.max(1, Math.min(workers, sections.length)),
  };
}

/** The count of issued I/Os is exact, and is taken where it agrees with the rounded rate. */
function toDirection(
  part: DirectionLines | undefined,
  issued: number | undefined,
  blockSize: number,
): DirectionStats | undefined {
  if (!part?.rates) return undefined;
  const { perSecond, size, runtime } = part.rates;
  const [iops, seconds] = [parseAmount(part.rates.iops), runtime / 1000];
  const isCounted = issued !== undefined && Math.abs(issued / seconds - iops) <= 1 + iops / 100;
  const ios = isCounted ? issued : iops * seconds;
  const digits = (text: string): number => Number(text.replace(/\D/g, ''));
  const [best] = [
    { text: size, bytes: parseAmount(size) },
    ...perSecond.map((text) => ({ text, bytes: parseAmount(text) * seconds })),
  ].toSorted((a, b) => digits(b.text) - digits(a.text));
  const printed = best?.bytes ?? NaN;
  const isExact = isCounted && Math.abs(ios * blockSize - printed) <= printed / 200;
  const bytes = isExact ? ios * blockSize : printed;
  if (!Number.isFinite(bytes + ios + runtime)) return undefined;
  return {
    io_bytes: bytes,
    io_kbytes: bytes / 1024,
    iops,
    runtime,
    total_ios: ios,
    lat_ns: toLatency(part, 'lat') ?? { mean: 0, max: 0 },
    clat_ns: toLatency(part, 'clat'),
  };
}

function toLatency(part: DirectionLines | undefined, kind: string): DirectionStats['lat_ns'] {
  const times = part?.times.get(kind);
  return times && { ...times, percentile: part?.percentiles.get(kind) };
}

/** The header has a range of sizes for reads, for writes and for trims. */
function parseBlockSizes(text: string, rw: string): FioOptions {
  const ranges = [...text.matchAll(/([\d.]+\w*)-([\d.]+\w*)/g)].map((range) =>
    range.slice(1).map((size) => parseAmount(size.replace(/([KMG])$/, '$1iB'))),
  );
  const isUsed = [/read|rw/, /write|rw/, /trim/].map((pattern) => pattern.test(rw));
  const used = ranges.filter((_, index) => isUsed[index]);
  const sizes = new Set(used.flat());
  if (sizes.size === 1) return { bs: [...sizes].join() };
  return used.length > 0 ? { bsrange: used.map((range) => range.join('-')).join() } : {};
}

/** "12.3k", "800KiB" or "819kB". */
function parseAmount(text: string): number {
  const [, amount, prefix = ' ', binary] = /^ ?([\d.]+) ?(?:([kmgtp])(i)?)?b? ?$/i.exec(text) ?? [];
  return Number(amount) * (binary ? 1024 : 1000) ** ' kmgtp'.indexOf(prefix.toLowerCase());
}

/** fio names no time zone, so the time is taken to be in this machine's. */
function parseDate(date: string): number | undefined {
  const isWhole = /^\w{3} \w{3} \d\d? \d\d:\d\d:\d\d \d{4}$/.test(date);
  return (isWhole && Date.parse(date)) || undefined;
}
