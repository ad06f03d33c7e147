// A report as a list of checks that pass or do not, for a CI system. A new kind is one more function.
import { rateUnit } from '#languages';
import type { ComparedPoint, Comparison, Side } from '#results/compare/comparison';
import type { GateReason } from '#results/gate';
import {
  changeText,
  listChanges,
  outcomeText,
  pointOutcomeText,
} from '#results/compare/changeText';
import { shownOutcome, shownPointOutcome } from '#results/compare/changeText';
import { STATUS_PHRASES } from '#results/compare/wording';
import { headline } from '../figures';
import { summarizeRunValidation } from '../validation';
import { checkAnswers } from './answers';
import { listUnfinished } from './conclusion';
import { warningsText, type PointEntry } from './entries';
import type { ReportModel } from './index';

export interface CiCheck {
  /** What the checks of one kind are listed under. */
  readonly group: string;
  /** It stays the same from night to night, so it holds no id or label of a run. */
  readonly name: string;
  /** `error` is a run that went wrong, and `skipped` is anything that could not be judged. */
  readonly status: 'pass' | 'fail' | 'error' | 'skipped';
  readonly message: string;
  /** Lines on what makes the figures doubtful. */
  readonly warnings?: readonly string[];
}

export function listChecks(sides: readonly Side[], model: ReportModel): CiCheck[] {
  const { comparison, gate, entries, view } = model;
  if (!comparison) {
    return [
      ...sides.flatMap((side) => checkAnswers(side, sides.length > 1 ? ` of ${side.name}` : '')),
      ...sides.map((side) => checkRuns(side, sides.length > 1 ? `Runs of ${side.name}` : 'Runs')),
      ...entries.flatMap((entry) => checkMeasurements(entry, sides)),
      // Two sides were meant to be compared.
      ...(sides.length === 2 ? [skipped('Comparison', 'outcome', view.conclusion.text)] : []),
    ];
  }
  return [
    ...sides.slice(1).flatMap((side) => checkAnswers(side)),
    ...sides.slice(1).map((side) => checkRuns(side, 'Runs')),
    ...checkWhole(comparison, gate),
    ...entries.flatMap((entry) => checkChange(entry, gate?.reasons)),
  ];
}

function checkRuns({ records }: Side, group: string): CiCheck {
  const validation = summarizeRunValidation(records);
  const faults = [
    ...(validation?.isCorrupt ? [validation.sentence] : []),
    ...listUnfinished(records).map(({ id, status, problems }) =>
      [`The run ${id} ${STATUS_PHRASES[status]}.`, ...problems.map(({ message }) => message)].join(
        ' ',
      ),
    ),
  ];
  const status = faults.length > 0 ? 'error' : 'pass';
  return { group, name: 'completed', status, message: faults.join(' ') || 'Every run completed.' };
}

function checkMeasurements({ title, measured }: PointEntry, sides: readonly Side[]): CiCheck[] {
  return measured.map((own) => {
    const { side, point, isValid, warnings } = own;
    const hasErrors = warnings.some(({ code }) => code === 'io-errors' || code === 'no-io');
    return {
      group: sides.length > 1 ? `Points of ${sides[side]?.name}` : 'Points',
      name: title,
      status: hasErrors ? 'error' : isValid ? 'pass' : 'skipped',
      message: [headline(point.metrics, rateUnit(point)), warningsText([own])]
        .filter(Boolean)
        .join('; '),
      warnings: warnings.map(({ message }) => message),
    };
  });
}

/** What no single point shows: the gate, or else a loss of all points together. */
function checkWhole(comparison: Comparison, gate: ReportModel['gate']): CiCheck[] {
  const { overall, broken, conclusion, advantage } = comparison;
  const group = 'Comparison';
  const failed = broken.map((title): CiCheck => ({
    group: 'Runs',
    name: title,
    status: 'error',
    message: 'The point had I/O errors, or did no I/O.',
  }));
  if (gate) {
    const message = [gate.summary, ...gate.regressions].join('\n');
    const status = gate.gate === 'pass' ? 'pass' : 'fail';
    return [...failed, { group, name: 'regression check', status, message }];
  }
  if (advantage) return [...failed, skipped(group, 'outcome', conclusion)];
  if (!overall) return failed;
  const message = `${outcomeText(overall.verdict, overall)}: ${changeText(overall)}`;
  const status = toStatus(shownOutcome(overall.verdict, overall));
  return [...failed, { group, name: 'all repeated points together', status, message }];
}

/** With a gate, a point fails where it keeps the gate from passing. */
function checkChange(
  { title, compared, measured }: PointEntry,
  reasons: readonly GateReason[] | undefined,
): CiCheck {
  const group = 'Points';
  if (!compared) return skipped(group, title, 'Only one side has a complete run of this point.');
  const warnings = measured.flatMap(({ side, warnings: own }) =>
    own.map(({ message }) => `In ${'AB'[side]}: ${message}`),
  );
  const changes = listChanges(compared).map(({ name, change }) => `${name} ${changeText(change)}`);
  const outcome = `${pointOutcomeText(compared)}: ${changes.join(', ')}`;
  if (!reasons) {
    return {
      group,
      name: title,
      status: toStatus(shownPointOutcome(compared)),
      message: outcome,
      warnings,
    };
  }
  const own = reasons.filter(({ point }) => point === compared);
  const lines = own.map(({ gate, text }) => (gate === 'fail' ? text : `Inconclusive. ${text}`));
  const status = own.length > 0 ? 'fail' : 'pass';
  return { group, name: title, status, message: lines.join('\n') || outcome, warnings };
}

function toStatus(outcome: ComparedPoint['verdict']): CiCheck['status'] {
  if (outcome === 'cannot-tell') return 'skipped';
  return outcome === 'worse' || outcome === 'mixed' ? 'fail' : 'pass';
}

function skipped(group: string, name: string, message: string): CiCheck {
  return { group, name, status: 'skipped', message };
}
