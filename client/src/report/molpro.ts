// The figures of a Molpro input: its I/O tests, and the time that its steps took and waited.
import { groupedBy } from '#common/lists';
import { counted, grouped, markdownText, sizeText } from '#common/words';
import { WHOLE_JOB } from '#common/plan';
import { singleJobPoint, type CardResult } from '#results/match/molpro';
import type { Metrics, Point, RunRecord, TimedStep } from '#common/record';
import { ageText, measuredBy, sourceText, vagueDateOf } from './figures';
import { compact, secondsText, throughputText } from '#common/numberText';
import { staleMarkdown } from './markdown/hover';
import { keptFileNotes } from './keptFiles';
import { tableAsMarkdown, tableAsText, type Table } from '#common/table';

const SIZES_ARE_MOLPROS = 'With Molpro, only scratch and jobs of the !io_test settings apply.';
const TEST_NAMES: Readonly<Record<string, string>> = {
  SW: 'sequential write',
  SR: 'sequential read',
  SL: 'seek and read',
};
const WAITING = 'Waited is elapsed less CPU time: the most that a faster disk can win.';

/** A heading, tables and sentences, which text and Markdown each lay out in their own way. */
type Block = string | Table;

/** "SW 149 MiB/s · SR 1.66 GiB/s · SL 125k seeks/s", with what must be known to read it. */
export function cardInline(result: CardResult, records: readonly RunRecord[]): string {
  const { record, points, changes } = result;
  const [first] = points;
  const jobs = Number(first?.parameters.rd.jobs);
  const slowdown = first && slowdownOf(first, record, records);
  const isCached = points.some(({ verdicts }) => verdicts.length > 0);
  const parts = [
    ...points.map((point) => (point.timing ? jobText(point.metrics) : testText(point))),
    isCached && 'reads from the page cache',
    jobs > 1 && (first?.timing ? `one of ${jobs} jobs` : `${jobs} jobs in all`),
    slowdown && `${first.name} takes ${slowdown} as long as alone`,
    record.status !== 'completed' && record.status,
    record.request.smoke && 'smoke test',
    sourceText(record),
    changes.length > 0 && 'stale',
  ];
  return (isCached ? '⚠ ' : '') + parts.filter(Boolean).join(' · ');
}

export function stepInline(steps: readonly TimedStep[], record: RunRecord): string {
  const sum = (key: 'cpuSec' | 'waitedSec'): number | undefined =>
    steps.every((step) => step[key] !== undefined)
      ? steps.reduce((total, step) => total + (step[key] ?? 0), 0)
      : undefined;
  const figures = jobText({ cpuSec: sum('cpuSec'), waitedSec: sum('waitedSec') });
  const times = steps.length > 1 && `${steps.length} times`;
  return [figures, times, sourceText(record)].filter(Boolean).join(' · ');
}

export function testText({ name, metrics }: Pick<Point, 'name' | 'metrics'>): string {
  return `${name} ${rateText(name, metrics)}`;
}

export function cardHover(result: CardResult, records: readonly RunRecord[], now: number): string {
  const { record, points, changes } = result;
  const age = vagueDateOf(record) ?? ageText(record.finishedAt ?? record.startedAt, now);
  const isMolprosTest = record.engine === 'molpro' && !points[0]?.timing;
  const blocks = [
    ...blocksOf(points, record, records),
    `Measured by ${measuredBy(record)}, ${age}.`,
    ...(isMolprosTest ? [SIZES_ARE_MOLPROS] : []),
    ...record.warnings,
    ...record.approximations,
    ...keptFileNotes(record),
  ];
  return [
    '**Last measured**',
    ...(changes.length > 0 ? [staleMarkdown(changes)] : []),
    ...blocks.map((block) =>
      typeof block === 'string' ? markdownText(block) : tableAsMarkdown(block),
    ),
  ].join('\n\n');
}

export function molproText(record: RunRecord, records: readonly RunRecord[]): string {
  const groups = groupedBy(record.points, (point) =>
    point.name === WHOLE_JOB ? point : `${point.rd} ${point.repeat}`,
  );
  const sections = [...groups.values()].map((points) => {
    const { title, rd, repeat = 1 } = points[0] ?? {};
    const heading = [rd, (record.request.repeat ?? 1) > 1 && `#${repeat}`, title && `(${title})`];
    const blocks = [heading.filter(Boolean).join(' '), ...blocksOf(points, record, records)];
    return blocks.map((block) => (typeof block === 'string' ? block : tableAsText(block)));
  });
  return sections.map((lines) => `${lines.join('\n')}\n`).join('\n');
}

function blocksOf(points: readonly Point[], record: RunRecord, all: readonly RunRecord[]): Block[] {
  const [first] = points;
  if (!first) return [];
  if (first.timing) {
    const { steps, programs, routines } = first.timing;
    const tables = [
      timingTable('Step', steps),
      timingTable('Program', programs),
      timingTable('Routine', routines),
    ];
    return [jobText(first.metrics), ...tables.filter(({ rows }) => rows.length > 0), WAITING];
  }
  const slowdowns = points.flatMap((point) => {
    const slowdown = slowdownOf(point, record, all);
    return slowdown ? [`${point.name} ${slowdown}`] : [];
  });
  const header = ['Rate', 'IOPS', 'Time'];
  const totals = points.map(({ name, metrics, complete }) => {
    const title = [`${name}: ${TEST_NAMES[name] ?? 'another test'}`, !complete && '(cut short)'];
    return [title.filter(Boolean).join(' '), ...figureCells(name, metrics)];
  });
  const ofJobs = points.flatMap(({ name, workloads = {} }) =>
    Object.entries(workloads).map(([job, own]) => [`${name}, ${job}`, ...figureCells(name, own)]),
  );
  const hasJobs = ofJobs.length > points.length;
  // A hover shows about ten lines, so the rows of each job come last.
  return [
    { header: [hasJobs ? 'All jobs together' : 'Test', ...header], rows: totals, firstFigure: 1 },
    ...(slowdowns.length > 0 ? [`Time against the last single job: ${slowdowns.join(', ')}.`] : []),
    ...new Set(points.flatMap(({ verdicts }) => verdicts.map(({ message }) => message))),
    sizesText(first),
    ...(hasJobs ? [{ header: ['Each job', ...header], rows: ofJobs, firstFigure: 1 }] : []),
  ];
}

function figureCells(test: string, figures: Metrics): string[] {
  const iops = figures.iops === undefined ? '–' : grouped(Math.round(figures.iops));
  return [rateText(test, figures), iops, timeCell(figures.elapsedSec)];
}

function timingTable(title: string, entries: readonly TimedStep[]): Table {
  const rows = entries.map(({ name, cpuSec, elapsedSec, waitedSec }) => [
    name,
    ...[cpuSec, elapsedSec, waitedSec].map(timeCell),
  ]);
  return { header: [title, 'CPU', 'Elapsed', 'Waited'], rows, firstFigure: 1 };
}

function sizesText({ parameters: { rd } }: Point): string {
  const { length, transfer, seeks, jobs, scratch, cache } = rd;
  const parts = [
    length && `${sizeText(length)} for each job`,
    transfer && `transfers of ${sizeText(transfer)}`,
    seeks && counted(seeks, 'seek'),
    jobs && counted(jobs, 'job'),
    cache !== undefined && (cache ? 'through the page cache' : 'direct I/O'),
    scratch && scratch !== '.' && `in ${scratch}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** How much longer a job takes beside the others than alone: "2.03×". */
function slowdownOf(
  point: Point,
  record: RunRecord,
  all: readonly RunRecord[],
): string | undefined {
  const alone = singleJobPoint(point, record, all)?.metrics.iops;
  const rates = Object.values(point.workloads ?? {}).flatMap(({ iops }) => iops || []);
  if (!alone || !point.complete || rates.length === 0) return undefined;
  const factor = rates.reduce((sum, rate) => sum + alone / rate, 0) / rates.length;
  return `${Number(factor.toPrecision(3))}×`;
}

export function rateText(code: string, { iops, mibPerSec }: Metrics): string {
  if (code !== 'SL' && mibPerSec !== undefined) return throughputText(mibPerSec);
  return iops === undefined ? '–' : `${compact(iops)} seeks/s`;
}

function jobText({ elapsedSec, cpuSec, waitedSec, diskBytes }: Metrics): string {
  const parts = [
    elapsedSec !== undefined && `real ${timeCell(elapsedSec)}`,
    cpuSec !== undefined && `CPU ${timeCell(cpuSec)}`,
    waitedSec !== undefined && `waited ${timeCell(waitedSec)}`,
    diskBytes !== undefined && `disk ${diskText(diskBytes)}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** With two decimals, as Molpro prints it. */
function timeCell(seconds: number | undefined): string {
  return seconds === undefined ? '–' : secondsText(seconds, 2);
}

/** In Molpro's own decimal units, so that it can be found in the output. */
function diskText(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(2)} GB` : `${(bytes / 1e6).toFixed(2)} MB`;
}
