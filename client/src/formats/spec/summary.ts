// Reads `sfssum`, as text or XML. The text is read word by word, so that wrapped lines and lost
// line breaks make no difference.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import * as z from 'zod/mini';
import type { ParsedRun } from '../importer';
import { parseFigure } from '../text';
import { splitIntoSeries, WORKLOADS, type LoadRow } from './series';

/** The figures of a row. Its workload follows them, and then a mark if the point is invalid. */
const FIGURES = 15;

const NUMBER = /^\d+(?:[.,]\d+)?$/;
const HEADER = /Business\s+Requested\s+Achieved|Metric\s+Op\s+Rate\s+Op\s+Rate/;
const ROW = new RegExp(
  String.raw`(?:\s[\d.,]{1,20}\s*){3}\s(?:${[...WORKLOADS.keys()].join('|')})\b`,
);

export function isSummary(head: string): boolean {
  if (HEADER.test(head)) return true;
  if (!ROW.test(head.replace(/\s+/g, ' '))) return false;
  return findNumberRuns(head).some(({ figures }) => figures.length === FIGURES);
}

/** The runs, or the reason why they cannot be trusted. */
export function parseSummary(text: string): ParsedRun[] | string {
  const rows: LoadRow[] = [];
  for (const { figures, word, next } of findNumberRuns(text)) {
    const isLast = word === '';
    const isNamed = WORKLOADS.has(word) || word === rows.at(-1)?.workload;
    const isRow = figures.length >= FIGURES / 2 || (isNamed && figures.length > 2);
    if (!isRow && !(isLast && rows.length > 0)) continue;
    const isCutName = (name: string): boolean => name !== word && name.startsWith(word);
    const known = WORKLOADS.has(word) ? [] : [...WORKLOADS.keys()];
    if (next === '' && (isLast || [rows.at(-1)?.workload ?? '', ...known].some(isCutName))) {
      return `is cut short, in row ${rows.length + 1} of its SPEC summary. Import the original sfssum file.`;
    }
    if (figures.length !== FIGURES || !/^[A-Za-z]\w*$/.test(word)) {
      return `is damaged: row ${rows.length + 1} of its SPEC summary lacks the ${FIGURES} figures and the workload. Import the original sfssum file.`;
    }
    const [load = 0, requestedOpsPerSec, opsPerSec = 0, latencyMs = 0, kibPerSec = 0] = figures;
    const [seconds, clients] = figures.slice(7);
    const isMarkedInvalid = next !== '' && 'INVALID_RUN'.startsWith(next.slice(0, 11));
    const rates = { requestedOpsPerSec, opsPerSec, latencyMs, kibPerSec };
    rows.push({ workload: word, load, ...rates, seconds, clients, isMarkedInvalid });
  }
  return rows.length > 0
    ? splitIntoSeries(rows)
    : 'is a SPEC summary without any rows: no load point had finished. Import it again after one has finished.';
}

/** Each run of numbers, with the two words that follow it. */
function findNumberRuns(text: string): { figures: number[]; word: string; next: string }[] {
  const words = [...text.split(/[\s>|]+/).filter(Boolean), ''];
  const runs = [];
  let figures: number[] = [];
  for (const [index, word] of words.entries()) {
    const figure = NUMBER.test(word) ? parseFigure(word) : undefined;
    if (figure !== undefined) figures.push(figure);
    else if (figures.length > 0) {
      runs.push({ figures, word, next: words[index + 1] ?? '' });
      figures = [];
    }
  }
  return runs;
}

const metric = z.object({ name: z.string(), '#text': z.optional(z.string()) });

const run = z.object({
  time: z.optional(z.string()),
  business_metric: z.string(),
  metric: z.array(metric),
  benchmark: z.object({ name: z.string() }),
  valid_run: z.optional(z.unknown()),
});

const document = z.object({ summary: z.object({ run: z.array(run) }) });

export function isXmlSummary(head: string): boolean {
  return /<summary\b/.test(head) && /<business_metric|<run\b[^<]{0,200}fingerprint=/.test(head);
}

/** The runs, or the reason why they cannot be trusted. */
export function parseXmlSummary(text: string): ParsedRun[] | string {
  const closing = '</summary>';
  const end = text.lastIndexOf(closing);
  if (end < 0)
    return `is cut short: its SPEC summary has no ${closing}. Import the original sfssum file.`;
  const runs = parseRuns(text.slice(text.search(/<summary\b/), end + closing.length));
  if (!runs)
    return 'is damaged: it is not the XML of a SPEC summary. Import the original sfssum file.';
  const rows = runs.flatMap((entry) => toRow(entry) ?? []);
  if (rows.length === runs.length) return splitIntoSeries(rows);
  return 'is damaged: a run in its SPEC summary lacks its load, rate, latency or throughput. Import the original sfssum file.';
}

function parseRuns(xml: string): z.infer<typeof run>[] | undefined {
  if (XMLValidator.validate(xml) !== true) return undefined;
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    parseTagValue: false,
    processEntities: false,
    isArray: (name) => name === 'run' || name === 'metric',
  });
  try {
    return document.safeParse(parser.parse(xml)).data?.summary.run;
  } catch {
    return undefined;
  }
}

function toRow(entry: z.infer<typeof run>): LoadRow | undefined {
  const figure = (wanted: string): number | undefined =>
    parseFigure(entry.metric.find(({ name }) => name.replace(/\s+/g, ' ') === wanted)?.['#text']);
  const load = parseFigure(entry.business_metric);
  const opsPerSec = figure('achieved rate');
  const latencyMs = figure('average latency');
  const kibPerSec = figure('overall throughput');
  if (load === undefined || opsPerSec === undefined) return undefined;
  if (latencyMs === undefined || kibPerSec === undefined) return undefined;
  const time = new Date((parseFigure(entry.time) ?? NaN) * 1000);
  return {
    workload: entry.benchmark.name,
    load,
    opsPerSec,
    latencyMs,
    kibPerSec,
    requestedOpsPerSec: figure('op rate'),
    seconds: figure('run time'),
    clients: figure('clients'),
    isMarkedInvalid: Boolean(entry.valid_run),
    time: time.getUTCFullYear() < 10_000 ? time : undefined,
  };
}
