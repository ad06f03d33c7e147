// An empty file cannot be recognised by its content, and many programs use the ending `.inp`.
import { CodeLens, commands, Disposable, languages, Range, SnippetString, window } from 'vscode';
import type { TextDocument } from 'vscode';
import snippets from '../../../syntaxes/molpro.snippets.json';

const START = 'benchlens.startIoTest';

/** Offers to make an I/O test of an empty Molpro input. */
export function offerIoTest(): Disposable {
  const selector = [{ language: 'plaintext', pattern: '**/*.inp' }, { language: 'molpro' }];
  const title = 'Start a Molpro I/O test';
  return Disposable.from(
    commands.registerCommand(START, startIoTest),
    languages.registerCodeLensProvider(selector, {
      provideCodeLenses: (document) =>
        isEmpty(document)
          ? [new CodeLens(new Range(0, 0, 0, 0), { title, command: START, arguments: [document] })]
          : [],
    }),
  );
}

async function startIoTest(document: TextDocument): Promise<void> {
  const editor = await window.showTextDocument(
    await languages.setTextDocumentLanguage(document, 'molpro'),
  );
  // The lens is still there for a moment after a click.
  if (!isEmpty(editor.document)) return;
  await editor.insertSnippet(new SnippetString(snippets['I/O test'].body.join('\n')));
}

function isEmpty(document: TextDocument): boolean {
  return document.lineCount < 10 && document.getText().trim() === '';
}
