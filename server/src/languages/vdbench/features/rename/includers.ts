// Tells which files may include another. Most are ruled out by their text, without an analysis.
import { basename, dirname } from 'node:path';
import { resolvePath } from '#common/paths';
import { splitLines, type SourceFile } from '#common/source';
import { touches } from '#common/span';
import type { RenameRefusal } from '#server/languages/shared/adapter';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { isComment } from '#server/languages/vdbench/syntax/readText';
import { linesOf } from '../cursor';
import { locateRefusal, refuseVariable } from './refusals';

/** A variable at the start of a line can stand for a whole include line. */
const INCLUDE_LINE = /^[^\S\r\n]*(?:include=|[$!]\w).*/gm;

const FIRST_LINE = /^[^\S\r\n]*[^\s#*/].*/m;
const FIRST_ITEM = /^(?:\w+=|[$!]\w)/;
const PARAMETER_LINE = /^(?:[$!]\w|[^\s=,)]{1,256}[=,)])/;

/** Every place at which some version of Vdbench looks for an included file. */
export function listIncludedPaths({ path, text }: SourceFile): (string | undefined)[] {
  return (text.match(INCLUDE_LINE) ?? []).flatMap((line) => {
    const name = line.trim().slice('include='.length);
    const places = [resolvePath(dirname(path), name), resolvePath(dirname(path), '..', name)];
    return /[$!]/.test(line) ? [...places, undefined] : places;
  });
}

export function findUnresolvedInclude(
  profile: Profile,
  targets: readonly string[],
  viewed: string,
): RenameRefusal | undefined {
  const { variableUses, includes } = profile.text;
  const use = variableUses.find(({ span, value }) => {
    const include = value === undefined && includes.find((entry) => touches(entry.span, span));
    if (!include || include.file) return false;
    const path = linesOf(profile, span.file)[span.line - 1]?.trim().slice('include='.length) ?? '';
    return targets.some((target) => couldNameFile(path, basename(target)));
  });
  return use && locateRefusal(refuseVariable(use), profile, viewed);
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
function couldNameFile(path: string, name: string): boolean {
  const last = path.split(/[\\/]/).at(-1) ?? '';
  // A value can hold folders, so only the text after the last variable is certain.
  const ending = last.replace(/^.*[$!]\{?\w*\}?/s, '');
  return ending === last ? name === last : name.endsWith(ending);
}
