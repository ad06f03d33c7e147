import * as lsp from 'vscode-languageserver';
import type { Finding } from '#common/finding';
import { filterOrAll, groupBy, uniqueBy } from '#common/lists';
import { byPosition, endOf, type Span, type Edit } from '#common/span';
import { listFixes } from '../languages/shared/suppression';
import type { Client } from './client';
import { fromRange, toDiagnostic, toUri, toWorkspaceEdit } from './convert';
import { listFindings } from './diagnostics';
import type { DocumentView, Workspace } from './workspace';

const QUICK_FIX = lsp.CodeActionKind.QuickFix;
const SPELL_OUT = `${lsp.CodeActionKind.RefactorRewrite}.spellOut`;
const WRITE_OUT = `${lsp.CodeActionKind.RefactorRewrite}.writeOut`;

/** An include line can repeat a thousand findings, and a menu holds the actions of a few. */
const MAX_FINDINGS = 20;

export const ACTION_CAPABILITIES: lsp.ServerCapabilities = {
  codeActionProvider: { codeActionKinds: [QUICK_FIX, SPELL_OUT, WRITE_OUT], resolveProvider: true },
};

/**
 * Editors ask for actions whenever the cursor stops. So a client that can fetch an edit later
 * gets those of the whole file only when the user picks the action.
 */
export function serveActions(
  connection: lsp.Connection,
  workspace: Workspace,
  client: Client,
): void {
  connection.onCodeAction(async ({ textDocument, range, context }) => {
    const view = await workspace.view(textDocument.uri);
    if (!view) return null;
    const lines = fromRange(view.path, range);
    const findings = isWanted(QUICK_FIX, context)
      ? findFindings(listFindings(view, client), lines)
      : [];
    const actions = [
      ...(client.isOwn ? setValueActions(view, findings) : []),
      ...quickFixes(view, findings),
    ];
    const additions = isWanted(WRITE_OUT, context) ? rewrites(view, lines) : [];
    // Unasked, the action shows only on a line with an abbreviation.
    const within = context.triggerKind === lsp.CodeActionTriggerKind.Automatic ? lines : undefined;
    if (!isWanted(SPELL_OUT, context) || spellOutEdits(view, within).length === 0)
      return [...actions, ...additions];
    const action = {
      title: 'Spell out all abbreviations',
      kind: SPELL_OUT,
      data: textDocument.uri,
    };
    return [
      ...actions,
      client.resolvesEdits ? action : withSpellOutEdit(action, view),
      ...additions,
    ];
  });

  connection.onCodeActionResolve(async (action) => {
    const uri: unknown = action.data;
    const view = typeof uri === 'string' ? await workspace.view(uri) : undefined;
    return view ? withSpellOutEdit(action, view) : action;
  });
}

function isWanted(kind: string, { only }: lsp.CodeActionContext): boolean {
  return only?.some((wanted) => `${kind}.`.startsWith(`${wanted}.`) || wanted === '') ?? true;
}

function quickFixes(view: DocumentView, findings: readonly Finding[]): lsp.CodeAction[] {
  const actions = findings.flatMap((finding) =>
    listFixes(view.analysis, finding, view.language.comments).map((fix) => ({
      title: fix.title,
      kind: QUICK_FIX,
      diagnostics: [toDiagnostic(finding)],
      isPreferred: fix === finding.fixes[0],
      edit: toWorkspaceEdit(fix.edits),
    })),
  );
  // Two findings of one code are switched off by the same comment.
  const distinct = uniqueBy(actions, ({ edit }) => JSON.stringify(edit));
  return distinct.toSorted((a, b) => Number(b.isPreferred) - Number(a.isPreferred));
}

/** The protocol cannot ask for a value, so this is a command of the extension for VS Code. */
function setValueActions(view: DocumentView, inRange: readonly Finding[]): lsp.CodeAction[] {
  const { model, root } = view.analysis;
  if (!model) return [];
  const byName = groupBy(inRange, (finding) =>
    view.language.variables?.findMissing(model, finding),
  );
  byName.delete(undefined);
  return [...byName].map(([name, findings]) => {
    const title = byName.size === 1 ? 'Set value…' : `Set value of $${name}…`;
    return {
      title,
      kind: QUICK_FIX,
      diagnostics: findings.map(toDiagnostic),
      isPreferred: true,
      // A value belongs to the profile, also where an included file uses it.
      command: lsp.Command.create(title, 'benchlens.setVariables', toUri(root.path), name),
    };
  });
}

function rewrites({ language, analysis }: DocumentView, lines: Span): lsp.CodeAction[] {
  const fixes = (analysis.model && language.getRewrites?.(analysis.model, lines)) ?? [];
  return fixes.map(({ title, edits }) => ({
    title,
    kind: WRITE_OUT,
    edit: toWorkspaceEdit(edits),
  }));
}

/** The findings that a range touches, or else those of its lines. */
function findFindings(findings: readonly Finding[], range: Span): Finding[] {
  const onLines = findings.filter(
    ({ span }) => span.line <= range.endLine && span.endLine >= range.line,
  );
  const isTouched = ({ span }: Finding): boolean =>
    byPosition(span, endOf(range)) <= 0 && byPosition(range, endOf(span)) <= 0;
  return filterOrAll(onLines, isTouched).slice(0, MAX_FINDINGS);
}

function withSpellOutEdit(action: lsp.CodeAction, view: DocumentView): lsp.CodeAction {
  return { ...action, edit: toWorkspaceEdit(spellOutEdits(view)) };
}

function spellOutEdits({ language, analysis, path }: DocumentView, lines?: Span): readonly Edit[] {
  return (analysis.model && language.spellOutEdits?.(analysis.model, path, lines)) ?? [];
}
