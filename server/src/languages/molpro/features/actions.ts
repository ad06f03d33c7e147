import type { Finding, Fix } from '#common/finding';
import { ignoreFixes, lineAbove } from '#server/languages/shared/ignoring';
import type { Span } from '#common/span';
import type { Input } from '../model/input';
import { wordSpan, type Card } from '../syntax/card';
import { lineAt, lineOf, spanBetween } from '../syntax/page';
import { SETTING_KEYS, SETTINGS } from '../words/settings';
import { pageAt } from './cursor';

const DEFAULT_LINE = `!io_test ${SETTING_KEYS.map((key) => `${key}=${SETTINGS[key].initial}`).join(', ')}`;

/** A finding's own fixes, then ways to silence it, unless it keeps the input from running. */
export function fixesFor(input: Input | undefined, finding: Finding): Fix[] {
  const { code, severity, fixes } = finding;
  const source = input && pageAt(input, (finding.origin ?? finding.span).file);
  if (severity === 'error' || code === 'bad-io-setting' || !source) return [...fixes];
  const lineText = (line: number): string => lineOf(source, line).text;
  const isComment = (text: string): boolean => text.trimStart().startsWith('!');
  return [...fixes, ...ignoreFixes(finding, { source, sign: '!', lineText, isComment })];
}

/** Writes out the default settings for the first `iotest` card in some lines that has none. */
export function rewritesIn({ jobs }: Input, { file, line, endLine }: Span): Fix[] {
  const index = jobs.findIndex(({ card, comments }) => {
    const span = card && comments.length === 0 ? wordSpan(card) : undefined;
    return span?.file === file && span.line >= line && span.line <= endLine;
  });
  const card = jobs[index]?.card;
  if (!card) return [];
  const own = lineAt(card.page, card.start);
  const { start, text } = lineOf(card.page, own);
  const title = 'Add !io_test settings';
  if (!isOnLine(jobs[index - 1]?.card, card, start)) {
    const indent = /^[ \t]*/.exec(text)?.[0] ?? '';
    return [{ title, edits: [lineAbove(card.page, own, indent + DEFAULT_LINE)] }];
  }
  // Above the line, the settings would go to the earlier test on it.
  const lineBreak = lineAbove(card.page, own, '').text;
  const span = spanBetween(card.page, card.start, card.start);
  return [{ title, edits: [{ span, text: lineBreak + DEFAULT_LINE + lineBreak }] }];
}

function isOnLine(earlier: Card | undefined, { page }: Card, lineStart: number): boolean {
  return earlier?.page === page && earlier.start >= lineStart;
}
