import { median } from 'simple-statistics';
import { signedPercent } from '#common/numberText';
import type { RunRecord } from '#common/record';
import type { Table } from '#common/table';
import { grouped, listed } from '#common/words';
import { adapterFor, describePoint } from '#languages';
import type { Advantage, AdvantagePoint, Side } from '../compare/comparison';
import { findBenchmarkTool } from '../tools';
import { describeDifference, type BenchmarkFigure } from './figure';
import { matchSolvers } from './solvers';
import { matchSpec } from './spec';
import { matchWinsat } from './winsat';

const MATCHERS = { winsat: matchWinsat, spec: matchSpec, solver: matchSolvers };

const MEASURES = {
  winsat: 'brief bursts of block I/O in patterns of its own',
  spec: 'a mix of file operations, most of which are no block I/O',
  solver: 'the elapsed time of its own jobs',
};

const FORMULAS = {
  higher: 'B ÷ A − 1 where higher is better',
  lower: 'A ÷ B − 1 where lower is better',
};

/** With so many runs a side, chance alone keeps their ranges apart one time in ten. */
const TELLING_RUNS = 3;

/** Absent where neither side is such a benchmark. Throws where they are unlike things. */
export function computeAdvantage(a: Side, b: Side): Advantage | undefined {
  const all = [...a.records, ...b.records];
  const tool = all.map(findBenchmarkTool).find(Boolean);
  if (!tool) return undefined;
  refuseUnlike(all);

  const records = { a: a.records, b: b.records };
  const { figures, differences, notes, qualifications = [] } = MATCHERS[tool.kind](records);
  const rows = figures.flatMap((figure) => buildRow(figure) ?? []);
  if (rows.length === 0) {
    const nothing = `${a.name} and ${b.name} have no figure of ${tool.title} that can be compared.`;
    throw new Error([nothing, ...notes.slice(0, 2)].join(' '));
  }
  const zeros = figures.filter((figure) => !buildRow(figure));
  const formulas = [...new Set(rows.map(({ better }) => FORMULAS[better]))];
  const releaseOf = ({ engineVersion }: RunRecord): string | undefined =>
    engineVersion === 'unknown' ? undefined : engineVersion;
  return {
    conclusion: [writeConclusion(rows, a, b), ...qualifications].join(' '),
    formula: `The advantage of B (${b.name}) over A (${a.name}) is ${listed(formulas)}.`,
    table: buildTable(rows, a, b),
    points: rows,
    differences: [...describeDifference('release', records, releaseOf), ...differences],
    notes: [
      describeConfidence(rows),
      ...(tool.kind === 'solver' ? [describeTimeSaved(rows)] : []),
      ...(zeros.length > 0
        ? [`Left out for a zero: ${listed(zeros.map(({ name }) => name))}.`]
        : []),
      ...notes,
    ],
  };
}

function refuseUnlike(records: readonly RunRecord[]): void {
  const measures = [...new Set(records.map(describeMeasure))];
  if (measures.length > 1) throw new Error(`These cannot be compared: ${measures.join(', but ')}.`);
}

function describeMeasure(record: RunRecord): string {
  const tool = findBenchmarkTool(record);
  if (tool) return `${tool.title} measures ${MEASURES[tool.kind]}`;
  const { customResults } = adapterFor(record);
  if (customResults) return customResults.measures;
  const isOfFiles = record.points.some((point) => describePoint(point).isFileSystem);
  return isOfFiles
    ? 'a file system profile measures the operations that it names'
    : 'a profile or a fio job measures block IOPS, with its own sizes and queue depths';
}

function buildRow({ name, unit, better, ...values }: BenchmarkFigure): AdvantagePoint | undefined {
  const [a, b] = [median([...values.a]), median([...values.b])];
  if (!(a > 0 && b > 0)) return undefined;
  const advantagePct = 100 * ((better === 'higher' ? b / a : a / b) - 1);
  return { name, unit, better, a, b, advantagePct, values };
}

function writeConclusion(rows: readonly AdvantagePoint[], a: Side, b: Side): string {
  const shown = rows
    .slice(0, 3)
    .map((row) => `${signedPercent(row.advantagePct)} in ${inSentence(row)}`);
  const more =
    rows.length > shown.length ? ` The table has ${rows.length - shown.length} more.` : '';
  const isSingle = rows.every(({ values }) => values.a.length === 1 || values.b.length === 1);
  const basis = isSingle ? 'Without repeats, the' : 'The';
  return `${basis} advantage of ${b.name} over ${a.name} is ${listed(shown)}.${more}`;
}

/** A model's name is the user's, and keeps its capitals. */
function inSentence({ name, unit }: AdvantagePoint): string {
  return unit === 's' ? `the time of ${name}` : name.toLowerCase();
}

function buildTable(rows: readonly AdvantagePoint[], a: Side, b: Side): Table {
  const hasRepeats = rows.some(({ values }) => values.a.length + values.b.length > 2);
  return {
    header: ['Figure', 'Better', a.name, b.name, 'Advantage', ...(hasRepeats ? ['Ranges'] : [])],
    rows: rows.map(({ values, ...row }) => [
      row.name,
      row.better,
      medianCell(row.a, values.a, row.unit),
      medianCell(row.b, values.b, row.unit),
      signedPercent(row.advantagePct),
      ...(hasRepeats ? [describeRanges(values)] : []),
    ]),
    firstFigure: 2,
  };
}

function medianCell(middle: number, runs: readonly number[], unit: string): string {
  const text = (figure: number): string => grouped(Number(figure.toPrecision(6)));
  const range = `${text(Math.min(...runs))} to ${text(Math.max(...runs))}`;
  return `${text(middle)} ${unit}${runs.length > 1 ? ` (${runs.length} runs, ${range})` : ''}`;
}

function describeRanges({ a, b }: AdvantagePoint['values']): string {
  if (Math.max(...a) >= Math.min(...b) && Math.max(...b) >= Math.min(...a)) return 'overlap';
  return Math.min(a.length, b.length) < TELLING_RUNS ? 'too few runs' : 'apart';
}

function describeConfidence(rows: readonly AdvantagePoint[]): string {
  if (rows.every(({ values }) => values.a.length + values.b.length === 2)) {
    return `One run a side shows no noise, so a small advantage may be chance. Import ${TELLING_RUNS} or more runs under each label.`;
  }
  return `Each figure is the median of its runs. An advantage may be chance unless the ranges of ${TELLING_RUNS} or more runs a side lie apart.`;
}

function describeTimeSaved(rows: readonly AdvantagePoint[]): string {
  const savings = rows.map(({ a, b }) => signedPercent(100 * (1 - b / a)));
  return `The advantage is not the time saved, 1 − B ÷ A, which is ${listed(savings)}.`;
}
