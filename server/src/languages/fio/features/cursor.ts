import { groupBy, memoize } from '#common/lists';
import type { Position } from '#common/span';
import type { JobFile, JobSet } from '../model/jobFile';
import type { OptionLine } from '../model/state';
import type { JobSection } from '../model/text';
import { parse, type JobFileLine } from '../syntax/parse';

/** Absent for an empty line. */
export function findLine(
  { sources }: JobFile,
  { file, line }: Pick<Position, 'file' | 'line'>,
): JobFileLine | undefined {
  const source = sources.find(({ path }) => path === file);
  return source && parse(source).find(({ number }) => number === line);
}

/** The section that an option on this line would belong to. In an included file: its first includer. */
export function findSection(
  { root, sections, includes }: JobFile,
  at: Position,
): JobSection | undefined {
  if (at.file !== root.path) return includes.find(({ file }) => file?.path === at.file)?.section;
  return sections.findLast(({ header }) => (header?.number ?? 0) <= at.line);
}

/** The section that a directive on this line would belong to. */
export function findSectionBelow(
  { root, sections }: JobFile,
  at: Position,
): JobSection | undefined {
  return at.file === root.path
    ? sections.find(({ header }) => (header?.number ?? 0) > at.line)
    : undefined;
}

export function findSet({ sets }: JobFile, section: JobSection | undefined): JobSet | undefined {
  return sets.find(({ jobs }) => jobs.some((job) => job.section === section));
}

/** How a line is read: once for each value of a sweep, and each time that it is included. */
export function listAssignments(file: JobFile, line: JobFileLine): readonly OptionLine[] {
  return byLine(file).get(line) ?? [];
}

const byLine = memoize(({ assignments }: JobFile) => groupBy(assignments, ({ line }) => line));
