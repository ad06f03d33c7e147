import { groupBy } from '#common/lists';
import { counted, listed, listUnder, paragraphs } from '#common/words';
import type { ComparedPoint, Comparison } from '#results/compare/comparison';
import { warningTitle } from '#results/quality';
import { tableAsText } from '#common/table';
import { changeColumns } from '../model/comparison';
import { describeUnmatched } from '../model/notes';
import { buildTable, dropBlankColumns } from '../model/tables';

export function comparisonText(comparison: Comparison): string {
  const { a, b, conclusion, points, advantage, differences, notes } = comparison;
  const columns = dropBlankColumns(points, changeColumns(points));
  return paragraphs([
    [conclusion],
    [a, b].map(
      ({ name, records }, at) => `${'AB'[at]} is ${name} (${counted(records.length, 'record')}).`,
    ),
    advantage
      ? [tableAsText(advantage.table), advantage.formula]
      : [tableAsText(buildTable(points, columns)).replaceAll('\u00a0', ' ')],
    listUnder('Quality warnings', listWarnings(points)),
    listUnder('What else differed, from A to B', differences),
    [...describeUnmatched(comparison), ...notes],
  ]);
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
