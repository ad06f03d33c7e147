import { uniqueBy } from '#common/lists';
import { byPosition, endOf, spanKey, type Span } from '#common/span';
import type { Fold, OutlineEntry } from '#server/languages/shared/adapter';
import { foldComments } from '#server/languages/shared/analysis';
import { itemSpan, label, type Definition } from '../model/definition';
import type { Profile } from '../model/profile';
import { isComment } from '../syntax/readText';
import { endLineOf, linesOf } from './cursor';
import { itemsSummary } from './describe';

/** A definition, and where it stands in one file. */
interface LocatedDefinition extends Pick<OutlineEntry, 'span' | 'nameSpan'> {
  readonly definition: Definition;
}

export function getOutline(profile: Profile, file: string): OutlineEntry[] {
  return locateDefinitions(profile, file).map(({ definition, span, nameSpan }) => ({
    section: definition.section,
    label: labelOf(definition, nameSpan, profile),
    detail: itemsSummary(profile, definition.items),
    span,
    nameSpan,
  }));
}

/** Folds each section, each definition of several lines, and what Vdbench does not read. */
export function getFolds(profile: Profile, file: string): Fold[] {
  const placed = locateDefinitions(profile, file);
  const folds = [
    ...sectionFolds(placed),
    ...placed.map(({ span }) => ({ line: span.line, endLine: span.endLine, isComment: false })),
    ...commentFolds(linesOf(profile, file), endLineOf(profile, file)),
  ];
  // A line has room for one fold, and the first of these is the widest.
  const widestLast = folds.filter(({ line, endLine }) => endLine > line).toReversed();
  return uniqueBy(widestLast, ({ line }) => String(line)).toSorted((a, b) => a.line - b.line);
}

function locateDefinitions({ general, definitions }: Profile, file: string): LocatedDefinition[] {
  const byPlace = new Map<string, LocatedDefinition>();
  for (const definition of [general, ...definitions]) {
    const items = definition.items.filter(({ statement }) => statement.lines[0].file === file);
    const first = definition.head ?? items[0];
    if (first?.statement.lines[0].file !== file) continue;
    const nameSpan = itemSpan(first);
    // Host markers make several definitions of one line.
    const key = spanKey(nameSpan);
    if (nameSpan.file !== file || byPlace.has(key)) continue;
    const last = itemSpan(items.at(-1) ?? first);
    const isLater = last.file === file && byPosition(endOf(last), endOf(nameSpan)) > 0;
    const { endLine, endColumn } = isLater ? last : nameSpan;
    byPlace.set(key, { definition, nameSpan, span: { ...nameSpan, endLine, endColumn } });
  }
  return [...byPlace.values()];
}

/** A line with a variable or a host marker shows as it is written. */
function labelOf(definition: Definition, nameSpan: Span, profile: Profile): string {
  if (!definition.head) return 'general parameters';
  const { file, line, column, endLine, endColumn } = nameSpan;
  const isSubstituted = definition.head.statement.lines[0].origin !== undefined;
  if (!isSubstituted || line !== endLine) return label(definition);
  const text = linesOf(profile, file)[line - 1] ?? '';
  return text.slice(column - 1, endColumn - 1) || label(definition);
}

function sectionFolds(placed: readonly LocatedDefinition[]): Fold[] {
  const folds: Fold[] = [];
  placed.forEach(({ definition, span }, index) => {
    const goesOn = definition.section === placed[index - 1]?.definition.section;
    const open = goesOn ? folds.pop() : undefined;
    folds.push({ line: open?.line ?? span.line, endLine: span.endLine, isComment: false });
  });
  return folds;
}

function commentFolds(lines: readonly string[], eofLine: number | undefined): Fold[] {
  const folds = foldComments(
    lines.slice(0, eofLine).flatMap((text, index) => (isComment(text) ? index + 1 : [])),
  );
  if (eofLine === undefined) return folds;
  const endLine = lines.findLastIndex((text) => text !== '') + 1;
  return [...folds, { line: eofLine, endLine, isComment: true }];
}
