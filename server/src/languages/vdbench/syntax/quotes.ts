import { indentOf, trimmedLength } from '#common/plan/vdbenchText';

import { GAP } from './tokens';

export interface MaskedLine {
  /** As long as the line, with quotes and outer white space turned into gaps. */
  readonly text: string;
  /** Where a quote opens that the line never closes. */
  readonly unclosedQuote: number | undefined;
}

/** The language spells a protected character with another one, which values then turn back. */
const STAND_INS: Readonly<Record<string, string>> = { ' ': '[', ',': '^', '=': '{', '-': '}' };
const ORIGINALS: Readonly<Record<string, string>> = { '[': ' ', '^': ',', '{': '=', '}': '-' };

/** Takes the meaning from the separators between quotes, for the lexer. */
export function maskLine(line: string): MaskedLine {
  const start = indentOf(line);
  const end = Math.max(start, trimmedLength(line));
  let unclosedQuote: number | undefined;
  // The first character after a quote is not protected, and cannot close the quote either.
  const body = line
    .slice(start, end)
    .replace(/"(.?)([^"]*)("?)/gs, (_, first: string, rest: string, close: string, at: number) => {
      if (close === '') unclosedQuote = start + at;
      const quoted = rest.replace(/[ ,=-]/g, (character) => STAND_INS[character] ?? character);
      return GAP + first + quoted + GAP.repeat(close.length);
    });
  return { text: GAP.repeat(start) + body + GAP.repeat(line.length - end), unclosedQuote };
}

export function unmask(text: string): string {
  if (!/[[^{}]/.test(text)) return text;
  return text.replace(/[[^{}]/g, (character) => ORIGINALS[character] ?? character);
}

/** As long as the text. What was quoted is spelled with its stand-ins, which Vdbench reads back. */
export function withoutRemarks(text: string): string {
  const lines = text
    .split('\n')
    .map((line) => maskLine(line).text.replace(/ .*/s, (remark) => GAP.repeat(remark.length)));
  return lines.join(GAP);
}
