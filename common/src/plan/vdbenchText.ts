/** How to write a separator inside a value. Vdbench restores the original character. */
const ESCAPES: Readonly<Record<string, string>> = { ' ': '[', ',': '^', '=': '{', '-': '}' };
const ORIGINALS: Readonly<Record<string, string>> = { '[': ' ', '^': ',', '{': '=', '}': '-' };

export function escapeWord(text: string): string {
  return text.replace(/[ ,=-]/g, (character) => ESCAPES[character] ?? character);
}

export function unescapeWord(text: string): string {
  if (!/[[^{}]/.test(text)) return text;
  return text.replace(/[[^{}]/g, (character) => ORIGINALS[character] ?? character);
}

/** Vdbench trims blanks and control characters, but no other kind of space. */
export function indentOf(line: string): number {
  let index = 0;
  while (line.charCodeAt(index) <= 0x20) index++;
  return index;
}

export function trimmedLength(line: string): number {
  let length = line.length;
  while (line.charCodeAt(length - 1) <= 0x20) length--;
  return length;
}

export function trimmed(line: string): string {
  return line.slice(indentOf(line), trimmedLength(line));
}

/** Vdbench's only wildcard is a `*` at the end. */
export function matches(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}
