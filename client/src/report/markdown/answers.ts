// The answers of one rd at the top of its hover.
import type { RequireAnswer } from '#common/record/answers';
import { tableAsMarkdown, type Table } from '#common/table';
import { counted, markdownText } from '#common/words';
import type { RdAnswers } from '#results/match/answers';
import {
  listWorst,
  preparationTable,
  requireSentence,
  requireNote,
  answerTitle,
  measuredWithMargin,
  STATUS_WORDS,
  searchSentence,
  steadySentence,
  steadyTable,
} from '../answers';
import { measuredAge, measuredBy } from '../figures';

const MOST_ROWS = 20;

const INCOMPLETE =
  '*The last run has no answer for some of the current directives. Run this again.*';

/** Blocks of Markdown. `unit` is that of the rd's rate. */
export function answersMarkdown(answers: RdAnswers, unit: string): string[] {
  const { require, steady, search, isIncomplete } = answers;
  const strong = (sentence: string): string => `**${markdownText(sentence)}**`;
  const worst = listWorst(require);
  const lines = [...new Set([...worst, ...require])].slice(0, MOST_ROWS).map(requireLine);
  return [
    ...(isIncomplete ? [INCOMPLETE] : []),
    ...(require.length > 0 && (!isIncomplete || worst[0]?.status === 'fail')
      ? [strong(requireSentence(require))]
      : []),
    ...(lines.length > 0 ? [lines.join('\n')] : []),
    ...steady.flatMap((one) => [
      strong(steadySentence(one, unit)),
      ...shortTable(steadyTable(one)),
    ]),
    ...search
      .slice(0, MOST_ROWS)
      .map((one) => strong(searchSentence(one, unit, answers.record?.points ?? []))),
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

/** A list item, since a hover is too narrow for a table with reasons. */
function requireLine(answer: RequireAnswer): string {
  const title = answerTitle(answer);
  const subject = title === answer.rd ? answer.text : `${answer.text} at ${title}`;
  const parts = [subject, measuredWithMargin(answer), requireNote(answer)].filter(Boolean);
  return `- **${STATUS_WORDS[answer.status]}** ${markdownText(parts.join(' · '))}`;
}

function shortTable(table: Table): string[] {
  if (table.rows.length === 0) return [];
  const hidden = table.rows.length - MOST_ROWS;
  return [
    tableAsMarkdown({ ...table, rows: table.rows.slice(0, MOST_ROWS) }),
    ...(hidden > 0 ? [`And ${counted(hidden, 'more row')}.`] : []),
  ];
}
