import { grouped } from '#common/words';
import type { MolproReporter } from '../findings';
import { MOLPRO_LIMITS } from '../limits';
import type { Input } from '../model/input';
import { wordSpan } from '../syntax/card';
import { checkExpressions } from './expressions';
import { checkPasted, checkDecoded } from './pasted';
import { checkResources } from './resources';
import { checkWords } from './words';

export const CHECKS: readonly ((input: Input, report: MolproReporter) => void)[] = [
  checkDecoded,
  checkPasted,
  checkWords,
  checkResources,
  checkExpressions,
  checkLengths,
];

function checkLengths({ cards }: Input, report: MolproReporter): void {
  const most = MOLPRO_LIMITS.lineLength;
  for (const card of cards) {
    if (card.text.length <= most || card.kind === 'comment' || card.kind === 'end') continue;
    // Data in brackets has lines of its own, and the blanks may stand for comments.
    if (card.text.includes('[') || card.text.replace(/\s+/g, ' ').length <= most) continue;
    const message = `The card is longer than the ${grouped(most)} characters that Molpro reads of a line.`;
    report.add('long-card', wordSpan(card), message);
  }
}
