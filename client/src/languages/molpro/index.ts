// The adapter for Molpro inputs. A point is one test of an `iotest` card, or the whole job.
import { sumBy } from '#common/lists';
import { compact, secondsText, throughputText } from '#common/numberText';
import { ioTestOf, IO_TESTS, WHOLE_JOB, type Parameters, type Run } from '#common/plan';
import type { Metrics, Point, RunRecord, TimedStep } from '#common/record';
import type { Table } from '#common/table';
import { sizeText, counted, grouped } from '#common/words';
import type { ClientAdapter, PointGroup, TextBlock } from '../adapter';
import type { PointDescription } from '../description';
import { commonSettingsText, without } from '../settings';
import { matchSteps, selectPoints, smokeTest, findSingleJob } from './match';

const SETTINGS = ['length', 'transfer', 'seeks', 'jobs', 'scratch', 'cache'];
const SIZES_ARE_MOLPROS =
  'When Molpro itself runs the test, only the !io_test settings scratch and jobs apply.';
const TEST_NAMES = new Map([
  ['SW', { short: 'Sequential write', long: 'sequential write' }],
  ['SR', { short: 'Sequential read', long: 'sequential read' }],
  ['SL', { short: 'Seeks', long: 'seek and read' }],
]);
const WAITING =
  '"Waited" is the elapsed time minus the CPU time. A faster disk can save at most this much.';
const OTHER_CPU =
  '"Other CPU" is CPU time that Molpro counts in no step, such as its start-up. It is also subtracted from the elapsed time.';

export const molpro: ClientAdapter = {
  fileKind: 'Molpro input',
  tool: 'molpro',
  roles: { iotest: 'run' },
  loadLoops: [],
  recognises: (parameters) => (ioTestOf(parameters) ?? parameters.rd.scratch) !== undefined,
  describe,
  comparable(parameters) {
    const sizes = ioTestOf(parameters) ? ['length', 'seeks', 'input'] : [];
    return { ...parameters, rd: without(parameters.rd, ['scratch', ...sizes]) };
  },
  smokeTest,
  definitionTitle: (name) => name,
  partSections: () => ({ workloads: 'job', storage: 'scratch' }),
  planWorkloads(runs) {
    const versions = runs.map(({ parameters }) => parameters.rd);
    return [commonSettingsText(versions, SETTINGS)];
  },
  customResults: {
    measures: 'Molpro measures its own I/O tests and jobs',
    extentText,
    findWholeResult({ molpro: input }) {
      const [first] = input?.cards ?? [];
      return first && { name: WHOLE_JOB, span: first.span };
    },
    selectPoints,
    figureText,
    writeTest: 'SW',
    explainName: (name) => TEST_NAMES.get(name)?.short,
    progressText({ rd: name, parameters }, metrics, bytes) {
      const { scratch, mainFigure } = describe(parameters);
      const rate = figureText({ name, metrics });
      if (mainFigure === 'iops') return rate;
      return `${rate} · ${sizeText(bytes)} of ${sizeText(scratch?.bytes ?? bytes)}`;
    },
    inlineText,
    listLineFigures: ({ molpro: input }, { timing }) =>
      [...matchSteps(input?.cards ?? [], timing?.steps ?? [])]
        .filter(([{ word }]) => word !== 'iotest')
        .map(([{ span }, steps]) => ({ span, text: stepsText(steps) })),
    details,
    hoverNotes: ({ record, points: [first] }) =>
      record.engine === 'molpro' && !first?.timing ? [SIZES_ARE_MOLPROS] : [],
  },
};

/** An imported test has no `jobs` and no `scratch`, since Molpro prints neither. */
function describe(parameters: Parameters): PointDescription {
  const { scratch: folder, input } = parameters.rd;
  const { test, length = 0, jobs = 1 } = ioTestOf(parameters) ?? {};
  return {
    rateUnit: test === 'SL' ? 'seeks/s' : 'IOPS',
    mainFigure: test === 'SW' || test === 'SR' ? 'mibPerSec' : 'iops',
    qualifier: length ? `on ${sizeText(length)}${jobs > 1 ? ` × ${jobs} jobs` : ''}` : undefined,
    workloads: [],
    onlyDirection: test && (test === 'SW' ? 'write' : 'read'),
    storage: [],
    paths: folder === undefined ? [] : [folder],
    scratch: folder === undefined ? undefined : { path: folder, bytes: test && length * jobs },
    warmupIntervals: 0,
    needsPrevious: test === 'SR' || test === 'SL',
    inputDigest: input,
  };
}

/** An I/O test has no duration, so its size stands for one. */
function extentText(runs: readonly Run[]): string {
  const tests = runs.flatMap(({ parameters }) => ioTestOf(parameters) ?? []);
  const written = tests.filter(({ test }) => test === 'SW');
  const bytes = sumBy(written, ({ length, jobs }) => length * jobs);
  return tests.length === 0 ? 'the whole job' : `${IO_TESTS.join(', ')} · ${sizeText(bytes)}`;
}

/** "SW 149 MiB/s · SR 1.66 GiB/s · SL 125k seeks/s", with what must be known to read it. */
function inlineText(group: PointGroup): string {
  const { points } = group;
  const [first] = points;
  const jobs = Number(first?.parameters.rd.jobs);
  const slowdown = first && slowdownText(first, group);
  const isCached = points.some(({ verdicts }) => verdicts.length > 0);
  const parts = [
    ...points.map((point) =>
      point.timing ? jobText(point.metrics) : `${point.name} ${figureText(point)}`,
    ),
    isCached && 'reads from the page cache',
    jobs > 1 && (first?.timing ? `one of ${jobs} jobs` : `${jobs} jobs in all`),
    slowdown && `${first.name} takes ${slowdown} as long as one job alone`,
  ];
  return (isCached ? '⚠ ' : '') + parts.filter(Boolean).join(' · ');
}

function stepsText(steps: readonly TimedStep[]): string {
  const sum = (key: 'cpuSec' | 'waitedSec'): number | undefined =>
    steps.every((step) => step[key] !== undefined)
      ? sumBy(steps, (step) => step[key] ?? 0)
      : undefined;
  const figures = jobText({ cpuSec: sum('cpuSec'), waitedSec: sum('waitedSec') });
  return [figures, steps.length > 1 && `${steps.length} times`].filter(Boolean).join(' · ');
}

function details(group: PointGroup): TextBlock[] {
  const { points } = group;
  const [first] = points;
  if (!first) return [];
  if (first.timing) {
    const { steps, programs, routines } = first.timing;
    const tables = [
      timingTable('Step', steps),
      timingTable('Program', programs),
      timingTable('Routine', routines),
    ];
    const place =
      group.record.environment.job && scratchText(first.parameters.rd.scratch ?? '.', group.record);
    const figures = [jobText(first.metrics), place && `scratch ${place}`]
      .filter(Boolean)
      .join(' · ');
    const note = steps.some(otherCpuSec) ? `${WAITING} ${OTHER_CPU}` : WAITING;
    return [figures, ...tables.filter(({ rows }) => rows.length > 0), note];
  }
  const slowdowns = points.flatMap((point) => {
    const slowdown = slowdownText(point, group);
    return slowdown ? [`${point.name} ${slowdown}`] : [];
  });
  const header = ['Rate', 'IOPS', 'Time'];
  const totals = points.map(({ name, metrics, complete }) => {
    const title = [
      `${name}: ${TEST_NAMES.get(name)?.long ?? 'another test'}`,
      !complete && '(cut short)',
    ];
    return [title.filter(Boolean).join(' '), ...figureCells(name, metrics)];
  });
  const ofJobs = points.flatMap(({ name, workloads = {} }) =>
    Object.entries(workloads).map(([job, own]) => [`${name}, ${job}`, ...figureCells(name, own)]),
  );
  const hasJobs = ofJobs.length > points.length;
  // A hover shows about ten lines, so the rows of each job come last.
  return [
    { header: [hasJobs ? 'All jobs together' : 'Test', ...header], rows: totals, firstFigure: 1 },
    ...(slowdowns.length > 0
      ? [`Time compared with the last run of a single job: ${slowdowns.join(', ')}.`]
      : []),
    ...new Set(points.flatMap(({ verdicts }) => verdicts.map(({ message }) => message))),
    sizesText(first, group.record),
    ...(hasJobs ? [{ header: ['Each job', ...header], rows: ofJobs, firstFigure: 1 }] : []),
  ];
}

function figureCells(test: string, figures: Metrics): string[] {
  const iops = figures.iops === undefined ? '–' : grouped(Math.round(figures.iops));
  return [figureText({ name: test, metrics: figures }), iops, timeCell(figures.elapsedSec)];
}

function timingTable(title: string, entries: readonly TimedStep[]): Table {
  const hasOther = entries.some(otherCpuSec);
  const rows = entries.map((entry) => {
    const { name, cpuSec, elapsedSec, waitedSec } = entry;
    const other = hasOther ? [otherCpuSec(entry)] : [];
    return [name, ...[cpuSec, ...other, elapsedSec, waitedSec].map(timeCell)];
  });
  const header = [title, 'CPU', ...(hasOther ? ['Other CPU'] : []), 'Elapsed', 'Waited'];
  return { header, rows, firstFigure: 1 };
}

/** A step's wait is taken from the job's total CPU time, which can grow by more than the step's own. */
function otherCpuSec({ cpuSec, elapsedSec, waitedSec }: TimedStep): number | undefined {
  if (cpuSec === undefined || elapsedSec === undefined || waitedSec === undefined) return undefined;
  return Math.max(0, Number((elapsedSec - cpuSec - waitedSec).toFixed(2)));
}

function sizesText({ parameters: { rd } }: Point, record: RunRecord): string {
  const { length, transfer, seeks, jobs, scratch, cache } = rd;
  const parts = [
    length && `${sizeText(length)} for each job`,
    transfer && `transfers of ${sizeText(transfer)}`,
    seeks && counted(seeks, 'seek'),
    jobs && counted(jobs, 'job'),
    cache !== undefined && (cache ? 'through the page cache' : 'direct I/O'),
    scratch && scratchText(scratch, record),
  ];
  return parts.filter(Boolean).join(' · ');
}

/** A variable, or a batch job's node, makes it another folder than the input seems to say. */
function scratchText(
  scratch: string,
  { environment: { devices, job } }: RunRecord,
): string | undefined {
  const entry: { path?: unknown } | undefined = [devices ?? []]
    .flat()
    .find((one) => 'name' in one && one.name === scratch);
  const real = typeof entry?.path === 'string' ? entry.path : scratch;
  if (job) return `in ${real} on ${job.node}`;
  return scratch === '.' ? undefined : `in ${scratch.includes('$') ? real : scratch}`;
}

/** How much longer a job takes beside the others than alone: "2.03×". */
function slowdownText(point: Point, group: PointGroup): string | undefined {
  const alone = findSingleJob(point, group)?.metrics.iops;
  const rates = Object.values(point.workloads ?? {}).flatMap(({ iops }) => iops || []);
  if (!alone || !point.complete || rates.length === 0) return undefined;
  const factor = sumBy(rates, (rate) => alone / rate) / rates.length;
  return `${Number(factor.toPrecision(3))}×`;
}

function figureText({ name, metrics }: Pick<Point, 'name' | 'metrics'>): string {
  const { iops, mibPerSec } = metrics;
  if (name !== 'SL' && mibPerSec !== undefined) return throughputText(mibPerSec);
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
