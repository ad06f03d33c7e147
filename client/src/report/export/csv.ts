// A row for each run of each point, or in a comparison for each compared point. Nothing is rounded.
import { stringify } from 'csv-stringify/sync';
import type { Advantage, Comparison, Side } from '#results/compare/comparison';
import { addDevices, deviceTitle, listCounted } from '#results/devices';
import { findPercentile, PERCENTILES } from '#results/percentiles';
import type { Point } from '#common/record';
import type { StoredRecord } from '#results/store';
import { FIGURE_NAMES } from '#results/compare/changeText';
import { measuredBy, impreciseDateText } from '../figures';
import { isAnswerFor } from '#results/match/answers';
import { TAIL_PERCENTILES } from '../model/pointViews';
import type { ReportModel } from '../model';
import type { Datasheet } from '../model/datasheet';
import { warningsText, type PointEntry } from '../model/entries';

type CsvRow = Record<string, string | number | boolean | undefined>;

const FIRST_COLUMNS = ['point', 'rd', 'measuredBy'];

export function renderCsv(sides: readonly Side[], { comparison, entries }: ReportModel): string {
  const rows = comparison ? comparedRows(comparison, entries, sides) : sides.flatMap(runRows);
  const used = new Set<string>();
  for (const row of rows) {
    for (const key in row) if (row[key] !== undefined) used.add(key);
  }
  // Loops stand together, whichever row brings them.
  const loops = [...used].filter((key) => key.startsWith('loop '));
  const keys = [...new Set([...FIRST_COLUMNS, ...loops, ...used])];
  return toCsv([keys, ...rows.map((row) => keys.map((key) => row[key]))]);
}

/** A row for each test. The figures of all systems stand together, and then what qualifies them. */
export function renderDatasheetCsv({ systems, tests }: Datasheet): string {
  const details = ['runs', 'spreadPct', 'warnings'] as const;
  const titles = details.flatMap((detail) => systems.map((system) => `${detail} ${system}`));
  const rows = tests.map(({ title, figure, results, spreadPct }) => [
    title,
    figure,
    ...results.map((result) => result?.value),
    spreadPct,
    ...details.flatMap((detail) => results.map((result) => result?.[detail])),
  ]);
  return toCsv([['test', 'figure', ...systems, 'spreadPct', ...titles], ...rows]);
}

function toCsv(rows: CsvRow[string][][]): string {
  return stringify(rows, {
    // Without the mark, Excel reads a label in the system's own encoding.
    bom: true,
    record_delimiter: 'windows',
    quoted_match: /[;\t\r\n]/,
    cast: { string: escapeFormulas, boolean: (value) => (value ? 'yes' : 'no') },
  });
}

/** Where the list separator is a semicolon or a tab, a spreadsheet begins a new cell at each. */
function escapeFormulas(text: string): string {
  return text.replace(/(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])|^(?=[\t\r\n])/g, "'");
}

function runRows({ records }: Side): CsvRow[] {
  return records
    .toReversed()
    .flatMap((record) =>
      record.points.filter(({ kind }) => kind === 'measure').map((point) => runRow(point, record)),
    );
}

function runRow(point: Point, record: StoredRecord): CsvRow {
  const { metrics, bounds, benchmark, verdicts } = point;
  const percentiles = PERCENTILES.flatMap(([name]) => [
    [`${name} from`, bounds?.[name]?.fromMs],
    [`${name} to`, bounds?.[name]?.toMs],
  ]);
  const quoted = Object.entries(benchmark ?? {})
    .filter(([, value]) => [value].flat().every((entry) => typeof entry !== 'object'))
    .map(([key, value]) => [`benchmark ${key}`, Array.isArray(value) ? value.join(' ') : value]);
  return {
    point: point.name,
    rd: point.rd,
    ...loopColumns(point),
    measuredBy: measuredBy(record),
    label: record.label,
    title: point.title,
    repeat: point.repeat,
    ...metrics,
    ...Object.fromEntries([...percentiles, ...quoted]),
    ...tailColumns(point),
    ...answerColumns(point, record),
    ...deviceColumns(point),
    complete: point.complete,
    smokeTest: record.request.smoke === true,
    verdicts: verdicts.map(({ code }) => code).join(' '),
    evidence: verdicts.map(({ message }) => message).join(' '),
    record: record.id,
    status: record.status,
    engine: record.engine,
    ioInterface: point.ioInterface,
    target: record.target,
    host: record.environment.host,
    startedAt: impreciseDateText(record) ?? record.startedAt,
    profile: record.profile,
  };
}

function comparedRows(
  comparison: Comparison,
  entries: readonly PointEntry[],
  sides: readonly Side[],
): CsvRow[] {
  const names = { a: comparison.a.name, b: comparison.b.name };
  if (comparison.advantage) return advantageRows(comparison.advantage, names, sides);
  return entries.map(({ primary, measured, compared }) => {
    const [a, b] = [0, 1].map((side) => measured.find((entry) => entry.side === side));
    const hasRates = primary.point.metrics.iops !== undefined;
    const figures = FIGURE_NAMES.filter(([name]) => name !== 'elapsedSec' || !hasRates).flatMap(
      ([name]) => {
        const change = compared?.changes[name];
        // The change must follow from the two figures beside it.
        const exact = change?.atLeast ? undefined : change;
        const cells = {
          a: exact?.a ?? a?.point.metrics[name],
          b: exact?.b ?? b?.point.metrics[name],
          [change?.atLeast ? 'leastChangePct' : 'changePct']: change?.changePct,
          lowPct: change?.intervalPct?.[0],
          highPct: change?.intervalPct?.[1],
          verdict: change?.verdict,
        };
        return Object.entries(cells).map(([key, cell]) => [`${name} ${key}`, cell]);
      },
    );
    const bySide = Object.entries({ a, b }).flatMap(([letter, side]) => [
      [`latencyP99Ms ${letter} from`, side?.point.bounds?.latencyP99Ms?.fromMs],
      [`latencyP99Ms ${letter} to`, side?.point.bounds?.latencyP99Ms?.toMs],
      [`runs ${letter}`, side?.runs.length ?? 0],
      [`caveats ${letter}`, warningsText(side ? [side] : [])],
    ]);
    return {
      point: primary.point.name,
      rd: primary.point.rd,
      ...loopColumns(primary.point),
      measuredBy: [...new Set(measured.map(({ record }) => measuredBy(record)))].join(' → '),
      ...names,
      verdict: compared?.verdict ?? 'not-compared',
      ...Object.fromEntries([...figures, ...bySide]),
      means: comparison.paired && compared && 'geometric',
    };
  });
}

function advantageRows({ points }: Advantage, names: CsvRow, sides: readonly Side[]): CsvRow[] {
  const sources = new Set(sides.flatMap(({ records }) => records.map(measuredBy)));
  return points.map(({ name, a, b, unit, better, advantagePct }) => ({
    point: name,
    measuredBy: [...sources].join(' → '),
    ...names,
    'figure a': a,
    'figure b': b,
    unit,
    better,
    advantagePct,
  }));
}

/** The percentiles that `metrics` lack, where they have a figure and enough I/Os behind it. */
function tailColumns(point: Point): CsvRow {
  const isMixed = point.readHistogram && point.writeHistogram;
  const directions = isMixed ? ([undefined, 'read', 'write'] as const) : [undefined];
  const cells = directions.flatMap((direction) =>
    TAIL_PERCENTILES.filter((percent) => direction ?? percent > 99.9).map((percent) => {
      const found = findPercentile(point, percent, direction);
      const title = `${direction ?? 'latency'} p${percent} ms`;
      return [title, found?.hasEnoughIos ? found.ms : undefined];
    }),
  );
  return Object.fromEntries(cells);
}

/** A requirement has the answer of the point's worst repeat in each of its rows. */
function answerColumns(point: Point, { answers = [] }: StoredRecord): CsvRow {
  const cells = answers.flatMap((answer): [string, CsvRow[string]][] => {
    if (answer.kind === 'steady') {
      const isOwn = answer.rd === point.rd && (answer.repeat ?? point.repeat) === point.repeat;
      return isOwn
        ? [
            ['steady', answer.reached],
            ['steady rounds', answer.rounds],
          ]
        : [];
    }
    if (!isAnswerFor(answer, point)) return [];
    if (answer.kind === 'require') return [[`require ${answer.text}`, answer.status]];
    // Each repeat has a search of its own.
    if (answer.metrics?.iops !== point.metrics.iops) return [];
    return [
      ['search', answer.text],
      ['search iops', answer.iops],
      ['search failsAt', answer.failsAt],
    ];
  });
  return Object.fromEntries(cells);
}

/** The point's devices as one. */
function deviceColumns(point: Point): CsvRow {
  const counted = listCounted(point);
  if (counted.length === 0) return {};
  const total = addDevices(counted.map(deviceTitle).join(', '), counted);
  return Object.fromEntries(Object.entries(total).map(([key, value]) => [`device ${key}`, value]));
}

function loopColumns({ loops }: Point): CsvRow {
  return Object.fromEntries(Object.entries(loops).map(([key, value]) => [`loop ${key}`, value]));
}
