// What Vdbench puts into a line before it parses it: variables, and host markers.
import { LATEST_VERSION, type Version } from '#common/configuration/vdbenchVersions';
import { indentOf } from '#common/plan/vdbenchText';
import type { Span } from '#common/span';
import { grouped } from '#common/words';
import { MAX_FINDINGS, LimitExceeded } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import { LIMITS } from '../limits';
import { partOfLine, replaceMarker, wholeLine, type ProfileLine } from './line';

export interface VariableUse {
  readonly name: string;
  readonly span: Span;
  readonly value: string | undefined;
  /** Vdbench refuses the line without a value. Elsewhere the variable would stay as text. */
  readonly isRequired: boolean;
}

export type Variables = Readonly<Record<string, string>>;

const HOST_MARKER = /[$!]host/;

const ANY_HOST_MARKER = /[$!#]host/;

/** Substitutes the variables in a line, and notes each use of one, with or without a value. */
export function withVariables(
  line: ProfileLine,
  variables: Variables,
  uses: VariableUse[],
  version: Version,
): ProfileLine {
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

/** In a directive, every `$name` before the remark is a variable that needs a value. */
export function withDirectiveVariables(
  line: ProfileLine,
  variables: Variables,
  uses: VariableUse[],
): ProfileLine {
  if (!line.text.includes('$')) return line;
  const found: VariableUse[] = [];
  const result = withVariables(line, variables, found, LATEST_VERSION);
  for (const use of found) if (use.value !== undefined) uses.push(use);
  const words = result.text.replace(/(?<=\S)\s+(?:#|\/\/).*/, '');
  for (const { index, 0: marker, 1: name = '' } of words.matchAll(/\$(\{?\w+\}?)/g)) {
    const span = partOfLine(result, index, index + marker.length);
    uses.push({ name, span, value: undefined, isRequired: true });
  }
  return result;
}

/** In 5.04.05 a variable also overwrites the value after the first `NAME=` of a line. */
export function withOverwrites(
  line: ProfileLine,
  variables: Variables,
  uses: VariableUse[],
): ProfileLine {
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

export function hasHostMarker(text: string): boolean {
  // A plain search is far faster on a whole file, and most have no host at all.
  return text.includes('host') && ANY_HOST_MARKER.test(text);
}

/** Replaces `#hosts`, and repeats for each host the definitions that have a host marker. */
export function expandHostMarkers(
  written: readonly ProfileLine[],
  hosts: readonly string[],
  version: Version,
  report: Reporter,
): ProfileLine[] {
  const lines = written.map((line) => replaceMarker(line, '#hosts', String(hosts.length)));
  if (!lines.some((line) => hasHostMarker(line.text))) return lines;

  const start = version === LATEST_VERSION ? /^(f?sd|f?wd|rd)/ : /^(f?sd|f?wd)/;
  const expanded: ProfileLine[] = [];
  const groups: ProfileLine[][] = [];
  for (const line of lines) {
    const text = line.text.slice(indentOf(line.text));
    if (start.test(text) || text.startsWith('rd')) groups.push([line]);
    else (groups.at(-1) ?? expanded).push(line);
  }
  let length = 0;
  for (const group of groups) {
    const isRepeatable = start.test(group[0]?.text.trimStart() ?? '');
    for (const line of isRepeatable ? repeatForHosts(group, hosts, report) : group) {
      length += line.text.length;
      const count = expanded.push(line);
      if (count > LIMITS.linesAfterHostMarkers || length > LIMITS.expandedLength) {
        const message = `BenchLens handles at most ${grouped(LIMITS.linesAfterHostMarkers)} lines, or 8 MiB of text, from host markers.`;
        throw new LimitExceeded(wholeLine(line), message);
      }
    }
  }
  return expanded;
}

function noteMissing(line: ProfileLine, uses: VariableUse[], version: Version): void {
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

/** Vdbench stops repeating a definition at its first line without a marker, for all hosts. */
function* repeatForHosts(
  group: ProfileLine[],
  hosts: readonly string[],
  report: Reporter,
): Generator<ProfileLine> {
  for (const [index, host] of hosts.entries()) {
    if (host === 'fileserver') continue;
    for (const [position, line] of group.entries()) {
      if (!hasHostMarker(line.text)) {
        yield line;
        reportLoss(group, position, hosts.length, report);
        return;
      }
      const labelled = replaceMarker(replaceMarker(line, '$host', host), '!host', host);
      yield replaceMarker(labelled, '#host', String(index));
    }
  }
}

function reportLoss(
  group: ProfileLine[],
  lastKept: number,
  hostCount: number,
  report: Reporter,
): void {
  const lost = group[lastKept + 1];
  const kept = group[lastKept];
  if (lost) {
    const message =
      'Vdbench drops this line and the rest of its definition, because the file uses host markers. Write the definition on one line.';
    report.add('host-marker-drops-lines', wholeLine(lost), message);
  } else if (kept && lastKept > 0 && hostCount > 1) {
    const message =
      'This line has no host marker, so Vdbench creates the definition for the first host only. Write it on one line.';
    report.add('host-marker-drops-lines', wholeLine(kept), message);
  }
}
