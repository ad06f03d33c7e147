import { groupBy } from '#common/lists';
import { loopsText } from '#common/plan/valueText';
import { counted, listed, listUnder, paragraphs } from '#common/words';
import type { ComparedPoint, Comparison, Side } from '#results/compare/comparison';
import type { TurnsResult } from '#results/compare/turns';
import { sideTitle } from '#results/compare/wording';
import { warningTitle } from '#results/quality';
import { tableAsText } from '#common/table';
import { measuredBy } from '../figures';
import { changeColumns, explainChanges } from '../model/comparison';
import { describeUnmatched } from '../model/notes';
import { buildTable, dropBlankColumns } from '../model/tables';

export function comparisonText(comparison: Comparison): string {
  const { a, b, conclusion, notes, paired } = comparison;
  const describeSide = ({ name, records }: Comparison['a']): string =>
    `${sideTitle(name, paired && 'side')} (${counted(records.length, 'result')})`;
  return paragraphs([
    [conclusion],
    [`In the table, A is ${describeSide(a)} and B is ${describeSide(b)}.`],
    ...listDetails(comparison),
    [...describeUnmatched(comparison), ...notes],
  ]);
}

/** An unfinished comparison shows no changes, so that nobody stops it for what they seem to be. */
export function turnsText(result: TurnsResult, sides: readonly Side[]): string {
  const comparisons = result.isFinished ? result.comparisons : [];
  return paragraphs([
    [result.conclusion],
    sides.flatMap(({ name, records: [last] }) =>
      last
        ? `Side ${name} is the result ${last.id}${last.label ? ` (label ${last.label})` : ''}, measured by ${measuredBy(last)}.`
        : [],
    ),
    listUnder('Requirements', result.isFinished ? sides.flatMap(listRequirements) : []),
    ...comparisons.flatMap((comparison) => [
      [`In this table, A is side ${comparison.a.name} and B is side ${comparison.b.name}.`],
      ...listDetails(comparison),
    ]),
    [...new Set(comparisons.flatMap((one) => [...describeUnmatched(one), ...one.notes]))],
  ]);
}

function listRequirements({ name, records: [last] }: Side): string[] {
  const words = { pass: 'PASS', fail: 'FAIL', 'not-judged': 'NOT JUDGED' };
  return (last?.answers ?? []).flatMap((answer) => {
    if (answer.kind !== 'require') return [];
    const point = [name, answer.rd, loopsText(answer.loops)].filter(Boolean).join(' ');
    return `${words[answer.status]}: ${point}, ${answer.text}`;
  });
}

function listDetails({ points, advantage, differences }: Comparison): string[][] {
  const columns = dropBlankColumns(points, changeColumns(points));
  return [
    advantage
      ? [tableAsText(advantage.table), advantage.formula]
      : [tableAsText(buildTable(points, columns)).replaceAll('\u00a0', ' ')],
    [explainChanges(points)].filter(Boolean),
    listUnder('Quality warnings', listWarnings(points)),
    listUnder('Other differences between the sides (A → B)', differences),
  ];
}

function listWarnings(points: readonly ComparedPoint[]): string[] {
  const all = points.flatMap(({ title, doubts }) =>
    doubts.map((one) => ({ title, kind: `${warningTitle(one)} in ${one.side.toUpperCase()}` })),
  );
  return [...groupBy(all, ({ kind }) => kind)].map(([kind, own]) => {
    const titles = own.map(({ title }) => title);
    return `${kind}: ${listed(titles, 'and', 3)}`;
  });
}
