// Reads figures and lines as people pass them on: in any locale, quoted, or copied from the web.

/** A figure as a tool prints it in any locale, so long as it has no thousands separator. */
export function parseFigure(text: string | undefined): number | undefined {
  const figure = text?.trim() ? Number(text.replace(',', '.')) : NaN;
  return Number.isFinite(figure) ? Math.abs(figure) : undefined;
}

/** With single blanks, and without the marks of a quotation or a box around it. */
export function normalizeLine(line: string): string {
  return line
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replace(/^[ >|]+/, '')
    .trimEnd();
}
