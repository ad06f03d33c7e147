import { MarkdownString, type Position, type TextDocument } from 'vscode';
import { touches, type Position as Cursor, type Span } from '#common/span';
import type { Place } from '#common/plan';
import { rdHover, shareHover } from '#report/markdown/hover';
import type { Section } from '#results/match';
import type { Parts } from '../parts';
import { fileOf } from '../places';
import type { Profile } from '../profiles';
import type { Matched } from '../records';
import { matchedResults } from './matched';
import { notesOn } from './molpro';

const SECTIONS: readonly Section[] = ['sd', 'wd', 'fsd', 'fwd'];
const NAME = /[^\s,=()"]+/;

type Subject = Pick<Place, 'section' | 'name'>;

/** The last measured figures: on a definition, on a mention of it, and on its inline figures. */
export function resultsAt(
  parts: Parts,
  document: TextDocument,
  position: Position,
): MarkdownString | undefined {
  const profile = parts.profiles.ownerOf(document);
  if (!profile) return undefined;
  const hover = profile.plan?.molpro ? molproHover : vdbenchHover;
  const text = hover(profile, parts, document, position);
  if (text === undefined) return undefined;
  const doubt = '*The text cannot run as it is now, so these figures may not apply.*\n\n';
  return new MarkdownString(`${profile.planning?.plan ? '' : doubt}${text}\n\n---`);
}

function molproHover(
  profile: Profile,
  parts: Parts,
  document: TextDocument,
  position: Position,
): string | undefined {
  return foundAt(notesOn(profile, parts), document, position)?.hover?.();
}

function vdbenchHover(
  profile: Profile,
  parts: Parts,
  document: TextDocument,
  position: Position,
): string | undefined {
  const { places } = profile;
  const subject = foundAt(places, document, position) ?? mentionAt(places, document, position);
  return subject && hoverOn(subject, matchedResults(profile, parts));
}

function hoverOn({ section, name }: Subject, { results, standings }: Matched): string | undefined {
  const part = SECTIONS.find((known) => known === section);
  if (part) return shareHover(results, { section: part, name }, Date.now());
  const result = section === 'rd' ? results.find(({ rd }) => rd === name) : undefined;
  return result && rdHover(result, Date.now(), standings.get(name));
}

/** The end of a line stands for the figures after it. */
function foundAt<T extends { readonly span: Span }>(
  entries: readonly T[],
  document: TextDocument,
  position: Position,
): T | undefined {
  const cursor = cursorAt(document, position);
  const onLine = entries.filter(
    ({ span }) => span.file === cursor.file && span.line === cursor.line,
  );
  const isAtEnd = position.isEqual(document.lineAt(position).range.end);
  return isAtEnd ? onLine.at(-1) : onLine.find(({ span }) => touches(span, cursor));
}

function mentionAt(
  places: readonly Place[],
  document: TextDocument,
  position: Position,
): Subject | undefined {
  const cursor = cursorAt(document, position);
  const section = SECTIONS.find((key) =>
    places.some(({ settings }) => settings[key] && touches(settings[key], cursor)),
  );
  const word = document.getWordRangeAtPosition(position, NAME);
  return section && word && { section, name: document.getText(word) };
}

function cursorAt({ uri }: TextDocument, { line, character }: Position): Cursor {
  return { file: fileOf(uri), line: line + 1, column: character + 1 };
}
