// Characters that are pasted with text from a web page, a word processor or another keyboard.
import type { Finding } from './finding';
import { splitLines, type SourceFile } from './source';
import { spanInLine, type Edit } from './span';

interface PastedCharacter {
  readonly index: number;
  /** "a no-break space (U+00A0)". */
  readonly name: string;
}

/** How much of a finding's text is looked at. */
const MAX_SCAN_LENGTH = 1024;

const ODD_SPACES = /[\u00a0\u2000-\u200a\u202f\u3000]/g;

const KINDS: readonly (readonly [pattern: RegExp, name: string, plain: string])[] = [
  [/[\u00a0\u202f]/, 'a no-break space', ' '],
  [/[\u2000-\u200a\u3000]/, 'a special space character', ' '],
  [/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/, 'an invisible character', ''],
  [/[“”„]/, 'a curly quote', '"'],
  [/[‘’]/, 'a curly quote', "'"],
  [/[\u2010-\u2014\u2212]/, 'a typographic dash', '-'],
  ...Array.from(',=():;', (plain) => {
    const wide = String.fromCharCode(plain.charCodeAt(0) + 0xfee0);
    return [new RegExp(wide), 'a full-width character', plain] as const;
  }),
];

const ANY = new RegExp(KINDS.map(([pattern]) => pattern.source).join('|'), 'g');

/** Asked of a whole file at each edit, for which the long pattern is too slow. */
const BEYOND_ASCII = /[\u00a0-\uffff]/;

/** The first few. */
export function findPasted(text: string, max = 1): PastedCharacter[] {
  const found: PastedCharacter[] = [];
  for (const { 0: character, index } of text.matchAll(ANY)) {
    const [, kind] = KINDS.find(([pattern]) => pattern.test(character)) ?? [];
    const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    if (found.push({ index, name: `${kind} (U+${code})` }) === max) break;
  }
  return found;
}

export function withPlainSpaces(text: string): string {
  return text.replace(ODD_SPACES, ' ');
}

/**
 * A finding on a pasted character cannot be understood until that is named. Each gets the same
 * fix, which corrects all such places in its file, since a paste is seldom of one line.
 */
export function explainPasted(
  findings: readonly Finding[],
  sources: readonly SourceFile[],
): readonly Finding[] {
  const candidates =
    findings.length === 0 ? [] : sources.filter(({ text }) => BEYOND_ASCII.test(text));
  if (candidates.length === 0) return findings;
  const files = new Map(
    candidates.map(({ path, text }) => [
      path,
      { lines: splitLines(text), fixed: new Set<number>(), edits: new Array<Edit>() },
    ]),
  );
  return findings.map((finding) => {
    const { span, severity, message, fixes } = finding;
    const file = files.get(span.file);
    if (!file || (severity !== 'error' && severity !== 'warning')) return finding;
    const text = file.lines[span.line - 1] ?? '';
    const end = span.endLine === span.line ? span.endColumn - 1 : text.length;
    const [first] = findPasted(
      text.slice(span.column - 1, Math.min(end, span.column + MAX_SCAN_LENGTH)),
    );
    if (!first) return finding;
    if (!file.fixed.has(span.line)) file.edits.push(plainLineEdit(span.file, span.line, text));
    file.fixed.add(span.line);
    return {
      ...finding,
      message: `${message} The text contains ${first.name}, which often comes from pasted text.`,
      fixes: [{ title: 'Replace the pasted characters', edits: file.edits }, ...fixes],
    };
  });
}

function plainLineEdit(file: string, line: number, text: string): Edit {
  const plain = KINDS.reduce((before, [pattern, , put]) => before.split(pattern).join(put), text);
  return { span: spanInLine(file, line, 1, text.length + 1), text: plain };
}
