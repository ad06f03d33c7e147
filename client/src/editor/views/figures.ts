import { Disposable, ThemeColor, window } from 'vscode';
import type { Event, TextDocument, TextEditor, TextEditorDecorationType } from 'vscode';
import { groupedBy } from '#common/lists';
import type { Place } from '#common/plan';
import { liveInline, rdInline, workloadInline } from '#report/text/inline';
import type { LanguageServer } from '../languageServer';
import type { Parts } from '../parts';
import { diskPathOf, fileOf } from '../places';
import type { Look } from './look';
import { matchedResults } from './matched';
import { notesOn } from './molpro';

interface Figure {
  readonly line: number;
  readonly look: Look;
  readonly text: string;
}

/** Writes the results after the rd and wd lines, and live figures while an rd runs. */
export function showFigures(
  parts: Parts,
  server: LanguageServer,
  onChange: Event<void>,
): Disposable {
  const types: readonly (readonly [Look, TextEditorDecorationType])[] = [
    ['current', decorationType('benchlens.result')],
    ['doubtful', decorationType('benchlens.doubtfulResult')],
    ['stale', decorationType('benchlens.staleResult', 'italic')],
    ['live', decorationType('benchlens.liveResult')],
  ];
  const draw = (editor: TextEditor): void => {
    const { document } = editor;
    const figures = figuresIn(document, parts).filter(({ line }) => line < document.lineCount);
    server.leaveOutHintsAfter(
      document,
      figures.map(({ line }) => line),
    );
    for (const [look, type] of types) {
      const ofLook = figures.filter((figure) => figure.look === look);
      const decorations = [...groupedBy(ofLook, ({ line }) => line)].map(([line, shown]) => {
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

function decorationType(colour: string, fontStyle = 'normal'): TextEditorDecorationType {
  const after = { color: new ThemeColor(colour), fontStyle, margin: '0 0 0 2em' };
  return window.createTextEditorDecorationType({ after });
}

function figuresIn(document: TextDocument, parts: Parts): Figure[] {
  const { profiles, runs } = parts;
  const profile = profiles.ownerOf(document);
  if (!profile) return [];
  const file = fileOf(document.uri);
  if (profile.plan?.molpro) {
    const notes = notesOn(profile, parts).filter(({ span }) => span.file === file);
    return notes.map(({ span, look, text }) => ({ line: span.line - 1, look, text }));
  }
  const path = diskPathOf(profile.document.uri);
  const { results, standings } = matchedResults(profile, parts);
  const byRd = new Map(results.map((result) => [result.rd, result]));
  const going = runs.of(path);

  const figureAt = ({ section, name }: Place): Omit<Figure, 'line'> | undefined => {
    if (section === 'rd') {
      const run = going.find(({ live }) => live?.run?.definition === name);
      if (run?.live) return { look: 'live', text: liveInline(run.live, run.active.record) };
    }
    const result = section === 'rd' ? byRd.get(name) : undefined;
    const isWorkload = section === 'wd' || section === 'fwd';
    const inline = isWorkload
      ? workloadInline(results, section, name)
      : result && rdInline(result, standings.get(name));
    // While the text has no plan, nobody knows whether the figures still belong to it.
    const isStale = inline?.isStale || !profile.planning?.plan;
    const look = isStale ? 'stale' : inline?.isDoubtful ? 'doubtful' : 'current';
    return inline && { look, text: inline.text };
  };
  return profile.places.flatMap((place) => {
    const figure = place.span.file === file ? figureAt(place) : undefined;
    return figure ? [{ ...figure, line: place.span.line - 1 }] : [];
  });
}
