import { shortened } from '#common/words';
import { GAP } from './tokens';
import type { Extent, ItemProblem } from './tree';

interface Word extends Extent {
  readonly text: string;
}

const COMMENT_SIGN = /^([#*;]|\/[/*]|\/$|--|<-)/;
const ITEM = /^[a-z]\w+=/i;
const SUFFIX = /^([kmgt]b?|[h%])(,|\)|$)/i;

/** Reports what follows a blank if it was evidently meant to be read. Prose is left alone. */
export function findLostText(text: string, remark: Extent, nesting: number): ItemProblem[] {
  const lineStart = text.lastIndexOf('\n', remark.start) + 1;
  const kept = text.slice(lineStart, remark.start);
  const words = splitWords(text, remark);
  let repaired = kept;
  let open = nesting;
  let isClear = true;
  let end = remark.start;
  for (const [index, word] of words.entries()) {
    const closesList =
      open > 0 && words.findLastIndex((later) => later.text.includes(')')) >= index;
    const joint = inferSeparator(repaired.slice(-80), word.text, closesList, words[index + 1]);
    if (joint === undefined) break;
    isClear &&= joint !== ' ';
    repaired += joint + word.text;
    open += word.text.split('(').length - word.text.split(')').length;
    end = word.end;
  }
  const first = words[0];
  if (!first || end === remark.start) return [];

  const lost = shortened(text.slice(first.start, end));
  const message = `Vdbench stops reading a line at its first space, so '${lost}' is ignored.`;
  const { start } = remark;
  if (!isClear) {
    const advice = 'If a value contains a space, put it in double quotes.';
    return [{ start, end, code: 'text-after-blank', message: `${message} ${advice}` }];
  }
  const fix = { start, end, title: 'Remove the space', text: repaired.slice(kept.length) };
  return [{ start, end, code: 'text-after-blank', message, fix }];
}

export function isBlank({ code }: { readonly code: string }): boolean {
  return code === 'text-after-blank';
}

/** Whether further words follow the lost text, with no comment sign before them. */
export function isFollowedByProse(text: string, lost: ItemProblem): boolean {
  return splitWords(text, { start: lost.end, end: text.length }).length > 0;
}

/** The stretch of a `text-after-blank` finding as it was meant, and exactly as long as it is. */
export function withoutBlanks(text: string, lost: ItemProblem): string {
  const written = text.slice(lost.start, lost.end);
  const meant = lost.fix?.text ?? written.replaceAll(' ', '');
  let next = 0;
  return written.replace(/./gs, (character) => {
    if (character === meant[next] || (character === ' ' && meant[next] === ',')) {
      return meant.charAt(next++);
    }
    return GAP;
  });
}

/** What belongs in place of a blank: nothing, a comma, or a blank that needs quotes. */
function inferSeparator(
  before: string,
  word: string,
  closesList: boolean,
  following: Word | undefined,
): '' | ',' | ' ' | undefined {
  if (/[,=(]$/.test(before) && (closesList || before.endsWith('='))) return '';
  if (/^[,=]/.test(word) || (closesList && /^[)-]/.test(word))) return '';
  if (/\d$/.test(before) && SUFFIX.test(word)) return '';
  if (closesList) return before.endsWith('-') ? '' : ',';
  if (ITEM.test(word) || (/^\w+$/.test(word) && following?.text.startsWith('='))) {
    return before.endsWith(',') ? '' : ',';
  }
  if (/,\w+=/.test(word) || /=['‘“][^'’”]*$/.test(before)) return ' ';
  return undefined;
}

/** The words of a remark, up to a comment sign. A long remark is prose, so its start suffices. */
function splitWords(text: string, remark: Extent): Word[] {
  const words: Word[] = [];
  for (const match of text.slice(remark.start, remark.end).matchAll(/\S+/g)) {
    if (COMMENT_SIGN.test(match[0]) || words.length === 200) break;
    const start = remark.start + match.index;
    words.push({ start, end: start + match[0].length, text: match[0] });
  }
  return words;
}
