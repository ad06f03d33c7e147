import type { Version } from '#common/configuration/vdbenchVersions';
import type { Span } from '#common/span';
import { MAX_FINDINGS } from '#server/languages/shared/findings';
import { LIMITS } from '../limits';
import { partOfLine, replaceMarker, type Line } from './line';

export interface VariableUse {
  readonly name: string;
  readonly span: Span;
  readonly value: string | undefined;
  /** Vdbench refuses the line without a value. Elsewhere the variable would stay as text. */
  readonly isRequired: boolean;
}

export type Variables = Readonly<Record<string, string>>;

const HOST_MARKER = /[$!]host/;

/** Substitutes the variables in a line, and notes each use of one, with or without a value. */
export function withVariables(
  line: Line,
  variables: Variables,
  uses: VariableUse[],
  version: Version,
): Line {
  if (!line.text.includes('$') && !line.text.includes('!')) return line;
  let result = line;
  // Vdbench's order is arbitrary. Longest first lets `$size2` stand beside `$size`.
  const byLength = Object.entries(variables).toSorted(([a], [b]) => b.length - a.length);
  for (const [name, value] of byLength) {
    for (const marker of [`$${name}`, `!${name}`]) {
      if (result.text.length > LIMITS.statementLength) return result;
      let at = result.text.indexOf(marker);
      if (at < 0) continue;
      for (; at >= 0; at = result.text.indexOf(marker, at + marker.length)) {
        const span = partOfLine(result, at, at + marker.length);
        uses.push({ name, span, value, isRequired: true });
      }
      result = replaceMarker(result, marker, value);
    }
  }
  noteMissing(result, uses, version);
  return result;
}

/** In 5.04.05 a variable also overwrites the value after the first `NAME=` of a line. */
export function withOverwrites(line: Line, variables: Variables, uses: VariableUse[]): Line {
  let result = line;
  for (const [name, value] of Object.entries(variables)) {
    const at = result.text.indexOf(`${name}=`);
    if (at < 0) continue;
    const comma = result.text.indexOf(',', at);
    const item = result.text.slice(at, comma < 0 ? undefined : comma);
    uses.push({ name, span: partOfLine(result, at, at + item.length), value, isRequired: false });
    result = replaceMarker(result, item, `${name}=${value}`);
  }
  return result;
}

function noteMissing(line: Line, uses: VariableUse[], version: Version): void {
  const { text } = line;
  const isChecked = version === '5.04.05' || !HOST_MARKER.test(text);
  const blank = text.trimEnd().search(/\S /);
  const quote = text.indexOf('"');
  // Remarks and quoted commands have dollar signs of their own.
  const ends = [blank + 1, quote].filter((at) => at > 0);
  const plainEnd = Math.min(text.length, ...ends);
  let noted = 0;
  for (const match of text.matchAll(/[$!](\{?\w*\}?)/g)) {
    const name = match[1] ?? '';
    if (name.startsWith('host')) continue;
    const isRequired = isChecked && text[match.index - 1] === '=';
    const looksLikeOne = /^[a-z_]/i.test(name) && match.index < plainEnd;
    if (!isRequired && (!looksLikeOne || name.startsWith('output'))) continue;
    const span = partOfLine(line, match.index, match.index + match[0].length);
    uses.push({ name, span, value: undefined, isRequired });
    if (++noted === MAX_FINDINGS) return;
  }
}
