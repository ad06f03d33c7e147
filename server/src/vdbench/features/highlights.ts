import { byPosition, type Span } from '../../common/span';
import type { Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { isLiteral, spanOf } from '../syntax/stream';
import type { Extent } from '../syntax/tree';
import { forEachItem } from './cursor';
import { lookUp, lookupOf, oncePerWord } from './mentions';

export const HIGHLIGHTS = ['keyword', 'property', 'class', 'variable'] as const;

export interface Highlight {
  readonly span: Span;
  readonly type: (typeof HIGHLIGHTS)[number];
  readonly isDeclaration: boolean;
}

/** What a grammar cannot know: whether `sd=` defines or refers, and whether a name exists. */
export function highlightsOf(profile: Profile, file: string): Highlight[] {
  const found: Highlight[] = [];
  for (const { span } of profile.text.variableUses) {
    found.push({ span, type: 'variable', isDeclaration: false });
  }
  const add = (
    item: Item,
    extent: Extent,
    type: Highlight['type'],
    isDeclaration = false,
  ): void => {
    const { statement } = item;
    const isSubstituted = statement.lines.some(({ origin }) => origin);
    if (isSubstituted && !isLiteral(statement, extent)) return;
    found.push({ span: spanOf(statement, extent), type, isDeclaration });
  };

  const exists = oncePerWord((lookup, word) => lookUp(profile, lookup, word).length > 0);
  forEachItem(profile, file, (item, { head, isTemplate, section }) => {
    const { start, keywordEnd, valueStart, end, entries } = item.syntax;
    if (item === head) {
      add(item, { start, end: keywordEnd }, 'keyword');
      add(item, { start: valueStart, end }, isTemplate ? 'keyword' : 'class', !isTemplate);
    } else if (item.keyword) {
      add(item, { start, end: keywordEnd }, 'property');
    }
    const lookup = lookupOf(item, section);
    if (!lookup) return;
    for (const entry of entries) {
      if (exists(lookup, entry.text)) add(item, entry, 'class');
    }
  });
  return apart(found.filter(({ span }) => span.file === file));
}

/** Editors want their tokens in order, each within one line, and none upon another. */
function apart(highlights: readonly Highlight[]): Highlight[] {
  const kept: Highlight[] = [];
  for (const highlight of highlights.toSorted((a, b) => byPosition(a.span, b.span))) {
    const { line, column, endLine, endColumn } = highlight.span;
    const last = kept.at(-1)?.span;
    const overlaps = last?.line === line && last.endColumn > column;
    if (line === endLine && column < endColumn && !overlaps) kept.push(highlight);
  }
  return kept;
}
