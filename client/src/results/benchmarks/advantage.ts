import { median } from 'simple-statistics';
import { percentText, signedPercent } from '#common/numberText';
import type { RunRecord } from '#common/record';
import type { Table } from '#common/table';
import { counted, grouped, listed } from '#common/words';
import { adapterFor, describePoint } from '#languages';
import type { Advantage, AdvantagePoint, Side } from '../compare/comparison';
import { sideTitle, startSentence } from '../compare/wording';
import { findBenchmarkTool } from '../tools';
import { describeDifference, type BenchmarkFigure } from './figure';
import { matchSolvers } from './solvers';
import { matchSpec } from './spec';
import { matchWinsat } from './winsat';

const MATCHERS = { winsat: matchWinsat, spec: matchSpec, solver: matchSolvers };

const MEASURES = {
  winsat: 'brief bursts of block I/O in patterns of its own',
  spec: 'a mix of file operations, most of which are not block I/O',
  solver: 'the elapsed time of its own jobs',
};

const FORMULAS = {
  higher: 'B ÷ A − 1 where higher is better',
  lower: 'A ÷ B − 1 where lower is better',
};

const RANGES = { overlap: 'overlap', tooFew: 'too few runs', apart: 'do not overlap' };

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
    const nothing = startSentence(
      `${sideTitle(a.name)} and ${sideTitle(b.name)} have no figure of ${tool.title} that can be compared.`,
    );
    throw new Error([nothing, ...notes.slice(0, 2)].join(' '));
  }
  const zeros = figures.filter((figure) => !buildRow(figure));
  const formulas = [...new Set(rows.map(({ better }) => FORMULAS[better]))];
  const releaseOf = ({ engineVersion }: RunRecord): string | undefined =>
    engineVersion === 'unknown' ? undefined : engineVersion;
  return {
    conclusion: [writeConclusion(rows, a, b), ...qualifications].join(' '),
    formula: `The advantage of B (${b.name}) over A (${a.name}) is ${listed(formulas)}. It is negative where B is slower.`,
    table: buildTable(rows, a, b),
    points: rows,
    differences: [...describeDifference('release', records, releaseOf), ...differences],
    notes: [
      describeConfidence(rows),
      ...(tool.kind === 'solver' ? [describeTimeSaved(rows)] : []),
      ...(zeros.length > 0
        ? [
            `These figures are left out, because one side measured zero: ${listed(zeros.map(({ name }) => name))}.`,
          ]
        : []),
      ...notes,
    ],
  };
}

function refuseUnlike(records: readonly RunRecord[]): void {
  const measures = [...new Set(records.map(describeMeasure))];
  if (measures.length > 1)
    throw new Error(`These results cannot be compared: ${measures.join(', but ')}.`);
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

/** Says which side is ahead, by its measured figures. No test stands behind that. */
function writeConclusion(rows: readonly AdvantagePoint[], a: Side, b: Side): string {
  const [titleA, titleB] = [sideTitle(a.name), sideTitle(b.name)];
  const changed = rows.filter(({ advantagePct }) => signedPercent(advantagePct) !== '0%');
  const ofB = changed.filter(({ advantagePct }) => advantagePct > 0);
  const ofA = changed.filter(({ advantagePct }) => advantagePct < 0);
  const [winner, loser, wins, losses] =
    ofB.length >= ofA.length ? [titleB, titleA, ofB, ofA] : [titleA, titleB, ofA, ofB];
  const share = (some: number): string =>
    some === rows.length
      ? `${some === 2 ? 'both' : `all ${some}`} figures`
      : `${some} of the ${rows.length} figures`;
  const where = rows.length > 1 ? ` in ${share(wins.length)}` : '';
  const same = rows.length - changed.length;
  const outcomes = [
    `faster than ${loser}${where}`,
    ...(losses.length > 0 ? [`slower in ${losses.length}`] : []),
    ...(same > 0 ? [`the same in ${same}`] : []),
  ];
  const sentences =
    wins.length === 0
      ? [`${titleA} and ${titleB} measured the same figures.`]
      : [
          `${winner} was ${listed(outcomes)}.`,
          ...describeLargestLead(wins, winner),
          ...describeLargestLead(losses, loser),
        ];
  return [...sentences, ...describeChance(rows, changed)].map(startSentence).join(' ');
}

/** Only B's lead gets its percentage, since the table gives every advantage as that of B. */
function describeLargestLead(rows: readonly AdvantagePoint[], title: string): string[] {
  const leadOf = ({ a, b }: AdvantagePoint): number => Math.max(a / b, b / a);
  const [row] = rows.toSorted((one, other) => leadOf(other) - leadOf(one));
  if (!row) return [];
  const [own, other] = (row.advantagePct > 0 ? [row.b, row.a] : [row.a, row.b]).map(
    (figure) => `${figureText(figure)} ${row.unit}`,
  );
  const percent = row.advantagePct > 0 ? `, an advantage of ${percentText(row.advantagePct)}` : '';
  const lead = rows.length > 1 ? 'has its largest lead' : 'leads';
  return [`${title} ${lead} in ${inSentence(row)}: ${own} against ${other}${percent}.`];
}

function describeChance(
  all: readonly AdvantagePoint[],
  changed: readonly AdvantagePoint[],
): string[] {
  if (all.every(({ values }) => values.a.length === 1 || values.b.length === 1))
    return ['Without repeats on both sides, a difference may be random variation.'];
  const unsure = changed.filter(({ values }) => describeRanges(values) !== RANGES.apart).length;
  if (unsure === 0) return [];
  const subject = all.length > 1 ? `For ${counted(unsure, 'figure')}, the` : 'The';
  return [
    `${subject} difference may be random variation, because the runs overlap or are too few.`,
  ];
}

/** A model's name is the user's, and keeps its capitals. */
function inSentence({ name, unit }: AdvantagePoint): string {
  return unit === 's' ? `the time of ${name}` : name.toLowerCase();
}

function figureText(figure: number): string {
  return grouped(Number(figure.toPrecision(6)));
}

function buildTable(rows: readonly AdvantagePoint[], a: Side, b: Side): Table {
  const hasRepeats = rows.some(({ values }) => values.a.length + values.b.length > 2);
  return {
    header: [
      'Figure',
      'Better',
      a.name,
      b.name,
      `Advantage of ${b.name}`,
      ...(hasRepeats ? ['Ranges of the runs'] : []),
    ],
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
  const range = `${figureText(Math.min(...runs))} to ${figureText(Math.max(...runs))}`;
  return `${figureText(middle)} ${unit}${runs.length > 1 ? ` (${runs.length} runs, ${range})` : ''}`;
}

function describeRanges({ a, b }: AdvantagePoint['values']): string {
  if (Math.max(...a) >= Math.min(...b) && Math.max(...b) >= Math.min(...a)) return RANGES.overlap;
  return Math.min(a.length, b.length) < TELLING_RUNS ? RANGES.tooFew : RANGES.apart;
}

function describeConfidence(rows: readonly AdvantagePoint[]): string {
  if (rows.every(({ values }) => values.a.length + values.b.length === 2)) {
    return `With one run on each side, the variation between runs is unknown. Import ${TELLING_RUNS} or more runs under each label.`;
  }
  return `Each figure is the median of its runs. An advantage may be random variation, unless each side has ${TELLING_RUNS} or more runs and their ranges do not overlap.`;
}

function describeTimeSaved(rows: readonly AdvantagePoint[]): string {
  const savings = rows.map(({ a, b }) => signedPercent(100 * (1 - b / a)));
  return `The advantage is a gain in speed. The time that B saves (1 − B ÷ A) is ${listed(savings)}.`;
}
