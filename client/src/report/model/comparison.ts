// The tables of a comparison: every change, the largest of the sure ones, and the regressions.
import { counted } from '#common/words';
import type { Compared, ComparedPoint, Comparison } from '#results/compare/comparison';
import { IS_HIGHER_BETTER, needsRepeating, SUSPECT_PCT } from '#results/compare/figures';
import {
  BLANK,
  changeCell,
  FIGURES,
  MAIN_FIGURES,
  outcomeCell,
  titleOf,
  withoutBlankColumns,
} from './cells';
import { doubtsOf, type Entry } from './entries';
import type { Cell, ComparisonView, DataTable } from './view';

const CHANGES = [...MAIN_FIGURES, 'elapsedSec'] as const;
const MOST = { repeated: 14, suspects: 10 };

export interface Judged extends Entry {
  readonly compared: ComparedPoint;
}

export function judgedIn(entries: readonly Entry[]): Judged[] {
  return entries.filter((entry): entry is Judged => entry.compared !== undefined);
}

export function comparisonViewOf(all: readonly Judged[], { a, b }: Comparison): ComparisonView {
  const repeated = all.filter(({ compared }) => compared.verdict !== 'cannot-tell');
  const regressions = repeated
    .filter(({ compared: { verdict } }) => verdict === 'worse' || verdict === 'mixed')
    .toSorted((one, other) => worstOf(one) - worstOf(other));
  const dropped = all
    .filter(({ compared }) => needsRepeating(compared))
    .toSorted((one, other) => gainOf(one) - gainOf(other));
  const shown = dropped.slice(0, MOST.suspects);
  const which = shown.length < dropped.length ? `the worst ${shown.length} of ` : '';
  const count = which + counted(dropped.length, 'point');
  const suspectsTitle = `To repeat: ${count} that may have lost ${SUSPECT_PCT}% or more`;
  const among = `of the ${counted(repeated.length, 'repeated point')}`;
  return {
    repeated: intervalsOf(repeated, `${b.name} against ${a.name}`),
    regressions: changesOf('Regressions', regressions),
    suspects: changesOf(suspectsTitle, shown),
    summary:
      repeated.length === 0
        ? 'No point was repeated, so no regression can be confirmed or ruled out.'
        : `${b.name} is worse by more than noise at ${regressions.length || 'none'} ${among}.`,
  };
}

export function changesOf(title: string, entries: readonly Judged[]): DataTable {
  const level = entries.some(({ compared }) => compared.changes.iops) ? 'iops' : 'elapsedSec';
  const levelCell = (value: number | undefined): Cell =>
    value === undefined ? BLANK : FIGURES[level].cell({ metrics: { [level]: value } });
  // Throughput is IOPS times a size, so its change needs no column of its own unless that varies.
  const isOne = entries.every(
    ({ compared }) => changeCell(compared, 'iops').text === changeCell(compared, 'mibPerSec').text,
  );
  const shown = CHANGES.filter((figure) => figure !== 'mibPerSec' || !isOne);
  const rows = entries.map(({ key, title: text, compared, measured }, place) => {
    const { runs, changes } = compared;
    const doubts = doubtsOf(measured);
    const cells: Cell[] = [
      { text, value: place },
      outcomeCell(compared),
      { text: `${runs.a}, ${runs.b}`, value: runs.a + runs.b },
      levelCell(changes[level]?.a),
      levelCell(changes[level]?.b),
      ...shown.map((figure) => changeCell(compared, figure)),
      { text: doubts, tone: 'mixed' },
    ];
    return { key, point: key, cells, doubts };
  });
  const figures = [
    'Runs',
    ...['A', 'B'].map((side) => `${titleOf(level, entries)}\u00a0of\u00a0${side}`),
    ...shown.map(
      (figure) =>
        `Δ\u00a0${titleOf(figure, entries)}${figure === 'iops' && isOne ? ', throughput' : ''}`,
    ),
  ];
  const columns: DataTable['columns'] = [
    { title: 'Point', kind: 'words' },
    { title: 'B is', kind: 'words' },
    ...figures.map((name) => ({ title: name, kind: 'figure' as const })),
    { title: 'Caveats', kind: 'words' },
  ];
  return withoutBlankColumns({ title, columns, rows });
}

/** In percent, and positive where B is better. */
export function gainIn({ changes }: ComparedPoint, figure: Compared): number {
  return (changes[figure]?.changePct ?? 0) * (IS_HIGHER_BETTER[figure] ? 1 : -1);
}

/** Of too many points, those at both ends are shown. */
function intervalsOf(repeated: readonly Judged[], sides: string): DataTable {
  const sorted = repeated.toSorted((one, other) => gainOf(other) - gainOf(one));
  const half = MOST.repeated / 2;
  const shown = sorted.filter((_, place) => place < half || place >= sorted.length - half);
  const has = (figure: Compared): boolean => shown.some(({ compared }) => compared.changes[figure]);
  const figures = [
    has('iops') ? 'iops' : 'elapsedSec',
    has('latencyP99Ms') ? 'latencyP99Ms' : 'latencyMs',
  ] as const;
  const wishFor = (figure: Compared): string => (IS_HIGHER_BETTER[figure] ? 'more' : 'less');
  const which =
    shown.length < sorted.length
      ? `the best and worst ${half} of ${sorted.length} repeated points`
      : 'the repeated points';
  return withoutBlankColumns({
    title: `${sides} at ${which}, with 95% intervals`,
    columns: [
      { title: 'Point', kind: 'words' },
      { title: 'B is', kind: 'words' },
      ...figures.map((figure) => ({
        title: `${titleOf(figure, shown)} (${wishFor(figure)} is better)`,
        kind: 'interval' as const,
      })),
    ],
    rows: shown.map(({ key, title, compared, measured }) => ({
      key,
      doubts: doubtsOf(measured),
      point: key,
      cells: [
        { text: title },
        outcomeCell(compared),
        ...figures.map((f) => changeCell(compared, f)),
      ],
    })),
  });
}

/** At a fixed rate it is the latency that tells, and flat out the two tell the same. */
function gainOf({ compared }: Judged): number {
  const gains = (['iops', 'latencyMs', 'elapsedSec'] as const).map((f) => gainIn(compared, f));
  const [iops = 0, latency = 0, time = 0] = gains;
  return Math.abs(iops) >= 1 ? iops : latency || time || iops;
}

function worstOf({ compared }: Judged): number {
  const worse = CHANGES.filter((figure) => compared.changes[figure]?.verdict === 'worse');
  return Math.min(...worse.map((figure) => gainIn(compared, figure)));
}
