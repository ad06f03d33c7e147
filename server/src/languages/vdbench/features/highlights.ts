import { byPosition } from '#common/span';
import type { Highlight } from '#server/languages/shared/adapter';
import type { Definition, Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { isLiteral, spanOf } from '../syntax/statements';
import type { Extent } from '../syntax/tree';
import { forEachItem } from './cursor';
import { lookUp, lookupRule, memoizePerWord, type ReferenceLookup } from './mentions';

interface HighlightedExtent extends Extent {
  readonly type: Highlight['type'];
  readonly isDeclaration?: boolean;
}

/** What a grammar cannot know: whether `sd=` defines or refers, and whether a name exists. */
export function getHighlights(profile: Profile, file: string): Highlight[] {
  const variables = profile.text.variableUses.map(({ span }): Highlight => ({
    span,
    type: 'variable',
    isDeclaration: false,
  }));
  const exists = memoizePerWord((lookup, word) => lookUp(profile, lookup, word).length > 0);
  const found: Highlight[] = [];
  forEachItem(profile, file, (item, definition) => {
    const parts =
      item === definition.head ? headParts(item, definition) : itemParts(item, definition, exists);
    for (const { start, end, type, isDeclaration = false } of parts) {
      if (!isWrittenOut(item, { start, end })) continue;
      found.push({ span: spanOf(item.statement, { start, end }), type, isDeclaration });
    }
  });
  return withoutOverlaps([...variables, ...found].filter(({ span }) => span.file === file));
}

function headParts({ syntax }: Item, { isTemplate }: Definition): HighlightedExtent[] {
  const { start, keywordEnd, valueStart, end } = syntax;
  return [
    { start, end: keywordEnd, type: 'keyword' },
    { start: valueStart, end, type: isTemplate ? 'keyword' : 'class', isDeclaration: !isTemplate },
  ];
}

function itemParts(
  item: Item,
  { section }: Definition,
  exists: (lookup: ReferenceLookup, word: string) => boolean,
): HighlightedExtent[] {
  if (!item.keyword) return [];
  const { start, keywordEnd, entries } = item.syntax;
  const lookup = lookupRule(item, section);
  const names = lookup ? entries.filter(({ text }) => exists(lookup, text)) : [];
  return [
    { start, end: keywordEnd, type: 'property' },
    ...names.map((name): HighlightedExtent => ({
      start: name.start,
      end: name.end,
      type: 'class',
    })),
  ];
}

/** A part that holds a variable or a host marker leaves the colour to that. */
function isWrittenOut({ statement }: Item, extent: Extent): boolean {
  if (/[$!]/.test(statement.syntax.text.slice(extent.start, extent.end))) return false;
  return statement.lines.every(({ origin }) => !origin) || isLiteral(statement, extent);
}

/** Editors want their tokens in order, each within one line, and none upon another. */
function withoutOverlaps(highlights: readonly Highlight[]): Highlight[] {
  const kept: Highlight[] = [];
  for (const highlight of highlights.toSorted((a, b) => byPosition(a.span, b.span))) {
    const { line, column, endLine, endColumn } = highlight.span;
    const last = kept.at(-1)?.span;
    const overlaps = last?.line === line && last.endColumn > column;
    if (line === endLine && column < endColumn && !overlaps) kept.push(highlight);
  }
  return kept;
}
