import { LATEST, type Version } from '#common/configuration/vdbenchVersions';
import { indentOf } from '#common/plan/vdbenchText';
import { grouped } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import { LIMITS } from '../limits';
import { replaceMarker, wholeLine, type Line } from './line';

const MARKER = /[$!#]host/;

export function hasHostMarker(text: string): boolean {
  // A plain search is far faster on a whole file, and most have no host at all.
  return text.includes('host') && MARKER.test(text);
}

/** Replaces `#hosts`, and repeats for each host the definitions that have a host marker. */
export function expandHostMarkers(
  written: readonly Line[],
  hosts: readonly string[],
  version: Version,
  report: Reporter,
): Line[] {
  const lines = written.map((line) => replaceMarker(line, '#hosts', String(hosts.length)));
  if (!lines.some((line) => hasHostMarker(line.text))) return lines;

  const start = version === LATEST ? /^(f?sd|f?wd|rd)/ : /^(f?sd|f?wd)/;
  const expanded: Line[] = [];
  const groups: Line[][] = [];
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
        const message = `Host markers may make at most ${grouped(LIMITS.linesAfterHostMarkers)} lines, or 8 MiB.`;
        throw new LimitExceeded(wholeLine(line), message);
      }
    }
  }
  return expanded;
}

/** Vdbench stops repeating a definition at its first line without a marker, for all hosts. */
function* repeatForHosts(
  group: Line[],
  hosts: readonly string[],
  report: Reporter,
): Generator<Line> {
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

function reportLoss(group: Line[], lastKept: number, hostCount: number, report: Reporter): void {
  const lost = group[lastKept + 1];
  const kept = group[lastKept];
  if (lost) {
    const message =
      'Vdbench loses this line and the rest of its definition, because the file uses host markers. Write the definition on one line.';
    report.add('host-marker-drops-lines', wholeLine(lost), message);
  } else if (kept && lastKept > 0 && hostCount > 1) {
    const message =
      'This line has no host marker, so Vdbench makes the definition for the first host only. Write it on one line.';
    report.add('host-marker-drops-lines', wholeLine(kept), message);
  }
}
