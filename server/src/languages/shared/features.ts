// What the editing features of every language answer with.
import type { Span } from '#common/span';

export interface Hover {
  readonly span: Span;
  /** Users' text in it is inert. */
  readonly markdown: string;
}

export interface OutlineEntry<Section extends string> {
  readonly section: Section;
  readonly label: string;
  readonly detail: string;
  readonly span: Span;
  readonly nameSpan: Span;
  readonly children?: readonly OutlineEntry<Section>[];
}

export interface Fold {
  readonly line: number;
  readonly endLine: number;
  readonly isComment: boolean;
}

export interface Link {
  readonly span: Span;
  readonly path: string;
}
