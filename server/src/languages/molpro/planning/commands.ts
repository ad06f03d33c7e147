// Consent is asked for this list. A card is left off only if its whole text is known to be harmless.
import type { Command } from '#common/plan/plan';
import { MOLPRO_LIMITS } from '../limits';
import { isIoTest } from '../model/jobs';
import { restOf, wordSpan, type InputCard } from '../syntax/card';
import { lineAt, lineOf, partOf, type TextSlice } from '../syntax/slice';

/** Numbers and plain words: no variable, path, quote or list. */
const PLAIN_FIELDS = /^[\w \t,.=+-]*$/;

/** What could substitute a variable, start another card or join the next line. */
const ACTIVE = /[$;{}\\]|[^\t\P{Cc}]/u;

export function listCommands(cards: readonly InputCard[]): Command[] {
  const commands: Command[] = [];
  const shownRows = new Set<InputCard>();
  for (const [index, card] of cards.entries()) {
    if (shownRows.has(card) || isHarmless(card)) continue;
    const block = findDataBlock(cards, index);
    for (const row of block.rows) shownRows.add(row);
    const command = oneLine(shownPart(card).text) + blockText(block);
    commands.push({ kind: 'card', keyword: card.word, command, span: wordSpan(card) });
  }
  return commands;
}

export function isHarmless(card: InputCard): boolean {
  const { kind, word } = card;
  if (kind === 'open' || kind === 'close') return true;
  if (kind === 'end') return isPlainEnd(card);
  // It is not documented how Molpro reads the part of a line that is past its limit.
  const line = lineAt(card.source, card.start);
  const lineEnd = card.start + card.text.length - (card.source.lineStarts[line - 1] ?? 0);
  if (lineEnd > MOLPRO_LIMITS.lineLength) return false;
  if (kind === 'comment') return true;
  if (kind === 'title') return !ACTIVE.test(shownPart(card).text.replace(/;$/, ''));
  const isKnown = isIoTest(card) || (kind === 'command' && word === 'memory');
  const isOneLine = lineAt(card.source, card.start + card.text.length) === line;
  return isKnown && isOneLine && PLAIN_FIELDS.test(restOf(card).text);
}

/** Only `---` on a line of its own is documented to end the input, and `***` begins a job. */
function isPlainEnd({ source, start, text }: InputCard): boolean {
  if (/^-+;?$/.test(text)) return true;
  const line = lineOf(source, lineAt(source, start));
  // Molpro may join the line above to this one, or may not take a lone CR for a line break.
  const above = source.text.slice(0, line.start);
  const isOwnLine = above.endsWith('\n') && !above.trimEnd().endsWith('\\');
  return isOwnLine && /^ {0,80}---;?\s*(!|$)/.test(line.text) && !text.includes('***');
}

/** A quote in a title could keep a `!` from beginning a comment. */
function shownPart(card: InputCard): TextSlice {
  if (card.kind !== 'title' || !/['"]/.test(card.text)) return card;
  const line = lineOf(card.source, lineAt(card.source, card.start));
  return partOf(line, card.start - line.start);
}

interface DataBlock {
  readonly rows: readonly InputCard[];
  readonly isBraced: boolean;
}

/** The data that a card opens, which is shown as a part of it. */
function findDataBlock(cards: readonly InputCard[], owner: number): DataBlock {
  const rows: InputCard[] = [];
  let isBraced = false;
  if (cards[owner]?.kind === 'comment') return { rows, isBraced };
  for (let index = owner + 1, card = cards[index]; card; card = cards[++index]) {
    if (card.kind === 'row') rows.push(card);
    else if (card.kind === 'open' && rows.length === 0 && !isBraced) isBraced = true;
    else if (card.kind !== 'comment') break;
  }
  return { rows, isBraced };
}

function blockText({ rows, isBraced }: DataBlock): string {
  if (rows.length === 0) return '';
  const data = rows.map(({ text }) => oneLine(text)).join('; ');
  return isBraced ? `{${data}}` : `; ${data}`;
}

/** Control characters could hide a part of the text from the person who is asked. */
function oneLine(text: string): string {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim().replace(/\s+/g, ' '));
  return lines
    .filter((line) => line !== '')
    .join('; ')
    .replace(/[\p{Cc}\p{Cf}]/gu, '\ufffd');
}
