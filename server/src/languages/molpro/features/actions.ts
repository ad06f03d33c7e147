import type { Fix } from '#common/finding';
import { lineBreakOf } from '#common/source';
import type { Span } from '#common/span';
import { insertLineAbove } from '#server/languages/shared/suppression';
import type { InputModel } from '../model/input';
import { wordSpan } from '../syntax/card';
import { lineAt, lineOf, spanBetween } from '../syntax/slice';
import { SETTING_KEYS, SETTINGS } from '../keywords/settings';

const DEFAULT_LINE = `!io_test ${SETTING_KEYS.map((key) => `${key}=${SETTINGS[key].examples[0]}`).join(', ')}`;

/** Writes out the default settings for the first `iotest` card in some lines that has none. */
export function getRewrites({ jobs }: InputModel, { file, line, endLine }: Span): Fix[] {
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
