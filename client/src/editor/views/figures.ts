// Draws a profile's annotations: the inline figures, and the hover.
import { Disposable, MarkdownString, ThemeColor, window } from 'vscode';
import type { Event, Position, TextDocument, TextEditor, TextEditorDecorationType } from 'vscode';
import { groupBy } from '#common/lists';
import type { Place } from '#common/plan';
import { touches, type Position as Cursor } from '#common/span';
import type { Inline } from '#report/text/inline';
import type { LanguageServer } from '../languageServer';
import { fileOf } from '../paths';
import type { Services } from '../services';
import { listAnnotations } from './annotations';

const NAME = /[^\s,=()"]+/;
const CANNOT_RUN = '*The text cannot run as it is now, so these figures may not apply.*\n\n';

/** Writes the results after their lines, and live figures while a definition runs. */
export function showFigures(
  services: Services,
  server: LanguageServer,
  onChange: Event<void>,
): Disposable {
  const types: readonly (readonly [Inline['state'], TextEditorDecorationType])[] = [
    ['current', decorationType('benchlens.result')],
    ['warning', decorationType('benchlens.doubtfulResult')],
    ['stale', decorationType('benchlens.staleResult', 'italic')],
    ['live', decorationType('benchlens.liveResult')],
  ];
  const draw = (editor: TextEditor): void => {
    const { document } = editor;
    const figures = listFigures(document, services).filter(({ line }) => line < document.lineCount);
    server.hideHintsAtLineEnds(
      document,
      figures.map(({ line }) => line),
    );
    for (const [state, type] of types) {
      const own = figures.filter((figure) => figure.state === state);
      const decorations = [...groupBy(own, ({ line }) => line)].map(([line, shown]) => {
        const { range } = document.lineAt(line);
        const contentText = shown.map(({ text }) => text).join(' │ ');
        return { range: range.with(range.end), renderOptions: { after: { contentText } } };
      });
      editor.setDecorations(type, decorations);
    }
  };
  return Disposable.from(
    ...types.map(([, type]) => type),
    onChange(() => window.visibleTextEditors.forEach(draw)),
  );
}

/** The last measured figures: on a definition, on a mention of it, and on its inline figures. */
export function provideResultHover(
  services: Services,
  document: TextDocument,
  position: Position,
): MarkdownString | undefined {
  const profile = services.profiles.findOwner(document);
  if (!profile) return undefined;
  const { line, character } = position;
  const cursor = { file: fileOf(document.uri), line: line + 1, column: character + 1 };
  const all = listAnnotations(profile, services);
  const onLine = all.filter(({ span }) => span.file === cursor.file && span.line === cursor.line);
  // The end of a line stands for the figures after it.
  const isAtEnd = position.isEqual(document.lineAt(position).range.end);
  const word = document.getWordRangeAtPosition(position, NAME);
  const mentioned = word && findMentioned(profile.places, cursor, document.getText(word));
  const own = isAtEnd ? onLine.toReversed() : onLine.filter(({ span }) => touches(span, cursor));
  for (const { hover } of [
    ...own,
    ...all.filter(({ place }) => mentioned && place === mentioned),
  ]) {
    const text = hover();
    if (text)
      return new MarkdownString(`${profile.planning?.plan ? '' : CANNOT_RUN}${text}\n\n---`);
  }
  return undefined;
}

/** A setting that has the name of a section, as `sd=` in a wd has, refers to a definition in it. */
function findMentioned(places: readonly Place[], cursor: Cursor, word: string): Place | undefined {
  const isInSetting = (key: string): boolean =>
    places.some(({ settings }) => settings[key] && touches(settings[key], cursor));
  return places.find(({ section, name }) => name === word && isInSetting(section));
}

function listFigures(document: TextDocument, services: Services): (Inline & { line: number })[] {
  const profile = services.profiles.findOwner(document);
  const file = fileOf(document.uri);
  return (profile ? listAnnotations(profile, services) : []).flatMap(({ span, inline }) => {
    const figure = span.file === file ? inline() : undefined;
    if (!figure) return [];
    const { text, state } = figure;
    // While the text has no plan, it is unknown whether the figures still belong to it.
    const isKnown = profile?.planning?.plan || state === 'live';
    return [{ text, state: isKnown ? state : 'stale', line: span.line - 1 }];
  });
}

function decorationType(colour: string, fontStyle = 'normal'): TextEditorDecorationType {
  const after = { color: new ThemeColor(colour), fontStyle, margin: '0 0 0 2em' };
  return window.createTextEditorDecorationType({ after });
}
