// The HTML documents of a saved report and of the panel. Neither may load anything from elsewhere.
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { RenderStaticPage, ReportView } from '../model/view';

/** `assets` is the folder with `page.js`, `page.css` and `staticPage.js`. */
export function renderHtml(view: ReportView, assets: string): string {
  const script = readFileSync(join(assets, 'page.js'), 'utf8');
  const style = readFileSync(join(assets, 'page.css'), 'utf8');
  // An import would give all of the client's code the browser's types.
  const load = createRequire(join(assets, 'staticPage.js'));
  const { renderStaticPage }: { renderStaticPage: RenderStaticPage } = load('./staticPage.js');
  const { title, main } = renderStaticPage(view);
  // The static page has its shades and bar lengths in style attributes.
  const policy = `script-src ${hashSource(script)}; style-src ${hashSource(style)}; style-src-attr 'unsafe-inline'`;
  return `${renderHead(policy)}
<meta name="generator" content="BenchLens">
${title}
<style>${style}</style>
</head>
<body class="report">
<main>${main}</main>
<script type="application/json" id="view">${JSON.stringify(view).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** The panel's document is empty until its script is sent a view. */
export function renderPanelFrame(addressOf: (file: string) => string): string {
  const nonce = randomBytes(16).toString('hex');
  return `${renderHead(`script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'`)}
<title>Results</title>
<link rel="stylesheet" nonce="${nonce}" href="${addressOf('page.css')}">
</head>
<body class="panel">
<main></main>
<script nonce="${nonce}" src="${addressOf('page.js')}"></script>
</body>
</html>
`;
}

function renderHead(allowed: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; ${allowed}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">`;
}

function hashSource(content: string): string {
  return `'sha256-${createHash('sha256').update(content).digest('base64')}'`;
}
