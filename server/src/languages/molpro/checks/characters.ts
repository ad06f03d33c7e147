import { groupBy } from '#common/lists';
import { findPasted } from '#common/pasted';
import { UNDECODED } from '#common/source';
import { MAX_FINDINGS, reportUndecoded } from '#server/languages/shared/findings';
import type { MolproReporter } from '../findings';
import type { InputModel } from '../model/input';
import { spanBetween, partOf, spanOf, type IndexedFile } from '../syntax/slice';
import { parseSettings, type InputCard } from '../syntax/card';

const STRING = /'[^'\r\n]*'|"[^"\r\n]*"/g;

/** In a geometry file: the count and the title line of the XYZ format, and comments. */
const GEOMETRY_PROSE = /^\s*\d+[ \t;]*(?:\r\n?|\n).*|!.*/g;

/** Outside comments, titles and strings, Molpro's language is ASCII. */
export function checkPasted({ cards, sources }: InputModel, report: MolproReporter): void {
  if (sources.every(({ text }) => !/[\u00a0-\uffff]/.test(text))) return;
  for (const [source, own] of groupBy(cards, (card) => card.source)) {
    const message = 'This character only looks like a plain one.';
    let lastLine = 0;
    for (const { index } of findPasted(withoutProse(source, own), MAX_FINDINGS)) {
      const span = spanBetween(source, index, index + 1);
      if (span.line !== lastLine) report.add('odd-character', span, message);
      lastLine = span.line;
    }
  }
}

/** Bytes that are not UTF-8 are harmless only in comments, titles and free text. */
export function checkDecoded({ cards, references }: InputModel, report: MolproReporter): void {
  for (const card of cards.filter(({ text }) => text.includes(UNDECODED))) {
    const index = (isProse(card) ? settingsOnly(card) : card.text).indexOf(UNDECODED);
    if (index >= 0) reportUndecoded(spanOf(partOf(card, index, index + 1)), report);
  }
  for (const { card, file, span } of references) {
    const geometry = card.kind === 'include' ? '' : (file?.text ?? '');
    if (geometry.replace(GEOMETRY_PROSE, '').includes(UNDECODED)) reportUndecoded(span, report);
  }
}

/** As long as the file, with blanks for whatever may be any text. */
function withoutProse({ text }: IndexedFile, cards: readonly InputCard[]): string {
  let kept = '';
  for (const card of cards.filter(isProse)) {
    // A file that is included twice has its cards twice.
    if (card.start < kept.length) break;
    kept += text.slice(kept.length, card.start) + settingsOnly(card);
  }
  return (kept + text.slice(kept.length)).replace(STRING, ({ length }) => ' '.repeat(length));
}

/** A row of two lines is the count and the title of an XYZ geometry. */
function isProse({ kind, text }: InputCard): boolean {
  if (kind === 'row') return /[\r\n]/.test(text);
  return ['comment', 'title', 'text', 'end'].includes(kind);
}

/** BenchLens itself reads the settings in a comment, and takes any kind of space between them. */
function settingsOnly(card: InputCard): string {
  const settings = parseSettings(card).reduce(
    (before, { start, text }) => before.padEnd(start - card.start) + text,
    '',
  );
  return settings.padEnd(card.text.length);
}
