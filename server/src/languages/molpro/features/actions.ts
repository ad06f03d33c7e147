import type { Fix } from '#common/finding';
import { lineBreakOf } from '#common/source';
import type { Span } from '#common/span';
import { listDirectiveActions } from '#server/languages/shared/directives/features';
import { SILENT } from '#server/languages/shared/directives/findings';
import { insertLineAbove } from '#server/languages/shared/suppression';
import { describeSubject, readDirectives } from '../model/directives';
import type { InputModel } from '../model/input';
import { wordSpan } from '../syntax/card';
import { lineAt, lineOf, spanBetween } from '../syntax/slice';
import { SETTING_KEYS, SETTINGS } from '../keywords/settings';

const DEFAULT_LINE = `!io_test ${SETTING_KEYS.map((key) => `${key}=${SETTINGS[key].examples[0]}`).join(', ')}`;

export function getRewrites(input: InputModel, lines: Span): Fix[] {
  return [...addSettings(input, lines), ...addDirective(input, lines)];
}

/** For an `iotest` card that begins the first of some lines. */
function addDirective(input: InputModel, { file, line }: Span): Fix[] {
  const job = input.jobs.find(
    ({ card }) => card?.source.path === file && lineAt(card.source, card.start) === line,
  );
  const source = job?.card?.source;
  if (!job || !source || !/^[\s{]*iotest/i.test(lineOf(source, line).text)) return [];
  const given = readDirectives(input, SILENT).find(({ rd }) => rd === job.name);
  return listDirectiveActions(describeSubject(job.name), given, { source, line, sign: '!' });
}

/** Writes out the default settings for the first `iotest` card in some lines that has none. */
function addSettings({ jobs }: InputModel, { file, line, endLine }: Span): Fix[] {
  const index = jobs.findIndex(({ card, comments }) => {
    const span = card && comments.length === 0 ? wordSpan(card) : undefined;
    return span?.file === file && span.line >= line && span.line <= endLine;
  });
  const card = jobs[index]?.card;
  if (!card) return [];
  const own = lineAt(card.source, card.start);
  const { start, text } = lineOf(card.source, own);
  const title = 'Add !io_test settings';
  const earlier = jobs[index - 1]?.card;
  const sharesLine = earlier?.source === card.source && earlier.start >= start;
  if (!sharesLine) {
    const indent = /^[ \t]*/.exec(text)?.[0] ?? '';
    return [{ title, edits: [insertLineAbove(card.source, own, indent + DEFAULT_LINE)] }];
  }
  // Above the line, the settings would go to the earlier test on it.
  const lineBreak = lineBreakOf(card.source.text);
  const span = spanBetween(card.source, card.start, card.start);
  return [{ title, edits: [{ span, text: lineBreak + DEFAULT_LINE + lineBreak }] }];
}
