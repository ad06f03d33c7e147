import type { FlatItem, Plain } from '#common/plan';
import type { Span } from '#common/span';

/** Vdbench turns these back, wherever they stand in a value. */
const STAND_INS: Readonly<Record<string, string>> = { ' ': '[', ',': '^', '=': '{', '-': '}' };

export function spellValue(value: Plain): string {
  const entries = [value]
    .flat()
    .map((entry) => (typeof entry === 'string' ? spellWord(entry) : entry));
  return entries.length === 1 ? String(entries[0]) : `(${entries.join(',')})`;
}

export function spellWord(text: string): string {
  return text.replace(/[ ,=-]/g, (character) => STAND_INS[character] ?? character);
}

/** The words of an item's value, as they are meant. */
export function readWords({ text }: FlatItem): string[] {
  const originals = new Map(Object.entries(STAND_INS).map(([plain, spelled]) => [spelled, plain]));
  const value = text.slice(text.indexOf('=') + 1);
  const words = value.startsWith('(') ? value.replace(/^\(|\)$/g, '').split(',') : [value];
  return words
    .filter((entry) => entry !== '')
    .map((entry) => entry.replace(/[[^{}]/g, (spelled) => originals.get(spelled) ?? spelled));
}

export function textsOf(items: readonly FlatItem[]): string[] {
  return items.map(({ text }) => text);
}

export function spanKey(span: Span | undefined): string {
  return `${span?.file}:${span?.line}:${span?.column}`;
}
