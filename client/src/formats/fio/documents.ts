// Finds fio's JSON documents among its notes, holding one at a time.
import * as z from 'zod/mini';
import type { TextSource } from '../importer';

export const VERSION_KEY = '"fio version"';

/** A document begins with the version, unless another program has sorted its keys. */
const FIRST_KEY = /(?="(?:fio version|global options|jobs|client_stats|disk_util)")/;

export const LARGEST_DOCUMENT_MIB = 64;
const LARGEST_DOCUMENT = LARGEST_DOCUMENT_MIB * 1024 ** 2;

const count = z.number().check(z.nonnegative());
const counts = z.record(z.string(), count);
const options = z.record(z.string(), z.coerce.string());

const latency = z.object({
  mean: count,
  max: count,
  percentile: z.optional(counts),
  bins: z.optional(counts),
});

const direction = z.object({
  io_bytes: count,
  io_kbytes: z.optional(count),
  iops: count,
  runtime: count,
  total_ios: z.optional(count),
  lat_ns: z.optional(latency),
  clat_ns: z.optional(latency),
  /** Before fio 3, in microseconds. */
  lat: z.optional(latency),
  clat: z.optional(latency),
});

const job = z.object({
  jobname: z.string(),
  groupid: z.number(),
  error: z.number(),
  /** Only with `continue_on_error`. */
  total_err: z.optional(count),
  elapsed: z.optional(count),
  'job options': z.optional(options),
  read: z.optional(direction),
  write: z.optional(direction),
  trim: z.optional(direction),
  mixed: z.optional(direction),
  hostname: z.optional(z.string()),
  port: z.optional(z.number()),
  /** The sum over the jobs of the entry, in milliseconds. */
  job_runtime: z.optional(count),
  job_start: z.optional(count),
  latency_depth: z.optional(count),
  sync: z.optional(
    z.object({
      total_ios: z.optional(count),
      lat_ns: z.optional(z.extend(latency, { N: z.optional(count) })),
    }),
  ),
  steadystate: z.optional(z.object({ attained: z.optional(count) })),
});

const document = z.object({
  'fio version': z.string(),
  timestamp: z.optional(count.check(z.lt(1e11))),
  timestamp_ms: z.optional(count.check(z.lt(1e14))),
  jobs: z.optional(z.array(job)),
  client_stats: z.optional(z.array(job)),
});

export type DirectionStats = z.infer<typeof direction>;
export type FioOptions = Readonly<Record<string, string>>;
export type FioJob = z.infer<typeof job> & {
  /** How many job sections the entry adds up, where that is known. */
  readonly sections?: number;
};

export interface FioReport {
  readonly version: string;
  readonly timeMs: number | undefined;
  readonly jobs: readonly FioJob[];
  readonly global: FioOptions;
  /** Global options that have several values, of which the document does not say which job had which. */
  readonly ambiguous: FioOptions;
  /** It is the normal output, which names only a few options of each job. */
  readonly isText?: boolean;
}

export type OutputItem =
  | { readonly kind: 'report'; readonly report: FioReport }
  /** fio was stopped by a signal, or a document is not whole, or it is beyond the limit. */
  | { readonly kind: 'signal' | 'broken' | 'too-large' };

export async function* readJsonItems(source: TextSource): AsyncGenerator<OutputItem> {
  if (await hasTooManyJobs(source)) {
    yield { kind: 'too-large' };
    return;
  }
  let text: string | undefined;
  let depth = 0;
  for await (const line of source.lines(LARGEST_DOCUMENT)) {
    // Standard error may have been sent to the same file, also into the middle of a document.
    if (/^(?:fio|note): /.test(line)) {
      if (line.includes('terminating on signal')) yield { kind: 'signal' };
      continue;
    }
    const hasKey = FIRST_KEY.test(line);
    for (const part of hasKey ? line.split(FIRST_KEY) : [line]) {
      const isUnclosed = hasKey && part.startsWith(VERSION_KEY) && text?.includes(VERSION_KEY);
      if (isUnclosed) yield { kind: 'broken' };
      if (isUnclosed || (text === undefined && FIRST_KEY.test(part))) [text, depth] = ['{', 1];
      if (text === undefined) continue;
      const closing = findClosingBrace(part, depth);
      text += part.slice(0, closing.end);
      depth = closing.depth;
      if (depth > 0 && Math.max(text.length, line.length) >= LARGEST_DOCUMENT) {
        yield { kind: 'too-large' };
        return;
      }
      if (depth > 0) continue;
      const report = parseReport(text);
      yield report ? { kind: 'report', report } : { kind: 'broken' };
      text = undefined;
    }
  }
  if (text !== undefined) yield { kind: 'broken' };
}

/** A quick search for a job that stands beyond the limit, counted from its document's start. */
async function hasTooManyJobs(source: TextSource): Promise<boolean> {
  let sinceMark = 0;
  let tail = '';
  for await (const chunk of source.chunks()) {
    const text = tail + chunk;
    const mark = text.lastIndexOf(VERSION_KEY);
    sinceMark = mark < 0 ? sinceMark + chunk.length : text.length - mark;
    if (sinceMark > LARGEST_DOCUMENT && text.includes('"jobname"')) return true;
    tail = text.slice(-VERSION_KEY.length);
  }
  return false;
}

/** Where the braces that are open get closed, or else how many are open at the end. */
function findClosingBrace(text: string, open: number): { end: number; depth: number } {
  let depth = open;
  if (!/[{}]/.test(text)) return { end: text.length, depth };
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/g)) {
    if (token === '{') depth += 1;
    else if (token === '}') depth -= 1;
    if (depth === 0) return { end: index + 1, depth };
  }
  return { end: text.length, depth };
}

export function parseReport(text: string): FioReport | undefined {
  try {
    const parsed = document.parse(JSON.parse(text));
    const { timestamp, timestamp_ms: timeMs = timestamp && timestamp * 1000 } = parsed;
    // A client adds an entry for all its servers, which ignores their groups.
    const clients = parsed.client_stats?.filter(({ jobname }) => jobname !== 'All clients');
    const jobs = parsed.jobs ?? (clients?.length ? clients : parsed.client_stats?.map(asTotal));
    const version = parsed['fio version'].replace(/^fio-/, '');
    return jobs && { version, timeMs, jobs, ...parseGlobals(text) };
  } catch {
    return undefined;
  }
}

/** The total has the address of the server that reported last, and no one job's options. */
function asTotal(total: FioJob): FioJob {
  return { ...total, hostname: undefined, port: undefined, sections: 1 };
}

/** fio lists the options of all global sections in one object, where a key can then stand twice. */
function parseGlobals(text: string): Pick<FioReport, 'global' | 'ambiguous'> {
  const start = text.search(/(?<="global options"\s{0,9}:[\s[]{0,99}\{)/);
  const rest = start < 0 ? '' : text.slice(start);
  const values = new Map<string, Set<string>>();
  const body = rest.slice(0, findClosingBrace(rest, 1).end);
  for (const [, key = '', value = ''] of body.matchAll(/"(\w+)"\s*:\s*("(?:[^"\\]|\\.)*")/g)) {
    values.set(key, (values.get(key) ?? new Set<string>()).add(String(JSON.parse(value))));
  }
  const global: Record<string, string> = {};
  const ambiguous: Record<string, string> = {};
  for (const [key, all] of values) (all.size > 1 ? ambiguous : global)[key] = [...all].join(' or ');
  return { global, ambiguous };
}
