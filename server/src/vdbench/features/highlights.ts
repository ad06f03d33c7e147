import { byPosition, type Span } from '../../common/span';
import { keywordSpan, valueSpan } from '../model/definition';
import type { Profile } from '../model/profile';
import { isLiteral, spanOf } from '../syntax/stream';
import { itemsIn, referredKind } from './cursor';

export const HIGHLIGHTS = ['keyword', 'property', 'class', 'variable'] as const;

export interface Highlight {
  readonly span: Span;
  readonly type: (typeof HIGHLIGHTS)[number];
  readonly isDeclaration: boolean;
}

/** What a grammar cannot know: whether `sd=` defines or refers, and whether a name exists. */
export function highlightsOf(profile: Profile, file: string): Highlight[] {
  const found: Highlight[] = [];
  const add = (span: Span, type: Highlight['type'], isDeclaration = false): void => {
    if (span.file === file && span.line === span.endLine && span.endColumn > span.column)
      found.push({ span, type, isDeclaration });
  };
  for (const { span } of profile.text.variableUses) add(span, 'variable');
  for (const { definition, item } of itemsIn(profile, file)) {
    const { statement, syntax } = item;
    const kind = referredKind(item);
    const isWritten = (extent: { start: number; end: number }): boolean =>
      !statement.lines.some(({ origin }) => origin) || isLiteral(statement, extent);
    if (!isWritten({ start: syntax.start, end: syntax.keywordEnd })) continue;
    if (item === definition.head) {
      add(keywordSpan(item), 'keyword');
      if (isWritten(syntax))
        add(valueSpan(item), definition.isTemplate ? 'keyword' : 'class', !definition.isTemplate);
    } else if (item.keyword) {
      add(keywordSpan(item), 'property');
    }
    for (const entry of kind ? syntax.entries : []) {
      const exists = kind && (entry.text.endsWith('*') || profile.catalogs[kind].find(entry.text));
      if (exists && isWritten(entry)) add(spanOf(statement, entry), 'class');
    }
  }
  const sorted = found.toSorted((a, b) => byPosition(a.span, b.span));
  return sorted.filter(({ span }, index) => {
    const before = sorted[index - 1]?.span;
    return !before || before.line < span.line || before.endColumn <= span.column;
  });
}
