import { Diagnostic, languages, window, workspace, type ExtensionContext } from 'vscode';
import { groupBy } from '#common/lists';
import type { Problem } from '#common/record';
import { showError } from '../messages';
import { rangeOf, uriOf } from '../paths';

/** Why the last run was refused or failed, on the lines that caused it, until they are edited. */
export class RunProblems {
  readonly #diagnostics = languages.createDiagnosticCollection('benchlens-run');

  constructor({ subscriptions }: ExtensionContext) {
    subscriptions.push(
      this.#diagnostics,
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.#diagnostics.delete(document.uri);
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.#diagnostics.delete(uri)),
    );
  }

  show(
    outcome: string,
    problems: readonly Problem[],
    remedies: Readonly<Record<string, () => unknown>> = {},
  ): void {
    this.clear();
    const placed = problems.flatMap(({ span, ...rest }) => (span ? [{ span, ...rest }] : []));
    for (const [file, own] of groupBy(placed, ({ span }) => span.file)) {
      const uri = uriOf(file);
      const shown = new Set(languages.getDiagnostics(uri).map(({ message }) => message));
      const diagnostics = own
        .filter(({ message }) => !shown.has(message))
        .map(({ code, message, span }) =>
          Object.assign(new Diagnostic(rangeOf(span), message), { code, source: 'benchlens run' }),
        );
      this.#diagnostics.set(uri, diagnostics);
    }

    const [first] = problems;
    const span = first?.span;
    const reveal = span && {
      [`Go to Line ${span.line}`]: () =>
        window.showTextDocument(uriOf(span.file), { selection: rangeOf(span) }),
    };
    const more = problems.length > 1 ? `(This is the first of ${problems.length} problems.)` : '';
    showError([outcome, first?.message, more].filter(Boolean).join(' '), {
      ...reveal,
      ...remedies,
    });
  }

  clear(): void {
    this.#diagnostics.clear();
  }
}
