import { CodeAction, CodeActionKind, Diagnostic, DiagnosticSeverity, Disposable } from 'vscode';
import { languages, Range, workspace } from 'vscode';
import type { Command, Event, TextDocument } from 'vscode';
import type { Place } from '#common/plan';
import { adapterFor, LANGUAGES, listRunnable } from '#languages';
import type { ClientAdapter } from '#languages/adapter';
import { summarizeWarnings } from '#report/qualityWarnings';
import { diskPathOf, fileOf, rangeOf } from '../paths';
import type { Services } from '../services';
import { matchProfileResults } from './annotations';
import { offerEngine } from './engineOffer';

interface ShownWarning {
  readonly finding: Diagnostic;
  readonly offer: Command | undefined;
}

/** Shows the quality warnings of each current result as diagnostics on its rd. */
export function showQualityWarnings(services: Services, onChange: Event<void>): Disposable {
  const collection = languages.createDiagnosticCollection('benchlens-verdicts');
  const shown = new WeakMap<TextDocument, string>();
  const draw = (): void => {
    for (const document of workspace.textDocuments) {
      const findings = listWarnings(document, services).map(({ finding }) => finding);
      const wanted = JSON.stringify(findings);
      if (wanted !== (shown.get(document) ?? '[]')) collection.set(document.uri, findings);
      shown.set(document, wanted);
    }
  };
  return Disposable.from(
    collection,
    languages.registerCodeActionsProvider(
      Object.keys(LANGUAGES),
      {
        provideCodeActions: (document, range) =>
          collection.get(document.uri)?.length ? listFixes(document, range, services) : [],
      },
      { providedCodeActionKinds: [CodeActionKind.QuickFix] },
    ),
    onChange(draw),
    workspace.onDidChangeConfiguration(draw),
    workspace.onDidCloseTextDocument((document) => {
      shown.delete(document);
      collection.delete(document.uri);
    }),
  );
}

function listFixes(document: TextDocument, range: Range, services: Services): CodeAction[] {
  return listWarnings(document, services).flatMap(({ finding, offer }) => {
    const { line } = finding.range.start;
    if (!offer || line < range.start.line || line > range.end.line) return [];
    const fix = new CodeAction(offer.title, CodeActionKind.QuickFix);
    return Object.assign(fix, { command: offer, diagnostics: [finding] });
  });
}

function listWarnings(document: TextDocument, services: Services): ShownWarning[] {
  const { profiles, targets } = services;
  const profile = profiles.findOwner(document);
  const plan = profile?.planning?.plan;
  if (!plan || adapterFor(plan).customResults) return [];
  const runnable = listRunnable(plan, profile.places);
  const path = diskPathOf(profile.document.uri);
  const disabled = [
    ...workspace.getConfiguration('benchlens').get<string[]>('disabledFindings', []),
    ...targets.disabledFor(path),
  ];
  return matchProfileResults(profile, services).results.flatMap((result) => {
    const { rd, measurements, changes } = result;
    const place = runnable.find(({ name }) => name === rd);
    if (changes || place?.span.file !== fileOf(document.uri)) return [];
    const range = warningRange(place, adapterFor(plan), document);
    return summarizeWarnings(measurements.map(({ point }) => point))
      .filter(({ code }) => !disabled.includes(code))
      .map(({ code, text, engine }) => {
        const finding = new Diagnostic(range, text, DiagnosticSeverity.Warning);
        const offer =
          engine === undefined ? undefined : offerEngine(engine, result, profile, services);
        return { finding: Object.assign(finding, { code, source: 'benchlens result' }), offer };
      });
  });
}

/**
 * VS Code puts a diagnostic first in a hover. So it goes on a keyword whose hover has no figures,
 * and the hovers with figures still begin with those.
 */
function warningRange(
  { span, lastLine, settings }: Place,
  { loadLoops, roles }: ClientAdapter,
  document: TextDocument,
): Range {
  const keys = [...loadLoops, ...Object.keys(settings).filter((key) => !(key in roles))];
  const candidates = keys.map((key) => settings[key]);
  const own = candidates.find(
    (one) => one?.file === span.file && one.line >= span.line && one.line <= lastLine,
  );
  const { start } = rangeOf(own ?? span);
  return document.getWordRangeAtPosition(start) ?? new Range(start, start);
}
