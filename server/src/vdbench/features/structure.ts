import { spanKey, type Span } from '../../common/span';
import { shortened } from '../../common/words';
import type { Section } from '../keywords/keyword';
import { itemSpan, itemText, label, type Definition } from '../model/definition';
import type { Profile } from '../model/profile';
import { isComment } from '../syntax/lines';
import { linesOf } from './cursor';

export interface OutlineEntry {
  readonly section: Section;
  readonly label: string;
  readonly detail: string;
  readonly span: Span;
  readonly nameSpan: Span;
}

export interface Fold {
  readonly line: number;
  readonly endLine: number;
  readonly isComment: boolean;
}

export function outlineOf({ general, definitions }: Profile, file: string): OutlineEntry[] {
  const entries = [general, ...definitions].flatMap(
    (definition) => entryOf(definition, file) ?? [],
  );
  // Host markers make several definitions of one line.
  return [
    ...new Map(entries.toReversed().map((entry) => [spanKey(entry.nameSpan), entry])).values(),
  ].toReversed();
}

/** Folds each section, each definition of several lines, and each block of comments. */
export function foldsOf(profile: Profile, file: string): Fold[] {
  const outline = outlineOf(profile, file);
  const sections: Fold[] = [];
  outline.forEach(({ section, span }, index) => {
    const open = section === outline[index - 1]?.section ? sections.pop() : undefined;
    sections.push({ line: open?.line ?? span.line, endLine: span.endLine, isComment: false });
  });
  const starts = new Set(sections.map(({ line }) => line));
  const definitions = outline
    .filter(({ span }) => !starts.has(span.line))
    .map(({ span }) => ({ line: span.line, endLine: span.endLine, isComment: false }));
  const comments: Fold[] = [];
  linesOf(profile, file).forEach((text, index) => {
    if (!isComment(text)) return;
    const open = comments.at(-1)?.endLine === index ? comments.pop() : undefined;
    comments.push({ line: open?.line ?? index + 1, endLine: index + 1, isComment: true });
  });
  return [...sections, ...definitions, ...comments].filter(({ line, endLine }) => endLine > line);
}

export function linksOf({ text }: Profile, file: string): { span: Span; path: string }[] {
  return text.includes.flatMap(({ span, file: included }) =>
    included && span.file === file ? [{ span, path: included.path }] : [],
  );
}

function entryOf(definition: Definition, file: string): OutlineEntry | undefined {
  const { section, head } = definition;
  const items = definition.items.filter((item) => item.statement.lines[0].file === file);
  const first = head ?? items[0];
  if (first?.statement.lines[0].file !== file) return undefined;
  const nameSpan = itemSpan(first);
  const last = itemSpan(items.at(-1) ?? first);
  const end =
    last.endLine > nameSpan.endLine || last.endColumn > nameSpan.endColumn ? last : nameSpan;
  const shown = items.slice(0, 6).filter(({ key }) => key !== 'cloud');
  return {
    section,
    label: head ? label(definition) : 'general parameters',
    detail: shortened(shown.map(itemText).join(' ')),
    span: { ...nameSpan, endLine: end.endLine, endColumn: end.endColumn },
    nameSpan,
  };
}
