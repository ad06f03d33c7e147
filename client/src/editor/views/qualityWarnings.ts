import { Diagnostic, DiagnosticSeverity, Disposable, languages, Range, workspace } from 'vscode';
import type { Event, TextDocument } from 'vscode';
import type { Place } from '#common/plan';
import { adapterFor, listRunnable } from '#languages';
import type { ClientAdapter } from '#languages/adapter';
import { summarizeWarnings } from '#report/qualityWarnings';
import { diskPathOf, fileOf, rangeOf } from '../paths';
import type { Services } from '../services';
import { matchProfileResults } from './annotations';

/** Shows the quality warnings of each current result as diagnostics on its rd. */
export function showQualityWarnings(services: Services, onChange: Event<void>): Disposable {
  const collection = languages.createDiagnosticCollection('benchlens-verdicts');
  const shown = new WeakMap<TextDocument, string>();
  const draw = (): void => {
    for (const document of workspace.textDocuments) {
      const findings = listDiagnostics(document, services);
      const wanted = JSON.stringify(findings);
      if (wanted !== (shown.get(document) ?? '[]')) collection.set(document.uri, findings);
      shown.set(document, wanted);
    }
  };
  return Disposable.from(
    collection,
    onChange(draw),
    workspace.onDidChangeConfiguration(draw),
    workspace.onDidCloseTextDocument((document) => {
      shown.delete(document);
      collection.delete(document.uri);
    }),
  );
}

function listDiagnostics(document: TextDocument, services: Services): Diagnostic[] {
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
  return matchProfileResults(profile, services).results.flatMap(({ rd, measurements, changes }) => {
    const place = runnable.find(({ name }) => name === rd);
    if (changes || place?.span.file !== fileOf(document.uri)) return [];
    const range = warningRange(place, adapterFor(plan), document);
    return summarizeWarnings(measurements.map(({ point }) => point))
      .filter(({ code }) => !disabled.includes(code))
      .map(({ code, text }) => {
        const finding = new Diagnostic(range, text, DiagnosticSeverity.Warning);
        return Object.assign(finding, { code, source: 'benchlens result' });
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
