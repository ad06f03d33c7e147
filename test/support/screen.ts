/** The lines that a terminal is left with. It knows only the sequences that the command sends. */
export function screenAfter(output) {
  const lines = [''];
  let [row, column] = [0, 0];
  for (const [, code, character] of output.matchAll(/\p{Cc}\[([?\d]*[A-Za-z])|([^])/gu)) {
    if (code === 'A') row--;
    else if (code === 'J') lines.splice(row, Infinity, lines[row].slice(0, column));
    else if (character === '\r') column = 0;
    else if (character === '\n') lines[++row] ??= '';
    else if (character)
      lines[row] = lines[row].slice(0, column) + character + lines[row].slice(++column);
  }
  return lines.join('\n');
}
