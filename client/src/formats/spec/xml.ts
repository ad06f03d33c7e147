import { XMLParser, XMLValidator } from 'fast-xml-parser';
import * as z from 'zod/mini';
import { parseFigure } from '../point';
import type { LoadRow } from './series';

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

/** The rows, or the reason why they cannot be trusted. */
export function parseXmlRows(text: string): LoadRow[] | string {
  const closing = '</summary>';
  const end = text.lastIndexOf(closing);
  if (end < 0) return `is cut short: its SPEC summary has no ${closing}.`;
  const runs = parseRuns(text.slice(text.search(/<summary\b/), end + closing.length));
  if (!runs) return 'is damaged: it is not the XML of a SPEC summary.';
  const rows = runs.flatMap((entry) => toRow(entry) ?? []);
  if (rows.length === runs.length) return rows;
  return 'is damaged: a run in its SPEC summary lacks its load, rate, latency or throughput.';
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
