// Builds the one model that the panel, a saved report and its CSV file show.
import { posix } from 'node:path';
import { describeError } from '#common/errors';
import { listed } from '#common/words';
import { compareSides } from '#results/compare';
import type { Advantage, Comparison, Side } from '#results/compare/comparison';
import { reportGate, type GateReport } from '#results/gate';
import { findCoverage } from '#results/quality';
import { benchmarkView } from '../benchmark';
import { measuredBy } from '../figures';
import { buildAnswerSections, listSearchWarnings, withAnswers } from './answers';
import { collectNotes } from './notes';
import { buildChangeTable, buildComparisonView, listComparedRows } from './comparison';
import { adapterFor } from '#languages';
import {
  buildComparisonConclusion,
  buildConclusion,
  findPeak,
  withGate,
  withValidation,
} from './conclusion';
import { buildDatasheet, buildDatasheetView, type Datasheet } from './datasheet';
import { matchPoints, type PointEntry } from './entries';
import { buildGlossary } from './glossary';
import type { ReportInput } from './input';
import { customView } from '../customResults';
import { buildPointViews } from './pointViews';
import { groupProfiles, buildSetupTable, buildSideView } from './setup';
import { buildPointTables } from './pointTables';
import { commonRateUnit } from './tables';
import { buildSweeps } from './sweeps';
import { withTurns } from './turns';
import type { BenchmarkSection, ReportView } from './view';

const MOST_COMPARED_TESTS = 12;

interface ViewOptions {
  readonly latencyLimitMs?: number | undefined;
  /** The loss that a comparison must rule out. */
  readonly regressionLimitPct?: number | undefined;
  /** The rd to begin with. */
  readonly rd?: string | undefined;
}

export interface ReportModel {
  readonly view: ReportView;
  readonly entries: readonly PointEntry[];
  readonly comparison: Comparison | undefined;
  readonly gate: GateReport | undefined;
  readonly datasheet: Datasheet | undefined;
}

/** Two sides are compared. Where they cannot be, they are shown together, with the reason. */
export function buildReport(
  input: ReportInput,
  { latencyLimitMs, regressionLimitPct, rd }: ViewOptions = {},
): ReportModel {
  const { sides } = input;
  const { comparison, obstacle } = tryCompare(sides);
  const [a, b] = sides;
  const hasGate = regressionLimitPct !== undefined;
  // Sides that cannot be compared must not pass.
  if (hasGate && obstacle !== undefined) throw new Error(obstacle);
  const gate =
    hasGate && comparison && a && b
      ? reportGate(comparison, { a, b }, regressionLimitPct)
      : undefined;
  const entries = matchPoints(sides, comparison);
  // The table of a comparison has both sides already, so only a suite of a few tests gets both.
  const isSuite = entries.length > 1 && entries.length <= MOST_COMPARED_TESTS;
  const datasheet = !comparison || isSuite ? buildDatasheet(sides, entries) : undefined;
  const rate = commonRateUnit(entries.map(({ primary }) => primary));
  const comparedRows = listComparedRows(entries);
  const benchmarks = buildBenchmarkSections(sides, comparison?.advantage);
  const changes =
    comparison && comparedRows.length > 0
      ? buildComparisonView(comparedRows, comparison, rate)
      : undefined;
  const coverage = findCoverage(
    entries.flatMap(({ measured }) => measured.flatMap(({ runs }) => runs)),
    sides.flatMap(listSearchWarnings),
  );
  const sweeps = buildSweeps(entries, sides.length);
  const facts = { benchmarks, coverage, sweeps, limitMs: latencyLimitMs };
  const conclusion = withValidation(
    comparison
      ? withGate(buildComparisonConclusion(comparison, sides, entries), gate)
      : withAnswers(buildConclusion(sides, entries, facts), sides, entries),
    sides,
  );

  const ofRd = entries.filter(({ primary }) => rd !== undefined && primary.point.rd === rd);
  const worst = changes?.regressions.rows[0] ?? changes?.repeated.rows[0];
  const askedFor = ofRd[0] && adapterFor(ofRd[0].primary.record).definitionTitle(rd ?? '');
  const isAskedFor = ({ title }: { title: string }): number => Number(title === askedFor);
  const view = {
    title: reportTitle(sides, comparison),
    rate,
    glossary: buildGlossary(entries.map(({ primary }) => primary.point)),
    sides: sides.map((side, index) => buildSideView(side, comparison && 'AB'[index])),
    conclusion: obstacle
      ? {
          ...conclusion,
          text: `The results are shown side by side, without an outcome. ${obstacle}`,
          remarks: [conclusion.text, ...conclusion.remarks],
        }
      : gate
        ? conclusion
        : withTurns(conclusion, sides),
    answers: buildAnswerSections(sides),
    sweeps: sweeps.toSorted((one, other) => isAskedFor(other) - isAskedFor(one)),
    points: buildPointViews(entries),
    first: findPeakKey(ofRd) ?? worst?.pointKey ?? findPeakKey(entries),
    tables: [
      ...(changes ? [buildChangeTable('change', comparedRows, rate)] : []),
      ...buildPointTables(entries, sides, rate),
    ],
    datasheet: datasheet && buildDatasheetView(datasheet),
    comparison: changes,
    benchmarks,
    noteGroups: collectNotes(sides, comparison, coverage),
    setup: buildSetupTable(sides),
    profiles: groupProfiles(input),
    latencyLimitMs,
  };
  return { view, entries, comparison, gate, datasheet };
}

function tryCompare(sides: readonly Side[]): { comparison?: Comparison; obstacle?: string } {
  const [a, b, ...more] = sides;
  if (!a || !b || more.length > 0) return {};
  try {
    return { comparison: compareSides(a, b) };
  } catch (error) {
    return { obstacle: describeError(error) };
  }
}

function reportTitle(sides: readonly Side[], comparison: Comparison | undefined): string {
  if (comparison) return `${comparison.b.name} against ${comparison.a.name}`;
  const names = sides.map(({ name }) => name);
  if (names.length > 1) return listed(names, 'and', 4);
  const records = sides[0]?.records ?? [];
  const profiles = new Set(records.map(({ profile }) => posix.basename(profile)));
  const label = records.find((record) => record.label !== undefined)?.label;
  // One result of a label must not pass for the whole label, whose figures may differ.
  const isWhole = label === undefined || label === sides[0]?.name;
  return [isWhole ? label : `One result of ${label}`, listed([...profiles], 'and', 3)]
    .filter(Boolean)
    .join(': ');
}

function findPeakKey(entries: readonly PointEntry[]): string | undefined {
  return (findPeak(entries.map(({ key, primary }) => ({ ...primary, key }))) ?? entries[0])?.key;
}

/** For the records that are no sweep of points: those of Molpro, WinSAT, SPEC SFS and solvers. */
function buildBenchmarkSections(
  sides: readonly Side[],
  advantage: Advantage | undefined,
): BenchmarkSection[] {
  const all = sides.flatMap(({ records }) => records);
  const own = sides.flatMap(({ name, records }, side) =>
    records.toReversed().flatMap((record) => {
      const view = benchmarkView(record) ?? customView(record, all);
      const parts = [sides.length > 1 && name, all.length > sides.length && record.id];
      const title = parts.filter(Boolean).join(': ');
      const source = `Measured by ${measuredBy(record)}.`;
      return view ? [{ ...view, title, side, notes: [...view.notes, source] }] : [];
    }),
  );
  if (!advantage) return own;
  const tables = [{ ...advantage.table, title: '' }];
  return [{ title: 'Advantage', headline: '', tables, notes: [advantage.formula] }, ...own];
}
