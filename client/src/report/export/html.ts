// One page that needs nothing beside it, and may fetch and run nothing but what it holds.
import { createHash } from 'node:crypto';
import type { View } from '../model/view';
import { escaped, plainHtml } from './plain';
import { policyTag } from './policy';

export interface Assets {
  readonly script: string;
  readonly style: string;
}

export function htmlOf(view: View, { script, style }: Assets): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="BenchLens">
${policyTag({ script: hashOf(script), style: hashOf(style) })}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(view.title)}</title>
<style>${style}</style>
</head>
<body class="report">
<main>${plainHtml(view)}</main>
<script type="application/json" id="view">${JSON.stringify(view).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}

function hashOf(content: string): string {
  return `'sha256-${createHash('sha256').update(content).digest('base64')}'`;
}
