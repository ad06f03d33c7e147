import { randomBytes } from 'node:crypto';
import { Uri, type Webview } from 'vscode';

/** The empty page. It may load its own script and style, and reach nothing else. */
export function frameHtml(webview: Pick<Webview, 'asWebviewUri'>, assets: Uri): string {
  const nonce = randomBytes(16).toString('hex');
  const address = (name: string): string => webview.asWebviewUri(Uri.joinPath(assets, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Results</title>
<link rel="stylesheet" nonce="${nonce}" href="${address('page.css')}">
</head>
<body class="panel">
<main></main>
<script nonce="${nonce}" src="${address('page.js')}"></script>
</body>
</html>
`;
}
