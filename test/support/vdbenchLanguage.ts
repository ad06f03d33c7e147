// The language core on files in memory. In a text, « and » mark the range of a finding.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { splitLines } from '#common/source';
import { decodeSource } from '#common/files/decode';
import { analyse } from '#server/languages/vdbench/analyse';
import { listVisibleFindings } from '#server/languages/shared/suppression';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { ROOT } from './needs';

export const FOLDER = resolve('/bench');
export const PROFILE = join(FOLDER, 'profile.vdb');

export const SD = 'sd=s,lun=a.dat,size=1g,openflags=o_direct';
export const WD = 'wd=w,sd=s';
export const RD = 'rd=r,wd=w,iorate=max';
export const FSD = 'fsd=f,anchor=tree,files=100,openflags=o_direct';
export const FWD = 'fwd=w,fsd=f';
export const FILE_RD = 'rd=r,fwd=w,fwdrate=max,format=restart';

/** A sound raw profile, with further items on its definitions or lines above them. */
export function raw({ top, sd, wd, rd } = {}) {
  return lines(top, withItems(SD, sd), withItems(WD, wd), withItems(RD, rd));
}

/** The same for a file system profile. */
export function tree({ top, fsd, fwd, rd } = {}) {
  return lines(top, withItems(FSD, fsd), withItems(FWD, fwd), withItems(FILE_RD, rd));
}

export function lines(...parts) {
  return `${parts.filter((part) => part !== undefined).join('\n')}\n`;
}

/** `files` stand beside the profile. The other options are those of `analyse`. */
export function analysed(text, { files = {}, ...options } = {}) {
  const contents = new Map(
    Object.entries({ [PROFILE]: text, ...files }).map(([name, content]) => [
      resolve(FOLDER, name),
      content,
    ]),
  );
  const folders = new Set([dirname(FOLDER), ...[...contents.keys()].map((path) => dirname(path))]);
  const read = (path) =>
    contents.has(path)
      ? decodeSource(path, Buffer.from(contents.get(path)))
      : { cause: 'missing', reason: 'does not exist' };
  const exists = (path) => contents.has(path) || folders.has(path);
  return analyse(read(PROFILE), { files: { read, exists, list: () => [] }, ...options });
}

export function findings(text, options = {}) {
  return listVisibleFindings(analysed(text, options), PROFILE, options.disabled);
}

/** Errors and warnings, without the advice. */
export function problems(text, options) {
  return findings(text, options).filter(({ severity }) => /error|warning/.test(severity));
}

export function codes(text, options) {
  return findings(text, options).map(({ code }) => code);
}

export function planned(text, options) {
  const { plan, obstacles } = buildPlan(analysed(text, options));
  if (!plan) throw new Error(`No plan: ${obstacles.map(({ message }) => message).join(' ')}`);
  return plan;
}

export function unmarked(text) {
  return text.replace(/[«»]/g, '');
}

export function marked(text, span) {
  const [start, end] = offsetsOf(text, span);
  return `${text.slice(0, start)}«${text.slice(start, end)}»${text.slice(end)}`;
}

export function applied(text, { edits }) {
  const placed = edits.map((edit) => [...offsetsOf(text, edit.span), edit.text]);
  return placed
    .toSorted(([a], [b]) => b - a)
    .reduce((result, [start, end, put]) => result.slice(0, start) + put + result.slice(end), text);
}

export function isInside(text, { line, column, endLine, endColumn }) {
  const all = splitLines(text);
  const exists = (row, place) => place >= 1 && place <= all[row - 1]?.length + 1;
  const isOrdered = line < endLine || (line === endLine && column <= endColumn);
  return exists(line, column) && exists(endLine, endColumn) && isOrdered;
}

export function rows(name) {
  const text = readFileSync(join(ROOT, 'test', 'data', name), 'utf8');
  return text
    .split('\n')
    .filter(Boolean)
    .map((row) => JSON.parse(row));
}

function withItems(definition, items) {
  return items === undefined ? definition : `${definition},${items}`;
}

function offsetsOf(text, { line, column, endLine, endColumn }) {
  const breaks = [...text.matchAll(/\r\n|\r|\n/g)];
  const starts = [0, ...breaks.map((match) => match.index + match[0].length)];
  const at = (row, place) => (starts[row - 1] ?? text.length) + place - 1;
  return [at(line, column), at(endLine, endColumn)];
}
