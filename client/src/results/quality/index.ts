// Quality warnings. Each kind is one `QualityCheck` in this folder, and one line in `CHECKS`.
import type { Point, RunRecord, QualityWarning } from '#common/record';
import { grouped, listed } from '#common/words';
import { adapterFor } from '#languages';
import { withBounds } from '../percentiles';
import type { QualityCheck } from './check';
import { clientCpu } from './clientCpu';
import { ioErrors, noIo } from './failedIo';
import { idleThreads } from './idleThreads';
import { laggingHost } from './laggingHost';
import { mixMissed } from './mixMissed';
import { notFromDevice } from './notFromDevice';
import { notSteady } from './notSteady';
import { otherLoad } from './otherLoad';
import { pageCache } from './pageCache';
import { rateMissed } from './rateMissed';
import { splitRequests } from './splitRequests';

/** The most serious first. */
export const CHECKS: readonly QualityCheck[] = [
  ioErrors,
  noIo,
  notFromDevice,
  pageCache,
  otherLoad,
  splitRequests,
  clientCpu,
  rateMissed,
  mixMissed,
  laggingHost,
  notSteady,
  idleThreads,
];

/** Of the warnings that engines, procedures and importers give. */
const OTHER_REASONS: Readonly<Record<string, string>> = {
  'through-the-cache': 'the I/O went through the page cache',
  'steady-not-reached': 'a steady state was not reached',
  'uneven-jobs': 'the jobs did not all run for the same time',
};

/** A finished record with its quality warnings, and bounds for the percentiles that it lacks. */
export function withQualityWarnings(record: RunRecord): RunRecord {
  if (record.isJudged || record.status === 'running') return record;
  const points = record.points.map((point) => ({
    ...withBounds(point),
    verdicts: [...point.verdicts, ...findWarnings(point, record)],
  }));
  return { ...record, isJudged: true, points };
}

/** A script may look for `page-cache`, but a reader needs only the measurement that confirms it. */
export function shownWarnings({ verdicts }: Pick<Point, 'verdicts'>): readonly QualityWarning[] {
  const isMeasured = verdicts.some(({ code }) => code === notFromDevice.code);
  return isMeasured ? verdicts.filter(({ code }) => code !== pageCache.code) : verdicts;
}

/** A few words, for the end of a line. */
export function warningTitle({ code }: Pick<QualityWarning, 'code'>): string {
  return CHECKS.find((check) => check.code === code)?.title ?? code.replaceAll('-', ' ');
}

/** One sentence with the reasons. Takes the quality warnings of each point. */
export function describeWarnings(
  ofPoints: readonly (readonly QualityWarning[])[],
): string | undefined {
  const warned = ofPoints.filter(({ length }) => length > 0);
  if (warned.length === 0) return undefined;
  const reasons = reasonsText(warned.flatMap((verdicts) => shownWarnings({ verdicts })));
  const share = warned.length < ofPoints.length ? `${grouped(warned.length)} of the` : 'all';
  const points =
    share === 'all' && warned.length === 2 ? 'both' : `${share} ${grouped(ofPoints.length)}`;
  const whose = ofPoints.length > 1 ? ` of ${points} points` : '';
  return `Quality warning: the figures${whose} may be misleading, because ${reasons}.`;
}

/** Follows "because". Each kind once, the most serious first. */
export function reasonsText(warnings: readonly QualityWarning[]): string {
  const codes = new Set(warnings.map(({ code }) => code));
  const reasons = [
    ...CHECKS.filter(({ code }) => codes.delete(code)).map(({ reason }) => reason),
    ...[...codes].map(
      (code) => OTHER_REASONS[code] ?? `there is the warning "${warningTitle({ code })}"`,
    ),
  ];
  return listed(reasons, 'and', Infinity);
}

export function warningText({ message, remedy }: QualityWarning): string {
  return remedy === undefined ? message : `${message} ${remedy}`;
}

/** Other benchmarks and custom results get their warnings from the code that reads them. */
function isCheckable(point: Point, record: RunRecord): boolean {
  return point.kind === 'measure' && !point.benchmark && !adapterFor(record).customResults;
}

/** A preparation or a round is not quoted, so it matters only whether its I/O was done. */
function listChecks(point: Point, record: RunRecord): readonly QualityCheck[] {
  if (point.kind === 'preparation' || point.kind === 'round') return [ioErrors, noIo];
  return isCheckable(point, record) ? CHECKS : [];
}

function findWarnings(point: Point, record: RunRecord): QualityWarning[] {
  return listChecks(point, record).flatMap((check) => {
    const isKnown = point.verdicts.some(({ code }) => code === check.code);
    const found =
      !isKnown && (check.appliesTo?.(point, record) ?? true) && check.findWarning(point, record);
    return found ? [{ code: check.code, ...found }] : [];
  });
}

export interface CheckCoverage {
  /** The subjects of the checks that every run passed, as far as they apply to it. */
  readonly passed: readonly string[];
  readonly unchecked: readonly SkippedCheck[];
}

interface SkippedCheck {
  readonly subject: string;
  readonly reason: string;
  /** Some other run could be checked. */
  readonly isPartial: boolean;
}

/**
 * Takes whole records, since a summary has no intervals. A check has not passed if it gave one of
 * `otherWarnings`, which are shown with these runs.
 */
export function findCoverage(
  runs: readonly { readonly point: Point; readonly record: RunRecord }[],
  otherWarnings: readonly QualityWarning[] = [],
): CheckCoverage {
  const checkable = runs.filter(({ point, record }) => isCheckable(point, record));
  const passed: string[] = [];
  const unchecked: SkippedCheck[] = [];
  for (const check of CHECKS) {
    const { code, subject } = check;
    const applicable = checkable.filter(
      ({ point, record }) => check.appliesTo?.(point, record) ?? true,
    );
    const unwarned = applicable.filter(({ point }) => point.verdicts.every((v) => v.code !== code));
    const reasons = unwarned.flatMap(({ point, record }) => {
      if (check.findWarning(point, record)) return 'the result was stored without this check';
      return check.findObstacle?.(point, record) ?? [];
    });
    const isPartial = reasons.length < applicable.length;
    for (const reason of new Set(reasons)) unchecked.push({ subject, reason, isPartial });
    const hasPassed = reasons.length === 0 && unwarned.length === applicable.length;
    const isWarnedElsewhere = otherWarnings.some((warning) => warning.code === code);
    if (hasPassed && !isWarnedElsewhere && applicable.length > 0) passed.push(subject);
  }
  return { passed, unchecked };
}
