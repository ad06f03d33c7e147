import type { FlatItem, Plain } from '#common/plan';
import type { Span } from '#common/span';

/** How to write a separator inside a value. Vdbench restores the original character. */
const ESCAPES: Readonly<Record<string, string>> = { ' ': '[', ',': '^', '=': '{', '-': '}' };

export function escapeValue(value: Plain): string {
  const entries = [value]
    .flat()
    .map((entry) => (typeof entry === 'string' ? escapeWord(entry) : entry));
  return entries.length === 1 ? String(entries[0]) : `(${entries.join(',')})`;
}

export function escapeWord(text: string): string {
  return text.replace(/[ ,=-]/g, (character) => ESCAPES[character] ?? character);
}

/** The words of an item's value, with the escaped characters restored. */
export function unescapeWords({ text }: FlatItem): string[] {
  const originals = new Map(Object.entries(ESCAPES).map(([plain, spelled]) => [spelled, plain]));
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
