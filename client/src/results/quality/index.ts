// Whether a point's figures can be trusted. Each reason for doubt is one `Check`.
import { adapterFor } from '#languages';
import { withBounds } from '../percentiles';
import type { Point, RunRecord, QualityWarning } from '#common/record';
import type { QualityCheck } from './check';
import { clientCpu } from './clientCpu';
import { ioErrors, noIo } from './failedIo';
import { idleThreads } from './idleThreads';
import { laggingHost } from './laggingHost';
import { mixMissed } from './mixMissed';
import { notSteady } from './notSteady';
import { pageCache } from './pageCache';
import { rateMissed } from './rateMissed';

/** The gravest first. */
export const CHECKS: readonly QualityCheck[] = [
  ioErrors,
  noIo,
  pageCache,
  clientCpu,
  rateMissed,
  mixMissed,
  laggingHost,
  notSteady,
  idleThreads,
];

/** A finished record with its verdicts, and with bounds for the percentiles that it lacks. */
export function withQualityWarnings(record: RunRecord): RunRecord {
  if (record.isJudged || record.status === 'running') return record;
  const points = record.points.map((point) => ({
    ...withBounds(point),
    verdicts: [...point.verdicts, ...findWarnings(point, record)],
  }));
  return { ...record, isJudged: true, points };
}

/** A few words, for the end of a line. */
export function warningTitle({ code }: Pick<QualityWarning, 'code'>): string {
  return CHECKS.find((check) => check.code === code)?.title ?? code.replaceAll('-', ' ');
}

export function warningText({ message, remedy }: QualityWarning): string {
  return remedy === undefined ? message : `${message} ${remedy}`;
}

/** Other benchmarks and custom results get their warnings from the code that reads them. */
export function isCheckable(point: Point, record: RunRecord): boolean {
  return point.kind === 'measure' && !point.benchmark && !adapterFor(record).customResults;
}

function findWarnings(point: Point, record: RunRecord): QualityWarning[] {
  if (!isCheckable(point, record)) return [];
  return CHECKS.flatMap((check) => {
    const isKnown = point.verdicts.some(({ code }) => code === check.code);
    const found = isKnown ? undefined : check.findWarning(point, record);
    return found ? [{ code: check.code, ...found }] : [];
  });
}
