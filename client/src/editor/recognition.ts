import { Disposable, languages, Range, workspace, type Memento, type TextDocument } from 'vscode';
import { detectByText, SAMPLE_LENGTH } from '#common/languages';

/** What VS Code takes a file for when it has no ending, or `.txt`, `.cfg`, `.conf` or `.ini`. */
const GUESSED_LANGUAGES = new Set(['plaintext', 'properties', 'ini']);
const CHOSEN = 'languageChosen';
const TYPING_PAUSE_MS = 500;

/** Gives a profile or an input its language by its content, unless the user has chosen another. */
export function recogniseProfiles(memory: Memento): Disposable {
  const seen = new WeakMap<TextDocument, string>();
  let timer: NodeJS.Timeout | undefined;

  const consider = (document: TextDocument): void => {
    if (!hasGuessedLanguage(document, memory)) return;
    const language = detectByText(sampleOf(document));
    if (language) void languages.setTextDocumentLanguage(document, language);
  };
  // A change of language closes a document and opens the same one again.
  const opened = (document: TextDocument): void => {
    const before = seen.get(document);
    seen.set(document, document.languageId);
    if (before === undefined || before === document.languageId) consider(document);
    else
      void memory.update(keyOf(document), GUESSED_LANGUAGES.has(document.languageId) || undefined);
  };

  workspace.textDocuments.forEach(opened);
  return Disposable.from(
    workspace.onDidOpenTextDocument(opened),
    workspace.onDidChangeTextDocument(({ document }) => {
      if (!GUESSED_LANGUAGES.has(document.languageId)) return;
      clearTimeout(timer);
      timer = setTimeout(consider, TYPING_PAUSE_MS, document);
    }),
    // The next untitled document gets the same name.
    workspace.onDidCloseTextDocument((document) => {
      if (document.isUntitled) void memory.update(keyOf(document), undefined);
    }),
    { dispose: () => clearTimeout(timer) },
  );
}

/** Whether its language is only VS Code's guess, and so may be changed. */
export function hasGuessedLanguage(document: TextDocument, memory: Memento): boolean {
  const { languageId, uri, isClosed } = document;
  if (isClosed || !GUESSED_LANGUAGES.has(languageId) || !['file', 'untitled'].includes(uri.scheme))
    return false;
  const isWanted = workspace.getConfiguration('benchlens').get('recogniseProfiles', true);
  return isWanted && !memory.get(keyOf(document)) && !isAssociated(document);
}

function keyOf({ uri }: TextDocument): string {
  return `${CHOSEN} ${uri.toString()}`;
}

function sampleOf(document: TextDocument): string {
  return document.getText(new Range(document.positionAt(0), document.positionAt(SAMPLE_LENGTH)));
}

function isAssociated(document: TextDocument): boolean {
  const associations = workspace.getConfiguration('files', document).get('associations', {});
  return Object.keys(associations).some(
    (glob) => languages.match({ pattern: glob.includes('/') ? glob : `**/${glob}` }, document) > 0,
  );
}
