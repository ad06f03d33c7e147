import { MarkdownString, type Position, type TextDocument } from 'vscode';
import { touches } from '../../../../server/src/common/span';
import type { Place } from '../../../../server/src/plan';
import { rdHover, shareHover } from '../../report/hover';
import type { RdResult, Section } from '../../results/match';
import type { Parts } from '../parts';
import { diskPathOf, fileOf } from '../places';

const SECTIONS: readonly Section[] = ['sd', 'wd', 'fsd', 'fwd'];
const NAME = /[^\s,=()"]+/;

type Subject = Pick<Place, 'section' | 'name'>;

/** The last measured figures: on a definition, on a mention of it, and on its inline figures. */
export function resultsAt(
  { profiles, records, targets }: Parts,
  document: TextDocument,
  position: Position,
): MarkdownString | undefined {
  const profile = profiles.ownerOf(document);
  const subject = profile && subjectAt(profile.places, document, position);
  if (!profile || !subject) return undefined;
  const target = targets.attachedTo(diskPathOf(profile.document.uri))?.address?.name;
  const text = hoverOn(subject, records.resultsFor(profile, target));
  if (text === undefined) return undefined;
  const doubt = '*The profile cannot run as it is now, so these figures may not apply.*\n\n';
  return new MarkdownString(`${profile.planning?.plan ? '' : doubt}${text}\n\n---`);
}

function hoverOn({ section, name }: Subject, results: readonly RdResult[]): string | undefined {
  const part = SECTIONS.find((known) => known === section);
  if (part) return shareHover(results, { section: part, name }, Date.now());
  const result = section === 'rd' ? results.find(({ rd }) => rd === name) : undefined;
  return result && rdHover(result, Date.now());
}

function subjectAt(
  places: readonly Place[],
  document: TextDocument,
  position: Position,
): Subject | undefined {
  const file = fileOf(document.uri);
  const cursor = { file, line: position.line + 1, column: position.character + 1 };
  const onLine = places.filter(({ span }) => span.file === file && span.line === cursor.line);
  const isAtEnd = position.isEqual(document.lineAt(position).range.end);
  const defined = isAtEnd ? onLine.at(-1) : onLine.find(({ span }) => touches(span, cursor));
  if (defined) return defined;

  const section = SECTIONS.find((key) =>
    places.some(({ settings }) => settings[key] && touches(settings[key], cursor)),
  );
  const word = document.getWordRangeAtPosition(position, NAME);
  return section && word && { section, name: document.getText(word) };
}
