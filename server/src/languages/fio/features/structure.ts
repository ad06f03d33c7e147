// The outline, folds, definitions and refactorings.
import type { Fix } from '#common/finding';
import { spanInLine, touches, type Position, type Span } from '#common/span';
import { shortened } from '#common/words';
import type { Fold, OutlineEntry } from '#server/languages/shared/adapter';
import { foldComments, sourceLines } from '#server/languages/shared/analysis';
import { listDirectiveActions } from '#server/languages/shared/directives/features';
import { SILENT } from '#server/languages/shared/directives/findings';
import { toSweep } from '../checks/edits';
import { describeSubject, readDirectives } from '../model/directives';
import { reportedName } from '../model/job';
import type { JobFile } from '../model/jobFile';
import { isSetting } from '../model/state';
import { includedPathSpan } from '../model/text';
import { findVariableUses } from '../model/variables';
import { getSecrets } from '../secrets';
import { lineSpan, parse, valueSpan } from '../syntax/parse';
import { findLine, findSection, findSet, listAssignments } from './cursor';

const SUMMARY = ['rw', 'bs', 'iodepth', 'numjobs'];

export function getOutline(file: JobFile, path: string): OutlineEntry[] {
  if (path !== file.root.path) return [];
  const lines = sourceLines(file.root);
  return file.sections.flatMap((section) => {
    const { header, name, isGlobal, lastLine } = section;
    if (!header) return [];
    const { settings } = file.stateOf(section);
    const summary = isGlobal ? [] : SUMMARY.flatMap((key) => settings.get(key)?.line.text ?? []);
    const nameSpan = lineSpan(header);
    return {
      section: isGlobal ? 'global' : 'job',
      label: name.trim() === '' ? header.text : shortened(name),
      detail: shortened(getSecrets(file).hide(summary.join(' ')), 80),
      span: { ...nameSpan, endLine: lastLine, endColumn: (lines[lastLine - 1]?.length ?? 0) + 1 },
      nameSpan,
    };
  });
}

export function getFolds({ root, sections, sources }: JobFile, path: string): Fold[] {
  const source = sources.find((one) => one.path === path);
  const comments = source ? parse(source).filter(({ kind }) => kind === 'comment') : [];
  const ofSections = (source === root ? sections : []).flatMap(({ header, lastLine }) =>
    header ? { line: header.number, endLine: lastLine, isComment: false } : [],
  );
  return [...ofSections, ...foldComments(comments.map(({ number }) => number))].filter(
    ({ line, endLine }) => endLine > line,
  );
}

/** The included file, the job that is waited for, or the sweep that sets a variable. */
export function findDefinitions(file: JobFile, at: Position): Span[] {
  const line = findLine(file, at);
  if (line?.kind === 'include' && touches(includedPathSpan(line), at)) {
    const included = file.includes.find(({ span }) => touches(span, at))?.file;
    return included ? [spanInLine(included.path, 1, 1, 1)] : [];
  }
  if (line?.kind !== 'option') return [];
  const use = findVariableUses(line.text).find(({ start, end }) =>
    touches(lineSpan(line, start, end), at),
  );
  if (use) {
    const sweeps = findSet(file, findSection(file, at))?.sweeps ?? file.sweeps;
    return sweeps.filter(({ name }) => name === use.name).map(({ span }) => span);
  }
  const [assignment] = listAssignments(file, line);
  if (assignment?.option?.name !== 'wait_for' || !touches(valueSpan(line), at)) return [];
  const awaited = file.sets
    .flatMap(({ jobs }) => jobs)
    .filter((job) => reportedName(job) === assignment.value);
  return awaited.flatMap(({ section: { header } }) => (header ? lineSpan(header) : []));
}

/** A directive for the jobs that begin on a line, or a sweep of the option on it. */
export function getRewrites(file: JobFile, lines: Span): Fix[] {
  const line = findLine(file, lines);
  if (!line) return [];
  const set = file.sets.find(({ jobs }) => jobs[0].section.header === line);
  if (set) {
    const given = readDirectives(file, SILENT).find(({ rd }) => rd === set.name);
    return listDirectiveActions(describeSubject(set), given, {
      source: line.source,
      line: line.number,
      sign: '#',
    });
  }
  const setting = listAssignments(file, line).find(isSetting);
  const values = SWEPT_VALUES.get(setting?.option.name ?? '');
  const fix = setting && values && toSweep(setting, values);
  return fix ? [{ ...fix, title: `Sweep ${setting.name} (benchlens-sweep)` }] : [];
}

const SWEPT_VALUES = new Map(
  Object.entries({
    iodepth: ['1', '4', '16', '64'],
    numjobs: ['1', '2', '4', '8'],
    bs: ['4k', '16k', '64k', '1m'],
    rwmixread: ['0', '30', '70', '100'],
  }),
);
