import { groupedBy } from '#common/lists';
import { counted, listed } from '#common/words';
import type { ComparedPoint, Comparison } from '#results/compare/comparison';
import { warningTitle } from '#results/quality';
import { tableAsText } from '#common/table';
import { changeColumns } from '../model/comparison';
import { buildTable, dropBlankColumns } from '../model/tables';

export function comparisonText(comparison: Comparison): string {
  const { a, b, conclusion, points, advantage, unmatched, differences, notes } = comparison;
  const columns = dropBlankColumns(points, changeColumns(points));
  const blocks = [
    [conclusion],
    [a, b].map(
      ({ name, records }, at) => `${'AB'[at]} is ${name} (${counted(records.length, 'record')}).`,
    ),
    advantage
      ? [tableAsText(advantage.table), advantage.formula]
      : [tableAsText(buildTable(points, columns)).replaceAll('\u00a0', ' ')],
    listUnder('Quality warnings:', listWarnings(points)),
    listUnder('What else differed, from A to B:', differences),
    [
      unmatched.a.length > 0 && `Only A has ${listed(unmatched.a)}.`,
      unmatched.b.length > 0 && `Only B has ${listed(unmatched.b)}.`,
      ...notes,
    ].filter(Boolean),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function listWarnings(points: readonly ComparedPoint[]): string[] {
  const all = points.flatMap(({ title, doubts }) => doubts.map((warning) => ({ title, warning })));
  const kinds = groupedBy(
    all,
    ({ warning }) => `${warningTitle(warning)} in ${warning.side.toUpperCase()}`,
  );
  return [...kinds].map(
    ([kind, own]) =>
      `${kind}: ${listed(
        own.map(({ title }) => title),
        'and',
        3,
      )}`,
  );
}

function listUnder(heading: string, items: readonly string[]): string[] {
  return items.length > 0 ? [heading, ...items.map((item) => `  ${item}`)] : [];
}
