// The answers of one rd at the top of its hover.
import { tableAsMarkdown, type Table } from '#common/table';
import { counted, markdownText } from '#common/words';
import type { RdAnswers } from '#results/match/answers';
import {
  listWorst,
  preparationTable,
  requireSentence,
  requireTable,
  searchSentence,
  steadySentence,
  steadyTable,
  trialTable,
} from '../answers';
import { measuredAge, measuredBy } from '../figures';

const MOST_ROWS = 20;

const INCOMPLETE =
  '*The last run did not answer all the directives as they are now. Run this again.*';

/** Blocks of Markdown. `unit` is that of the rd's rate. */
export function answersMarkdown(answers: RdAnswers, unit: string): string[] {
  const { require, steady, search, isIncomplete } = answers;
  const strong = (sentence: string): string => `**${markdownText(sentence)}**`;
  const worst = listWorst(require);
  const rows = require.length > MOST_ROWS ? [...new Set([...worst, ...require])] : require;
  return [
    ...(isIncomplete ? [INCOMPLETE] : []),
    ...(require.length > 0 && (!isIncomplete || worst[0]?.status === 'fail')
      ? [strong(requireSentence(require))]
      : []),
    ...shortTable(requireTable(rows)),
    ...steady.flatMap((one) => [
      strong(steadySentence(one, unit)),
      ...shortTable(steadyTable(one)),
    ]),
    ...search.slice(0, MOST_ROWS).map((one) => strong(searchSentence(one, unit))),
    ...(search.length === 1 ? search.flatMap((one) => shortTable(trialTable(one, unit))) : []),
  ];
}

/** For an rd without a result: a preparation, or a search in which no rate passed. */
export function answersHover(answers: RdAnswers, unit: string, now: number): string | undefined {
  const { record, prepared } = answers;
  if (!record) return undefined;
  const body =
    prepared.length > 0
      ? [
          '**Preparation.** Its figures are not a result.',
          ...shortTable(preparationTable(prepared)),
        ]
      : answersMarkdown(answers, unit);
  const source = `Measured by ${measuredBy(record)}, ${measuredAge(record, now)}.`;
  return [...body, markdownText(source)].join('\n\n');
}

function shortTable(table: Table): string[] {
  if (table.rows.length === 0) return [];
  const hidden = table.rows.length - MOST_ROWS;
  return [
    tableAsMarkdown({ ...table, rows: table.rows.slice(0, MOST_ROWS) }),
    ...(hidden > 0 ? [`And ${counted(hidden, 'more row')}.`] : []),
  ];
}
