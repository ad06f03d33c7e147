// What the results panel and the History panel share.
import { TabInputWebview, Uri, ViewColumn, window } from 'vscode';
import type { WebviewOptions, WebviewPanel } from 'vscode';
import { renderPanelFrame } from '#report/export/html';

export function createPagePanel(
  type: string,
  title: string,
  assets: Uri,
  column?: ViewColumn,
): WebviewPanel {
  // After a reload, VS Code hands a panel back only once its tab is shown. This one replaces it.
  const hidden = window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof TabInputWebview && input.viewType.endsWith(type));
  const place = hidden[0]?.group.viewColumn ?? column ?? ViewColumn.Beside;
  const panel = window.createWebviewPanel(type, title, place, {
    ...webviewOptions(assets),
    enableFindWidget: true,
    retainContextWhenHidden: true,
  });
  if (hidden.length > 0) void window.tabGroups.close(hidden, true);
  loadPage(panel, assets);
  return panel;
}

/** A restored panel may have the options of another release, which was in another folder. */
export function loadPage({ webview }: WebviewPanel, assets: Uri): void {
  webview.options = webviewOptions(assets);
  webview.html = renderPanelFrame((file) =>
    webview.asWebviewUri(Uri.joinPath(assets, file)).toString(),
  );
}

function webviewOptions(assets: Uri): WebviewOptions {
  return { enableScripts: true, localResourceRoots: [assets] };
}
