// Turns the load points of one SPEC run into a result, whichever file they were read from.
import type { QualityWarning } from '#common/record';
import { rounded } from '#common/record/counts';
import { grouped } from '#common/words';
import { benchmarkPoint, type ParsedRun } from '../importer';
import { overallResponseMs, validPoints, type LoadPoint } from './loads';

/** What each business metric counts, and the release, where only one has the workload. */
export const WORKLOADS = new Map<string, { unit: string; release?: string }>([
  ['DATABASE', { unit: 'databases', release: '2014' }],
  ['EDA', { unit: 'job sets', release: '2014' }],
  ['VDI', { unit: 'desktops', release: '2014' }],
  ['SWBUILD', { unit: 'builds' }],
  ['VDA', { unit: 'streams' }],
  ['AI_IMAGE', { unit: 'jobs', release: '2020' }],
  ['EDA_BLENDED', { unit: 'job sets', release: '2020' }],
  ['GENOMICS', { unit: 'jobs', release: '2020' }],
]);

/** SPEC's own threshold. Applying it here too saves a row that has lost its mark from counting. */
const LEAST_SHARE_OF_REQUEST = 0.95;

export interface LoadRow {
  readonly workload: string;
  readonly load: number;
  readonly opsPerSec: number;
  readonly latencyMs: number;
  readonly kibPerSec: number;
  readonly isMarkedInvalid: boolean;
  readonly requestedOpsPerSec?: number | undefined;
  readonly seconds?: number | undefined;
  readonly clients?: number | undefined;
  readonly mbPerSec?: number;
  readonly time?: Date | undefined;
}

/** A summary grows with each run of the same suffix. Another workload or a load seen before begins one. */
export function splitIntoSeries(rows: readonly LoadRow[]): ParsedRun[] {
  const runs: LoadRow[][] = [];
  let loads = new Set<number>();
  for (const row of rows) {
    if (runs.at(-1)?.[0]?.workload !== row.workload || loads.has(row.load)) {
      runs.push([]);
      loads = new Set();
    }
    runs.at(-1)?.push(row);
    loads.add(row.load);
  }
  return runs.map((run) => buildSeries(run));
}

/** Only a published report gives the release and a response time of its own. */
export function buildSeries(
  rows: readonly LoadRow[],
  release?: string,
  publishedResponseMs?: number,
): ParsedRun {
  const { workload = '', time } = rows[0] ?? {};
  const points = rows.map(buildPoint);
  const peak = validPoints(points).at(-1);
  const overall = { overallResponseMs: overallResponseMs(points), publishedResponseMs };
  return {
    status: 'completed',
    engine: 'spec-sfs',
    engineVersion: release ?? WORKLOADS.get(workload)?.release ?? 'unknown',
    startedAt: time?.toISOString(),
    problems: [],
    points: points.map((point) =>
      point === peak ? { ...point, benchmark: { ...point.benchmark, ...overall } } : point,
    ),
    // The text and the XML of one run have the same figures, and so are one record.
    identity: `spec ${release ?? ''} ${rows.map(rowIdentity).join(' ')}`,
  };
}

function rowIdentity(row: LoadRow): string {
  const { workload, load, opsPerSec, latencyMs, kibPerSec, isMarkedInvalid } = row;
  return [workload, load, opsPerSec, latencyMs, kibPerSec, isMarkedInvalid].join();
}

function buildPoint(row: LoadRow): LoadPoint {
  const { workload, load, requestedOpsPerSec, clients, mbPerSec } = row;
  const verdicts = checkValidity(row);
  const unit = WORKLOADS.get(workload)?.unit ?? 'load units';
  const isValid = verdicts.length === 0;
  const facts = { workload, load, unit, isValid, requestedOpsPerSec, clients, mbPerSec };
  const benchmark = { kind: 'spec', ...facts } as const;
  const metrics = {
    iops: row.opsPerSec,
    mibPerSec: rounded(row.kibPerSec / 1024),
    latencyMs: row.latencyMs,
    elapsedSec: row.seconds,
  };
  const point = benchmarkPoint(workload, { workload, load }, { metrics, benchmark });
  return { ...point, loops: { load }, benchmark, verdicts };
}

function checkValidity(row: LoadRow): QualityWarning[] {
  const { isMarkedInvalid, opsPerSec, requestedOpsPerSec = 0 } = row;
  const isShort = opsPerSec < LEAST_SHARE_OF_REQUEST * requestedOpsPerSec;
  if (!isMarkedInvalid && !isShort) return [];
  const [done, asked] = [opsPerSec, requestedOpsPerSec].map((rate) => grouped(Math.round(rate)));
  const message = isShort
    ? `The point is invalid: it reached ${done} of the ${asked} requested operations per second.`
    : 'SPEC marked the point as invalid.';
  return [{ code: 'invalid-run', message }];
}
