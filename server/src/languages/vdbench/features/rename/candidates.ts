// Tells from its text alone whether a file may include another, so that few need an analysis.
import { splitLines } from '#common/source';
import { isComment } from '#server/languages/vdbench/syntax/lines';

/** A variable at the start of a line can stand for a whole include line. */
const INCLUDE_LINE = /^[^\S\r\n]*(?:include=|[$!]\w).*/gm;

const FIRST_LINE = /^[^\S\r\n]*[^\s#*/].*/m;
const FIRST_ITEM = /^(?:\w+=|[$!]\w)/;
const PARAMETER_LINE = /^(?:[$!]\w|[^\s=,)]{1,256}[=,)])/;

export function listIncludeLines(text: string): string[] {
  return (text.match(INCLUDE_LINE) ?? []).map((line) => line.trim());
}

/** A profile that is made of includes has no definition of its own to be recognised by. */
export function hasOnlyParameters(text: string): boolean {
  if (text.startsWith('#!')) return false;
  // Most texts fail on their first line, and need not be split.
  if (!FIRST_ITEM.test(FIRST_LINE.exec(text)?.[0].trim() ?? 'include=')) return false;
  const all = splitLines(text).map((line) => line.trim());
  const end = all.findIndex((line) => line.startsWith('eof'));
  const lines = all.slice(0, end < 0 ? undefined : end).filter((line) => line && !isComment(line));
  return lines.every((line) => PARAMETER_LINE.test(line));
}

/** Whether some value of its variables could make an include's path end in this file name. */
export function couldNameFile(path: string, name: string): boolean {
  const last = path.split(/[\\/]/).at(-1) ?? '';
  // A value can hold folders, so only the text after the last variable is certain.
  const ending = last.replace(/^.*[$!]\{?\w*\}?/s, '');
  return ending === last ? name === last : name.endsWith(ending);
}
