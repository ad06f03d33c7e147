import { randomBytes } from 'node:crypto';
import { policyTag } from '#report/export/policy';

/** The empty page. It may load its own script and style, and reach nothing else. */
export function frameHtml(addressOf: (file: string) => string): string {
  const nonce = randomBytes(16).toString('hex');
  const source = `'nonce-${nonce}'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${policyTag({ script: source, style: source })}
<meta name="viewport" content="width=device-width, initial-scale=1">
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
