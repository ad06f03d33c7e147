// The table that people publish: tests as rows, and systems as columns.
import { max, mean, min } from 'simple-statistics';
import { groupBy } from '#common/lists';
import { percentText } from '#common/numberText';
import { counted } from '#common/words';
import { describePoint, pointTitle, rateUnit } from '#languages';
import type { ComparedFigure, Side } from '#results/compare/comparison';
import { hasFixedRate } from '#results/compare/figures';
import { setupKeyOf } from '#results/compare/pairs';
import { measuredBy } from '../figures';
import { warningsText, type MeasuredPoint, type PointEntry } from './entries';
import { BLANK, FIGURES, figureTitle } from './tables';
import type { Cell, DataTable, ReportView } from './view';

export interface Datasheet {
  readonly systems: readonly string[];
  readonly tests: readonly DatasheetTest[];
}

interface DatasheetTest {
  readonly title: string;
  readonly pointKey: string;
  readonly figure: ComparedFigure;
  readonly figureTitle: string;
  /** One for each system. Absent where a system lacks the test. */
  readonly results: readonly (DatasheetResult | undefined)[];
  /** Between the systems that have a figure. */
  readonly spreadPct: number | undefined;
}

interface DatasheetResult {
  /** Absent where every run was cut short or had errors. */
  readonly value: number | undefined;
  readonly runs: number;
  /** Between the runs. */
  readonly spreadPct: number | undefined;
  readonly warnings: string;
}

interface EntryMeasurement {
  readonly entry: PointEntry;
  readonly measured: MeasuredPoint;
}

/** From this size on, a transfer is quoted by its throughput. The margin is for rounded figures. */
const LARGE_TRANSFER_MIB = (0.99 * 64) / 1024;

const LEGEND =
  'The table shows IOPS for transfers under 64 KiB, throughput for larger transfers, and latency for tests at a fixed rate. Each figure is the mean of its runs. The spread is the highest figure minus the lowest, as a percentage of their mean.';

/** What can tell systems apart where they have no label, the most telling first. */
const SYSTEM_FACTS: readonly ((measured: MeasuredPoint) => string | undefined)[] = [
  ({ point }) => describePoint(point).paths.join(', '),
  ({ record }) => record.target,
  ({ record }) => record.environment.host,
  ({ record }) => measuredBy(record),
];

/** Absent unless two systems share a test. A side that has a test in several set-ups is several systems. */
export function buildDatasheet(
  sides: readonly Side[],
  entries: readonly PointEntry[],
): Datasheet | undefined {
  const all = entries.flatMap((entry) => entry.measured.map((measured) => ({ entry, measured })));
  const ofSides = sides.map((side, index) =>
    splitIntoSystems(
      all.filter(({ measured }) => measured.side === index),
      side,
    ),
  );
  const systems = ofSides.flat();
  const columns = new Map(systems.flatMap((own, at) => own.map((placed) => [placed, at] as const)));
  // Entries pair the points of different sides, and never those of one side.
  const isPaired = ofSides.every(({ length }) => length <= 1);
  const rows = [...groupBy(all, (placed) => (isPaired ? placed.entry : testKey(placed))).values()];
  const isOneEach = (row: readonly EntryMeasurement[]): boolean =>
    new Set(row.map((placed) => columns.get(placed))).size === row.length;
  if (!rows.some(({ length }) => length > 1) || !rows.every(isOneEach)) return undefined;

  const tests = rows.flatMap((row) => {
    const [first] = row;
    if (!first) return [];
    const title = isPaired ? first.entry.title : pointTitle(first.measured.point);
    const figure = chooseFigure(first.measured);
    const results = systems.map((_, at) => {
      const own = row.find((placed) => columns.get(placed) === at);
      return own && toResult(own.measured, figure);
    });
    return {
      title,
      pointKey: first.entry.key,
      figure,
      figureTitle: figureTitle(figure, rateUnit(first.measured.point)),
      results,
      spreadPct: spreadPct(results.flatMap((result) => result?.value ?? [])),
    };
  });
  return { systems: nameSystems(systems, sides), tests };
}

export function buildDatasheetView({ systems, tests }: Datasheet): ReportView['datasheet'] {
  const table: DataTable = {
    title: 'Datasheet',
    columns: [
      { title: 'Test', kind: 'words' },
      { title: 'Figure', kind: 'words' },
      ...systems.map((title) => ({ title, kind: 'figure' as const })),
      { title: 'Spread between systems', kind: 'figure' },
    ],
    rows: tests.map((test, order) => ({
      key: test.pointKey,
      pointKey: test.pointKey,
      warnings: '',
      cells: [
        { text: test.title, value: order },
        { text: test.figureTitle },
        ...test.results.map((result) => (result ? toCell(result, test.figure) : BLANK)),
        test.spreadPct === undefined
          ? BLANK
          : { text: percentText(test.spreadPct), value: test.spreadPct },
      ],
    })),
  };
  return { table, legend: LEGEND };
}

function testKey({ measured: { point, workload } }: EntryMeasurement): string {
  return JSON.stringify([workload, pointTitle(point), point.rd, point.title]);
}

function splitIntoSystems(
  own: readonly EntryMeasurement[],
  { poolsHosts }: Side,
): (readonly EntryMeasurement[])[] {
  if (new Set(own.map(testKey)).size === own.length) return own.length > 0 ? [own] : [];
  const systemKey = ({ measured }: EntryMeasurement): string =>
    JSON.stringify([setupKeyOf(measured, poolsHosts), describePoint(measured.point).paths]);
  return [...groupBy(own, systemKey).values()];
}

/** A label names its system. A record's id says nothing, so a fact that sets it apart stands for it. */
function nameSystems(
  systems: readonly (readonly EntryMeasurement[])[],
  sides: readonly Side[],
): string[] {
  const firsts = systems.flatMap(([first]) => first?.measured ?? []);
  return firsts.map((measured, index) => {
    const { name = '', records = [] } = sides[measured.side] ?? {};
    const siblings = firsts.filter(({ side }) => side === measured.side);
    const isId = records.some(({ id }) => id === name);
    if (!isId && siblings.length === 1) return name;
    const rivals = isId ? firsts : siblings;
    const fact = SYSTEM_FACTS.find(
      (read) => new Set(rivals.map(read).filter(Boolean)).size === rivals.length,
    )?.(measured);
    if (fact === undefined) return siblings.length > 1 ? `${name} #${index + 1}` : name;
    return isId || sides.length === 1 ? fact : `${name}: ${fact}`;
  });
}

function chooseFigure(measured: MeasuredPoint): ComparedFigure {
  const { iops, mibPerSec, latencyMs } = measured.point.metrics;
  if (hasFixedRate(measured) && latencyMs !== undefined) return 'latencyMs';
  if (iops === undefined) return mibPerSec === undefined ? 'elapsedSec' : 'mibPerSec';
  const isLarge = (mibPerSec ?? 0) / iops >= LARGE_TRANSFER_MIB;
  return isLarge ? 'mibPerSec' : describePoint(measured.point).mainFigure;
}

function toResult(measured: MeasuredPoint, figure: ComparedFigure): DatasheetResult {
  const { isValid, point, runs } = measured;
  return {
    value: isValid ? point.metrics[figure] : undefined,
    runs: isValid ? runs.length : 0,
    spreadPct: spreadPct(runs.flatMap((run) => run.point.metrics[figure] ?? [])),
    warnings: warningsText([measured]),
  };
}

function toCell(result: DatasheetResult, figure: ComparedFigure): Cell {
  const { value, runs, spreadPct: spread, warnings } = result;
  const { text } = FIGURES[figure].cell({ metrics: { [figure]: value } });
  const parts = [
    runs > 0 && counted(runs, 'run'),
    spread !== undefined && `spread ${percentText(spread)}`,
    warnings,
  ];
  const detail = parts.filter(Boolean).join(', ');
  return {
    text,
    value,
    detail,
    oneLine: `${text} (${detail})`,
    tone: warnings ? 'mixed' : undefined,
  };
}

function spreadPct(values: number[]): number | undefined {
  if (values.length < 2 || mean(values) === 0) return undefined;
  return (100 * (max(values) - min(values))) / mean(values);
}
