// An empty file cannot be recognised by its content, and other programs may use the same ending.
import { CodeLens, commands, Disposable, languages, Range, SnippetString, window } from 'vscode';
import type { TextDocument } from 'vscode';
import { FILE_TYPES } from '#common/languages';

const START = 'benchlens.startIoTest';

/** Offers each language's starter text in an empty file. */
export function offerStarters(): Disposable {
  const providers = Object.entries(FILE_TYPES).flatMap(([language, { starter }]) => {
    if (!starter) return [];
    const { title, glob, snippet } = starter;
    const selector = [{ language: 'plaintext', pattern: glob }, { language }];
    return languages.registerCodeLensProvider(selector, {
      provideCodeLenses(document) {
        const command = { title, command: START, arguments: [document, language, snippet] };
        return isEmpty(document) ? [new CodeLens(new Range(0, 0, 0, 0), command)] : [];
      },
    });
  });
  return Disposable.from(commands.registerCommand(START, insertStarter), ...providers);
}

async function insertStarter(
  document: TextDocument,
  language: string,
  snippet: string,
): Promise<void> {
  const editor = await window.showTextDocument(
    await languages.setTextDocumentLanguage(document, language),
  );
  // The lens is still there for a moment after a click.
  if (isEmpty(editor.document)) await editor.insertSnippet(new SnippetString(snippet));
}

function isEmpty(document: TextDocument): boolean {
  return document.lineCount < 10 && document.getText().trim() === '';
}
