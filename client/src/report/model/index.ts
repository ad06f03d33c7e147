import { posix } from 'node:path';
import { reasonOf } from '#common/errors';
import { listed } from '#common/words';
import { compareSides } from '#results/compare';
import type { Comparison, Side } from '#results/compare/comparison';
import { findCoverage } from '#results/quality/coverage';
import { caveatsOf } from './caveats';
import { buildChangeTable, buildComparisonView, listComparedRows } from './comparison';
import { peakOf, plainConclusion } from './conclusion';
import { entriesOf, type Entry } from './entries';
import { exhibitsOf } from './exhibits';
import { glossaryOf } from './glossary';
import type { ReportInput } from './material';
import { comparedConclusion } from './outcome';
import { pointsOf } from './points';
import { profilesOf, setupOf, sideViewOf } from './setup';
import { buildPointTables } from './pointTables';
import { commonRateUnit } from './tables';
import { sweepsOf } from './sweeps';
import type { View } from './view';

export interface Wishes {
  readonly latencyLimitMs?: number | undefined;
  /** The rd to begin with. */
  readonly rd?: string | undefined;
}

export interface Viewed {
  readonly view: View;
  readonly entries: readonly Entry[];
  readonly comparison: Comparison | undefined;
}

/** Two sides are compared. Where they cannot be, they are shown together, with the reason. */
export function viewOf(material: ReportInput, { latencyLimitMs, rd }: Wishes = {}): Viewed {
  const { sides } = material;
  const { comparison, obstacle } = compared(sides);
  const entries = entriesOf(sides, comparison);
  const rate = commonRateUnit(entries.map(({ lead }) => lead));
  const judged = listComparedRows(entries);
  const exhibits = exhibitsOf(sides, comparison?.advantage);
  const changes =
    comparison && judged.length > 0 ? buildComparisonView(judged, comparison, rate) : undefined;
  const coverage = findCoverage(
    entries.flatMap(({ measured }) => measured.flatMap(({ runs }) => runs)),
  );
  const conclusion = comparison
    ? comparedConclusion(comparison, sides, entries)
    : plainConclusion(sides, entries, { exhibits, coverage, limitMs: latencyLimitMs });

  const ofRd = entries.filter(({ lead }) => rd !== undefined && lead.point.rd === rd);
  const telling = changes?.regressions.rows[0] ?? changes?.repeated.rows[0];
  const sweeps = sweepsOf(entries, sides.length);
  const isAskedFor = ({ title }: { title: string }): number => Number(title === `rd=${rd}`);
  const view = {
    title: headingOf(sides, comparison),
    rate,
    glossary: glossaryOf(entries),
    sides: sides.map((side, index) => sideViewOf(side, comparison && 'AB'[index])),
    conclusion: obstacle
      ? { ...conclusion, text: obstacle, remarks: [conclusion.text, ...conclusion.remarks] }
      : conclusion,
    sweeps: sweeps.toSorted((a, b) => isAskedFor(b) - isAskedFor(a)),
    points: pointsOf(entries),
    first: fastestOf(ofRd) ?? telling?.pointKey ?? fastestOf(entries),
    sheets: [
      ...(changes ? [buildChangeTable('change', judged, rate)] : []),
      ...buildPointTables(entries, sides, rate),
    ],
    comparison: changes,
    exhibits,
    caveats: caveatsOf(sides, comparison, coverage),
    setup: setupOf(sides),
    profiles: profilesOf(material),
    latencyLimitMs,
  };
  return { view, entries, comparison };
}

function compared([a, b, ...more]: readonly Side[]): {
  comparison?: Comparison;
  obstacle?: string;
} {
  if (!a || !b || more.length > 0) return {};
  try {
    return { comparison: compareSides(a, b) };
  } catch (error) {
    return { obstacle: `Shown side by side, without a verdict. ${reasonOf(error)}` };
  }
}

function headingOf(sides: readonly Side[], comparison: Comparison | undefined): string {
  if (comparison) return `${comparison.b.name} against ${comparison.a.name}`;
  if (sides.length > 1)
    return listed(
      sides.map(({ name }) => name),
      'and',
      4,
    );
  const records = sides[0]?.records ?? [];
  const profiles = new Set(records.map(({ profile }) => posix.basename(profile)));
  const label = records.find((record) => record.label !== undefined)?.label;
  // One result of a label must not pass for the whole label, whose figures may differ.
  const isWhole = label === undefined || label === sides[0]?.name;
  return [isWhole ? label : `One result of ${label}`, listed([...profiles], 'and', 3)]
    .filter(Boolean)
    .join(': ');
}

function fastestOf(entries: readonly Entry[]): string | undefined {
  return (peakOf(entries.map(({ key, lead }) => ({ ...lead, key }))) ?? entries[0])?.key;
}
