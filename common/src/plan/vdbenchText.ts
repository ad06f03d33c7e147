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
