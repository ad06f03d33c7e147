import * as lsp from 'vscode-languageserver';
import type { Span } from '../common/span';
import { fixesFor, spellOutEdits } from '../vdbench/features';
import { fromRange, toDiagnostic, toWorkspaceEdit } from './convert';
import { findingsOf } from './diagnostics';
import type { Paths } from './paths';
import type { View, Workspace } from './workspace';

const QUICK_FIX = lsp.CodeActionKind.QuickFix;
const SPELL_OUT = `${lsp.CodeActionKind.RefactorRewrite}.spellOut`;

export const ACTION_CAPABILITIES: lsp.ServerCapabilities = {
  codeActionProvider: { codeActionKinds: [QUICK_FIX, SPELL_OUT], resolveProvider: true },
};

/**
 * Editors ask for actions whenever the cursor rests. So a client that can fetch an edit later
 * gets those of the whole file only when the user picks the action.
 */
export function serveActions(
  connection: lsp.Connection,
  workspace: Workspace,
  resolvesEdits: () => boolean,
): void {
  const { paths } = workspace;

  connection.onCodeAction(async ({ textDocument, range, context }) => {
    const view = await workspace.view(textDocument.uri);
    if (!view) return null;
    const lines = fromRange(view.path, range);
    const actions = isWanted(QUICK_FIX, context) ? quickFixes(view, lines, paths) : [];
    if (!isWanted(SPELL_OUT, context) || !offersSpellOut(view, lines, context)) return actions;
    const action = {
      title: 'Spell out all abbreviations',
      kind: SPELL_OUT,
      data: textDocument.uri,
    };
    return [...actions, resolvesEdits() ? action : withSpellOutEdit(action, view, paths)];
  });

  connection.onCodeActionResolve(async (action) => {
    const uri: unknown = action.data;
    const view = typeof uri === 'string' ? await workspace.view(uri) : undefined;
    return view ? withSpellOutEdit(action, view, paths) : action;
  });
}

function isWanted(kind: string, { only }: lsp.CodeActionContext): boolean {
  return only?.some((wanted) => kind.startsWith(wanted)) ?? true;
}

function quickFixes(view: View, { line, endLine }: Span, paths: Paths): lsp.CodeAction[] {
  const nearby = findingsOf(view).filter(
    ({ span }) => span.line <= endLine && span.endLine >= line,
  );
  return nearby.flatMap((finding) =>
    fixesFor(view.analysis.profile, finding).map((fix) => ({
      title: fix.title,
      kind: QUICK_FIX,
      diagnostics: [toDiagnostic(finding, paths)],
      isPreferred: fix === finding.fixes[0],
      edit: toWorkspaceEdit(fix.edits, paths),
    })),
  );
}

/** Unasked, the action shows only on a line with an abbreviation. */
function offersSpellOut(view: View, lines: Span, { triggerKind }: lsp.CodeActionContext): boolean {
  const { profile } = view.analysis;
  if (!profile) return false;
  const within = triggerKind === lsp.CodeActionTriggerKind.Automatic ? lines : undefined;
  return spellOutEdits(profile, view.path, within).length > 0;
}

function withSpellOutEdit(action: lsp.CodeAction, view: View, paths: Paths): lsp.CodeAction {
  const { profile } = view.analysis;
  const edits = profile ? spellOutEdits(profile, view.path) : [];
  return { ...action, edit: toWorkspaceEdit(edits, paths) };
}
