import { groupedBy } from '#common/lists';
import { counted, listed } from '#common/words';
import type { Compared, ComparedPoint, Comparison } from '#results/compare/comparison';
import { warningTitle } from '#results/quality';
import { changeText, FIGURE_NAMES, OUTCOME_WORDS } from '#results/compare/changeText';
import { boundsText, compact } from '#common/numberText';
import { tableAsText } from '#common/table';

export function comparisonText(comparison: Comparison): string {
  const { a, b, conclusion, points, advantage, unmatched, differences, notes } = comparison;
  const blocks = [
    [conclusion],
    [a, b].map(
      ({ name, records }, at) => `${'AB'[at]} is ${name} (${counted(records.length, 'record')}).`,
    ),
    advantage ? [tableAsText(advantage.table), advantage.formula] : [pointsText(points)],
    listUnder('Reasons to doubt:', doubtsIn(points)),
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

function pointsText(points: readonly ComparedPoint[]): string {
  const figures = FIGURE_NAMES.filter(([figure]) => points.some((point) => cellOf(point, figure)));
  const [lead = 'iops', leadName = 'IOPS'] = figures[0] ?? [];
  const rows = points.map((point) => {
    const { title, verdict, runs, changes } = point;
    const ends = changes[lead] ? [changes[lead].a, changes[lead].b].map(compact) : ['–', '–'];
    const cells = figures.map(([figure]) => cellOf(point, figure) ?? '–');
    return [title, OUTCOME_WORDS[verdict], `${runs.a}, ${runs.b}`, ...ends, ...cells];
  });
  const titles = figures.map(([, name]) => `Δ ${name}`);
  const header = ['Point', 'Verdict', 'Runs', `A ${leadName}`, `B ${leadName}`, ...titles];
  return tableAsText({ header, rows, firstFigure: 2 });
}

function cellOf({ changes, tailBounds }: ComparedPoint, figure: Compared): string | undefined {
  if (changes[figure]) return changeText(changes[figure]);
  if (figure !== 'latencyP99Ms' || !tailBounds) return undefined;
  return `${boundsText(tailBounds.a)} → ${boundsText(tailBounds.b)}`;
}

function doubtsIn(points: readonly ComparedPoint[]): string[] {
  const all = points.flatMap(({ title, doubts }) => doubts.map((doubt) => ({ title, doubt })));
  const kinds = groupedBy(
    all,
    ({ doubt }) => `${warningTitle(doubt)} in ${doubt.side.toUpperCase()}`,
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
