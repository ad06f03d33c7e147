import { capitalize, durationText, grouped, sizeText } from '#common/words';
import { solverPoints, specPoints, winsatPoints, type SolverJob } from '#common/record/benchmark';
import { findBenchmarkTool } from '#results/tools';
import { warningText } from '#results/quality';
import { loadText, overallResponseMs, validPoints, type LoadPoint } from '#formats/spec/loads';
import { modelSizeText, UNKNOWN_FIT, wholeDurations } from '#results/benchmarks/solvers';
import { BRIEF_STEPS } from '#results/benchmarks/winsat';
import type { RunRecord } from '#common/record';
import { secondsText, throughputText } from '#common/numberText';
import type { Table } from '#common/table';

/** How a record of WinSAT, SPEC SFS or a solver is shown, in text, in the panel and in a report. */
export interface BenchmarkView {
  readonly headline: string;
  readonly tables: readonly (Table & { readonly title: string })[];
  readonly curve?: {
    readonly xTitle: string;
    readonly yTitle: string;
    readonly points: readonly { x: number; y: number; label: string; isValid: boolean }[];
  };
  readonly notes: readonly string[];
}

const VIEWS = { winsat: winsatView, spec: specView, solver: solverView };

/** Absent for a record of a profile, of fio or of Molpro. */
export function benchmarkView(record: RunRecord): BenchmarkView | undefined {
  const tool = findBenchmarkTool(record);
  if (!tool) return undefined;
  const view = VIEWS[tool.kind](record, tool.title);
  if (view) return { ...view, tables: view.tables.filter(({ rows }) => rows.length > 0) };
  const headline = `${tool.title}: the stored result is damaged. Delete it, and import its source again.`;
  return { headline, tables: [], notes: [] };
}

function winsatView(record: RunRecord): BenchmarkView | undefined {
  const points = winsatPoints(record);
  if (!points[0]) return undefined;
  const rates = points.filter(({ benchmark }) => benchmark.unit === 'MB/s');
  const times = points.filter(({ benchmark }) => benchmark.unit === 'ms');
  const figureOf = ({ benchmark }: (typeof points)[number]): string =>
    `${grouped(benchmark.figure)} ${benchmark.unit}`;
  const shown = (rates.length > 0 ? rates : times).map(
    (point) => `${point.name.toLowerCase()} ${figureOf(point)}`,
  );
  const rateRows = rates.map((one) => [one.name, figureOf(one), wholeText(one.metrics.iops)]);
  const timeRows = times.map((one) => [one.name, figureOf(one)]);
  const { drive } = points[0].benchmark;
  return {
    headline: `WinSAT${drive ? ` on ${drive}` : ''} · ${shown.join(' · ')}`,
    tables: [
      titledTable('Throughput', ['Pattern', 'Throughput', 'IOPS (derived)'], rateRows),
      titledTable('Latency', ['Test', 'Time'], timeRows),
    ],
    notes: [
      'IOPS are derived, as MB/s × 1,024 ÷ the block size in KB. WinSAT does not measure them.',
      'The experience score is left out, because it is not a measurement.',
      BRIEF_STEPS,
    ],
  };
}

function specView(record: RunRecord): BenchmarkView | undefined {
  const points = specPoints(record);
  if (!points[0]) return undefined;
  const { workload, unit } = points[0].benchmark;
  const peak = validPoints(points).at(-1);
  const responseMs = overallResponseMs(points);
  const publishedMs = peak?.benchmark.publishedResponseMs;
  const release = { 2014: 'SPEC SFS 2014', 2020: 'SPECstorage 2020' }[record.engineVersion];
  const parts = [
    `${release ?? 'SPEC SFS'} ${workload}`,
    peak ? `peak ${loadText(peak.benchmark)}` : 'no valid point',
    peak && `${wholeText(peak.metrics.iops)} file operations/s`,
    responseMs !== undefined && `overall response time ${responseMs.toFixed(2)} ms`,
  ];
  const header = [`Load (${unit})`, 'Requested ops/s', 'Achieved ops/s', 'Latency', 'Throughput'];
  const rows = points.map((point) => loadRow(point, point === peak));
  return {
    headline: parts.filter(Boolean).join(' · '),
    tables: [{ title: 'Load points', header: [...header, 'Valid'], rows, firstFigure: 0 }],
    curve: {
      xTitle: 'Achieved file operations/s',
      yTitle: 'Latency (ms)',
      points: points.map(({ metrics, benchmark: { load, isValid } }) => ({
        x: metrics.iops ?? 0,
        y: metrics.latencyMs ?? 0,
        label: loadText({ load, unit }),
        isValid,
      })),
    },
    notes: [
      'These are file operations in the mix of the workload, and not block IOPS.',
      responseMs === undefined
        ? 'An overall response time needs two valid points.'
        : 'The overall response time is the area under latency against achieved operations, from the first valid point to the last, divided by that span.',
      publishedMs !== undefined &&
        publishedMs.toFixed(2) !== responseMs?.toFixed(2) &&
        `The report itself states ${publishedMs} ms. Its table is rounded.`,
      points.some(({ benchmark }) => !benchmark.isValid) &&
        'Invalid points are left out of the peak and of the overall response time.',
    ].filter((note) => note !== false),
  };
}

function loadRow({ benchmark, metrics }: LoadPoint, isPeak: boolean): string[] {
  const { mibPerSec, latencyMs } = metrics;
  const measured = mibPerSec === undefined ? '–' : throughputText(mibPerSec);
  return [
    grouped(benchmark.load),
    wholeText(benchmark.requestedOpsPerSec),
    wholeText(metrics.iops),
    latencyMs === undefined ? '–' : `${latencyMs} ms`,
    benchmark.mbPerSec === undefined ? measured : `${grouped(benchmark.mbPerSec)} MB/s`,
    benchmark.isValid ? `yes${isPeak ? ', peak' : ''}` : 'INVALID',
  ];
}

function solverView(record: RunRecord, solver: string): BenchmarkView | undefined {
  const [point] = solverPoints(record);
  if (!point) return undefined;
  const job = point.benchmark;
  const [shown] = wholeDurations(job);
  const parts = [
    `${solver} ${job.model ?? 'job'}`,
    !point.complete && (record.status === 'failed' ? 'failed' : 'did not finish'),
    shown && `${solverTimeText(shown.seconds)} (${shown.title})`,
    shown?.cpuSec !== undefined && `CPU ${secondsText(shown.cpuSec)}`,
    job.fitsInMemory && 'fitted in memory',
  ];
  const durations = job.durations.map((duration) => [
    `${capitalize(duration.title)}${duration === shown ? ' (shown)' : ''}`,
    solverTimeText(duration.seconds),
    duration.cpuSec === undefined ? '–' : secondsText(duration.cpuSec),
  ]);
  return {
    headline: parts.filter(Boolean).join(' · '),
    tables: [
      titledTable('Durations', ['Duration', 'Elapsed', 'CPU'], durations),
      titledTable('Job', ['Fact', 'Value'], listJobFacts(job, point.complete)),
    ],
    notes: [
      ...point.verdicts.map(warningText),
      ...(job.fitsInMemory === undefined && point.complete ? [UNKNOWN_FIT] : []),
    ],
  };
}

function listJobFacts(job: SolverJob, isFinished: boolean): string[][] {
  const facts = {
    Finished: isFinished ? 'yes' : 'no',
    Model: modelSizeText(job),
    Cores: job.cores?.toString(),
    'Memory limit': job.memoryLimit,
    "The machine's memory": job.machineMemoryBytes && sizeText(job.machineMemoryBytes),
  };
  return [
    ...Object.entries(facts).flatMap(([name, fact]) => (fact ? [[name, fact]] : [])),
    ...job.volumes.map(({ title, bytes }) => [
      title,
      bytes > 0 ? sizeText(bytes) : 'almost nothing',
    ]),
  ];
}

/** Solvers print whole seconds, which a reader looks for in the log. */
function solverTimeText(seconds: number): string {
  if (seconds === 0) return 'under 1 s';
  return `${secondsText(seconds)}${seconds >= 3600 ? `, or ${durationText(seconds)}` : ''}`;
}

function wholeText(figure: number | undefined): string {
  return figure === undefined ? '–' : grouped(Math.round(figure));
}

function titledTable(title: string, header: string[], rows: string[][]): Table & { title: string } {
  return { title, header, rows, firstFigure: 1 };
}
